"""What a report is asked for."""

from collections.abc import Mapping
from enum import StrEnum, auto

from msgspec import Struct

from gputally.history.period import BadRequestError, Period
from gputally.model.text import join_names


class Grouping(StrEnum):
    POOL = auto()
    QUEUE = auto()
    NAMESPACE = auto()
    WORKLOAD = auto()


# These labels name a row within its cluster. Each can be filtered on, as can `cluster`.
KEYS = {
    Grouping.POOL: ("pool",),
    Grouping.QUEUE: ("scheduler", "queue"),
    Grouping.NAMESPACE: ("namespace",),
    Grouping.WORKLOAD: ("namespace", "workload", "workload_kind"),
}


class Request(Struct, frozen=True):
    period: Period
    by: Grouping = Grouping.POOL
    filters: Mapping[str, tuple[str, ...]] = {}  # Each label maps to the exact values allowed.
    timelines: bool = True  # Turning these off saves their queries.

    def __post_init__(self) -> None:
        for label in sorted(self.filters.keys() - {"cluster", *KEYS[self.by]}):
            others = join_names(by for by, keys in KEYS.items() if label in keys)
            problem = f"a report by {self.by} cannot be filtered by {label.replace('_', ' ')}"
            raise BadRequestError(f"{problem}: reports by {others} can" if others else problem)
        if not all(self.filters.values()):
            raise BadRequestError("a filter needs a value")
