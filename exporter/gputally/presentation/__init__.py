"""Columns, units, filters and CSV, which the terminal and the console share."""
