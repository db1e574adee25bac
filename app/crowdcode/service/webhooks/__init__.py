"""Tells a manager's own systems what happens to her jobs."""
