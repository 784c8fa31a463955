"""`gputally doctor` on each set-up that it is meant to recognise."""

import json

import pytest

from gputally.sim.manifests import VOLCANO, manifest
from gputally.sim.objects import endpoint_slice
from tests.support.asking import call
from tests.support.commands import run
from tests.support.objects import node
from tests.support.prometheus import Prometheus, job
from tests.support.scrapes import until

NODE = """
cards: [{profile: h100}]
pods: [{namespace: ml, name: train, containers: [{devices: [$gpu0], processes: [{sm: 80}]}]}]
"""


def diagnose(*arguments):
    result = run("doctor", *arguments, "-o", "json")
    found = json.loads(result.stdout)
    failed = [check for check in found["checks"] if check["status"] == "failed"]
    assert result.returncode == bool(failed)
    assert all(check["fix"] for check in failed)
    return found, [f"{check['name']}: {check['detail']} {check['fix']}" for check in failed]


def names_only(failures, *words):
    """One cause is one failure."""
    assert len(failures) == 1, failures
    assert [word for word in words if word not in failures[0]] == []


def test_a_sound_node_passes_and_its_missing_metrics_are_explained(fixture, exporter):
    played = fixture(NODE)
    played.node["cards"] += [{"profile": "t4", "errors": {"power_watts": 4}}]
    played.save(api=True)
    found, failures = diagnose("--fixture", played.path)
    assert {check["status"] for check in found["checks"]} == {"ok"}
    lacks = {
        (card, metric): missing["reason"]
        for missing in found["missing_metrics"]
        for card in missing["cards"]
        for metric in missing["metrics"]
    }
    assert lacks["GPU 1", "gputally_gpu_sm_active_ratio"] == "not_supported"
    assert lacks["GPU 1", "gputally_gpu_power_watts"] == "no_permission"
    assert lacks["GPU 1", "gputally_gpu_pcie_receive_bytes_per_second"] == "switched_off"
    scrape = exporter(played).settled()
    of = [{sample.name for sample in scrape.samples if sample.labels.get("gpu") == n} for n in "01"]
    only_on_the_first = {name for name in of[0] - of[1] if name.startswith("gputally_gpu_")}
    listed = {metric for card, metric in lacks if card == "GPU 1"}
    assert {name for name in only_on_the_first - listed if "allocated" not in name} == set()
    assert not listed & of[1]
    text = run("doctor", "--fixture", played.path).stdout
    assert "(simulated)" in text
    assert text.endswith("No check failed.\n")
    assert not failures


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ("no_library", ("library: libnvidia-ml.so.1", "runtimeClassName")),
        ("no_driver", ("driver: the NVIDIA driver is not loaded",)),
        ("version_mismatch", ("driver:", "different versions", "Delete this pod")),
        ("access_revoked", ("driver:", "systemd")),
        ("crash", ("driver: the NVML worker crashed",)),
        ("kubelet_down", ("kubelet socket: cannot open", "kubeletDirectory")),
        ("kubelet_empty", ("kubelet socket:", "not synced")),
    ],
)
def test_a_broken_driver_or_kubelet(fixture, fault, words):
    played = fixture(f"{NODE}faults: [{{kind: {fault}}}]")
    names_only(diagnose("node", "--fixture", played.path)[1], *words)


@pytest.mark.parametrize("visible", ["not_in_proc", "not_listed"])
def test_no_host_pids(fixture, visible):
    played = fixture(NODE.replace("sm: 80", f"sm: 80, visible: {visible}"))
    names_only(diagnose("--fixture", played.path)[1], "host PIDs:", "exporter.hostPID=true")


@pytest.mark.parametrize(("directory", "cause"), [("absent", "cannot read"), ("", "no log link")])
def test_cgroups_that_map_to_no_container(fixture, tmp_path, directory, cause):
    flag = f"--container-log-dir={tmp_path / directory}"
    names_only(diagnose("--fixture", fixture(NODE).path, flag)[1], "cgroup mapping:", cause)


def test_a_driver_that_will_not_list_processes(fixture):
    played = fixture(NODE)
    played.node["cards"][0]["errors"] = {"nvmlDeviceGetComputeRunningProcesses_v3": 4}
    played.save()
    names_only(diagnose("--fixture", played.path)[1], "processes of GPU 0", "migMonitoring")


def test_a_held_card_with_only_the_hosts_processes_is_a_warning(fixture):
    played = fixture(NODE.replace(", processes: [{sm: 80}]", "") + "processes: [{sm: 80}]")
    found, _ = diagnose("--fixture", played.path)
    assert [c["name"] for c in found["checks"] if c["status"] == "warning"] == ["cgroup mapping"]


def test_no_flag_is_passed_over(fixture, tmp_path):
    plain = ("--fixture", fixture("plain-host.yaml").path)
    _, failures = diagnose(*plain, "--kubelet-socket", tmp_path / "no/socket")
    assert failures[0].startswith("kubelet socket: cannot open")
    for arguments in (("cluster", *plain), ("node", *plain, "--prometheus=http://127.0.0.1:1")):
        result = call("doctor", *arguments)
        assert (result.returncode, "is for `gputally doctor" in result.stderr) == (2, True)


def test_a_lost_card(fixture):
    played = fixture("{cards: [{profile: t4, count: 2}], faults: [{kind: lost, card: 1}]}")
    names_only(diagnose("--fixture", played.path)[1], "cards: GPU 1: lost")


def test_an_exporter_without_its_rbac_or_its_nodes_name(fixture, api):
    flags = ("node", "--fixture", fixture(NODE).path, "--kubeconfig", api.kubeconfig)
    names_only(diagnose(*flags)[1], "no node 'n1'", "--node-name")
    api.forbidden.add("pods")
    names_only(diagnose(*flags)[1], "RBAC:", "403", "list and watch")


def test_a_sharing_mode_that_needs_the_api(fixture):
    played = fixture("hami.yaml")
    played.save(api=False)
    names_only(diagnose("--fixture", played.path)[1], "needs_api", "apiAccess")


@pytest.fixture
def cluster(api, exporter):
    """Returns the doctor's failures, after these objects are added to one node and its exporter."""
    port = int(exporter(NODE).url.rpartition(":")[2])

    def failures(*more, slices=(("n1", port),)):
        api.store.replace_all(
            [node("n1"), *(endpoint_slice(*endpoint) for endpoint in slices), *more]
        )
        return diagnose("cluster", "--kubeconfig", api.kubeconfig)[1]

    until(lambda: failures() == [])
    return failures


def test_a_cluster_that_refuses_or_is_away(cluster, api):
    api.forbidden.add("resourcequotas")
    names_only(cluster(), "RBAC:", "allow list and watch on resourcequotas.")
    api.down = True
    names_only(cluster(), "API server: cannot reach")


def test_exporters_that_are_missing_or_unreachable(cluster):
    names_only(cluster(slices=()), "exporters: none found", "gpuNodes")
    names_only(cluster(node("n2")), "none on 1 GPU node: n2")
    names_only(cluster(slices=[("n1", 1)]), "n1: it cannot be reached", "NetworkPolicies")


def test_a_scheduler_with_only_some_of_its_crds(cluster):
    queue = manifest(VOLCANO, "Queue", "default")
    names_only(cluster(queue), "CRDs: Volcano lacks jobs.batch.volcano.sh")


def test_an_exporter_that_wants_a_token_or_has_a_source_down(exporter, tmp_path):
    (token := tmp_path / "token").write_text("s3cret")
    server = exporter(f"{NODE}faults: [{{kind: kubelet_down}}]", "--token-file", token)
    until(lambda: server.get("/readyz").status == 200)
    names_only(diagnose("--exporter", server.url)[1], "needs a token", "--exporter-token-file")
    _, failures = diagnose("--exporter", server.url, "--exporter-token-file", token)
    names_only(failures, "kubelet is down on n1", "doctor node")


@pytest.mark.parametrize(
    ("name", "honored", "target", "causes"),
    [
        ("gputally-exporter", True, {}, []),
        ("gputally-exporter", False, {"pod": "own"}, ["exported_*", "pod of gputally itself"]),
        ("gputally-exporter", True, {"pod": "own"}, ["pod of gputally itself"]),
        ("pods", True, {}, ["jobs there are gputally-aggregator and pods"]),
    ],
)
def test_the_doctor_checks_the_labels_in_a_real_prometheus(
    exporter, serve, api, tmp_path, name, honored, target, causes
):
    server = exporter(NODE)
    aggregator = serve("aggregator", "--kubeconfig", api.kubeconfig, "--exporter", server.url)
    jobs = [
        job(name, [server], **target) | {"honor_labels": honored},
        job("gputally-aggregator", [aggregator]),
    ]
    with Prometheus(tmp_path / "prometheus", scrape_configs=jobs) as prometheus:
        until(lambda: prometheus.query("gputally_container_allocated_gpus"))
        until(lambda: len(prometheus.query("gputally_build_info")) == 2)
        found, failures = diagnose("--prometheus", prometheus.url)
    assert len(failures) == len(causes), failures
    assert all(cause in failure for cause, failure in zip(causes, failures, strict=True))
    assert (found["checks"][-1]["name"], found["checks"][-1]["status"]) == ("rules", "warning")
