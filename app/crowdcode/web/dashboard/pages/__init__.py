"""A module per part of the dashboard: it reads the form, calls a use case, and fills a template."""
