"""What a report is asked for."""

import re
from collections.abc import Iterable, Mapping
from enum import StrEnum, auto

from msgspec import Struct

from gputally.history.period import BadRequestError, Period


class Grouping(StrEnum):
    """These have series of their own. Any other report is read from the usage series."""

    POOL = auto()
    QUEUE = auto()
    NAMESPACE = auto()
    WORKLOAD = auto()


# These labels name a row within its cluster.
KEYS: dict[str, tuple[str, ...]] = {
    Grouping.POOL: ("pool",),
    Grouping.QUEUE: ("scheduler", "queue"),
    Grouping.NAMESPACE: ("namespace",),
    Grouping.WORKLOAD: ("namespace", "workload", "workload_kind"),
    "model": ("model",),
}
BUILT_IN_LABELS = frozenset(label for labels in KEYS.values() for label in labels)

_NAME = re.compile(r"[a-z][a-z0-9_]*")


class Request(Struct, frozen=True):
    period: Period
    by: str = Grouping.POOL  # This is one dimension, or several with commas between them.
    filters: Mapping[str, tuple[str, ...]] = {}  # Each label maps to the exact values allowed.
    timelines: bool = True  # Turning these off saves their queries.
    for_statement: bool = False  # Idle cost and each pool's own totals are then read too.

    def __post_init__(self) -> None:
        for name in (*self.by.split(","), *self.filters):
            if not _NAME.fullmatch(name):
                raise BadRequestError(
                    f"{name!r} is not a dimension: use {', '.join(KEYS)}, or a name under"
                    " `attribution` in the configuration, such as team"
                )
        for name in self.by.split(","):
            if name == "cluster":
                raise BadRequestError("clusters are always kept apart: leave out `cluster`")
            if name in BUILT_IN_LABELS and name not in KEYS:
                whole = next(by for by, labels in KEYS.items() if name in labels)
                raise BadRequestError(f"{name} is a part of the dimension {whole}: use that")
        if not all(self.filters.values()):
            raise BadRequestError("a filter needs a value")

    @property
    def grouping(self) -> Grouping | None:
        return grouping_of(self.by, self.filters)

    @property
    def attributions(self) -> tuple[str, ...]:
        """Names the dimensions that come from labels and annotations, of rows and of filters."""
        names = dict.fromkeys((*keys_of(self.by), *self.filters))
        return tuple(name for name in names if name not in (*BUILT_IN_LABELS, "cluster"))


def keys_of(by: str) -> tuple[str, ...]:
    """Returns the labels that name a row."""
    return tuple(dict.fromkeys(key for name in by.split(",") for key in KEYS.get(name, (name,))))


def grouping_of(by: str, filters: Iterable[str]) -> Grouping | None:
    """Returns None unless that grouping's own series have every label that is filtered on."""
    if by in set(Grouping) and {"cluster", *KEYS[by]}.issuperset(filters):
        return Grouping(by)
    return None


def parse_by(text: str) -> str:
    """Takes `Team, pool` as well as `team,pool`."""
    return ",".join(dict.fromkeys(re.findall(r"[^\s,]+", text.lower())))


def parse_filters(conditions: Iterable[str]) -> dict[str, tuple[str, ...]]:
    """Reads DIMENSION=VALUE. With nothing after the sign, it selects what is unattributed."""
    filters: dict[str, tuple[str, ...]] = {}
    for condition in conditions:
        name, sign, value = condition.partition("=")
        if not sign:
            raise BadRequestError(
                f"{condition!r} is not a filter: write DIMENSION=VALUE, such as team=vision"
            )
        name = name.strip().lower()
        filters[name] = (*filters.get(name, ()), value.strip())
    return filters


def parse_switch(name: str, text: str) -> bool:
    if text.lower() not in ("", "true", "false"):
        raise BadRequestError(f"`{name}` is true or false, not {text!r}")
    return text.lower() == "true"
