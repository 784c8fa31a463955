"""The metric catalogue, and values turned into samples."""
