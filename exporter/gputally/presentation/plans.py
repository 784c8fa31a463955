"""The columns of a plan."""

from msgspec import Struct

from gputally.model.plan import Plan, PlannedWork, PoolLedger
from gputally.model.text import number
from gputally.presentation.columns import Column, text

TITLES = {
    "starts": "Starts",
    "displaced": "Displaced",
    "uncertain": "Uncertain",
    "still_waiting": "Still waiting",
}


class ListedWork(Struct, frozen=True):
    outcome: str  # the name of its list
    work: PlannedWork


def listed_work(plan: Plan) -> list[ListedWork]:
    return [ListedWork(name, work) for name in TITLES for work in getattr(plan, name)]


def details(row: PlannedWork, places: str = "") -> list[str]:
    doubts = f"Not judged: {'; '.join(row.unevaluated)}." if row.unevaluated else ""
    said = f"Scheduler says: {row.scheduler_message}" if row.scheduler_message else ""
    return [line for line in (row.message, places, doubts, said) if line]


def _of_work(key: str) -> Column:
    return text(key, key, lambda row: getattr(row.work, key))


def _before_and_after(key: str, title: str) -> Column:
    def read(row: PoolLedger) -> str:
        before, after = (number(getattr(gpus, key)) or "0" for gpus in (row.before, row.after))
        return before if before == after else f"{before} → {after}"

    return text(key, title, read)


WORK_CSV = [text("outcome", "Outcome"), *map(_of_work, PlannedWork.__struct_fields__)]
LEDGER = [
    text("pool", "Pool"),
    _before_and_after("gpus", "GPUs"),
    _before_and_after("allocated", "Allocated"),
    _before_and_after("unallocated", "Unallocated"),
    _before_and_after("unavailable", "Unavailable"),
    _before_and_after("unhealthy", "Unhealthy"),
]
