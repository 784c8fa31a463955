"""A parent queue with the queues below it. Only those at the bottom of a tree run work."""

from collections.abc import Sequence

from msgspec.structs import replace

from gputally.analysis.ledger.totals import rounded
from gputally.model.fleet import QueueRow
from gputally.model.grouping import group_by
from gputally.model.maybe import total


def family(top: QueueRow, queues: Sequence[QueueRow]) -> list[QueueRow]:
    """Gives that queue first, and then all below it. Parents that form a loop end the search."""
    found = [top]
    if top.has_children:
        others = (row for row in queues if row.scheduler == top.scheduler and row.name != top.name)
        children = group_by(others, lambda row: row.parent)
        for member in found:
            found += children.get(member.name, ()) if member.name else ()
    return found


def summed(members: Sequence[QueueRow]) -> QueueRow:
    """Gives the first queue's own quota and settings, with what all of them hold and wait for."""
    top = members[0]
    if len(members) == 1:
        return top
    busy = [row.busy_gpus for row in members]
    return replace(
        top,
        allocated_gpus=rounded(sum(row.allocated_gpus for row in members)),
        states={state: rounded(sum(row.states[state] for row in members)) for state in top.states},
        # With a part unknown the sum is a lower bound, and a lower bound of 0 says nothing.
        busy_gpus=sum(filter(None, busy)) or (None if None in busy else 0),
        measured_gpus=rounded(sum(row.measured_gpus for row in members)),
        unplaced_gpus=total(row.unplaced_gpus for row in members),
        waiting_workloads=sum(row.waiting_workloads for row in members),
        waiting_gpus=total(row.waiting_gpus for row in members),
        # These were judged for each queue alone, and do not add up.
        borrowed_gpus=None,
        lent_gpus=None,
    )
