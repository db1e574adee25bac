"""Simulated crowds, and running a job on one in process."""
