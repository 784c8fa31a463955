"""All the checks of a phase, the result of a run, and the tables that show them."""

from collections import Counter, defaultdict
from textwrap import fill

from tests.gpu.compare_card import check_identity, check_node_findings, check_readings
from tests.gpu.compare_health import check_health
from tests.gpu.compare_processes import check_processes
from tests.gpu.judging import Outcome
from tests.gpu.readings import MIB

EXIT_CODES = {"PASSED": 0, "FAILED": 1, "INCONCLUSIVE": 2}

# A run in which none of these agreed has shown nothing about the card's live readings.
_MAIN_READINGS = ("utilization_ratio", "memory_used_bytes", "power_watts", "temperature_celsius")
_ALWAYS_SHOWN = (
    *_MAIN_READINGS,
    "sm_clock_hertz",
    "sm_active_ratio",
    "health verdict",
    "heavy memory_bytes",
    "heavy utilization",
    "light memory_bytes",
    "light utilization",
)


def compare(seen, pids_before=frozenset()):
    return [
        *check_identity(seen),
        *check_readings(seen),
        *check_processes(seen, pids_before),
        check_health(seen),
        *check_node_findings(seen),
    ]


def result(phases, loads):
    """Returns the run's result and the reason for it. `phases` has each phase's checks."""
    counts = Counter(check.outcome for checks in phases.values() for check in checks)
    tally = ", ".join(f"{counts[outcome]} {outcome.lower()}" for outcome in Outcome)
    if counts[Outcome.DIFFERS]:
        return "FAILED", tally
    for phase in ("idle", "load"):
        agreed = {check.name for check in phases.get(phase, ()) if check.outcome == Outcome.AGREES}
        if agreed.isdisjoint(_MAIN_READINGS):
            return "INCONCLUSIVE", f"no live reading was compared in the {phase} phase; {tally}"
    if all(load.problem for load in loads):
        return "INCONCLUSIVE", f"no load ran; {tally}"
    return "PASSED", tally


def full_table(phases):
    return _table([(phase, check) for phase, checks in phases.items() for check in checks])


def short_table(phases):
    """Lists the main readings and every difference, then what could not be compared."""
    rows, reasons = [], defaultdict(dict)
    for phase, checks in phases.items():
        for check in checks:
            if check.outcome == Outcome.NOT_COMPARABLE:
                reasons[check.why][check.name] = None
            elif check.outcome == Outcome.DIFFERS or (
                check.name in _ALWAYS_SHOWN and check.outcome == Outcome.AGREES
            ):
                rows.append((phase, check))
    notes = [
        fill(f"Not comparable, because {why}: {', '.join(names)}.", 100, subsequent_indent="  ")
        for why, names in reasons.items()
    ]
    return "\n".join([_table(rows), "", *notes]).rstrip()


def _table(rows):
    lines = [("phase", "check", "gputally", "nvidia-smi", "")]
    for phase, check in rows:
        values = (_shown(check.name, value) for value in (check.exporter, check.reference))
        lines.append((phase, check.name, *values, f"{check.outcome} {check.why}"))
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return "\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines)


def _shown(name, value):
    if value is None or isinstance(value, str):
        return value or "-"
    if "bytes" in name:
        return f"{value / MIB:.6g} MiB"
    return f"{value / 1e6:.6g} MHz" if "hertz" in name else f"{round(value, 3):.10g}"
