"""The page on which workers answer."""
