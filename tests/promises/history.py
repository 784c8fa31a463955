"""The series that the rules record, and reports on what a release's rules recorded."""

import json
import subprocess

from tests.promises.names import series_labels
from tests.promises.servers import console_tables, outputs
from tests.support.prometheus import Prometheus, job
from tests.support.tiers import program

_RECORDED = '{__name__=~".+:.+"}'
# One row of each kind is enough, and keeps the file small.
_ONE_ROW_EACH = (
    '{__name__=~".+:.+", pool=~"|h100-training", queue=~"|research", namespace=~"|research",'
    ' workload=~"|pretrain", node=""}'
)
_SINCE, _UNTIL = "2026-03-01T23:00", "2026-03-02T00:10"
_MIDNIGHT = 1772409600
_MINUTES = range(_MIDNIGHT, _MIDNIGHT + 780, 60)  # the first hour is a gap, which has keys too


def recording_from(aggregator, rules, directory):
    """Returns a Prometheus, to be entered, that runs the recording rules every second."""
    group = {"name": "all", "rules": [rule for rule in rules if "record" in rule]}
    (directory / "rules.yaml").write_text(json.dumps({"groups": [group]}))
    jobs = [job("gputally-aggregator", [aggregator], cluster="east")]
    return Prometheus(directory, scrape_configs=jobs, rule_files=[f"{directory}/rules.yaml"])


def recorded_labels(prometheus):
    found = prometheus.api("series", **{"match[]": _RECORDED})
    return series_labels((labels.pop("__name__"), labels) for labels in found)


def save(prometheus, path):
    lines = []
    for labels, value in prometheus.query(_ONE_ROW_EACH):
        name = labels.pop("__name__")
        pairs = ",".join(f'{key}="{text}"' for key, text in labels.items())
        lines.append(f"{name}{{{pairs}}} {value}\n")
    path.write_text("".join(sorted(lines)))


def replaying(path, directory):
    """Returns a Prometheus, to be entered, in which the saved values lasted for some minutes."""
    samples = [f"{line} {when}\n" for line in path.read_text().splitlines() for when in _MINUTES]
    (directory / "samples.txt").write_text("".join(samples) + "# EOF\n")
    command = [program("promtool"), "tsdb", "create-blocks-from", "openmetrics"]
    subprocess.run([*command, "samples.txt", "data"], cwd=directory, check=True)
    return Prometheus(directory)


def reports(prometheus, console):
    surface = console_tables(console, f"/report?since={_SINCE}&until={_UNTIL}")
    flags = ("--prometheus", prometheus.url, "--since", _SINCE, "--until", _UNTIL)
    for grouping in ("pool", "queue", "namespace", "workload"):
        surface |= outputs(f"report --by {grouping}", *flags, statuses=(3,))
    return surface
