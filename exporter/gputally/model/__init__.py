"""Frozen values and the wire format. No I/O."""
