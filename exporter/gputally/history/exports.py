"""A report as JSON and CSV."""

import csv
import io

import msgspec

from gputally.history.figures import states_of
from gputally.history.report import Report
from gputally.history.request import KEYS
from gputally.model.text import spreadsheet_text

_FIGURES = (
    "allocated_gpu_hours",
    "busy_gpu_hours",
    "measured_gpu_hours",
    "energy_kwh",
    "cost",
    "priced_gpu_hours",
    "capacity_cost",
)


def as_json(report: Report) -> str:
    return msgspec.json.format(msgspec.json.encode(report)).decode() + "\n"


def as_csv(report: Report) -> str:
    """Each line says what it covers, since a file has no stderr. No line is a total."""
    keys, states = KEYS[report.by], states_of(report.by)
    about = {
        "currency": report.currency,
        "since": report.since.isoformat(),
        "until": report.until.isoformat(),
        "complete": str(report.complete).lower(),
        "simulated": str(report.simulated).lower(),
    }
    text = io.StringIO()
    writer = csv.writer(text)
    hours = (f"{state}_gpu_hours" for state in states)
    writer.writerow(["cluster", *keys, *hours, *_FIGURES, *about, "coverage"])
    for row in report.rows:
        cells = (
            row.cluster,
            *(row.labels[key] for key in keys),
            *(row.gpu_hours[state] for state in states),
            *(getattr(row, name) for name in _FIGURES),
            *about.values(),
            report.coverage[row.cluster],
        )
        writer.writerow(spreadsheet_text(c) if isinstance(c, str) else c for c in cells)
    return text.getvalue()
