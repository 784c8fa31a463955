"""These modules read the PCI bus and the InfiniBand and RoCE ports from /sys."""
