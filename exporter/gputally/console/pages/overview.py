"""Where every GPU is, and what needs attention now."""

import heapq
from collections.abc import Mapping, Sequence

from msgspec import Struct

from gputally.analysis.join import Joined
from gputally.analysis.ledger.totals import rounded
from gputally.analysis.tenants.visible import VisibleCluster
from gputally.console import cells, widgets
from gputally.console.chart_range import chart_range
from gputally.console.fleet_map import fleet_map
from gputally.console.pages import incidents, pools
from gputally.console.tables import Table, TableSpec
from gputally.console.view import ConsolePage, ConsoleView
from gputally.model.cluster import WorkloadId
from gputally.model.fleet import Held, PoolRow, PoolStatus
from gputally.presentation import ledger
from gputally.presentation.columns import drawn
from gputally.presentation.pools import COLUMNS as POOL_COLUMNS

_MOST_LISTED = 5

_POOLS = TableSpec(
    columns=drawn(
        [
            *POOL_COLUMNS.pick("name", "status"),
            cells.LEDGER,
            POOL_COLUMNS["gpus"].changed(hidden=False),
            *ledger.state_columns(ledger.STATES, shown=["active", "idle", "free"]),
            *POOL_COLUMNS.pick("busy_gpus", "measured_gpus", "largest_fit_gpus"),
            POOL_COLUMNS["waiting_workloads"],
        ],
        name=pools.pool_link,
        status=lambda pool: widgets.badge(pool.status),
    ),
    empty=pools.POOLS.empty,
    sort="-gpus",
    shown_as={"name": lambda pool: pool.display_name},
)


class _WaitRow(Struct, frozen=True):
    workload: WorkloadId
    reason: str
    certain: bool
    gpus: float | None
    seconds: float | None


def _waits(joined: Joined) -> list[_WaitRow]:
    return [
        _WaitRow(wait.submission.workload, wait.reason, wait.certain, wait.gpus, wait.seconds)
        for wait in joined.waiting.counted_once
    ]


def _from_whole_cluster(visible: VisibleCluster) -> Mapping[str, object]:
    waits = visible.derive(_waits)
    return {
        "waits": heapq.nlargest(_MOST_LISTED, waits, key=lambda wait: wait.seconds or 0),
        "wait_count": len(waits),
        "unallocated_use": visible.derive(_unallocated_use),
    }


def overview(view: ConsoleView) -> ConsolePage:
    accounts = view.accounts
    gpus = sum(pool.gpus for pool in accounts.pools)
    context = {
        **view.joined.once_per_cycle(_from_whole_cluster),
        "gpus": gpus,
        "node_count": len(accounts.nodes),
        "fleet": _sum_of_pools(accounts.pools),
        "table": Table(_POOLS, accounts.pools, view.address),
        "unready": [pool for pool in accounts.pools if pool.status != PoolStatus.READY],
        "incidents": heapq.nsmallest(_MOST_LISTED, accounts.incidents, key=incidents.worst_first),
        "incident_count": len(accounts.incidents),
        "idle": heapq.nlargest(_MOST_LISTED, accounts.idle, key=lambda row: row.idle_gpus),
        "idle_count": len(accounts.idle),
        "history": chart_range(view, {"of": "fleet"}),
        "map": fleet_map(view),
    }
    return ConsolePage("overview.html", "Overview", context)


def _sum_of_pools(rows: Sequence[PoolRow]) -> Held:
    busy = [pool.busy_gpus for pool in rows]
    return Held(
        allocated_gpus=rounded(sum(pool.allocated_gpus for pool in rows)),
        states={
            state: rounded(sum(pool.states[state] for pool in rows)) for state in ledger.STATES
        },
        # With a part unknown the sum is a lower bound, and a lower bound of 0 says nothing.
        busy_gpus=sum(filter(None, busy)) or (None if None in busy else 0),
        measured_gpus=rounded(sum(pool.measured_gpus for pool in rows)),
        memory_used_bytes=None,
        power_watts=None,
    )


def _unallocated_use(joined: Joined) -> float:
    """This is a lower bound: it leaves out shared cards, and nodes whose holders name no card."""
    busy = 0.0
    rows = joined.fleet.accounts.nodes if joined.fleet.accounts else ()
    for node in (joined.ledger.gpu_nodes[r.name] for r in rows if r.allocated_gpus < r.gpus):
        held = {entry.card.uuid for entry in node.entries if entry.pod}
        if "" not in held:
            of_cards = zip(node.cards, node.card_usage, strict=True)
            busy += sum(used.busy or 0 for card, used in of_cards if card.uuid not in held)
    return busy
