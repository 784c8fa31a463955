"""What is broken, and whom it hurts."""
