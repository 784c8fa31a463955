"""Pools and queue details, as the configuration file gives them."""

import re
from typing import TYPE_CHECKING, Annotated, Literal

from msgspec import Meta, Struct

from gputally.model.cluster import Scheduler
from gputally.model.placement import Requirement, Term, term_of
from gputally.model.pool_schedulers import PoolScheduler

Name = Annotated[str, Meta(min_length=1, max_length=253)]
BusinessType = Literal["container", "inference", "training", "development"]
if TYPE_CHECKING:  # mypy cannot follow a Literal that is computed
    SchedulerName = str
    PoolSchedulerName = str
else:
    SchedulerName = Literal[tuple(scheduler.value for scheduler in Scheduler)]
    PoolSchedulerName = Literal[tuple(scheduler.value for scheduler in PoolScheduler)]
Scalar = str | int | float | bool

_NAME = r"[A-Za-z0-9](?:[A-Za-z0-9._-]{0,61}[A-Za-z0-9])?"
LABEL_KEY = rf"(?:[a-z0-9](?:[a-z0-9.-]{{0,251}}[a-z0-9])?/)?{_NAME}"
_CLAUSE = re.compile(
    rf"(?P<absent>!)\s*(?P<unset>{LABEL_KEY})|(?P<key>{LABEL_KEY})"
    rf"(?:\s*(?P<sign>==?|!=)\s*(?P<value>{_NAME})?|\s+(?P<set>in|notin)\s*\((?P<values>[^()]+)\))?"
)
_BETWEEN_CLAUSES = re.compile(r",(?![^()]*\))")
_FORMS = "write `key=value`, `key!=value`, `key in (a,b)`, `key notin (a,b)`, `key` or `!key`"


def as_text(value: Scalar) -> str:
    """Returns a label's value as a string, since YAML reads an unquoted `true` or `8` otherwise."""
    return str(value).lower() if isinstance(value, bool) else str(value)


def parse_selector(selector: str | dict[str, Scalar]) -> Term:
    if isinstance(selector, dict):
        term = term_of({key: as_text(value) for key, value in selector.items()})
    else:
        clauses = _BETWEEN_CLAUSES.split(selector) if selector.strip() else []
        term = tuple(_requirement(clause.strip()) for clause in clauses)
    for requirement in term:
        if not re.fullmatch(LABEL_KEY, requirement.key):
            raise ValueError(f"`{requirement.key}` in node_selector is not a label's name")
        if bad := [value for value in requirement.values if not re.fullmatch(f"({_NAME})?", value)]:
            raise ValueError(
                f"`{bad[0]}` in node_selector is not a label's value:"
                " use letters, digits, `-`, `_` and `.`"
            )
    return term


def _requirement(clause: str) -> Requirement:
    match = _CLAUSE.fullmatch(clause)
    if not match:
        raise ValueError(f"`{clause}` in node_selector is not a selector: {_FORMS}")
    if match["absent"]:
        return Requirement(match["unset"], "DoesNotExist")
    if match["sign"]:
        operator = "NotIn" if match["sign"] == "!=" else "In"
        return Requirement(match["key"], operator, (match["value"] or "",))
    if match["set"]:
        values = tuple(value.strip() for value in match["values"].split(","))
        return Requirement(match["key"], "In" if match["set"] == "in" else "NotIn", values)
    return Requirement(match["key"], "Exists")


class Pool(Struct, frozen=True, forbid_unknown_fields=True):
    name: Name
    node_selector: str | dict[str, Scalar]
    display_name: str = ""
    description: str = ""
    scheduler: (
        PoolSchedulerName | Annotated[tuple[PoolSchedulerName, ...], Meta(min_length=1)] | None
    ) = None
    business_types: tuple[BusinessType, ...] = ()
    sharing: Literal["shared", "dedicated"] | None = None
    workspace: str = ""
    lending: bool | None = None
    labels: dict[str, Scalar] = {}
    price_per_gpu_hour: Annotated[float, Meta(ge=0, le=1e9)] | None = None

    def __post_init__(self) -> None:
        parse_selector(self.node_selector)

    @property
    def schedulers(self) -> tuple[str, ...]:
        named = (self.scheduler,) if isinstance(self.scheduler, str) else self.scheduler or ()
        return tuple(dict.fromkeys(named))


class QueueDetails(Struct, frozen=True, forbid_unknown_fields=True):
    name: Name
    scheduler: SchedulerName | None = None  # None matches a queue of that name in any scheduler.
    description: str = ""
    job_types: tuple[str, ...] = ()
    workspace: str = ""


def overlap(pools: tuple[Pool, ...], first: int, second: int, how: str) -> str:
    """Words the error for two pools, given by index, that select the same node."""
    return (
        f"pools `{pools[first].name}` and `{pools[second].name}` overlap: {how}. A node is in one"
        f" pool only, so narrow one node_selector - at `$.pools[{second}].node_selector`"
    )


def check_pools(pools: tuple[Pool, ...]) -> None:
    """Finds what is wrong whatever the cluster is. Other overlaps show only on real nodes."""
    terms = [parse_selector(pool.node_selector) for pool in pools]
    for second, pool in enumerate(pools):
        for first in range(second):
            if pools[first].name == pool.name:
                raise ValueError(
                    f"two pools are named `{pool.name}`: rename one - at `$.pools[{second}].name`"
                )
            if _selects_subset(terms[first], terms[second]) or _selects_subset(
                terms[second], terms[first]
            ):
                raise ValueError(overlap(pools, first, second, "one selects all the other's nodes"))


def _selects_subset(narrow: Term, wide: Term) -> bool:
    """Tells whether `wide` selects every node that `narrow` does, whatever the nodes are."""

    def implied(wanted: Requirement) -> bool:
        pinned = (
            requirement
            for requirement in narrow
            if requirement.key == wanted.key and requirement.operator == "In"
        )
        return wanted in narrow or any(
            all(wanted.holds({wanted.key: value}) for value in requirement.values)
            for requirement in pinned
        )

    return all(map(implied, wide))
