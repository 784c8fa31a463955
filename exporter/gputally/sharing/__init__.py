"""How cards are shared among pods, and how much of a card each pod holds. It does no I/O."""
