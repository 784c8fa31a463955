"""The AlertmanagerConfig and the example values, in a real Alertmanager.

No operator runs. `merged` does to the resource what prometheus-operator 0.93 does, and the stack's
defaults are those of kube-prometheus-stack 88.
"""

import json
import re

import yaml

from tests.alerts.alertmanager import alertmanager
from tests.alerts.generated import files
from tests.alerts.story import CARD, OWNER, POOL
from tests.alerts.test_routing import OWNERS, alert, page
from tests.support.tiers import ROOT

EXAMPLE = ROOT / "daemonset/examples/kube-prometheus-stack.yaml"
EXEMPTION = 'alertname!~"Gputally.+"'

FIRING = [
    alert("AllocatedIdle", OWNER, severity="info", audience="owner", cluster="idle"),
    {"alertname": "CPUThrottlingHigh", "severity": "info", "namespace": OWNER["namespace"]},
    {"alertname": "InfoInhibitor", "severity": "none", "namespace": OWNER["namespace"]},
    # Two nodes whose cards nobody holds. One of them needs its reset at once.
    page("GPUNeedsReset", cluster="resets"),
    alert("GPUNeedsReset", CARD, POOL, node="n2", uuid="GPU-c", cluster="resets"),
    # The lost card explains the other alert, so gputally's own inhibition holds that back.
    page("GPULost", cluster="lost"),
    alert("GPUWithheld", POOL, node=CARD["node"], cluster="lost"),
]


def plain_matchers(matchers):
    return [
        m["name"] + m["matchType"] + json.dumps(m["value"], ensure_ascii=False) for m in matchers
    ]


def plain_route(route):
    plain = {re.sub("([A-Z])", r"_\1", key).lower(): value for key, value in route.items()}
    children = [plain_route(child) for child in route.get("routes", ())]
    return plain | {"matchers": plain_matchers(route["matchers"]), "routes": children}


def plain_inhibition(rule, added=()):
    return {
        "source_matchers": [*plain_matchers(rule["sourceMatch"]), *added],
        "target_matchers": [*plain_matchers(rule["targetMatch"]), *added],
        "equal": rule["equal"],
    }


def merged(stack_inhibitions, only_namespace=None):
    spec = yaml.safe_load(files()["alertmanagerconfig.yaml"])["spec"]
    added = [f'namespace="{only_namespace}"'] if only_namespace else []
    route = plain_route(spec["route"]) | {"continue": True}
    route["matchers"] += added
    root = {"receiver": "default", "group_by": ["..."], "group_wait": "2s", "routes": [route]}
    inhibitions = stack_inhibitions + [plain_inhibition(r, added) for r in spec["inhibitRules"]]
    receivers = [{"name": "default"}, *spec["receivers"]]
    return yaml.safe_dump({"route": root, "inhibit_rules": inhibitions, "receivers": receivers})


def example_inhibitions():
    return yaml.safe_load(EXAMPLE.read_text())["alertmanager"]["config"]["inhibit_rules"]


def default_inhibitions():
    return [
        rule | {"target_matchers": [m for m in rule["target_matchers"] if m != EXEMPTION]}
        for rule in example_inhibitions()
    ]


def delivered(directory, config):
    with alertmanager(directory, config) as running:
        running.post(FIRING)
        running.notifications()  # groups of one moment are sent in any order
        return {
            (sent["labels"]["alertname"], sent["labels"]["severity"], notification["receiver"])
            for notification in running.notifications()
            for sent in notification["alerts"]
        }


def test_the_resource_holds_the_same_routes_and_inhibitions_as_the_plain_file():
    def with_children(route):
        return route | {"routes": [with_children(child) for child in route.get("routes", ())]}

    written = files(owners=OWNERS, cluster_label="site")
    spec = yaml.safe_load(written["alertmanagerconfig.yaml"])["spec"]
    plain = yaml.safe_load(written["alertmanager.yaml"])
    assert [plain_route(spec["route"])] == [with_children(r) for r in plain["route"]["routes"]]
    assert [plain_inhibition(rule) for rule in spec["inhibitRules"]] == plain["inhibit_rules"]
    assert spec["receivers"] == plain["receivers"]


def test_the_stacks_inhibitions_mute_an_info_alert_and_another_cards_warning(tmp_path):
    assert delivered(tmp_path, merged(default_inhibitions())) == {
        ("GputallyGPUNeedsReset", "critical", "gputally-page"),
        ("GputallyGPULost", "critical", "gputally-page"),
    }


def test_the_default_matcher_strategy_keeps_the_routes_and_inhibitions_from_applying(tmp_path):
    sent = delivered(tmp_path, merged(example_inhibitions(), only_namespace="monitoring"))
    assert {receiver for _, _, receiver in sent} == {"default"}
    assert ("GputallyGPUWithheld", "warning", "default") in sent


def test_with_the_example_values_they_arrive_and_others_info_alerts_stay_muted(tmp_path):
    assert delivered(tmp_path, merged(example_inhibitions())) == {
        ("GputallyAllocatedIdle", "info", "gputally-owner"),
        ("GputallyGPUNeedsReset", "critical", "gputally-page"),
        ("GputallyGPUNeedsReset", "warning", "gputally-ticket"),
        ("GputallyGPULost", "critical", "gputally-page"),
    }
