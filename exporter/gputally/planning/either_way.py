"""Joins two plans: one in which some evicted workloads go on, and one in which they end."""

from collections.abc import Collection

from msgspec.structs import replace

from gputally.model.cluster import WorkloadId
from gputally.model.plan import Doubt, Plan, PlannedWork
from gputally.model.text import join_names
from gputally.planning.answer import id_of, in_order


def either_way(going_on: Plan, ending: Plan, in_doubt: Collection[WorkloadId]) -> Plan:
    """Only what the two agree on stays certain. Those that are `in_doubt` keep their own rows."""
    names = join_names(f"{own.namespace}/{own.name}" for own in sorted(in_doubt))
    doubt = f"whether the drain ends all pods of {names}"
    others = (*ending.starts, *ending.still_waiting, *ending.uncertain)
    waiting = {id_of(row): row for row in others}
    displaced = {id_of(row): row for row in ending.displaced}

    def joined(row: PlannedWork, other: PlannedWork | None) -> PlannedWork:
        if other is None or id_of(row) in in_doubt:
            return row
        if _counts(row) == _counts(other):
            return replace(row, nodes_certain=row.nodes_certain and _is_on(other, row.nodes))
        was_certain = row.pods_starting == row.pods_starting_at_most
        return replace(
            row,
            pods_starting=min(row.pods_starting, other.pods_starting),
            pods_starting_at_most=max(row.pods_starting_at_most, other.pods_starting_at_most),
            nodes=(),
            nodes_certain=False,
            reason=Doubt.NOT_JUDGED if was_certain else row.reason,
            message=f"It depends on {doubt}." if was_certain else row.message,
            unevaluated=(*row.unevaluated, doubt),
            fits_elsewhere=None,
        )

    starts, still_waiting, uncertain = (
        [joined(row, waiting.get(id_of(row))) for row in rows]
        for rows in (going_on.starts, going_on.still_waiting, going_on.uncertain)
    )
    uncertain += (row for row in (*starts, *still_waiting) if doubt in row.unevaluated)
    return replace(
        going_on,
        starts=tuple(row for row in starts if doubt not in row.unevaluated),
        still_waiting=tuple(row for row in still_waiting if doubt not in row.unevaluated),
        uncertain=in_order(uncertain),
        displaced=tuple(joined(row, displaced.get(id_of(row))) for row in going_on.displaced),
        notes=(*going_on.notes, f"The drain may end all pods of {names}. The ledger keeps them."),
    )


def _counts(row: PlannedWork) -> tuple[int, int]:
    return row.pods_starting, row.pods_starting_at_most


def _is_on(row: PlannedWork, nodes: Collection[str]) -> bool:
    return row.nodes_certain and set(row.nodes) == set(nodes)
