"""Prints the answers of `pools`, `queues`, `idle` and `stuck`."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from msgspec import Struct
from rich.console import Console
from rich.text import Text

from gputally.cli import bars, grid
from gputally.cli.messages import warn
from gputally.cli.output import print_data, print_lines, warn_of
from gputally.model.fleet import (
    DomainRow,
    IdleRow,
    Page,
    PoolRow,
    PoolStatus,
    QueueRow,
    State,
    StuckRow,
)
from gputally.model.grouping import group_by
from gputally.model.local_queues import LocalQueueRow
from gputally.model.text import join_names, number, plural, quantity
from gputally.presentation import idle, local_queues, nodes, pools, queues, stuck
from gputally.presentation.columns import Column, drawn
from gputally.presentation.filters import Filter, RowSelection
from gputally.presentation.names import workload_name
from gputally.presentation.ordering import Order
from gputally.presentation.units import TERMINAL

_NEARLY_FULL = 0.9
_MOST_LISTED = 5


class _CommandListing(Struct, frozen=True):
    table: Sequence[Column]
    csv: Sequence[Column]
    filters: Sequence[Filter]
    sorts: Mapping[str, Column]
    notes: Callable[[Any], Iterable[str]]  # It gives the sentences that a row needs.
    legend: Sequence[str]
    empty: str


def _pool_status(pool: PoolRow) -> Text:
    return grid.safe(pool.status, bars.BAD if pool.status == PoolStatus.DEGRADED else "")


def _pool_notes(pool: PoolRow) -> Iterable[str]:
    if pool.status != PoolStatus.READY:
        faults = (condition.message for condition in pool.conditions if condition.ok is False)
        yield f"{pool.name} is {pool.status}. {' '.join(faults)}"
    for kind, domains in group_by(pool.domains, lambda domain: domain.kind).items():
        roomiest = sorted(domains, key=lambda domain: -domain.states[State.FREE])
        listed = join_names(map(_free_in_domain, roomiest), _MOST_LISTED)
        yield f"Free GPUs of {pool.name} by {kind}: {listed}."
    draining = sorted(pool.cordoned_nodes, key=lambda node: not node.held_by)
    for node in draining[:_MOST_LISTED]:
        yield nodes.describe_drain(node.name, node.held_by)
    if rest := draining[_MOST_LISTED:]:
        yield f"{pool.name} has {plural(len(rest), 'more cordoned node')}: see `-o json`."


def _free_in_domain(domain: DomainRow) -> str:
    stranded = domain.states[State.STRANDED]
    also = f" ({number(stranded)} more stranded)" if stranded else ""
    return f"{number(domain.states[State.FREE])} of {domain.gpus} in {domain.name}{also}"


def _queue_notes(queue: QueueRow) -> Iterable[str]:
    if not queue.name:
        yield f"(missing) is work that names a {queue.scheduler} queue that does not exist."
    elif not queue.open:
        yield f"{queue.name} ({queue.scheduler}) admits no work: its state is {queue.state}."
    where = f"{queue.name or '(missing)'} ({queue.scheduler})"
    for resource, quota in (("cpu", queue.cpu_cores), ("memory", queue.memory_bytes)):
        if quota.limit and quota.allocated and quota.allocated >= _NEARLY_FULL * quota.limit:
            held, limit = (quantity(resource, amount) for amount in (quota.allocated, quota.limit))
            yield f"{where} holds {held}, and its limit is {limit}."
    if uncertain := [waiting for waiting in queue.line if waiting.certain is False]:
        listed = join_names(dict.fromkeys(map(workload_name, uncertain)))
        yield f"In {where}, the reason is not certain for {listed}: see `gputally why`."


def _local_queue_notes(row: LocalQueueRow) -> Iterable[str]:
    name = f"{row.namespace}/{row.name or '(missing)'}"
    if row.state == "missing":
        yield f"{name} does not exist, or the queue that it leads to does not."
    elif row.state not in ("open", "unknown"):
        yield f"{name} admits no work: its state is {row.state}."
    if uncertain := sum(waiting.uncertain_workloads or 0 for waiting in row.waiting):
        workloads = plural(uncertain, "workload")
        yield f"In {name}, the reason is not certain for {workloads}: see `gputally why`."


def _idle_notes(row: IdleRow) -> Iterable[str]:
    if row.would_start_count:
        would_start = idle.describe_would_start(row)
        yield f"Freeing the idle GPUs of {workload_name(row)} would start {would_start}."
    elif row.would_start_count is None:
        yield (
            f"What could start in place of {workload_name(row)} is unknown: a source is down, or"
            " too much waits to try it all."
        )
    if row.stuck_gpus:
        yield (
            f"{number(row.stuck_gpus)} of the idle GPUs of {workload_name(row)} are held by pods"
            " that cannot start or do not end: see `gputally stuck`."
        )


def _stuck_notes(row: StuckRow) -> Iterable[str]:
    if row.detail:
        yield f"{row.namespace}/{row.pod}: {row.detail}"


_LISTINGS = {
    "pools": _CommandListing(
        table=drawn(
            pools.COLUMNS.terminal,
            status=_pool_status,
            scheduler=lambda pool: ",".join(pools.schedulers_of(pool)) or TERMINAL.unknown,
        ),
        csv=pools.COLUMNS.csv,
        filters=pools.FILTERS,
        sorts=pools.SORTS,
        notes=_pool_notes,
        legend=(
            "In GPUs. Unmeas.: use unknown. Strand.: of no use to the work that waits.",
            "Unav.: node cordoned, down, or tainted for pressure or a fault.",
            grid.SIGNS,
        ),
        empty="No GPU nodes.",
    ),
    "queues": _CommandListing(
        table=drawn(queues.COLUMNS.terminal, name=lambda queue: queue.name or "(missing)"),
        csv=queues.COLUMNS.csv,
        filters=queues.FILTERS,
        sorts=queues.SORTS,
        notes=_queue_notes,
        legend=(
            "In GPUs, except Pending: workloads not yet admitted. Wanted: GPUs waited for.",
            grid.SIGNS,
        ),
        empty="No queues, and no GPU pods.",
    ),
    "localqueues": _CommandListing(
        table=local_queues.COLUMNS.terminal,
        csv=local_queues.COLUMNS.csv,
        filters=local_queues.FILTERS,
        sorts=local_queues.SORTS,
        notes=_local_queue_notes,
        legend=(
            "In GPUs, except Pending: workloads not yet admitted. Held: quota that this"
            " namespace holds. Guar. and Limit are the whole queue's, and ? where that cannot be"
            " read. - is not known, or not set.",
        ),
        empty="No queue, and no GPU work, is among what was read.",
    ),
    "idle": _CommandListing(
        table=idle.COLUMNS.terminal,
        csv=idle.COLUMNS.csv,
        filters=idle.FILTERS,
        sorts=idle.SORTS,
        notes=_idle_notes,
        legend=("Idle and Holds are GPUs. Costs are from the pools' prices; - has no price.",),
        empty="No GPU is known to be idle.",
    ),
    "stuck": _CommandListing(
        table=stuck.COLUMNS.terminal,
        csv=stuck.COLUMNS.csv,
        filters=stuck.FILTERS,
        sorts=stuck.SORTS,
        notes=_stuck_notes,
        legend=("These pods hold their GPUs until they are mended or removed.",),
        empty="No pod that holds a GPU is known to be stuck.",
    ),
}


def show(
    page: Page[Any],
    collection: str,
    selection: RowSelection,
    order: Order,
    output: str,
    parts: Sequence[LocalQueueRow] = (),
) -> bool:
    """Prints the rows that are asked for, then `parts`. Returns whether the answer is complete."""
    listing = _LISTINGS[collection]
    sources_up = warn_of(page.sources, page.simulated, page.unknown_resources)
    unanswerable = collection == "idle" and not page.use_measured
    if unanswerable:
        warn("use is unmeasured, so nobody can be called idle: give an aggregator with --server")
    rows = order.sort(selection.matching(page.items, listing.filters), listing.sorts)
    if output != "table":
        print_data(rows, listing.csv, output)
    elif rows:
        print_lines(_table(rows, listing, Console().width))
        if parts:
            print_lines([Text(), *_table(parts, _LISTINGS["localqueues"], Console().width)])
    elif page.items:
        print(f"Nothing matches the filters, out of {len(page.items)}.")
    elif not unanswerable:
        print(listing.empty)
    return sources_up and not unanswerable


def _table(rows: Sequence[Any], listing: _CommandListing, width: int) -> list[Text]:
    notes = (note for row in rows for note in listing.notes(row))
    prose = [line for note in notes for line in grid.wrapped(note, width, indent="  ")]
    return [
        *grid.lay_out(listing.table, rows, width),
        *([Text(), *prose] if prose else []),
        Text(),
        *(line for text in listing.legend for line in grid.wrapped(text, width, "dim")),
    ]
