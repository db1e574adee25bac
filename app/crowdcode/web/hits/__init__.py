"""What a HIT on another platform loads from this service."""
