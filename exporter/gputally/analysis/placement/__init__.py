"""Whether pods fit nodes. Every answer about room comes from here."""
