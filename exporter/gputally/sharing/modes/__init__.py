"""Each way of sharing a card has a file here, and a line in `known_modes.MODES`."""
