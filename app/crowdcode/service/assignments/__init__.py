"""Leasing tasks to workers, and taking their answers."""
