"""A waiting workload's smallest fixes and latest start. Start at `finding.py`."""
