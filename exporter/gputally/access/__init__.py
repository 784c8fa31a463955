"""TLS, bearer tokens and limits on connections, for both servers and their clients."""
