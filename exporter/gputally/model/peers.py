from msgspec import Struct

from gputally.model.fleet import PoolRow, QueueRow


class ClusterSummary(Struct, frozen=True):
    """One cluster's pools and queues. One that is down has none, not its last ones."""

    name: str
    console_url: str | None  # None for this aggregator's own
    problem: str = ""
    now: float = 0  # by its own clock
    view_age_seconds: float | None = None
    simulated: bool = False
    pools: tuple[PoolRow, ...] = ()
    queues: tuple[QueueRow, ...] = ()
