"""Every flag and period reads a duration in the same way."""

import pytest
import typer.main

from gputally.cli.commands.app import app
from gputally.history.period import BadRequestError, parse_period

NOW = 1_800_000_000


def flag_value(command, flag, text):
    context = typer.main.get_command(app).commands[command].make_context(command, [flag, text])
    return context.params[flag.removeprefix("--").replace("-", "_")]


@pytest.mark.parametrize(
    ("text", "seconds"),
    [("90s", 90), ("1.5m", 90), ("2m30s", 150), ("0h30m", 1800), ("0.005w", 3024), ("1h", 3600)],
)
def test_flags_and_periods_agree_on_a_duration(text, seconds):
    assert flag_value("idle", "--longer-than", text) == seconds
    assert flag_value("aggregator", "--interval", text) == seconds
    assert flag_value("exporter", "--start-timeout", text) == seconds
    assert parse_period(text, "now", "UTC", NOW).time_range.length == seconds * 1000


def test_longer_than_takes_hours_and_minutes_together():
    assert flag_value("idle", "--longer-than", "1h30m") == 5400


@pytest.mark.parametrize(("text", "seconds"), [("15", 15), ("0.5", 0.5), ("1e2", 100)])
def test_an_interval_is_still_a_bare_number_of_seconds(text, seconds):
    assert flag_value("top", "--interval", text) == seconds


@pytest.mark.parametrize("text", ["h", "1h30", "-1h", "1x", "1h 30m", "nan"])
def test_what_is_no_duration_is_refused_with_an_example(ask, text):
    for command, flag in (("idle", "--longer-than"), ("top", "--interval")):
        result = ask(command, flag, text)
        assert result.exit_code == 2
        assert "such as" in result.stderr


def test_a_period_of_endless_length_is_refused():
    with pytest.raises(BadRequestError, match="before 1970"):
        parse_period("9" * 400 + "d", "now", "UTC", NOW)
