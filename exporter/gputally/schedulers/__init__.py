"""API objects turned into a Cluster, with one adapter per scheduler."""
