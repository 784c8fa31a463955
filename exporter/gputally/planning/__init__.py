"""What would start after some changes. Start at `planner.py`, which lists the steps."""
