"""What `gputally doctor` checks, and the fix for each failure."""
