"""Which state each fraction of each card is in, and who holds it."""
