"""The append-only record of answers."""
