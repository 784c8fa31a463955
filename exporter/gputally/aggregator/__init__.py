"""The aggregator: watches the cluster, polls exporters and serves the Fleet."""
