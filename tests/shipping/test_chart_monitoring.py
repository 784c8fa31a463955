"""What the chart gives to the Prometheus operator and to Grafana's sidecar."""

import json
import re

import jsonschema
import pytest
import yaml

from gputally.config.settings import Config
from gputally.monitoring.products import PRODUCTS
from tests.alerts.generated import files
from tests.alerts.test_files import closed
from tests.support.chart import EVERY_OPTION, render, template
from tests.support.tiers import ROOT, shared

WITH_POD_MONITOR = EVERY_OPTION | {
    "serviceMonitors": {"enabled": True, "exporterKind": "PodMonitor", "labels": {"release": "kps"}}
}
WEBHOOK = {"webhookConfigs": [{"urlSecret": {"name": "hooks", "key": "page"}}]}
RECEIVERS = {"gputally-page": WEBHOOK, "gputally-ticket": WEBHOOK, "gputally-owner": {}}
OWNERS = [{"receiver": "team-ml", "namespaces": ["ml"]}]


def test_a_pod_monitor_takes_the_place_of_the_exporters_service_monitor_and_scrapes_alike():
    before, after = render(**EVERY_OPTION), render(**WITH_POD_MONITOR)
    assert before.keys() - after.keys() == {"ServiceMonitor/gputally-exporter"}
    assert after.keys() - before.keys() == {"PodMonitor/gputally-exporter"}
    monitor = after["PodMonitor/gputally-exporter"]
    assert monitor["metadata"]["labels"]["release"] == "kps"
    [endpoint] = monitor["spec"]["podMetricsEndpoints"]
    assert [endpoint] == before["ServiceMonitor/gputally-exporter"]["spec"]["endpoints"]
    assert {"authorization", "tlsConfig"} <= endpoint.keys()
    pod = after["DaemonSet/gputally-exporter"]["spec"]["template"]
    assert monitor["spec"]["selector"]["matchLabels"].items() <= pod["metadata"]["labels"].items()
    assert endpoint["port"] in {port["name"] for port in pod["spec"]["containers"][0]["ports"]}


def test_the_pod_monitor_fits_the_upstream_schema():
    path = shared("data/crds/prometheus-operator/monitoring.coreos.com_podmonitors.yaml")
    [version] = yaml.load(path.read_text(), yaml.CSafeLoader)["spec"]["versions"]
    monitor = render(**WITH_POD_MONITOR)["PodMonitor/gputally-exporter"]
    jsonschema.Draft4Validator(closed(version["schema"]["openAPIV3Schema"])).validate(monitor)


def test_values_that_an_upgrade_reuses_lack_the_newer_keys_and_render_the_same():
    absent = ("--set=serviceMonitors.exporterKind=null", "--set=alertmanagerConfig=null")
    assert render(*absent, **EVERY_OPTION) == render(**EVERY_OPTION)


@pytest.mark.parametrize("currency", ["", "€", 'a"b\\ $1 {{ .x }}\n: <i>'])
def test_the_dashboards_are_those_generated_for_the_configured_currency(currency):
    objects = render(dashboards={"enabled": True}, config={"currency": currency})
    maps = [found["data"] for name, found in objects.items() if name.endswith("-dashboard")]
    installed = {name: json.loads(text) for data in maps for name, text in data.items()}
    generated = PRODUCTS["dashboards"](Config(currency=currency))
    assert installed == {name: json.loads(t) for name, t in generated.items() if "/" not in name}


def test_the_alertmanager_config_has_the_generated_routes_and_the_given_receivers():
    values = {"enabled": True, "namespace": "monitoring", "receivers": RECEIVERS}
    resource = render(alertmanagerConfig=values)["AlertmanagerConfig/gputally"]
    generated = yaml.safe_load(files()["alertmanagerconfig.yaml"])
    assert resource["apiVersion"] == generated["apiVersion"]
    assert resource["metadata"]["namespace"] == "monitoring"
    receivers = [{"name": name, **settings} for name, settings in RECEIVERS.items()]
    assert resource["spec"] == generated["spec"] | {"receivers": receivers}


def test_routes_generated_for_owners_take_the_place_of_the_default_ones():
    routes = files(owners=OWNERS)["alertmanagerconfig.yaml"]
    values = {"enabled": True, "routes": routes, "receivers": RECEIVERS | {"team-ml": WEBHOOK}}
    objects = render(alertmanagerConfig=values, config={"monitoring": {"owners": OWNERS}})
    spec = objects["AlertmanagerConfig/gputally"]["spec"]
    assert spec["route"] == yaml.safe_load(routes)["spec"]["route"]
    assert {"name": "team-ml", **WEBHOOK} in spec["receivers"]


@pytest.mark.parametrize(
    ("values", "config", "named"),
    [
        ({}, {}, 'lacks "gputally-page"'),
        ({"receivers": RECEIVERS | {"gputally-pager": {}}}, {}, '"gputally-pager", which no route'),
        ({"receivers": RECEIVERS}, {"monitoring": {"owners": OWNERS}}, "generate alerts"),
        ({"routes": "route: {}"}, {}, "has no `spec`"),
    ],
)
def test_routes_that_would_lose_alerts_are_refused(values, config, named):
    result = template(alertmanagerConfig={"enabled": True} | values, config=config)
    assert result.returncode
    assert named in result.stderr


def test_the_values_in_the_guide_install_all_that_the_stack_needs():
    guide = (ROOT / "docs/guides/kube-prometheus-stack.md").read_text()
    [values] = re.findall(r"```yaml\n(.*?)```", guide, re.S)
    objects = render(**yaml.safe_load(values))
    selected = {
        n for n, found in objects.items() if found["metadata"]["labels"].get("release") == "kps"
    }
    assert selected == {
        "PodMonitor/gputally-exporter",
        "ServiceMonitor/gputally-aggregator",
        "PrometheusRule/gputally",
    }
    assert "AlertmanagerConfig/gputally" in objects
