"""What each workload is doing now. It is served only as metrics, from which records are made."""

from msgspec import Struct

from gputally.model.cluster import QueueId, WorkloadId


class CurrentWait(Struct, frozen=True, gc=False):
    workload: WorkloadId
    uid: str  # It tells workloads of one name apart, and is empty if it is not known.
    queue: QueueId
    reason: str
    certain: bool
    since: float | None


class NodeShare(Struct, frozen=True, gc=False):
    """The cards of one model that a workload holds on one node."""

    workload: WorkloadId
    uid: str
    node: str
    pool: str
    model: str
    cards: str  # These are the cards' numbers, such as "0,1", where they are known.
    gpus: float


class CardMemory(Struct, frozen=True, gc=False):
    """A workload's memory on the card where it uses most, among cards of one kind."""

    workload: WorkloadId
    model: str
    card_bytes: int | None
    limit_bytes: int | None  # This is set only if the workload was given less than the card.
    used_bytes: float


class RecentAdmission(Struct, frozen=True, gc=False):
    workload: WorkloadId
    queue: QueueId
    submission: str  # A workload can have several, as each pod of a Deployment has in Kueue.
    since: int
    waited_seconds: float
    gpus: float | None


class FaultyCard(Struct, frozen=True):
    node: str
    gpu: int | None
    uuid: str
    model: str
    serial_number: str
    board_part_number: str


class Activity(Struct, frozen=True):
    waits: tuple[CurrentWait, ...] = ()
    shares: tuple[NodeShare, ...] = ()
    memory: tuple[CardMemory, ...] = ()
    admissions: tuple[RecentAdmission, ...] = ()
    faulty_cards: tuple[FaultyCard, ...] = ()
