"""Each vendor's resource names, node labels, models and card counts, in a file of its own."""
