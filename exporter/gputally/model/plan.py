"""What `gputally plan` is asked, and what it answers."""

from enum import StrEnum, auto

from msgspec import Struct

PLAN_VERSION = 1


class Changes(Struct, frozen=True, kw_only=True):
    """Each is written as for its flag. They all take effect at the same moment."""

    remove: tuple[str, ...] = ()
    drain: tuple[str, ...] = ()
    uncordon: tuple[str, ...] = ()
    add_node: tuple[str, ...] = ()
    quota: tuple[str, ...] = ()
    submit: tuple[str, ...] = ()  # the text of manifests, in YAML or JSON


class Doubt(StrEnum):
    """Why a plan cannot tell whether some work starts."""

    SCORING = auto()
    ORDER = auto()
    PREEMPTION = auto()
    AUTOSCALER = auto()
    ADMISSION_CHECK = auto()
    NOT_JUDGED = auto()


class Displacement(StrEnum):
    FITS_ELSEWHERE = auto()
    NOT_RECREATED = auto()


class PlannedWork(Struct, frozen=True, kw_only=True):
    namespace: str
    name: str
    kind: str
    scheduler: str
    queue: str
    pods: int  # those that wait, or that are evicted
    gpus: float | None  # of those pods
    pods_starting: int  # so many of them start for certain
    pods_starting_at_most: int
    nodes: tuple[str, ...] = ()  # where those that start for certain can go
    nodes_certain: bool = False  # if not, the scheduler may choose others
    # A waiting reason in `still_waiting`, a Doubt in `uncertain`, and in `displaced` either of
    # those or a Displacement. It is empty in `starts`.
    reason: str = ""
    message: str = ""
    unevaluated: tuple[str, ...] = ()
    scheduler_message: str = ""  # of uncertain work: what its scheduler said before the changes
    fits_elsewhere: bool | None = None  # of displaced work; None if that is uncertain
    submitted: bool = False
    # The largest form of submitted work that would start for certain, if it does not as it is.
    most_pods: int | None = None
    most_gpus: float | None = None


class PoolGpus(Struct, frozen=True):
    """A pool's cards. The last four add up to the first."""

    gpus: float = 0
    allocated: float = 0
    unallocated: float = 0  # free or stranded
    unavailable: float = 0
    unhealthy: float = 0


class PoolLedger(Struct, frozen=True):
    pool: str
    before: PoolGpus
    after: PoolGpus  # It counts only what starts for certain.


class Plan(Struct, frozen=True, kw_only=True):
    version: int = PLAN_VERSION
    starts: tuple[PlannedWork, ...]
    still_waiting: tuple[PlannedWork, ...]
    displaced: tuple[PlannedWork, ...]
    uncertain: tuple[PlannedWork, ...]
    ledger: tuple[PoolLedger, ...]
    notes: tuple[str, ...] = ()
