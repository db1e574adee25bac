import pytest

on_sqlite = pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
"""For a test of something that does not depend on the database."""

on_postgresql = pytest.mark.parametrize("database_url", ["postgresql"], indirect=True)
