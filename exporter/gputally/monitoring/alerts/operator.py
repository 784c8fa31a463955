"""The Alertmanager routes as an AlertmanagerConfig of the Prometheus operator."""

import json
import re
from typing import Any

_MATCHER = re.compile(r'(\w+)(=~|!~|!=|=)(".*")')
_ROUTE_KEYS = {
    "receiver": "receiver",
    "group_by": "groupBy",
    "group_wait": "groupWait",
    "group_interval": "groupInterval",
    "repeat_interval": "repeatInterval",
}


def alertmanager_config_spec(config: dict[str, Any]) -> dict[str, Any]:
    """The operator puts this route under the root of Alertmanager's own configuration."""
    [route] = config["route"]["routes"]
    return {
        "route": _route(route),
        "inhibitRules": [
            {
                "sourceMatch": _matchers(rule["source_matchers"]),
                "targetMatch": _matchers(rule["target_matchers"]),
                "equal": rule["equal"],
            }
            for rule in config["inhibit_rules"]
        ],
        "receivers": config["receivers"],
    }


def _route(route: dict[str, Any]) -> dict[str, Any]:
    plain = {key: value for key, value in route.items() if key not in ("matchers", "routes")}
    converted = {_ROUTE_KEYS[key]: value for key, value in plain.items()}
    converted["matchers"] = _matchers(route["matchers"])
    if children := route.get("routes"):
        converted["routes"] = [_route(child) for child in children]
    return converted


def _matchers(written: list[str]) -> list[dict[str, str]]:
    matchers = []
    for text in written:
        if not (parts := _MATCHER.fullmatch(text)):
            raise ValueError(f"not a matcher: {text}")
        name, operator, quoted = parts.groups()
        matchers.append({"name": name, "matchType": operator, "value": json.loads(quoted)})
    return matchers
