"""The adaptive policy: whom to ask which question about which item, and when to stop."""
