"""What waits, and why."""
