"""`gputally top`."""
