"""Why a workload waits."""

from enum import StrEnum, auto

from msgspec import Struct


class Reason(StrEnum):
    """The first that applies is the reason."""

    NOT_WAITING = auto()
    FAILED = auto()
    CANNOT_START = auto()
    SUSPENDED = auto()
    REFUSED = auto()
    QUEUE_MISSING = auto()
    QUEUE_STOPPED = auto()
    NOT_PICKED_UP = auto()
    GATED = auto()
    EXCEEDS_QUOTA = auto()
    NO_MATCHING_NODE = auto()
    EXCEEDS_CAPACITY = auto()
    VOLUME_UNAVAILABLE = auto()
    PREEMPTED = auto()
    BEHIND_HEAD_OF_LINE = auto()
    WAITING_FOR_QUOTA = auto()
    ADMISSION_CHECK = auto()
    PLACEMENT_RULES = auto()
    NODES_UNAVAILABLE = auto()
    HOST_RESOURCES = auto()
    FRAGMENTED = auto()
    WAITING_FOR_GPUS = auto()
    UNKNOWN = auto()


RANK = {reason: rank for rank, reason in enumerate(Reason)}


class Cause(Struct, frozen=True):
    reason: Reason
    message: str
    remedy: str = ""  # advice, which promises nothing: other causes may remain
    resource: str = ""  # the one that is short
    numbers: dict[str, float] = {}
    relieved_by: frozenset[str] = frozenset()  # queues whose release of it would make room
    # They may have to release this much before any more becomes available, as when over a limit.
    deficit: float = 0.0
    # A queue has excluded every node by its own settings, so other nodes would change nothing.
    on_any_nodes: bool = False
