"""Each command's flags and help. Its work is imported only when it runs, so starts are quick."""
