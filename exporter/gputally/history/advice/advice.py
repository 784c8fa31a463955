"""The answer of `gputally advise`. Its JSON is a stored format: see docs/guides/advice.md."""

from datetime import datetime
from enum import StrEnum, auto

from msgspec import Struct

from gputally.history.records.reader import PeriodRead

# A day shows a workload's night and its day. Demand for a queue or a pool follows the week.
WORKLOAD_HOURS = 24
DEMAND_DAYS = 5


class AdviceKind(StrEnum):
    PART_OF_A_CARD = auto()
    FEWER_CARDS = auto()
    LOWER_GUARANTEE = auto()
    GROW_POOL = auto()
    SHRINK_POOL = auto()


class Saving(StrEnum):
    """What the GPU-hours of a piece of advice are."""

    HELD = auto()  # A workload held them, and would not have.
    CAPACITY = auto()  # The pool had them, and would not have.
    WAITING = auto()  # Work waited for them, and there would have been cards or quota for it.


class Subject(Struct, frozen=True, order=True):
    type: str  # This is `workload`, `queue` or `pool`.
    name: str
    namespace: str = ""
    kind: str = ""
    scheduler: str = ""
    flavor: str = ""


class Advice(Struct, frozen=True, kw_only=True):
    kind: AdviceKind
    cluster: str
    subject: Subject
    change: str
    gpus: float
    advised_gpus: float
    profile: str = ""
    gpu_hours_saved: float
    saving: Saving
    cost_saved: float | None = None
    since: datetime
    until: datetime
    recorded_hours: float
    figures: dict[str, float]  # These are the numbers that `evidence` puts into words.
    evidence: tuple[str, ...]
    caveats: tuple[str, ...]


class Obstacle(StrEnum):
    TOO_LITTLE_HISTORY = auto()
    UNMEASURED = auto()
    SEVERAL_MODELS = auto()
    VIDEO_ENGINES = auto()
    UNKNOWN_DEMAND = auto()


class NotJudged(Struct, frozen=True):
    cluster: str
    subject: Subject
    reason: Obstacle


class NotJudgedGroup(Struct, frozen=True, kw_only=True):
    """The subjects of one type that got no advice for one reason."""

    type: str
    reason: Obstacle
    message: str
    count: int
    subjects: tuple[Subject, ...]  # A large cluster has very many, so these are only the first.


class AdviceList(PeriodRead, frozen=True, kw_only=True):
    currency: str
    advice: tuple[Advice, ...]
    judged: dict[str, int]  # This counts the subjects of each type, with or without advice.
    not_judged: tuple[NotJudgedGroup, ...]


# The outcome for one subject is None if it was judged, and needs no change.
Outcome = Advice | NotJudged | None
