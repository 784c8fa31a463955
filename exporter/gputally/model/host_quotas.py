"""A queue's CPU and memory."""

from msgspec import Struct

HOST_RESOURCES = ("cpu", "memory")


class HostQuota(Struct, frozen=True):
    """One of them, as the queue's scheduler counts it. None is not set, or not known."""

    guaranteed: float | None = None
    limit: float | None = None
    allocated: float | None = None
