"""Colours, units and the words that stand for values."""

from collections.abc import Mapping

from gputally.metrics.metric import Metric
from gputally.model.fleet import PoolStatus, State
from gputally.model.health import Verdict

STATE_COLOURS = {
    State.ACTIVE: "#009E73",
    State.IDLE: "#E69F00",
    State.UNMEASURED: "#9AA0A6",
    State.UNHEALTHY: "#D5381E",
    State.UNAVAILABLE: "#5C6370",
    State.STRANDED: "#CC79A7",
    State.FREE: "#56B4E9",
}
GOOD, WARNING, BAD = (STATE_COLOURS[state] for state in (State.ACTIVE, State.IDLE, State.UNHEALTHY))
PLAIN = "text"

VERDICT_COLOURS = {Verdict.HEALTHY: GOOD, Verdict.DEGRADED: WARNING, Verdict.FAILED: BAD}
STATUS_COLOURS = {PoolStatus.READY: GOOD, PoolStatus.PREPARING: WARNING, PoolStatus.DEGRADED: BAD}

ValueNames = Mapping[int, tuple[str, str]]  # Each value maps to its text and colour.

YES_IS_GOOD: ValueNames = {0: ("no", BAD), 1: ("yes", GOOD)}
YES_IS_BAD: ValueNames = {0: ("no", GOOD), 1: ("yes", BAD)}
UP: ValueNames = {0: ("down", BAD), 1: ("up", GOOD)}
SIMULATED: ValueNames = {0: ("real", PLAIN), 1: ("simulated", WARNING)}

NUMBER, RATIO, BYTES, SECONDS, WATTS = "none", "percentunit", "bytes", "s", "watt"
TIMESTAMP = "dateTimeAsIso"  # Grafana takes it in milliseconds.

_UNITS = {
    "": NUMBER,
    "cards": NUMBER,
    "ratio": RATIO,
    "bytes": BYTES,
    "bytes/s": "Bps",
    "seconds": SECONDS,
    "Unix time": TIMESTAMP,
    "°C": "celsius",
    "watts": WATTS,
    "joules": "joule",
    "hertz": "hertz",
}
_RATE_UNITS = {"": "cps", "bytes": "Bps", "seconds": RATIO, "joules": WATTS}


def unit_of(metric: Metric) -> str:
    return _UNITS[metric.unit]


def rate_unit_of(metric: Metric) -> str:
    return _RATE_UNITS[metric.unit]


def money(currency: str) -> str:
    return f"suffix: {currency}" if currency else NUMBER
