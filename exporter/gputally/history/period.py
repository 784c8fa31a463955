"""The period of a report, from what a user types, and its time buckets."""

import re
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from functools import cache
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError, available_timezones

from msgspec import Struct

from gputally.history.time_ranges import DAY, HOUR, MINUTE, SECOND, TimeRange
from gputally.model.durations import parse_duration
from gputally.model.errors import UserError

MAX_BUCKETS = 60
MAX_DAYS = 1830

_BUCKET_SIZES = (
    *(minutes * MINUTE for minutes in (1, 2, 5, 10, 15, 30)),
    *(hours * HOUR for hours in (1, 2, 3, 6, 12)),
    *(days * DAY for days in (1, 2, 7, 14, 28, 56)),
)
_TYPED_DATE = (
    r"(?P<year>[0-9]{4})[-/](?P<month>[0-9]{1,2})"
    r"(?:[-/](?P<day>[0-9]{1,2})(?:(?:[Tt]| +)(?P<hour>[0-9]{1,2})(?P<rest>:.*))?)?"
)
# `1M` is a month to some and a minute to others, so that capital is refused.
_CAPITAL_UNITS = str.maketrans("SHDW", "shdw")


class BadRequestError(UserError):
    """The request is wrong whatever the server holds."""


class Period(Struct, frozen=True):
    time_range: TimeRange
    zone: tzinfo = UTC

    def local_time(self, at: int) -> datetime:
        """Has a fixed offset, since Python subtracts two times of one zone by the wall clock."""
        local = datetime.fromtimestamp(at / SECOND, self.zone)
        return local.astimezone(timezone(local.utcoffset() or timedelta()))

    def buckets(self) -> list[TimeRange]:
        """Buckets start at round local times, so the first and last can be short."""
        size = next(size for size in _BUCKET_SIZES if self.time_range.length <= size * MAX_BUCKETS)
        first = datetime.fromtimestamp(self.time_range.start / SECOND, self.zone)
        midnight = first.replace(hour=0, minute=0, second=0, microsecond=0)
        steps = range(0, self.time_range.length + 2 * DAY, size)
        # Long buckets follow the wall clock, so days start at midnight when the clocks change.
        if size < 6 * HOUR:
            return self.time_range.split_at(_milliseconds(midnight) + step for step in steps)
        return self.time_range.split_at(
            _milliseconds(midnight + timedelta(milliseconds=step)) for step in steps
        )


def parse_period(since: str, until: str, zone_name: str, now: float) -> Period:
    """Durations count back from `now`, and a time with no offset is in the named zone."""
    zone = _zone(zone_name)
    # The newest samples may still be on their way, and their absence is no outage.
    settled = int(now * SECOND) // MINUTE * MINUTE - MINUTE
    start, end = _parse_time(since, zone, settled), _parse_time(until, zone, settled)
    if end > now * SECOND:
        end = settled
    if start >= end:
        period = Period(TimeRange(start, end), zone)
        raise BadRequestError(
            f"the period is empty: it starts at {period.local_time(start):%Y-%m-%d %H:%M:%S} and"
            f" ends at {period.local_time(end):%Y-%m-%d %H:%M:%S} ({zone})"
        )
    if end - start > MAX_DAYS * DAY:
        raise BadRequestError(f"a period can have at most {MAX_DAYS} days")
    return Period(TimeRange(start, end), zone)


def parse_moment(text: str, zone: tzinfo, now: float) -> int:
    return _parse_time(text, zone, int(now * SECOND))


def _zone(name: str) -> tzinfo:
    name = name.strip()
    if name.upper() == "UTC":
        return UTC
    try:
        return ZoneInfo(_zone_names().get(name.casefold().replace(" ", "_"), name))
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise BadRequestError(
            f"this machine knows no time zone {name!r}: give a name such as UTC or Asia/Shanghai"
        ) from None


@cache
def _zone_names() -> dict[str, str]:
    return {name.casefold(): name for name in available_timezones()}


def _as_iso(text: str) -> str:
    """Takes `2026/3/2 9:00` and `2026-03` too. With the year first, the order is never in doubt."""
    typed = re.fullmatch(_TYPED_DATE, text)
    if typed is None:
        return text
    hour = f"T{typed['hour']:0>2}{typed['rest']}" if typed["hour"] else ""
    return f"{typed['year']}-{typed['month']:0>2}-{typed['day'] or 1:0>2}{hour}".upper()


def _milliseconds(moment: datetime) -> int:
    return round(moment.timestamp() * SECOND)


def _parse_time(text: str, zone: tzinfo, now: int) -> int:
    text = text.strip()
    if text.casefold() == "now":
        return now
    if (seconds := parse_duration(text.translate(_CAPITAL_UNITS))) is not None:
        # The cap keeps an endless duration from overflowing. It is refused below.
        at = now - round(min(seconds * SECOND, now + 1))
    else:
        try:
            moment = datetime.fromisoformat(_as_iso(text))
            at = _milliseconds(moment if moment.tzinfo else moment.replace(tzinfo=zone))
        except (ValueError, OverflowError):
            raise BadRequestError(
                f"{text!r} is not a time: give a duration such as 7d or 1h30m, a date such as"
                " 2026-03-01, a time such as 2026-03-01T09:00, or now"
            ) from None
    if not 0 <= at <= now + 100 * 366 * DAY:
        raise BadRequestError(f"{text!r} is before 1970 or too far ahead")
    return at
