"""What each worker has earned, and the lists by which she is paid."""
