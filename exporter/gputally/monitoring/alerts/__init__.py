"""Prometheus rules, Alertmanager routes and runbooks."""

from typing import Any

import yaml

from gputally.config.settings import Config
from gputally.model.grouping import group_by
from gputally.monitoring.alerts import (
    capacity,
    cards,
    hardware,
    itself,
    nodes,
    owners,
    runbooks,
    teams,
    workloads,
)
from gputally.monitoring.alerts.alert import Alert, rules_of
from gputally.monitoring.alerts.operator import alertmanager_config_spec
from gputally.monitoring.alerts.routing import alertmanager_config
from gputally.monitoring.groups import limited_groups
from gputally.monitoring.recording import recording_groups
from gputally.monitoring.rollups import rollup_groups
from gputally.monitoring.scope import Scope

_HEADER = "# Written by `gputally generate alerts`. Change its configuration file, not this one.\n"
_ROUTES_HEADER = (
    "# Written by `gputally generate alerts`. The receivers send nothing until you fill them in.\n"
)
_NAMESPACE_NOTE = (
    "# By default the operator applies this only to alerts about its own namespace, and most of\n"
    "# these have another or none. docs/guides/kube-prometheus-stack.md lifts that limit.\n"
)


def declared(scope: Scope, team_dimension: str = "team") -> dict[str, list[Alert]]:
    """Returns every alert, under the name of its rule group."""
    return {
        "gputally.cards": [*cards.alerts(scope)],
        "gputally.nodes": [*nodes.alerts(scope), *hardware.alerts(scope)],
        "gputally.workloads": [*workloads.alerts(scope), *teams.alerts(scope, team_dimension)],
        "gputally.capacity": [*capacity.alerts(scope)],
        "gputally.itself": [*itself.alerts(scope)],
    }


def files(config: Config) -> dict[str, str]:
    settings = config.monitoring
    scope = Scope(settings)
    alerts = declared(scope, teams.team_dimension(config.attribution))
    rules = {
        group: [rule for alert in members for rule in rules_of(alert, settings)]
        for group, members in alerts.items()
    }
    # The owner records lead the card alerts' group, so those see a finding and its owners together.
    rules["gputally.cards"][:0] = [
        {"record": name, "expr": expr} for name, expr in owners.records(scope).items()
    ]
    groups = [*recording_groups(scope), *rollup_groups(scope)]
    groups += [group for name, members in rules.items() for group in limited_groups(name, members)]
    routes = alertmanager_config(settings)
    operator_rules = _resource("v1", "PrometheusRule", {"groups": groups})
    operator_routes = _resource("v1alpha1", "AlertmanagerConfig", alertmanager_config_spec(routes))
    by_name = group_by(
        (alert for group in alerts.values() for alert in group), lambda alert: alert.name
    )
    return {
        "rules.yaml": _HEADER + _yaml({"groups": groups}),
        "prometheusrule.yaml": _HEADER + _yaml(operator_rules),
        "alertmanager.yaml": _ROUTES_HEADER + _yaml(routes),
        "alertmanagerconfig.yaml": _ROUTES_HEADER + _NAMESPACE_NOTE + _yaml(operator_routes),
        **{
            f"runbooks/{name}.md": runbooks.page(variants, settings)
            for name, variants in by_name.items()
        },
    }


def _resource(version: str, kind: str, spec: dict[str, Any]) -> dict[str, Any]:
    return {
        "apiVersion": f"monitoring.coreos.com/{version}",
        "kind": kind,
        "metadata": {"name": "gputally", "labels": {"app.kubernetes.io/name": "gputally"}},
        "spec": spec,
    }


class _BlockTextDumper(yaml.CSafeDumper):
    def represent_text(self, text: str) -> yaml.Node:
        return self.represent_scalar("tag:yaml.org,2002:str", text, "|" if "\n" in text else None)


_BlockTextDumper.add_representer(str, _BlockTextDumper.represent_text)


def _yaml(data: dict[str, Any]) -> str:
    return yaml.dump(
        data, Dumper=_BlockTextDumper, sort_keys=False, width=10_000, allow_unicode=True
    )
