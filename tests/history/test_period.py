from datetime import datetime
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gputally.history.period import BadRequestError, parse_period

NOW = datetime.fromisoformat("2026-04-10T12:30:45Z").timestamp()


def ends(since, until, zone):
    period = parse_period(since, until, zone, NOW)
    return " ".join(
        period.local_time(at).isoformat() for at in (period.time_range.start, period.time_range.end)
    )


@pytest.mark.parametrize(
    ("since", "until", "zone", "expected"),
    [
        ("7d", "now", "UTC", "2026-04-03T12:29:00+00:00 2026-04-10T12:29:00+00:00"),
        ("7D", " Now", "asia/shanghai ", "2026-04-03T20:29:00+08:00 2026-04-10T20:29:00+08:00"),
        (
            "2026/03/02",
            "2026/3/2 9:30",
            "UTC",
            "2026-03-02T00:00:00+00:00 2026-03-02T09:30:00+00:00",
        ),
        ("1h30m", "0.5h", "utc", "2026-04-10T10:59:00+00:00 2026-04-10T11:59:00+00:00"),
        (
            "2026-03",
            "2026-04",
            "Europe/Paris",
            "2026-03-01T00:00:00+01:00 2026-04-01T00:00:00+02:00",
        ),
        (
            "2026-04-01T02:00+02:00",
            "2026-05",
            "UTC",
            "2026-04-01T00:00:00+00:00 2026-04-10T12:29:00+00:00",
        ),
    ],
)
def test_periods(since, until, zone, expected):
    assert ends(since, until, zone) == expected


@pytest.mark.parametrize(
    ("since", "until", "zone", "said"),
    [
        ("7", "now", "UTC", "not a time"),
        ("", "now", "UTC", "not a time"),
        ("1M", "now", "UTC", "not a time"),
        ("02/03/2026", "now", "UTC", "not a time"),
        ("2026-02-30", "now", "UTC", "not a time"),
        ("1d", "2d", "UTC", "empty"),
        ("2027-01-01", "2027-01-02", "UTC", "empty"),
        ("999999w", "now", "UTC", "before 1970"),
        ("2000d", "now", "UTC", "at most 1830 days"),
        ("1d", "now", "Mars/Base", "no time zone"),
    ],
)
def test_bad_periods(since, until, zone, said):
    with pytest.raises(BadRequestError, match=said):
        ends(since, until, zone)


def test_day_buckets_follow_the_clocks_change():
    hours = [
        b.length / 3.6e6 for b in parse_period("2026-03", "2026-04", "Europe/Paris", NOW).buckets()
    ]
    assert hours == [24] * 28 + [23] + [24] * 2


@settings(max_examples=40)
@given(st.integers(1, 1830 * 1440))
def test_a_few_buckets_tile_the_period(minutes):
    period = parse_period(f"{minutes}m", "now", "Asia/Kathmandu", NOW)
    buckets = period.buckets()
    assert len(buckets) <= 61
    assert (buckets[0].start, buckets[-1].end) == (period.time_range.start, period.time_range.end)
    assert all(one.end == other.start for one, other in pairwise(buckets))
