"""What an operator needs: health, metrics, logs and backups."""
