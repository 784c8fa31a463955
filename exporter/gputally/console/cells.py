"""Shared columns with the cells that several pages draw for them."""

from collections.abc import Callable
from operator import attrgetter
from typing import Any

from gputally.console import bars, widgets
from gputally.presentation import ledger, names
from gputally.presentation.columns import Column, Read, text
from gputally.presentation.units import timestamp

LEDGER = ledger.LEDGER.changed(draw=lambda row: bars.state_bar(row.states))
WORKLOAD = names.WORKLOAD.changed(draw=widgets.workload_link)
QUEUES = names.QUEUES.changed(draw=lambda row: widgets.queue_links(row.queues))
CERTAIN = text(
    "certain", "Certain", lambda row: {True: "yes", False: "no"}.get(row.certain), hidden=True
)


def badge_column(key: str, title: str, read: Read | None = None) -> Column:
    status = read or attrgetter(key)
    return text(key, title, status, draw=lambda row: widgets.badge(status(row)))


def time_column(key: str, title: str, read: Callable[[Any], float | None], now: float) -> Column:
    """The page shows an age, and the CSV has the time itself."""
    return text(
        key,
        title,
        lambda row: timestamp(read(row)),
        draw=lambda row: widgets.ago(read(row), now),
        pictured=True,
    )
