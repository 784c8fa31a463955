"""One page for each alert, from runbooks.yaml and the limits in force."""

import textwrap
from collections.abc import Iterator, Sequence
from functools import cache
from importlib.resources import files

import msgspec
from msgspec import Struct

from gputally.config.alerts import DEFAULTS, Limits, Name
from gputally.config.monitoring import Monitoring
from gputally.model.text import printable
from gputally.monitoring.alerts.alert import Alert, duration, limits_of


class Runbook(Struct, frozen=True, forbid_unknown_fields=True):
    fires: str
    quiet: str  # This says what the alert does not fire on.
    steps: tuple[str, ...]


@cache
def runbooks() -> dict[Name, Runbook]:
    text = files(__package__).joinpath("runbooks.yaml").read_bytes()
    return msgspec.yaml.decode(text, type=dict[Name, Runbook])


def page(variants: Sequence[Alert], settings: Monitoring) -> str:
    """`variants` holds the same alert at each of its severities."""
    alert = variants[0]
    runbook = runbooks()[alert.name]
    severity = " or ".join(f"`{variant.severity}`" for variant in variants)
    blocks = [
        f"# {alert.name}",
        f"{alert.summary} Severity {severity}, for the {alert.audience}.",
        "## When it fires",
        _wrapped(runbook.fires),
        _wrapped(f"It stays quiet on: {runbook.quiet}"),
        "\n".join(_limits(alert.name, settings)),
        "## What to do",
        "\n".join(_wrapped(step, f"{number}. ") for number, step in enumerate(runbook.steps, 1)),
    ]
    return "\n\n".join(blocks) + "\n"


def _wrapped(text: str, marker: str = "") -> str:
    wrapper = textwrap.TextWrapper(
        width=100,
        initial_indent=marker,
        subsequent_indent=" " * len(marker),
        break_long_words=False,
        break_on_hyphens=False,
    )
    return wrapper.fill(text)


def _limits(name: Name, settings: Monitoring) -> Iterator[str]:
    def described(limits: Limits) -> str:
        if not limits.enabled:
            return "off"
        level = f", at {limits.threshold:g} {DEFAULTS[name].unit}" if limits.threshold else ""
        return f"after {duration(limits.for_seconds or 0)}{level}"

    usual, overrides = limits_of(name, settings)
    yield f"- {'Elsewhere' if overrides else 'Everywhere'}: {described(usual)}."
    for place, own in overrides.items():
        code = printable(place).replace("`", "'")
        yield f"- In {DEFAULTS[name].scope} `{code}`: {described(own)}."
