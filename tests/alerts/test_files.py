"""The files that `gputally generate alerts` writes, and the settings that shape them."""

import os
import re

import jsonschema
import msgspec
import pytest
import yaml

from gputally.config.alerts import DEFAULTS, Name
from gputally.config.loading import ConfigFile
from gputally.config.monitoring import TAKEN_LABELS, Monitoring
from gputally.model.errors import UserError
from gputally.model.grouping import group_by
from gputally.monitoring import alerts
from gputally.monitoring.alerts.alert import duration
from gputally.monitoring.alerts.runbooks import runbooks
from gputally.monitoring.scope import Scope
from tests.alerts.generated import alert_rules, files, groups
from tests.alerts.story import promtool
from tests.support.asking import call
from tests.support.promql import check
from tests.support.tiers import ROOT, shared

COMMITTED = ROOT / "alerts"
STALE = "run `make generate`, and read the difference"
CUSTOM = {
    "cluster_label": "site",
    "exporter_selector": """app=~'gpu-.+', team!="a\\"b{{\"""",
    "aggregator_selector": 'app="tally"',
    "standby_kinds": [],
    "alerts": {
        "GputallyGPULost": {"pools": {"a`\n$1": {"for_seconds": 0}}},
        "GputallyUnlicensed": {"enabled": False},
    },
}


def tree(directory):
    found = (path for path in directory.rglob("*") if path.is_file())
    return {str(path.relative_to(directory)): path.read_text() for path in found}


def test_the_alerts_directory_is_current(tmp_path):
    assert call("generate", "alerts", "--out", tmp_path).returncode == 0
    if os.environ.get("UPDATE_GENERATED"):
        for name in tree(COMMITTED).keys() - tree(tmp_path).keys():
            (COMMITTED / name).unlink()
        call("generate", "alerts", "--out", COMMITTED)
    assert tree(tmp_path) == tree(COMMITTED), STALE


def test_the_table_of_alerts_is_current():
    rows = ["| Alert | Severity | To | For | Threshold | Set by | Meaning |", "|---" * 7 + "|"]
    declared = (alert for group in alerts.declared(Scope(Monitoring())).values() for alert in group)
    by_name = group_by(declared, lambda alert: alert.name)
    for name, default in DEFAULTS.items():
        cells = (
            f"[{name}](../../alerts/runbooks/{name}.md)",
            " or ".join(alert.severity for alert in by_name[name]),
            by_name[name][0].audience,
            duration(default.for_seconds),
            f"{default.threshold:g} {default.unit}" if default.threshold else "",
            default.scope or "",
            by_name[name][0].summary.removesuffix("."),
        )
        rows.append(f"| {' | '.join(cells)} |")
    path = ROOT / "docs/guides/alerts.md"
    text, tables = re.subn(r"\| Alert \|.*\n(\|.*\n)*", "\n".join(rows) + "\n", path.read_text())
    if os.environ.get("UPDATE_GENERATED"):
        path.write_text(text)
    assert (tables, text) == (1, path.read_text()), STALE


@pytest.mark.parametrize("settings", [{}, CUSTOM], ids=["defaults", "custom"])
def test_every_metric_and_label_exists(settings, tmp_path):
    monitoring = msgspec.convert(settings, Monitoring)
    text = files(**settings)["rules.yaml"]
    (tmp_path / "rules.yaml").write_text(text)
    promtool("check", "rules", tmp_path / "rules.yaml")
    for group in yaml.load(text, yaml.CSafeLoader)["groups"]:
        for rule in group["rules"]:
            labels = check(rule["expr"], monitoring)
            assert monitoring.cluster_label in labels
            if "alert" in rule:
                assert labels - {monitoring.cluster_label} <= TAKEN_LABELS
                used = set(re.findall(r"\$labels\.(\w+)", " ".join(rule["annotations"].values())))
                assert used <= labels, rule["alert"]
    if settings:
        assert not re.search(r'job="gputally|\bcluster[,)]|GputallyUnlicensed', text)


def test_every_alert_links_to_a_runbook_with_steps():
    written = files()
    assert set(runbooks()) == set(Name)
    for rule in alert_rules(groups()):
        page = written[rule["annotations"]["runbook_url"].removeprefix("/alerts/")]
        assert page.startswith(f"# {rule['alert']}\n")
        assert "\n3. " in page.partition("## What to do")[2]
        assert {
            f"runbooks/{target}" for target in re.findall(r"\]\((.*?)\)", page)
        } <= written.keys()
    assert not any("://" in text for text in written.values())


def test_the_prometheus_rule_holds_the_plain_rules_and_fits_the_upstream_schema():
    written = files(**CUSTOM)
    resource = yaml.load(written["prometheusrule.yaml"], yaml.CSafeLoader)
    assert resource["spec"] == yaml.load(written["rules.yaml"], yaml.CSafeLoader)
    path = shared("data/crds/prometheus-operator/monitoring.coreos.com_prometheusrules.yaml")
    crd = yaml.load(path.read_text(), yaml.CSafeLoader)["spec"]
    [version] = crd["versions"]
    assert resource["apiVersion"] == f"{crd['group']}/{version['name']}"
    assert resource["kind"] == crd["names"]["kind"]
    jsonschema.Draft4Validator(closed(version["schema"]["openAPIV3Schema"])).validate(resource)


def closed(schema):
    """The API server would drop a key that it does not know."""
    if not isinstance(schema, dict):
        return schema
    strict = {"additionalProperties": False} if "properties" in schema else {}
    return strict | {key: closed(value) for key, value in schema.items()}


def test_the_order_of_settings_changes_nothing():
    pools = {"a": {"for_seconds": 1}, "b": {"enabled": False}}
    orders = (pools, dict(reversed(pools.items())))
    first, second = (files(alerts={"GputallyGPULost": {"pools": order}}) for order in orders)
    assert first == second
    limits = "- Elsewhere: after 2m.\n- In pool `a`: after 1s.\n- In pool `b`: off.\n"
    assert limits in first["runbooks/GputallyGPULost.md"]


def test_the_settings_in_the_manual_are_accepted(tmp_path):
    examples = re.findall(
        r"```yaml\n(version.*?)```", (ROOT / "docs/guides/alerts.md").read_text(), re.S
    )
    assert examples
    for text in examples:
        (tmp_path / "config.yaml").write_text(text)
        assert alerts.files(ConfigFile(tmp_path / "config.yaml").config) != files()


@pytest.mark.parametrize(
    ("setting", "complaint"),
    [
        ("cluster_label: my-cluster", "must be a Prometheus label name"),
        ('cluster_label: "site\\n"', "must be a Prometheus label name"),
        ("cluster_label: __name__", "must be a Prometheus label name"),
        ("cluster_label: pool", "has another meaning"),
        ("exporter_selector: ''", "must be label matchers without braces"),
        ("exporter_selector: job=gpu", "must be label matchers without braces"),
        ("""exporter_selector: '{job="gpu"}'""", "must be label matchers without braces"),
        ("""exporter_selector: 'job="a"} or up{job="b"'""", "must be label matchers"),
        ("""exporter_selector: 'job=~"a\\.b"'""", "a backslash is written twice"),
        ("""aggregator_selector: 'job=~"("'""", "bad regular expression for `job`"),
        ("""aggregator_selector: 'job=~"(?!a).+"'""", "Prometheus does not read `(?!`"),
        ("""aggregator_selector: '__name__="up"'""", "cannot match on `__name__`"),
        ("""aggregator_selector: 'job = "gputally-exporter"'""", "must differ"),
        ("grafana_url: grafana.test", "`grafana_url` must be http:// or https://"),
        ("grafana_url: https://me:secret@grafana.test", "no password"),
        ("runbook_url: 'https://wiki.test/{{ .x }}'", "`runbook_url` must be"),
        ("alerts: {GputallyGpuLots: {enabled: false}}", "did you mean `GputallyGPULost`?"),
        ("alerts: {Throttled: {}}", "did you mean `GputallyThrottled`?"),
        ("alerts: {Zzz: {}}", "there is no alert `Zzz` (docs/guides/alerts.md lists them)"),
        ("alerts: {GputallyGPULost: {enable: false}}", "Did you mean `enabled`?"),
        ("alerts: {GputallyGPULost: {threshold: 2}}", "has no threshold"),
        ("alerts: {GputallyGPULost: {for_seconds: -1}}", ">= 0"),
        ("alerts: {GputallyGPULost: {queues: {a: {}}}}", "cannot be set by queue, only by pool"),
        ("alerts: {GputallyAggregatorStale: {pools: {a: {}}}}", "only for the whole cluster"),
        ("alerts: {GputallyAllocatedIdle: {threshold: .nan}}", "Expected `float`"),
        ("alerts: {GputallyVGPUNearMemoryLimit: {queues: {a: {threshold: 95}}}}", "not 95"),
        ("owners: [{receiver: ml}]", "give `ml` some `namespaces` or `queues`"),
    ],
)
def test_a_bad_setting_is_named(tmp_path, setting, complaint):
    path = tmp_path / "config.yaml"
    path.write_text(f"version: 1\nmonitoring:\n  {setting}\n")
    with pytest.raises(UserError, match=re.escape(complaint)):
        ConfigFile(path)


def test_a_bad_setting_writes_nothing(tmp_path):
    path = tmp_path / "config.yaml"
    path.write_text("version: 1\nmonitoring: {alerts: {GPULost: {enabled: false}}}\n")
    result = call("generate", "alerts", "--out", tmp_path / "out", "--config", path)
    assert result.returncode != 0
    assert "did you mean `GputallyGPULost`?" in result.stderr
    assert not (tmp_path / "out").exists()
