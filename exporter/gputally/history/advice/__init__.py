"""What to change, judged from history. Start at `advise` in advising.py."""
