"""The exporter, which runs on every node and reports its cards and who uses them."""
