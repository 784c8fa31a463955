"""The rows of `gputally queues -n`, and the items of /api/v1/localqueues."""

from msgspec import Struct

from gputally.model.fleet import Waiting


class LocalQueueRow(Struct, frozen=True, kw_only=True):
    """A Kueue LocalQueue. For another scheduler, what one namespace has in one of its queues.

    The figures count that namespace's work alone, and are None where they are not known.
    """

    scheduler: str
    namespace: str
    name: str
    queue: str  # the one in /api/v1/queues that it is a part of, or empty if that does not exist
    state: str  # open, or what stops it or that queue; unknown if that queue cannot be read
    # These two are the whole queue's. Without `quota_known`, None does not mean unlimited.
    queue_guaranteed_gpus: float | None
    queue_limit_gpus: float | None
    quota_known: bool
    reserved_gpus: float | None  # the quota that its work holds, where the scheduler records that
    allocated_gpus: float | None
    states: dict[str, float]
    busy_gpus: float | None
    measured_gpus: float
    pending_workloads: int
    pending_gpus: float | None
    waiting_workloads: int | None
    waiting_gpus: float | None
    oldest_wait_seconds: float | None
    waiting: tuple[Waiting, ...]

    def partly_measured(self, cards: float | None) -> bool:
        """Whether `busy_gpus` is only a lower bound for that many cards."""
        return self.busy_gpus is not None and (cards is None or self.measured_gpus < cards - 1e-6)
