"""Marks the panels that show nothing of a node that another project's exporter measures."""

import re

from gputally.config.monitoring import Monitoring
from gputally.monitoring.dashboards.normalise import Json
from gputally.monitoring.rollups import ROLLUPS
from gputally.monitoring.scope import Scope

NOTE = "Needs gputally's own exporter: nodes without it are left out."
PARTLY_NOTE = "Part of it needs gputally's own exporter."


def add_exporter_notes(dashboard: Json, settings: Monitoring) -> None:
    """The queries decide, so that no new panel can lack the note."""
    job, scope = settings.exporter_selector, Scope(settings)
    rollups = "|".join(rollup.name for rollup in ROLLUPS if job in rollup.expr(scope))
    # A query that only takes nodes away by such a rollup works without it.
    unless = re.escape(f"unless on {scope.grouping('node')} (")
    reads_exporter = re.compile(rf"{re.escape(job)}|(?<!{unless})(?:{rollups})\{{").search
    for outer in dashboard["panels"]:
        for panel in outer.get("panels", [outer]):
            needs = [reads_exporter(target["expr"]) for target in panel["targets"]]
            if any(needs):
                panel["description"] += f" {NOTE if all(needs) else PARTLY_NOTE}"
