"""`gputally plan`. Expected values are worked out by hand from each cluster."""
