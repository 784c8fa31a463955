"""Renders the exporter's page at /, with its sources, its cards and their missing readings."""

from collections.abc import Iterable, Sequence
from html import escape

from gputally import __version__
from gputally.model.grouping import group_by
from gputally.model.report import NodeReport

_STYLE = (
    "body{font:15px system-ui;margin:2rem;color-scheme:light dark}"
    "td,th{text-align:left;vertical-align:top;padding:.2rem 1rem .2rem 0}"
)


def landing_page(report: NodeReport | None) -> str:
    parts = [
        f'<!doctype html><html lang="en"><meta charset="utf-8"><title>gputally exporter</title>'
        f"<style>{_STYLE}</style><h1>gputally exporter {__version__}</h1>"
        '<p><a href="metrics">Metrics</a> · <a href="api/v1/node">Node report</a></p>'
    ]
    if report is None:
        return parts[0] + "<p>There is no current reading.</p>"
    if report.simulated:
        parts.append("<p><strong>Simulated data.</strong></p>")
    sources = (
        (source.name, "up" if source.up else "down", source.message) for source in report.sources
    )
    cards = (
        (card.index, card.name, card.uuid, card.state, _reasons(card.missing))
        for card in report.cards
    )
    unresolved = (
        (
            "/".join(allocation.holder.pod_key),
            allocation.holder.container,
            allocation.reason,
            allocation.detail,
        )
        for allocation in report.unresolved or ()
    )
    findings = (
        (
            health.uuid,
            finding.verdict,
            finding.reason,
            finding.message,
            finding.fault,
            finding.action,
        )
        for health in report.health
        for finding in health.findings
    )
    parts += [
        _table("Findings", ("Card", "Verdict", "Reason", "Meaning", "Fault", "Action"), findings),
        _table(f"Sources of {report.node}", ("Source", "State", "Why"), sources),
        _table("Cards", ("GPU", "Model", "UUID", "State", "Missing readings"), cards),
        _table("Unresolved allocations", ("Pod", "Container", "Reason", "Detail"), unresolved),
    ]
    return "".join(parts)


def _reasons(missing: dict[str, str]) -> str:
    by_reason = group_by(missing, lambda reading: missing[reading])
    return "; ".join(f"{reason}: {', '.join(names)}" for reason, names in by_reason.items())


def _table(title: str, heads: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    body = "".join(
        "<tr>" + "".join(f"<td>{escape(str(cell))}</td>" for cell in row) + "</tr>" for row in rows
    )
    head = "".join(f"<th>{heading}</th>" for heading in heads)
    return f"<h2>{escape(title)}</h2><table><tr>{head}</tr>{body}</table>" if body else ""
