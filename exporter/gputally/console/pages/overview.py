"""Where every GPU is, and what needs attention now."""

import heapq
import math
from collections.abc import Sequence

from markupsafe import Markup

from gputally.analysis.ledger.totals import rounded
from gputally.analysis.waiting.waits import once_per_workload
from gputally.console import columns, widgets
from gputally.console.columns import InCluster
from gputally.console.pages import incidents, nodes, pools
from gputally.console.tables import Table, TableSpec, amount
from gputally.console.view import ConsolePage, ConsoleView
from gputally.model.fleet import Held, PoolRow, PoolStatus

_MOST_CARDS_MAPPED = 1024
_MOST_POOLS_MAPPED = 30
_SQUARES = 800
_MOST_LISTED = 5

_POOLS = TableSpec(
    columns=(
        pools.NAME,
        pools.STATUS,
        columns.ledger_bar(lambda each: each.row),
        amount("row.gpus", "GPUs"),
        *columns.state_columns(widgets.STATES, lambda each: each.row, ["active", "idle", "free"]),
        *columns.busy(lambda each: each.row, of_all_cards=True),
        amount("row.largest_fit_gpus", "Largest fit"),
        amount("row.waiting_workloads", "Waiting"),
    ),
    empty=pools.POOLS.empty,
    sort="-gpus",
)


def overview(view: ConsoleView) -> ConsolePage:
    accounts, own = view.accounts, view.own
    gpus = sum(each.gpus for each in accounts.pools)
    waits = once_per_workload(each for each in view.joined.waiting.waits if each.submission.counted)
    largest = heapq.nlargest(_MOST_POOLS_MAPPED, accounts.pools, key=lambda each: each.gpus)
    per_square = 1 if gpus <= _MOST_CARDS_MAPPED else math.ceil(gpus / _SQUARES)
    context = {
        "gpus": gpus,
        "node_count": len(accounts.nodes),
        "fleet": _together(accounts.pools),
        "table": Table(_POOLS, [InCluster(own, each) for each in accounts.pools], view.address),
        "unready": [each for each in accounts.pools if each.status != PoolStatus.READY],
        "incidents": heapq.nsmallest(_MOST_LISTED, accounts.incidents, key=incidents.worst_first),
        "incident_count": len(accounts.incidents),
        "waits": heapq.nlargest(_MOST_LISTED, waits, key=lambda each: each.seconds or 0),
        "wait_count": len(waits),
        "idle": heapq.nlargest(_MOST_LISTED, accounts.idle, key=lambda each: each.idle_gpus),
        "idle_count": len(accounts.idle),
        "per_square": per_square,
        "map": [(each, _map(view, each, per_square)) for each in largest if each.gpus],
        "unmapped": len(accounts.pools) - len(largest),
    }
    return ConsolePage("overview.html", "Overview", context)


def _together(rows: Sequence[PoolRow]) -> Held:
    busy = [each.busy_gpus for each in rows]
    return Held(
        allocated_gpus=rounded(sum(each.allocated_gpus for each in rows)),
        states={
            state: rounded(sum(each.states[state] for each in rows)) for state in widgets.STATES
        },
        # With a part unknown the sum is a lower bound, and a lower bound of 0 says nothing.
        busy_gpus=sum(filter(None, busy)) or (None if None in busy else 0),
        measured_gpus=rounded(sum(each.measured_gpus for each in rows)),
        memory_used_bytes=None,
        power_watts=None,
    )


def _map(view: ConsoleView, pool: PoolRow, per_square: int) -> Sequence[tuple[str | None, Markup]]:
    if per_square == 1:
        return [(name, nodes.strip(view, name)) for name in pool.node_names]
    # Rounded up, so that one broken card among thousands still shows.
    squares = (
        widgets.cell({state: 1}, f"{widgets.number(gpus)} cards")
        * math.ceil(rounded(gpus / per_square))
        for state in widgets.STATES
        if (gpus := pool.states.get(state, 0))
    )
    return [(None, Markup('<span class="strip">{}</span>').format(Markup().join(squares)))]
