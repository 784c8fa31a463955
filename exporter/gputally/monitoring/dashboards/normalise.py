"""grafanalib writes Grafana's schema of 2016. This one pass turns its output into today's."""

import json
from typing import Any

from grafanalib._gen import DashboardEncoder

Json = dict[str, Any]

# At grafanalib's own version, Grafana would run migrations that rewrite what is already right.
SCHEMA_VERSION = 39
# Without one, Grafana migrates a stat's options as if they came from 6.1.
PLUGIN_VERSION = "10.0.0"

_OBSOLETE_DASHBOARD_KEYS = (
    "__inputs",
    "hideControls",
    "rows",
    "sharedCrosshair",
    "style",
    "timepicker",
)
_OBSOLETE_PANEL_KEYS = (
    "editable",
    "error",
    "color",
    "columns",
    "fontSize",
    "mappings",
    "hideTimeOverride",
)
_ROW_KEYS = ("type", "id", "title", "gridPos", "collapsed", "panels")
_OBSOLETE_TARGET_KEYS = ("query", "target", "step", "metric", "intervalFactor", "interval", "hide")
_OBSOLETE_VARIABLE_KEYS = ("useTags", "auto", "auto_min", "auto_count")


def normalised(dashboard: object) -> Json:
    raw = json.loads(json.dumps(dashboard, cls=DashboardEncoder), object_hook=_without_nulls)
    return _without(raw, _OBSOLETE_DASHBOARD_KEYS) | {
        "schemaVersion": SCHEMA_VERSION,
        "panels": [_panel(panel) for panel in raw["panels"]],
        "templating": {"list": [_variable(variable) for variable in raw["templating"]["list"]]},
    }


def _without_nulls(fields: Json) -> Json:
    return {key: value for key, value in fields.items() if value is not None}


def _without(fields: Json, keys: tuple[str, ...]) -> Json:
    return {key: value for key, value in fields.items() if key not in keys}


def _variable(raw: Json) -> Json:
    everything = {"text": "All", "value": "$__all"} if raw["includeAll"] else None
    return _without_nulls(_without(raw, _OBSOLETE_VARIABLE_KEYS) | {"current": everything})


def _panel(raw: Json) -> Json:
    if raw["type"] == "row":
        return {key: raw[key] for key in _ROW_KEYS} | {"panels": list(map(_panel, raw["panels"]))}
    panel: Json = _without(raw, _OBSOLETE_PANEL_KEYS) | {"pluginVersion": PLUGIN_VERSION}
    panel["targets"] = [
        _without(target, _OBSOLETE_TARGET_KEYS) | {"range": not target["instant"]}
        for target in raw["targets"]
    ]
    defaults = panel["fieldConfig"]["defaults"]
    defaults["custom"].pop("displayMode", None)
    defaults["thresholds"]["steps"] = [
        {"value": None} | step for step in defaults["thresholds"]["steps"] or [{"color": "text"}]
    ]
    if "legend" in panel["options"]:
        panel["options"]["legend"] = {"showLegend": True, "calcs": []} | panel["options"]["legend"]
    return panel
