"""The chart and the files beside it. tests/lab/test_helm.py installs it."""

import json
import shutil
import subprocess

import pytest
import yaml

from gputally import __version__
from gputally.aggregator.discovery import ENDPOINT_SLICES
from gputally.config.loading import ConfigFile, json_schema
from gputally.config.settings import Config
from gputally.history.client import PASSWORD_VARIABLE
from gputally.model.grouping import group_by
from gputally.monitoring.products import PRODUCTS
from gputally.schedulers.assembly import KINDS
from tests.support import chart
from tests.support.chart import CHART, DAEMONSET, EVERY_OPTION, PRESETS, preset, render
from tests.support.commands import GPUTALLY, run
from tests.support.generated import matches
from tests.support.tiers import ROOT

EXPORTER, AGGREGATOR = "DaemonSet/gputally-exporter", "Deployment/gputally-aggregator"
EXPORTER_READS = {"nodes", "pods", "resourceclaims", "resourceslices"}
_INSTALL_HEAD = """\
# The chart with its default values, written by `make generate`. See docs/guides/install.md.
apiVersion: v1
kind: Namespace
metadata:
  name: gputally
  labels:
    pod-security.kubernetes.io/enforce: privileged # for the exporter's hostPID and host mounts
"""


def pod_and_container(workload):
    pod = workload["spec"]["template"]["spec"]
    return pod, pod["containers"][0]


def variables(container):
    return {variable["name"]: variable.get("value") for variable in container["env"]}


def test_the_charts_copy_of_the_rules_and_dashboards_is_current():
    def compact(value):
        return json.dumps(value, separators=(",", ":")) + "\n"

    rules = yaml.safe_load(PRODUCTS["alerts"](Config())["rules.yaml"])
    matches(CHART / "files/rules.json", compact(rules))
    routes = yaml.safe_load(PRODUCTS["alerts"](Config())["alertmanagerconfig.yaml"])
    matches(CHART / "files/alertmanagerconfig.json", compact(routes))
    # The chart's template puts the configured currency in place of this one.
    generated = PRODUCTS["dashboards"](Config(currency="CURRENCY"))
    boards = {name: text for name, text in generated.items() if "/" not in name}
    for name, text in boards.items():
        matches(CHART / "files/dashboards" / name, compact(json.loads(text)))
    assert {path.name for path in (CHART / "files/dashboards").iterdir()} == set(boards)


def test_the_configurations_part_of_the_values_schema_is_current():
    """Its definitions are those with capitals. The rest of the file is written by hand."""
    path = CHART / "values.schema.json"
    schema = json.loads(path.read_text())
    config = json.loads(json_schema().replace("#/$defs/", "#/definitions/"))["$defs"]
    del config["Config"]["required"]
    own = {name: definition for name, definition in schema["definitions"].items() if name.islower()}
    matches(path, json.dumps(schema | {"definitions": own | config}, indent=2) + "\n")


def test_the_list_of_what_only_the_aggregator_may_read_is_current():
    """So a scheduler's kinds reach the ClusterRole without an edit to the chart."""
    kinds = [kind for kind in (*KINDS, ENDPOINT_SLICES) if kind.plural not in EXPORTER_READS]
    plurals = {
        group: ", ".join(sorted({kind.plural for kind in of_group}))
        for group, of_group in group_by(kinds, lambda kind: kind.group).items()
    }
    rules = []
    for groups in sorted(group_by(plurals, plurals.get).values()):
        names = ", ".join(groups) or '""'
        fields = (
            f"apiGroups: [{names}]",
            f"resources: [{plurals[groups[0]]}]",
            "verbs: [list, watch]",
        )
        one_line = "- {" + ", ".join(fields) + "}"
        rules.append(one_line if len(one_line) <= 100 else "- " + "\n  ".join(fields))
    matches(CHART / "files/aggregator-rules.yaml", "\n".join(rules) + "\n")


def test_install_yaml_is_current():
    lines = chart.template().stdout.splitlines()
    kept = (line for line in lines if line.strip() and not line.startswith("# Source:"))
    matches(DAEMONSET / "install.yaml", _INSTALL_HEAD + "\n".join(kept) + "\n")


def test_the_chart_has_the_packages_version():
    described = yaml.safe_load((CHART / "Chart.yaml").read_text())
    assert (described["version"], described["appVersion"]) == (__version__, __version__)


def test_by_default_nothing_is_privileged_writable_or_capable():
    objects = render()
    for name in (EXPORTER, AGGREGATOR):
        _, container = pod_and_container(objects[name])
        assert container["securityContext"] | {"privileged": False} == {
            "readOnlyRootFilesystem": True,
            "privileged": False,
            "allowPrivilegeEscalation": False,
            "capabilities": {"drop": ["ALL"]},
        }
        assert not container["securityContext"].get("privileged")
        assert all(mount["readOnly"] for mount in container["volumeMounts"])
    assert pod_and_container(objects[AGGREGATOR])[0]["securityContext"]["runAsNonRoot"]


def test_each_switch_adds_only_its_own_privilege():
    _, mig = pod_and_container(render(exporter={"migMonitoring": True})[EXPORTER])
    assert mig["securityContext"]["capabilities"] == {"drop": ["ALL"], "add": ["SYS_ADMIN"]}
    assert not mig["securityContext"]["privileged"]
    assert variables(mig)["NVIDIA_MIG_MONITOR_DEVICES"] == "all"
    _, log = pod_and_container(render(exporter={"kernelLog": True})[EXPORTER])
    assert log["securityContext"]["privileged"]
    assert variables(log)["GPUTALLY_KERNEL_LOG"] == "/dev/kmsg"
    assert "NVIDIA_MIG_MONITOR_DEVICES" not in variables(log)
    least = render(exporter={"hostPID": False, "apiAccess": False}, aggregator={"enabled": False})
    pod, _ = pod_and_container(least[EXPORTER])
    assert (pod["hostPID"], pod["automountServiceAccountToken"]) == (False, False)
    assert not [name for name in least if "ClusterRole" in name or "aggregator" in name]


def test_the_pod_gets_the_hosts_devices_in_sys_and_not_its_cgroups():
    pod, container = pod_and_container(render()[EXPORTER])
    on_host = {v["name"]: v["hostPath"]["path"] for v in pod["volumes"] if "hostPath" in v}
    mounts = {on_host.get(m["name"], ""): m["mountPath"] for m in container["volumeMounts"]}
    root = variables(container)["GPUTALLY_SYS_ROOT"]
    # The links in bus/ and class/ lead into devices/.
    assert {path: mount for path, mount in mounts.items() if path.startswith("/sys")} == {
        f"/sys/{name}": f"{root}/{name}" for name in ("bus", "class", "devices")
    }
    assert "/sys" not in str(render(exporter={"hostSys": False})[EXPORTER])


def test_rbac_grants_exactly_what_is_read():
    def granted(role):
        assert {tuple(rule["verbs"]) for rule in role["rules"]} == {("list", "watch")}
        return {
            (g, r) for rule in role["rules"] for g in rule["apiGroups"] for r in rule["resources"]
        }

    objects = render(**EVERY_OPTION)
    read = {(kind.group, kind.plural) for kind in (*KINDS, ENDPOINT_SLICES)}
    assert granted(objects["ClusterRole/gputally-aggregator"]) == read
    of_exporter = granted(objects["ClusterRole/gputally-exporter"])
    assert {plural for _, plural in of_exporter} == EXPORTER_READS


@pytest.mark.parametrize("name", [name for name in PRESETS if name != "aggregator-only"])
def test_every_preset_sees_the_cards_and_requests_none(name):
    pod, container = pod_and_container(render(preset(name))[EXPORTER])
    assert {key for amounts in container["resources"].values() for key in amounts} == {
        "cpu",
        "memory",
    }
    by_runtime = variables(container).get("NVIDIA_VISIBLE_DEVICES") == "all"
    by_mount = "driver" in {volume["name"] for volume in pod["volumes"]}
    assert by_runtime != by_mount
    assert container["securityContext"]["privileged"] == by_mount


def test_every_variable_is_a_flag_of_its_command():
    objects = render(**EVERY_OPTION)
    for name, command in ((EXPORTER, "exporter"), (AGGREGATOR, "aggregator")):
        described = " ".join(run(command, "--help", COLUMNS="200").stdout.split())
        ours = [v for v in variables(pod_and_container(objects[name])[1]) if "GPUTALLY" in v]
        flags = [
            "--" + variable.removeprefix("GPUTALLY_").lower().replace("_", "-") for variable in ours
        ]
        assert len(flags) > 6
        assert [flag for flag in flags if f"{flag} " not in described] == []


def test_the_password_for_prometheus_stays_in_its_secret():
    objects = render(
        aggregator={"prometheusPasswordSecret": "hosted"},
        config={"prometheus": {"url": "https://example.com", "username": "1"}},
    )
    _, container = pod_and_container(objects["Deployment/gputally-aggregator"])
    reference = {"secretKeyRef": {"name": "hosted", "key": "password"}}
    assert {"name": PASSWORD_VARIABLE, "valueFrom": reference} in container["env"]


def test_the_configuration_loads_and_finds_the_releases_own_exporters(tmp_path):
    pools = [{"name": "train", "node_selector": "a=b", "display_name": "训练: {{ x }}"}]
    config = {"pools": pools, "idle": {"window_seconds": 1_200_000}}
    objects = render(release="second", config=config)
    text = objects["ConfigMap/second-gputally-config"]["data"]["gputally.yaml"]
    (tmp_path / "gputally.yaml").write_text(text)
    loaded = ConfigFile(tmp_path / "gputally.yaml").config
    assert loaded.pools[0].display_name == "训练: {{ x }}"
    assert loaded.idle.window_seconds == 1_200_000
    assert f"Service/{loaded.discovery.selector.partition('=')[2]}" in objects


def test_service_monitors_keep_the_workloads_labels_and_drop_their_own():
    objects = render(**EVERY_OPTION)
    for name in ("gputally-exporter", "gputally-aggregator"):
        monitor = objects[f"ServiceMonitor/{name}"]["spec"]
        labels = objects[f"Service/{name}"]["metadata"]["labels"]
        assert monitor["selector"]["matchLabels"].items() <= labels.items()
        [endpoint] = monitor["endpoints"]
        job, _, dropped = endpoint["relabelings"]
        assert (endpoint["honorLabels"], job["replacement"]) == (True, name)
        assert {"namespace", "pod", "container"} <= set(dropped["regex"].split("|"))


def test_rules_and_dashboards_arrive_unchanged(tmp_path):
    objects = render(**EVERY_OPTION)
    rules = yaml.safe_load((ROOT / "alerts/rules.yaml").read_text())
    assert objects["PrometheusRule/gputally"]["spec"] == rules
    for board in (ROOT / "dashboards").glob("*.json"):
        data = objects[f"ConfigMap/{board.stem}-dashboard"]["data"]
        assert json.loads(data[board.name]) == json.loads(board.read_text())
    (tmp_path / "own.yaml").write_text(yaml.safe_dump({"groups": rules["groups"][:1]}))
    flag = f"--set-file=prometheusRule.rules={tmp_path}/own.yaml"
    own = render(flag, prometheusRule={"enabled": True})["PrometheusRule/gputally"]
    assert own["spec"]["groups"] == rules["groups"][:1]


def test_an_aggregator_that_is_switched_off_is_not_missed():
    def alerts(enabled):
        objects = render(prometheusRule={"enabled": True}, aggregator={"enabled": enabled})
        groups = objects["PrometheusRule/gputally"]["spec"]["groups"]
        return {rule.get("alert") for group in groups for rule in group["rules"]}

    assert alerts(True) - alerts(False) == {"GputallyAggregatorMissing"}


def test_a_list_or_a_map_can_be_set_to_null():
    keys = (
        "config exporter.podLabels exporter.extraArgs exporter.nodeRequirements dashboards.labels"
    )
    keys += " serviceMonitors.labels prometheusRule.labels networkPolicy.clients"
    flags = (f"--set={key}=null" for key in keys.split())
    assert render(*flags, **EVERY_OPTION).keys() == render(**EVERY_OPTION).keys()


def test_a_policy_with_no_peers_lets_nobody_in():
    objects = render(networkPolicy={"enabled": True, "scrapers": []})
    assert "ingress" not in objects["NetworkPolicy/gputally-aggregator"]["spec"]
    [[peer]] = (r["from"] for r in objects["NetworkPolicy/gputally-exporter"]["spec"]["ingress"])
    assert peer["podSelector"] == objects[AGGREGATOR]["spec"]["selector"]


@pytest.mark.parametrize(
    ("values", "named"),
    [
        ({"exporter": {"kernellog": True}}, "kernellog"),
        ({"exporter": {"gpuNodes": []}}, "gpuNodes"),
        ({"config": {"idle": {"window": 5}}}, "window"),
        ({"aggregator": {"pathPrefix": "gpus"}}, "pathPrefix"),
        (
            {"config": {"monitoring": {"cluster_label": "site"}}, "dashboards": {"enabled": True}},
            "generate dashboards",
        ),
        (
            {"config": {"monitoring": {"owners": []}}, "prometheusRule": {"enabled": True}},
            "generate alerts",
        ),
    ],
)
def test_values_that_would_not_work_are_refused(values, named):
    result = chart.template(**values)
    assert result.returncode
    assert named in result.stderr


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="this machine has no systemd")
def test_systemd_accepts_the_unit(tmp_path):
    text = (DAEMONSET / "gputally-exporter.service").read_text()
    unit = tmp_path / "gputally-exporter.service"
    unit.write_text(text.replace("/opt/gputally/bin/gputally", GPUTALLY))
    result = subprocess.run(["systemd-analyze", "verify", unit], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    assert unit.name not in result.stderr  # an unknown key is only a warning
