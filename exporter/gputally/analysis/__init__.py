"""Pure: a Cluster and NodeReports joined into a Fleet."""
