"""What an alert is, and the Prometheus rules that it becomes under the user's settings."""

from collections.abc import Callable, Iterator
from enum import StrEnum, auto
from typing import Any

from msgspec import Struct
from msgspec.structs import asdict, replace

from gputally.config.alerts import DEFAULTS, Limits, Name, Tuning
from gputally.config.monitoring import Monitoring
from gputally.monitoring.links import Uid
from gputally.monitoring.queries import Labels, bracketed, either, quoted

# With no address set, links are paths: on Grafana, and on the aggregator.
_SERVED_RUNBOOKS = "/alerts/runbooks"


class Severity(StrEnum):
    CRITICAL = auto()
    WARNING = auto()
    INFO = auto()


class Audience(StrEnum):
    OPERATOR = auto()
    OWNER = auto()


class AlertLink(Struct, frozen=True):
    dashboard: Uid
    variables: Labels = ()


class Alert(Struct, frozen=True):
    name: Name
    severity: Severity
    summary: str
    description: str  # This is a Go template.
    link: AlertLink
    expr: str | Callable[[str], str]  # An alert with a threshold gives a function of it.
    audience: Audience = Audience.OPERATOR
    keep_firing_seconds: int = 0


def label(name: str) -> str:
    return f"{{{{ $labels.{name} }}}}"


def if_label(name: str, text: str) -> str:
    """Returns template text that shows only when the alert has that label."""
    return f"{{{{ if $labels.{name} }}}}{text}{{{{ end }}}}"


VALUE = '{{ $value | printf "%.4g" }}'


def duration(seconds: int) -> str:
    units = ((3600, "h"), (60, "m"), (1, "s"))
    size, unit = next((size, unit) for size, unit in units if seconds % size == 0)
    return f"{seconds // size}{unit}" if seconds else "0s"


def limits_of(name: Name, settings: Monitoring) -> tuple[Limits, dict[str, Limits]]:
    """Returns the usual limits, and those of each pool or queue that has its own."""
    default, tuning = DEFAULTS[name], settings.alerts.get(name, Tuning())
    usual = _overridden(Limits(True, default.for_seconds, default.threshold), tuning)
    return usual, {
        place: _overridden(usual, own) for place, own in sorted(tuning.overrides.items())
    }


def _overridden(base: Limits, own: Limits) -> Limits:
    given = {key: getattr(own, key) for key in asdict(base)}
    return replace(base, **{key: value for key, value in given.items() if value is not None})


def rules_of(alert: Alert, settings: Monitoring) -> Iterator[dict[str, Any]]:
    """A rule has one `for`, so a pool or queue with its own limits has a rule of its own."""
    usual, overrides = limits_of(alert.name, settings)
    override_label = DEFAULTS[alert.name].scope or ""
    variants = [(usual, "unless", list(overrides))]
    variants += [(own, "and", [place]) for place, own in overrides.items()]
    for limits, operator, places in variants:
        if not limits.enabled:
            continue
        expr = alert.expr if isinstance(alert.expr, str) else alert.expr(str(limits.threshold))
        if places:
            named = either(*(_constant(override_label, place) for place in places))
            expr = f"{bracketed(expr)}\n{operator} on ({override_label})\n{bracketed(named)}"
        waits = {"for": limits.for_seconds, "keep_firing_for": alert.keep_firing_seconds}
        yield {
            "alert": alert.name.value,
            "expr": expr,
            **{key: duration(seconds) for key, seconds in waits.items() if seconds},
            "labels": {"severity": alert.severity.value, "audience": alert.audience.value},
            "annotations": {
                "summary": alert.summary,
                "description": alert.description,
                "dashboard_url": _dashboard_url(alert.link, settings),
                "runbook_url": _runbook_url(alert.name, settings),
            },
        }


def _constant(name: str, value: str) -> str:
    """Makes a series that has only this label, and so needs no aggregator."""
    return f'label_replace(vector(1), "{name}", {quoted(value.replace("$", "$$"))}, "", "")'


def _dashboard_url(link: AlertLink, settings: Monitoring) -> str:
    label = settings.cluster_label  # Under Thanos or Mimir it is often an external label.
    sources = {"cluster": f"or $labels.{label} $externalLabels.{label}"}
    sources |= {name: f"$labels.{name}" for name in link.variables}
    variables = "".join(
        f"{{{{ with {source} }}}}&var-{variable}={{{{ . | urlquery }}}}{{{{ end }}}}"
        for variable, source in sources.items()
    )
    return f"{settings.grafana_url.rstrip('/')}/d/{link.dashboard}?from=now-3h&to=now{variables}"


def _runbook_url(name: Name, settings: Monitoring) -> str:
    return f"{settings.runbook_url.rstrip('/') or _SERVED_RUNBOOKS}/{name}.md"
