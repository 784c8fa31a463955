"""Reports from a Prometheus API."""
