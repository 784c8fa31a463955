"""Signals turned into a verdict for each card."""
