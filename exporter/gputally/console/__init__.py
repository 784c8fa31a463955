"""The web console: read-only pages, rendered on the server from the last snapshot."""
