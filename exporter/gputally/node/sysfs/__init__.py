"""What the exporter reads from /sys: the PCI bus, and InfiniBand and RoCE ports."""
