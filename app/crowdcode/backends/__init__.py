"""Places where workers come from and are paid."""
