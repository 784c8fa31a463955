"""Answers `usage`: the attributed ledger, filtered and then summed by some dimensions."""

import heapq
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from difflib import get_close_matches
from fnmatch import fnmatchcase
from operator import attrgetter

from msgspec import Struct
from msgspec.structs import replace

from gputally.model.amounts import ROUNDING_ERROR, rounded
from gputally.model.errors import UserError
from gputally.model.fleet import Fleet, Held, Page, State, UsagePart, page_of, shown_amount
from gputally.model.grouping import group_by
from gputally.model.sources import Source
from gputally.model.text import join_names, plural, printable
from gputally.model.usage import (
    BUILT_IN_DIMENSIONS,
    HOLDINGS_UNREAD,
    OTHER,
    SIZE_UNREAD,
    UNATTRIBUTED,
)
from gputally.model.usage_sums import held_by, idle_cost_per_hour, waiting_gpus

# An answer has a source of this name, which is down, for each reason to doubt its split.
ATTRIBUTION_GAP = "attribution"

_LARGEST_LISTED = 5
# Two schedulers can have a queue of one name, and two namespaces a workload.
_KEYS = {"queue": ("scheduler", "queue"), "workload": ("namespace", "workload", "workload_kind")}
_PART_FIELDS = (*BUILT_IN_DIMENSIONS, "scheduler", "workload_kind")
_workload_of = attrgetter("namespace", "workload", "workload_kind")


class BadUsageRequestError(UserError):
    pass


class UsageRequest(Struct, frozen=True):
    by: tuple[str, ...] = ()  # With none, it is the first dimension that is configured.
    where: Mapping[str, Sequence[str]] = {}  # A part passes if it matches a pattern of each.


class LargeWorkload(Struct, frozen=True):
    namespace: str
    name: str
    kind: str
    allocated_gpus: float
    waiting_gpus: float | None


class UsageRow(Held, frozen=True, kw_only=True):
    dimensions: dict[str, str]
    idle_cost_per_hour: float | None
    currency: str
    workloads: int  # that hold GPUs
    pending_workloads: int | None
    waiting_workloads: int | None
    waiting_gpus: float | None
    oldest_wait_seconds: float | None
    certain: bool  # False if some of its work may belong in another row, or be larger
    largest: tuple[LargeWorkload, ...]  # only where a value is unattributed, or past the limit
    allocated_known: bool = True  # If not, its figures leave out GPUs that could not be counted.


def parse_request(by: str, where: Iterable[str]) -> UsageRequest:
    """`by` is such as `team,pool`, and each of `where` such as `team=vision`."""
    patterns: dict[str, list[str]] = {}
    for condition in where:
        name, equals, pattern = condition.partition("=")
        if not equals or not name.strip():
            raise BadUsageRequestError(
                f"`{printable(condition)}` is not a filter: write DIMENSION=VALUE, as in"
                " `team=vision`, or `team=` for what is unattributed"
            )
        patterns.setdefault(name.strip().lower(), []).append(pattern.strip())
    names = filter(None, (name.strip().lower() for name in by.split(",")))
    return UsageRequest(tuple(dict.fromkeys(names)), patterns)


def usage_page(fleet: Fleet, request: UsageRequest, currency: str) -> Page[UsageRow]:
    configured = [dimension.name for dimension in fleet.dimensions]
    by = request.by or (configured[0] if configured else "namespace",)
    for name in (*by, *request.where):
        _check_dimension(name, configured)
    own = {name: patterns for name, patterns in request.where.items() if name in configured}
    built_in = {name: patterns for name, patterns in request.where.items() if name not in own}
    # Work whose team is in doubt may belong to the team that is asked for.
    candidates = matching(fleet.accounts.usage if fleet.accounts else (), built_in)
    rows = usage_rows(matching(candidates, own), by, currency)
    asked = [name for name in configured if name in by or name in own]
    gaps = (Source(ATTRIBUTION_GAP, False, gap) for gap in gaps_in(candidates, asked, fleet))
    return replace(page_of(fleet, tuple(rows)), sources=(*fleet.sources, *gaps))


def _check_dimension(name: str, configured: Sequence[str]) -> None:
    if name in configured or name in _PART_FIELDS:
        return
    known = [*configured, *BUILT_IN_DIMENSIONS]
    close = get_close_matches(name, known, n=1)
    hint = f" (did you mean `{close[0]}`?)" if close else ""
    raise BadUsageRequestError(
        f"there is no dimension `{printable(name)}`{hint}: there are"
        f" {join_names(known, len(known))}. Add others under `attribution` in the configuration"
    )


def value_reader(name: str) -> Callable[[UsagePart], str]:
    return attrgetter(name) if name in _PART_FIELDS else lambda part: dict(part.values)[name]


def matching(parts: Sequence[UsagePart], where: Mapping[str, Sequence[str]]) -> Sequence[UsagePart]:
    for name, patterns in where.items():
        read = value_reader(name)
        allowed = {value for value in set(map(read, parts)) if _matches(value, patterns)}
        parts = [part for part in parts if read(part) in allowed]
    return parts


def _matches(value: str, patterns: Sequence[str]) -> bool:
    return value in patterns or (bool(value) and any(fnmatchcase(value, p) for p in patterns))


def usage_rows(parts: Sequence[UsagePart], by: Sequence[str], currency: str) -> list[UsageRow]:
    """The rows are in the order of their values, and the empty value comes last."""
    keys = list(dict.fromkeys(key for name in by for key in _KEYS.get(name, (name,))))
    groups: defaultdict[tuple[str, ...], list[UsagePart]] = defaultdict(list)
    columns = (map(value_reader(key), parts) for key in keys)
    for values, part in zip(zip(*columns, strict=True), parts, strict=True):
        groups[values].append(part)
    in_order = sorted(groups, key=lambda values: [(not v, v == OTHER, v) for v in values])
    return [
        usage_row(groups[values], dict(zip(keys, values, strict=True)), currency)
        for values in in_order
    ]


def usage_row(parts: Sequence[UsagePart], dimensions: dict[str, str], currency: str) -> UsageRow:
    held = held_by(parts)
    configured = [value for name, value in dimensions.items() if name not in _PART_FIELDS]
    doubts = {doubt for part in parts if part.unread for doubt in part.unread}
    holding = _gpus_by_workload(parts)
    waits = [part for part in parts if part.waits]
    pending = {_workload_of(part) for part in waits if part.pending}
    waiting = pending | {_workload_of(part) for part in waits if not part.pending}
    # A part that does not wait lacks this figure only while a scheduler cannot be read.
    waits_known = all(part.waits for part in parts if part.waiting_gpus is None)
    ages = (part.wait_seconds for part in waits if part.wait_seconds is not None)
    idle_known = shown_amount(held.states, held.measured_gpus, State.IDLE) is not None
    return UsageRow(
        **{field: getattr(held, field) for field in Held.__struct_fields__},
        dimensions=dimensions,
        idle_cost_per_hour=idle_cost_per_hour(parts) if idle_known else None,
        currency=currency,
        workloads=len(holding),
        pending_workloads=len(pending) if waits_known else None,
        waiting_workloads=len(waiting) if waits_known else None,
        waiting_gpus=waiting_gpus(parts),
        oldest_wait_seconds=max(ages, default=None),
        certain=not (doubts if configured else doubts & {SIZE_UNREAD, HOLDINGS_UNREAD}),
        allocated_known=HOLDINGS_UNREAD not in doubts,
        largest=_largest(parts, holding) if {UNATTRIBUTED, OTHER} & {*configured} else (),
    )


def _gpus_by_workload(parts: Iterable[UsagePart]) -> Mapping[tuple[str, ...], float]:
    gpus: defaultdict[tuple[str, ...], float] = defaultdict(float)
    for part in parts:
        if part.allocated_gpus:
            gpus[_workload_of(part)] += part.allocated_gpus
    return gpus


def _largest(
    parts: Sequence[UsagePart], holding: Mapping[tuple[str, ...], float]
) -> tuple[LargeWorkload, ...]:
    if len(holding) >= _LARGEST_LISTED:  # Thousands of smaller ones need not be summed and ranked.
        least = heapq.nlargest(_LARGEST_LISTED, holding.values())[-1] - ROUNDING_ERROR
        large = {name for (_, name, _), gpus in holding.items() if gpus >= least}
        parts = [part for part in parts if part.workload in large]
    workloads = (
        LargeWorkload(*names, rounded(sum([p.allocated_gpus for p in own])), waiting_gpus(own))
        for names, own in group_by(parts, _workload_of).items()
    )
    return tuple(heapq.nsmallest(_LARGEST_LISTED, workloads, key=_largest_first))


def _largest_first(one: LargeWorkload) -> tuple[float, float, str, str, str]:
    return -one.allocated_gpus, -(one.waiting_gpus or 0), one.namespace, one.name, one.kind


def gaps_in(parts: Sequence[UsagePart], asked: Sequence[str], fleet: Fleet) -> list[str]:
    """Says why a split of those parts by the configured dimensions `asked` may be wrong."""
    gaps = []
    alike = group_by([part for part in parts if part.unread], attrgetter("unread"))
    for doubt in sorted({doubt for unread in alike for doubt in unread}):
        doubted = (own for unread, own in alike.items() if doubt in unread)
        names = sorted({f"{part.namespace}/{part.workload}" for own in doubted for part in own})
        if doubt == SIZE_UNREAD:
            gaps.append(f"{doubt}, so {join_names(names)} may hold more GPUs than is shown")
        elif doubt == HOLDINGS_UNREAD:
            gaps.append(f"{doubt}, so what {join_names(names)} may hold is not known")
        elif asked:
            gaps.append(f"{doubt}, so the {join_names(asked)} of {join_names(names)} may be wrong")
    for dimension in fleet.dimensions:
        if dimension.merged_values and dimension.name in asked:
            gaps.append(
                f"{dimension.name} has more than {plural(dimension.max_values, 'value')}, so the"
                f" rest are summed as {OTHER}: raise its `max_values` under `attribution`"
            )
    return gaps
