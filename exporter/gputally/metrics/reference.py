"""docs/reference/metrics.md, written from the catalogue."""

from collections.abc import Iterable

from gputally.metrics.catalogue import (
    attribution,
    cards,
    fleet,
    hardware,
    health,
    holders,
    own,
    records,
)
from gputally.metrics.metric import Section

SECTIONS = {
    "Exporter": (
        cards.CARDS,
        holders.CONTAINERS,
        holders.TALLIES,
        health.HEALTH,
        health.NODE,
        hardware.BUS,
        hardware.RDMA,
        cards.MIG,
        cards.VGPU,
        holders.UNRESOLVED,
        holders.PROCESSES,
    ),
    "Aggregator": (
        fleet.POOLS,
        fleet.QUEUES,
        fleet.NAMESPACES,
        fleet.WORKLOADS,
        attribution.ATTRIBUTED,
        attribution.USAGE,
        fleet.NODES,
        fleet.INCIDENTS,
        hardware.INCIDENTS,
        records.JOBS,
        records.CARDS,
        fleet.JOINS,
        fleet.INPUTS,
    ),
    "Both": (own.OWN,),
}

_INTRODUCTION = """\
# Metrics

<!-- Written from exporter/gputally/metrics/catalogue by `make generate`. -->

A reading that is unsupported, failed, out of range or stale is absent, never zero:
[the exporter's page](exporter.md#why-a-series-is-missing) says how to find the reason.
Ratios run from 0 to 1. The aggregator's own series have no `node` label.
"""


def reference() -> str:
    lines = [_INTRODUCTION]
    for server, sections in SECTIONS.items():
        lines.append(f"## {server}\n")
        lines += map(_table, sections)
    return "\n".join(lines)


def _names(labels: Iterable[str]) -> str:
    return ", ".join(f"`{label}`" for label in labels)


def _table(section: Section) -> str:
    lines = [f"### {section.title}\n"]
    if section.labels:
        lines.append(f"Labels on each: {_names(section.labels)}.\n")
    lines += ["| Metric | Type | Unit | Other labels | Meaning |", "|---|---|---|---|---|"]
    for metric in section.metrics:
        extra = _names(metric.labels[len(section.labels) :])
        lines.append(
            f"| `{metric.name}` | {metric.type} | {metric.unit} | {extra} | {metric.help} |"
        )
    return "\n".join(lines) + "\n"
