"""The API server: objects, list-and-watch, and dumps."""
