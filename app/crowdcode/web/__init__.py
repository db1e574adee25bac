"""The pages: one for workers, and the dashboard."""
