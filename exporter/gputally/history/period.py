"""The period of a report, from what a user types, and its time buckets."""

import re
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from msgspec import Struct

from gputally.history.spans import DAY, HOUR, MINUTE, SECOND, Span
from gputally.model.durations import parse_duration
from gputally.model.errors import UserError

MOST_BUCKETS = 60
LONGEST_DAYS = 1830

_BUCKETS = (
    *(each * MINUTE for each in (1, 2, 5, 10, 15, 30)),
    *(each * HOUR for each in (1, 2, 3, 6, 12)),
    *(each * DAY for each in (1, 2, 7, 14, 28, 56)),
)


class BadRequestError(UserError):
    """The request is wrong whatever the server holds."""


class Period(Struct, frozen=True):
    span: Span
    zone: tzinfo = UTC

    def moment(self, at: int) -> datetime:
        """With a fixed offset, since Python subtracts two times of one zone by the wall clock."""
        local = datetime.fromtimestamp(at / SECOND, self.zone)
        return local.astimezone(timezone(local.utcoffset() or timedelta()))

    def buckets(self) -> list[Span]:
        """They start at round local times, so the first and last can be short."""
        size = next(each for each in _BUCKETS if self.span.length <= each * MOST_BUCKETS)
        first = datetime.fromtimestamp(self.span.start / SECOND, self.zone)
        midnight = first.replace(hour=0, minute=0, second=0, microsecond=0)
        steps = range(0, self.span.length + 2 * DAY, size)
        if size < 6 * HOUR:
            return self.span.cut(_instant(midnight) + step for step in steps)
        return self.span.cut(_instant(midnight + timedelta(milliseconds=step)) for step in steps)


def parse_period(since: str, until: str, zone_name: str, now: float) -> Period:
    """Durations count back from `now`, and a time with no offset is in the named zone."""
    zone = _zone(zone_name)
    # The newest samples may still be on their way, and their absence is no outage.
    settled = int(now * SECOND) // MINUTE * MINUTE - MINUTE
    start, end = _time(since, zone, settled), _time(until, zone, settled)
    if end > now * SECOND:
        end = settled
    if start >= end:
        period = Period(Span(start, end), zone)
        raise BadRequestError(
            f"the period is empty: it starts at {period.moment(start):%Y-%m-%d %H:%M:%S} and ends"
            f" at {period.moment(end):%Y-%m-%d %H:%M:%S} ({zone})"
        )
    if end - start > LONGEST_DAYS * DAY:
        raise BadRequestError(f"a period can have at most {LONGEST_DAYS} days")
    return Period(Span(start, end), zone)


def _zone(name: str) -> tzinfo:
    if name.upper() == "UTC":
        return UTC
    try:
        return ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise BadRequestError(
            f"this machine knows no time zone {name!r}: give a name such as UTC or Asia/Shanghai"
        ) from None


def _instant(moment: datetime) -> int:
    return round(moment.timestamp() * SECOND)


def _time(text: str, zone: tzinfo, now: int) -> int:
    text = text.strip()
    if text == "now":
        return now
    if (seconds := parse_duration(text)) is not None:
        # The cap keeps an endless duration from overflowing. It is refused below.
        at = now - round(min(seconds * SECOND, now + 1))
    else:
        try:
            moment = datetime.fromisoformat(text + "-01" * bool(re.fullmatch(r"\d{4}-\d\d", text)))
            at = _instant(moment if moment.tzinfo else moment.replace(tzinfo=zone))
        except (ValueError, OverflowError):
            raise BadRequestError(
                f"{text!r} is not a time: give a duration such as 7d or 1h30m, a date such as"
                " 2026-03-01, a time such as 2026-03-01T09:00, or now"
            ) from None
    if not 0 <= at <= now + 100 * 366 * DAY:
        raise BadRequestError(f"{text!r} is before 1970 or too far ahead")
    return at
