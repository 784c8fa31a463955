"""The week before the demo starts, played from a script into a Prometheus database."""
