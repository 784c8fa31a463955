from enum import StrEnum, auto

from msgspec import Struct

from gputally.model.prospects import Fix, LatestStart, PastWaits


class ChangeAction(StrEnum):
    END_PODS = auto()
    RESTORE_NODES = auto()
    LOWER_REQUESTS = auto()
    TOLERATE = auto()
    DROP_NODE_SELECTOR = auto()
    DROP_RULES = auto()
    REPLACE_CLAIMS = auto()
    REMOVE_GATES = auto()


class Change(Struct, frozen=True):
    action: str
    targets: tuple[str, ...] = ()
    amounts: dict[str, float] = {}


class OptionRow(Struct, frozen=True):
    """Changes that together would let the work start."""

    changes: tuple[Change, ...]


class CauseRow(Struct, frozen=True):
    reason: str
    message: str
    remedy: str
    resource: str
    numbers: dict[str, float]


class Explanation(Struct, frozen=True):
    """The answer of `gputally why`. `reason` to `numbers` repeat the first of `causes`."""

    namespace: str
    name: str
    kind: str
    reason: str
    message: str
    remedy: str
    resource: str
    numbers: dict[str, float]
    also: tuple[str, ...]
    causes: tuple[CauseRow, ...]
    scheduler: str | None
    queue: str | None
    priority: float | None
    position: int | None  # from 1
    queue_length: int | None
    waiting_gpus: float | None
    waiting_seconds: float | None
    unevaluated: tuple[str, ...]
    scheduler_message: str
    use_measured: bool
    # An aggregator of an earlier release sends none of these.
    certain: bool = False
    options: tuple[OptionRow, ...] = ()
    # Workloads of other kinds that have the same name, each as NAMESPACE/KIND/NAME.
    namesakes: tuple[str, ...] = ()
    # With credentials for one namespace, the rights that could make an uncertain answer certain.
    more_access: tuple[str, ...] = ()
    # These take plans or history, so the route gives the first two only on request.
    fixes: tuple[Fix, ...] = ()
    latest_start: LatestStart | None = None
    past_waits: PastWaits | None = None
    notes: tuple[str, ...] = ()  # why any of those three may be missing
