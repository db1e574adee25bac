"""Jobs: creating, steering and watching them."""
