"""The chart on a real API server, and as real pods."""

import json
import subprocess

import pytest
import yaml

from tests.lab import expected, image, other_exporter, release, schedulers
from tests.lab.chart_history import keeps_history
from tests.lab.expected import BUSY, EVERYONE, QUEUE, WHOLE, containers
from tests.lab.lab import eventually
from tests.lab.release import NAMESPACE, execute, helm, pods
from tests.support.chart import DAEMONSET, EVERY_OPTION, PRESETS, preset, render
from tests.support.tiers import SHARED

pytestmark = pytest.mark.xdist_group("lab")

JOB = "gputally-exporter"
ENFORCE = "pod-security.kubernetes.io/enforce"


@pytest.fixture(scope="module")
def lab(started):
    started.lab.kubectl("create", "namespace", NAMESPACE)
    started.lab.kubectl("label", "namespace", NAMESPACE, f"{ENFORCE}=privileged")
    return started.lab


@pytest.fixture(scope="module")
def operator_kinds(lab):
    """Installs the Prometheus operator's CRDs, so that the API server can judge those kinds."""
    crds = sorted((SHARED / "data/crds/prometheus-operator").glob("*.yaml"))
    if not crds:
        return set()
    lab.apply(*(yaml.load(path.read_text(), yaml.CSafeLoader) for path in crds))
    schedulers.wait_for_crds(lab)
    return {"ServiceMonitor", "PrometheusRule"}


def try_out(lab, text, *flags):
    strict = ("--dry-run=server", "--validate=strict", "--filename=-")
    command = [lab.directory / "bin/kubectl", "apply", "--server-side", *strict, *flags]
    return subprocess.run(command, input=text, capture_output=True, text=True)


def accepts(lab, objects):
    result = try_out(lab, json.dumps({"apiVersion": "v1", "kind": "List", "items": objects}))
    return result.returncode, result.stderr


@pytest.mark.parametrize("name", PRESETS)
def test_every_preset_passes_strict_validation(lab, operator_kinds, name):
    objects = [*render(preset(name)).values()]
    unjudged = {"ServiceMonitor", "PrometheusRule"} - operator_kinds
    fully = render(preset(name), release="full", **EVERY_OPTION).values()
    objects += [item for item in fully if item["kind"] not in unjudged]
    # Only OpenShift's API server knows this kind.
    objects = [found for found in objects if found["kind"] != "SecurityContextConstraints"]
    assert accepts(lab, objects) == (0, "")


def test_the_plain_manifests_pass_it_and_a_misspelt_field_does_not(lab):
    text = (DAEMONSET / "install.yaml").read_text()
    assert try_out(lab, text).returncode == 0
    assert try_out(lab, (DAEMONSET / "examples/hpa.yaml").read_text()).returncode == 0
    assert "hostPid" in try_out(lab, text.replace("hostPID:", "hostPid:")).stderr


def test_pod_security_objects_only_to_the_exporters_host_access(lab):
    def warnings(level, name):
        label = f"pod-security.kubernetes.io/warn={level}"
        lab.kubectl("label", "--overwrite", "namespace", NAMESPACE, label)
        return accepts(lab, [render()[name]])[1]

    exporter = "DaemonSet/gputally-exporter"
    eventually(lambda: warnings("restricted", exporter), lambda said: "restricted:" in said)
    assert warnings("restricted", "Deployment/gputally-aggregator") == ""
    assert (
        accepts(lab, [render(history={"enabled": True})["StatefulSet/gputally-history"]])[1] == ""
    )
    said = eventually(lambda: warnings("baseline", exporter), lambda said: "baseline:" in said)
    assert said.strip().partition('latest": ')[2] == (
        'host namespaces (hostPID=true), hostPath volumes (volumes "pod-resources", "log-links",'
        ' "sys-bus", "sys-class", "sys-devices")'
    )
    lab.kubectl("label", "namespace", NAMESPACE, "pod-security.kubernetes.io/warn-")


def checks(lab, part, *arguments):
    result = execute(lab, part, "doctor", *arguments, "-o", "json")
    assert result.stdout, result.stderr
    return {(check["name"], check["status"]) for check in json.loads(result.stdout)["checks"]}


def shows_the_scenario(prometheus, replicas):
    for fact in (*containers(JOB, *EVERYONE), expected.cards(JOB)):
        prometheus.expect(*fact)
    prometheus.expect("count by (job) (up == 1)", "job", {JOB: 1, "gputally-aggregator": replicas})
    prometheus.expect("cluster:gputally_queue_busy_gpus:chosen > 0", QUEUE, BUSY)
    prometheus.expect("min(gputally_source_up)", "", {"": 1})


def installs(lab, values):
    helm(lab, "install", values)
    with release.scraping(lab, "plain") as prometheus:
        shows_the_scenario(prometheus, replicas=1)
        # A card's series has none of the exporter's own names.
        labels = "namespace pod container instance"
        prometheus.expect('gputally_gpu_up{gpu="0"}', labels, {"///lab": 1})
        rule = yaml.safe_load((DAEMONSET / "examples/prometheus-adapter.yaml").read_text())
        query = rule["rules"]["custom"][0]["metricsQuery"].replace("<<.GroupBy>>", "pod")
        query = query.replace("<<.LabelMatchers>>", 'namespace="research",pod=~"train"')
        prometheus.expect(query, "pod", {"train": sum(h.utilization for h in WHOLE[:3]) / 3})
        found = checks(lab, "aggregator", "cluster", f"--prometheus=http://{release.PROMETHEUS}")
        assert {status for _, status in found} == {"ok"}
    found = checks(lab, "exporter", "node")
    # The pod reads this machine's own PCI bus, which lacks the simulated cards.
    assert {name for name, status in found if status != "ok"} == {"kernel log", "PCI bus"}
    captured = execute(lab, "exporter", "capture").stdout
    assert len(yaml.safe_load(captured)["nodes"][0]["recording"]["proc"]) == len(
        {holding.container for holding in EVERYONE}
    )
    assert [
        name for name in ("research", "notebooks", "train", "lab") if f"{name}\n" in captured
    ] == []


def upgrades(lab, values):
    """The release moves to TLS, a token, two replicas and the GPU operator's preset."""
    runtime = {"apiVersion": "node.k8s.io/v1", "kind": "RuntimeClass", "handler": "runc"}
    lab.apply(runtime | {"metadata": {"name": "nvidia"}})
    lab.kubectl("label", "node/lab", "nvidia.com/gpu.present=true")
    job_settings = release.make_secrets(lab)
    access = {"access": EVERY_OPTION["access"]}
    helm(lab, "upgrade", values | access, preset("gpu-operator"), "--set=aggregator.replicas=2")
    with release.scraping(lab, "guarded", **job_settings) as prometheus:
        shows_the_scenario(prometheus, replicas=2)
    for pod in (*pods(lab, "exporter"), *pods(lab, "aggregator")):
        assert pod["status"]["containerStatuses"][0]["restartCount"] == 0


def steps_aside(lab, values):
    """It comes back without hostPID, which the doctor must notice."""
    paused = "nvidia.com/gpu.deploy.device-plugin"
    lab.kubectl("label", "node/lab", f"{paused}=paused-for-driver-upgrade")
    eventually(lambda: pods(lab, "exporter"), lambda found: not found)
    helm(lab, "upgrade", {}, "--reuse-values", "--set=exporter.hostPID=false")
    lab.kubectl("label", "--overwrite", "node/lab", f"{paused}=true")
    assert ("host PIDs", "failed") in checks(lab, "exporter", "node")
    lab.kubectl("label", "node/lab", f"{paused}-")


def uninstall(lab):
    """Nothing may be left. Helm's own `--wait` can return while a Deployment still exists."""
    lab.run("helm", "uninstall", "gputally", "-n", NAMESPACE)
    kinds = "all,configmaps,serviceaccounts,clusterroles,clusterrolebindings,poddisruptionbudgets"
    selector = "--selector=app.kubernetes.io/name=gputally"
    eventually(lambda: lab.get(kinds, "-A", selector)["items"], lambda left: not left)


@pytest.fixture(scope="module")
def our_image(lab):
    image.load(lab)


@pytest.mark.usefixtures("our_image")
def test_the_aggregator_alone_finds_dcgm_exporter_and_names_the_idle_holder(lab):
    def idle_holders():
        result = execute(lab, "aggregator", "idle", "--server=http://127.0.0.1:9421", "-o", "json")
        assert result.returncode == 0, result.stderr
        return [
            (row["namespace"], row["name"], row["idle_gpus"]) for row in json.loads(result.stdout)
        ]

    values = {"aggregator": {"intervalSeconds": 1}, "config": {"idle": {"window_seconds": 2}}}
    lab.kubectl("label", "--overwrite", "namespace", NAMESPACE, f"{ENFORCE}=restricted")
    try:
        with other_exporter.running(lab):
            helm(lab, "install", values, preset("aggregator-only"))
            # serving/chat is one of the two pods of this PodGroup.
            assert eventually(idle_holders) == [("serving", "models", 1)]
            assert lab.get("daemonsets", "-n", NAMESPACE)["items"] == []
    finally:
        lab.kubectl("label", "--overwrite", "namespace", NAMESPACE, f"{ENFORCE}=privileged")
        uninstall(lab)


@pytest.mark.usefixtures("our_image")
def test_helm_installs_upgrades_and_uninstalls(started, lab):
    try:
        for step in (installs, upgrades, steps_aside, keeps_history):
            step(lab, release.values(started.gpus.fixture))
    finally:
        uninstall(lab)
        lab.kubectl("delete", "-n", NAMESPACE, "--all", "--wait=false", "pvc,pv")
