"""Where every GPU is, and what needs attention now."""

import heapq
import math
from collections.abc import Sequence

from markupsafe import Markup
from msgspec import Struct

from gputally.analysis.join import Joined
from gputally.analysis.ledger.totals import rounded
from gputally.analysis.waiting.waits import once_per_workload
from gputally.console import bars, cells, widgets
from gputally.console.pages import incidents, nodes, pools
from gputally.console.tables import Table, TableSpec
from gputally.console.view import ConsolePage, ConsoleView
from gputally.model.cluster import WorkloadId
from gputally.model.fleet import Held, PoolRow, PoolStatus
from gputally.presentation import ledger
from gputally.presentation.columns import drawn
from gputally.presentation.pools import COLUMNS as POOL_COLUMNS

_MOST_CARDS_MAPPED = 1024
_MOST_POOLS_MAPPED = 30
_MOST_SQUARES = 800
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
)


class _WaitRow(Struct, frozen=True):
    workload: WorkloadId
    reason: str
    certain: bool
    gpus: float | None
    seconds: float | None


def _waits(joined: Joined) -> list[_WaitRow]:
    counted = (wait for wait in joined.waiting.waits if wait.submission.counted)
    return [
        _WaitRow(wait.submission.workload, wait.reason, wait.certain, wait.gpus, wait.seconds)
        for wait in once_per_workload(counted)
    ]


def overview(view: ConsoleView) -> ConsolePage:
    accounts = view.accounts
    gpus = sum(pool.gpus for pool in accounts.pools)
    waits = view.joined.derive(_waits)
    largest = heapq.nlargest(_MOST_POOLS_MAPPED, accounts.pools, key=lambda pool: pool.gpus)
    per_square = 1 if gpus <= _MOST_CARDS_MAPPED else math.ceil(gpus / _MOST_SQUARES)
    context = {
        "gpus": gpus,
        "node_count": len(accounts.nodes),
        "fleet": _sum_of_pools(accounts.pools),
        "table": Table(_POOLS, accounts.pools, view.address),
        "unready": [pool for pool in accounts.pools if pool.status != PoolStatus.READY],
        "incidents": heapq.nsmallest(_MOST_LISTED, accounts.incidents, key=incidents.worst_first),
        "incident_count": len(accounts.incidents),
        "waits": heapq.nlargest(_MOST_LISTED, waits, key=lambda wait: wait.seconds or 0),
        "wait_count": len(waits),
        "idle": heapq.nlargest(_MOST_LISTED, accounts.idle, key=lambda row: row.idle_gpus),
        "idle_count": len(accounts.idle),
        "per_square": per_square,
        "map": [(pool, _card_map(view, pool, per_square)) for pool in largest if pool.gpus],
        "unmapped": len(accounts.pools) - len(largest),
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


def _card_map(
    view: ConsoleView, pool: PoolRow, per_square: int
) -> Sequence[tuple[str | None, Markup]]:
    if per_square == 1:
        return [(name, nodes.strip(view, name)) for name in pool.node_names]
    # The count is rounded up, so that one broken card among thousands still shows.
    squares = (
        bars.card_square({state: 1}, f"{widgets.NOTATION.number(gpus)} cards")
        * math.ceil(rounded(gpus / per_square))
        for state in ledger.STATES
        if (gpus := pool.states.get(state, 0))
    )
    return [(None, Markup('<span class="strip">{}</span>').format(Markup().join(squares)))]
