"""A fixed part of a card that the device plugin advertises as a device, on cards without MIG."""

from gputally.sharing.mode import SharingMode
from gputally.vendors.vendor import PARTITION_MODE

MODE = SharingMode(name=PARTITION_MODE, compute_mode="partitioned", exclusive=True, partitions=True)
