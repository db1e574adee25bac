"""The HTTP service: a folder per feature, over one database."""
