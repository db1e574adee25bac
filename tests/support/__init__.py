"""What the tests share: a real PostgreSQL, a real server, and shorthand for the API."""
