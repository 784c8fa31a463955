"""What a statement is asked for."""

import re
from collections.abc import Mapping

from msgspec import Struct

from gputally.history.period import BadRequestError, Period, parse_period
from gputally.history.request import Request, keys_of
from gputally.history.time_ranges import SECOND

_MONTH = re.compile(r"((?:19[7-9]|2\d\d)\d)[-/](0?[1-9]|1[0-2])", re.ASCII)


class Month(Struct, frozen=True):
    name: str
    period: Period  # It stops at the present if the month is not over.
    end: int


class StatementRequest(Struct, frozen=True):
    month: Month
    by: str = "team"
    filters: Mapping[str, tuple[str, ...]] = {}
    spread: bool = False

    def __post_init__(self) -> None:
        if "pool" in keys_of(self.by):
            raise BadRequestError("every statement has a line for each pool: leave out `pool`")
        if {"workload", "workload_kind"} & {*keys_of(self.by), *self.filters}:
            raise BadRequestError("a statement cannot go by workload, but a report can")
        self.as_report()

    def as_report(self) -> Request:
        return Request(
            self.month.period, f"{self.by},pool", self.filters, timelines=False, for_statement=True
        )


def parse_month(text: str, zone_name: str, now: float) -> Month:
    """Takes 2026-03, `last` or `this`. A month starts at midnight in the named zone."""
    today = parse_period("1d", "now", zone_name, now).local_time(int(now * SECOND))
    present = today.year * 12 + today.month - 1
    text = text.strip().lower()
    if found := _MONTH.fullmatch(text):
        index = int(found[1]) * 12 + int(found[2]) - 1
    elif text in ("last", "this"):
        index = present - (text == "last")
    else:
        raise BadRequestError(f"{text!r} is not a month: give one such as 2026-03, last or this")
    name, following = (f"{at // 12}-{at % 12 + 1:02}" for at in (index, index + 1))
    if index > present:
        raise BadRequestError(f"{name} has not begun")
    whole = parse_period(name, following, zone_name, now + 32 * 86400)
    return Month(name, parse_period(name, following, zone_name, now), whole.time_range.end)
