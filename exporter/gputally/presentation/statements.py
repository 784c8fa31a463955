"""The columns of a statement's lines, and of the pools that they sum to."""

from collections.abc import Callable
from operator import attrgetter

from msgspec import Struct

from gputally.history.request import keys_of
from gputally.history.statement import Amounts, Statement, StatementLine
from gputally.presentation.columns import Column, amount, text
from gputally.presentation.reports import label_column, period_columns
from gputally.presentation.units import Notation

_HOURS = Notation.period_total


class LabelledLine(Struct, frozen=True):
    labels: dict[str, str]
    line: StatementLine

    @property
    def cluster(self) -> str:
        return self.line.cluster


def labelled_lines(statement: Statement) -> list[LabelledLine]:
    return [
        LabelledLine(account.labels, line)
        for account in statement.accounts
        for line in account.lines
    ]


def _money(key: str, title: str, exact: Callable[[Amounts], bool]) -> Column:
    def write(notation: Notation, row: Amounts) -> str:
        value = getattr(row, key)
        figure = notation.money(value, "")
        return figure if value is None or exact(row) else notation.lower_bound(figure)

    return Column(key, title, attrgetter(key), write)


def amount_columns(currency: str) -> list[Column]:
    """Unmeasured hours may have been idle too, so they make the idle amounts lower bounds."""
    return [
        amount("gpu_hours", "GPU-hours", unit=_HOURS),
        Column(
            "idle_gpu_hours",
            "Idle",
            attrgetter("idle_gpu_hours"),
            lambda notation, row: notation.period_total(
                row.idle_gpu_hours, not row.unmeasured_gpu_hours
            ),
        ),
        amount("unmeasured_gpu_hours", "Unmeasured", unit=_HOURS, short_title="Unmeas."),
        _money("cost", f"Cost {currency}".strip(), attrgetter("all_priced")),
        _money(
            "idle_cost", "Of it idle", lambda row: row.all_priced and not row.unmeasured_gpu_hours
        ),
    ]


def pool_columns(currency: str) -> list[Column]:
    priced = attrgetter("all_priced")
    return [
        _money("allocated_cost", "Allocated", priced),
        _money("unallocated_cost", "Unallocated", priced),
        _money("capacity_cost", f"Full cost {currency}".strip(), priced),
    ]


def line_columns(statement: Statement) -> list[Column]:
    """Declares the columns of a `LabelledLine`."""
    of_line = (
        text("cluster", "Cluster", hidden=len(statement.coverage) == 1),
        text("pool", "Pool"),
        text("charge", "Charge"),
        *amount_columns(statement.currency),
        amount("priced_gpu_hours", "Priced", unit=_HOURS, hidden=True),
        text("all_priced", "All priced", lambda line: str(line.all_priced).lower(), hidden=True),
    )
    return [
        *map(label_column, keys_of(statement.by)),
        *(column.of(attrgetter("line")) for column in of_line),
        text("month", "Month", lambda _: statement.month, hidden=True),
        *(column.changed(hidden=True) for column in period_columns(statement)),
    ]
