"""The aggregator and the doctor, with real connections to simulated exporters."""

import json
import socket
import time
from contextlib import ExitStack, closing

import pytest

from gputally.sim import manifests
from gputally.sim.objects import endpoint_slice
from gputally.sim.other_exporters.server import ScrapeServer, usual_endpoint_slice
from tests.support.asking import answer, call
from tests.support.objects import node, pod, with_uid, write_dump
from tests.support.other_exporters import START, amd, dcgm, npu
from tests.support.scrapes import until

IDLE_SOON = "version: 1\nidle: {window_seconds: 0.5}\n"
BUSY = {"devices": ["$gpu0"], "processes": [{"sm": 80}]}


def quiet():
    return dcgm(START + time.monotonic(), 0, "notebook")


@pytest.fixture
def other():
    """Starts a server of that text, and notes the headers of each request to it."""
    with ExitStack() as stack:

        def start(text=quiet, reply=None):
            server = stack.enter_context(closing(ScrapeServer(text)))
            server.url, server.asked = f"http://127.0.0.1:{server.server_port}", []

            class Noting(server.RequestHandlerClass):
                def do_GET(self):
                    server.asked.append(dict(self.headers))
                    return reply(self) if reply else super().do_GET()

            server.RequestHandlerClass, server.handle_error = Noting, lambda *_: None
            return server

        yield start


@pytest.fixture
def aggregator(serve, tmp_path):
    def start(*flags, config=""):
        (tmp_path / "config.yaml").write_text(IDLE_SOON + config)
        return serve("aggregator", "--interval=0.25", "--config", tmp_path / "config.yaml", *flags)

    return start


def exporter_pod(on, labels, namespace="gpu-operator"):
    made = manifests.pod(
        f"exporter-{on}", namespace, metadata={"labels": labels}, spec={"nodeName": on}
    )
    return with_uid(made | {"status": {"phase": "Running", "podIP": "127.0.0.1"}})


def test_a_bad_exporter_costs_its_node_and_none_gets_our_token(other, aggregator, tmp_path):
    elsewhere = other()

    def redirect(handler):
        handler.send_response(302)
        handler.send_header("Location", f"{elsewhere.url}/metrics")
        handler.end_headers()

    def endless(handler):
        handler.send_response(200)
        handler.end_headers()
        while True:
            handler.wfile.write(b"# " + b"x" * 8000 + b"\n")

    servers = {
        "n1": other(),
        "moved": other(reply=redirect),
        "huge": other(reply=endless),
        "slow": other(reply=lambda _: time.sleep(3)),
        "garbage": other(lambda: "<html>"),
    }
    dump = write_dump(tmp_path / "dump.json", *(node(n, 1) for n in servers), pod("notebook"))
    (tmp_path / "token").write_text("our-own-secret-token")
    flags = [f"--exporter={name}={server.url}" for name, server in servers.items()]
    flags[0] += "/metrics"
    running = aggregator("--from", dump, *flags, "--exporter-token-file", tmp_path / "token")
    [row] = until(lambda: running.json("/api/v1/idle")["items"])
    assert (row["name"], row["at_least"]) == ("notebook", True)
    assert {name: row["exporter_message"] for name, row in running.items("nodes").items()} == {
        "n1": "",
        "moved": "it answered with status 302",
        "huge": "its reply is larger than 16 MiB",
        "slow": "it did not answer within 2 s",
        "garbage": "its reply is not in Prometheus's text format",
    }
    assert elsewhere.asked == []
    assert "secret" not in json.dumps([server.asked for server in servers.values()])


def test_they_are_found_in_the_usual_places_and_ours_wins(api, other, exporter, aggregator):
    ours = exporter("{cards: [{profile: h100}]}")
    beside_ours, usual, impostor, no_gpus = other(), other(), other(), other()
    imitation = usual_endpoint_slice("dcgm-exporter", "n2", impostor.server_port)
    imitation["metadata"]["namespace"] = "a-tenant"
    api.store.put(
        *(node("n1", 1), node("n2", 1), node("cpu", capacity={"cpu": 8}), pod("notebook", on="n2")),
        endpoint_slice("n1", int(ours.url.rpartition(":")[2])),
        usual_endpoint_slice("dcgm-exporter", "n1", beside_ours.server_port),
        usual_endpoint_slice("dcgm-exporter", "n2", usual.server_port),
        usual_endpoint_slice("dcgm-exporter", "cpu", no_gpus.server_port),
        imitation,
    )
    scrape = aggregator("--kubeconfig", api.kubeconfig).until(
        lambda scrape: scrape.value("workload_gpus", workload="notebook", state="idle")
    )
    assert scrape.by("node_physical_gpus", "node") == {"n1": 1, "n2": 1}
    assert scrape.by("node_other_exporter_info", "node", "exporter") == {("n2", "dcgm-exporter"): 1}
    assert beside_ours.asked == impostor.asked == no_gpus.asked == []


def test_ours_wins_when_both_are_named(other, exporter, aggregator, tmp_path):
    ours = exporter("{cards: [{profile: t4}]}")
    ours.settled()
    dump = write_dump(tmp_path / "dump.json", node(gpus=1))
    running = aggregator("--from", dump, f"--exporter=n1={other().url}", f"--exporter={ours.url}")
    scrape = running.until(lambda scrape: scrape.value("source_up", source="exporters"))
    assert scrape.by("pool_gpus", "model", state="free") == {"Tesla-T4": 1}


def doctor(api, tmp_path, config="", *flags):
    (tmp_path / "doctor.yaml").write_text(f"version: 1\n{config}")
    flags = ("--kubeconfig", api.kubeconfig, "--config", tmp_path / "doctor.yaml", *flags)
    checks = answer("doctor", "cluster", *flags)["checks"]
    return [check for check in checks if "exporter" in check["name"]]


def test_the_configuration_says_where_else_to_look_or_not_to(api, other, tmp_path):
    server = other()
    api.store.put(node(gpus=1), exporter_pod("n1", {"app": "gpu-metrics"}, "monitoring"))
    rule = f"{{pods: app=gpu-metrics, namespace: monitoring, port: {server.server_port}}}"
    checks = doctor(api, tmp_path, f"discovery: {{other_exporters: [{rule}]}}")
    assert [(check["name"], check["status"], check["detail"]) for check in checks] == [
        ("exporters", "ok", "1 of 1 report"),
        ("exporters", "ok", "pods with app=gpu-metrics in namespace monitoring serve 1 GPU node"),
        ("dcgm-exporter", "ok", "it is read on n1, with 1 GPU"),
    ]
    api.store.put(usual_endpoint_slice("dcgm-exporter", "n1", server.server_port))
    [check] = doctor(api, tmp_path, "discovery: {other_exporters: []}")
    assert check["detail"].startswith("none found")


def test_the_doctor_names_the_usual_obstacle(api, other, tmp_path):
    blind = other(lambda: dcgm(START, 0, util=None))
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        api.store.put(
            node(capacity={"huawei.com/Ascend910": 8}),
            usual_endpoint_slice("npu-exporter", "n1", closed.getsockname()[1]),
            node("n2", 1),
            usual_endpoint_slice("dcgm-exporter", "n2", blind.server_port),
        )
        warning, failure = (check for check in doctor(api, tmp_path) if check["status"] != "ok")
    assert warning["detail"] == "some cards of n2 have no current utilisation"
    assert failure["detail"].startswith("n1: it cannot be reached")
    assert "NetworkPolicy that admits only pods labelled app=prometheus" in failure["fix"]


def test_the_doctor_checks_a_named_one_without_a_cluster(other):
    checks = answer("doctor", "cluster", f"--exporter=n1={other().url}")["checks"]
    assert ("dcgm-exporter", "ok") in [(check["name"], check["status"]) for check in checks]


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        (["n1=9400"], "needs a URL"),
        (["=http://127.0.0.1:1"], "a node's name before `=`"),
        (["n1=http://127.0.0.1:1", "n1=http://127.0.0.1:2"], "two URLs for node 'n1'"),
    ],
)
def test_a_wrong_flag_is_refused(values, cause):
    result = call("doctor", "cluster", *(f"--exporter={value}" for value in values))
    assert result.returncode != 0
    assert cause in result.stderr


@pytest.mark.parametrize(
    ("rule", "cause"),
    [("{pods: app=x}", "needs the `port`"), ("{port: 1}", "either `services` or `pods`")],
)
def test_a_wrong_rule_is_refused(tmp_path, rule, cause):
    (tmp_path / "c.yaml").write_text(f"version: 1\ndiscovery: {{other_exporters: [{rule}]}}")
    assert cause in call("doctor", "cluster", "--config", tmp_path / "c.yaml").stderr


def test_the_three_simulated_exporters_are_found_and_read(serve, fixture):
    def one(name, exporter, profile, resource):
        pods = [
            {"namespace": name, "name": "busy", "containers": [BUSY]},
            {"namespace": name, "name": "quiet", "containers": [{"devices": ["$gpu1"]}]},
        ]
        return {
            "name": name,
            "exporter": exporter,
            "feature_discovery": False,
            "plugin": {"resource": resource},
            "cards": [{"profile": profile, "count": 3}],
            "pods": pods,
            "faults": [{"kind": "lost", "card": 2}],
        }

    nodes = [
        one("nvidia", "dcgm-exporter", "h100", "nvidia.com/gpu"),
        one("ascend", "npu-exporter", "ascend-910b", "huawei.com/Ascend910"),
        one("amd", "device-metrics-exporter", "mi300x", "amd.com/gpu"),
    ]
    demo = serve("demo", "--fixture", fixture(json.dumps({"nodes": nodes})).path)
    scrape = demo.until(
        lambda s: sum(s.by("namespace_gpus", "namespace", state="idle").values()) == 3
    )
    assert scrape.by("namespace_busy_gpus", "namespace") == {
        "nvidia": 0.8,
        "ascend": 0.8,
        "amd": 0.8,
    }
    assert set(scrape.by("node_physical_gpus", "node").values()) == {3}
    assert scrape.value("simulated") == 1


@pytest.mark.parametrize("capacity", [{"huawei.com/Ascend310P": 100}, {"example.com/chip": 1}])
def test_they_are_found_where_chips_are_replicated_or_renamed(api, other, tmp_path, capacity):
    server = other(lambda: npu(time.time(), 0))
    found = usual_endpoint_slice("npu-exporter", "n1", server.server_port)
    api.store.put(node(capacity=capacity), found)
    config = "accelerators: [{resource: example.com/chip, vendor: ascend, model: Ascend910}]"
    assert doctor(api, tmp_path, config)[-1]["detail"] == "it is read on n1, with 1 GPU"


def test_the_doctor_gives_no_node_anothers_failure(other):
    def cut_short(handler):
        handler.send_response(200)
        handler.send_header("Content-Length", "100")
        handler.end_headers()
        handler.close_connection = True

    servers = {
        "n1": other(lambda: amd(START, 0)),
        "cut": other(reply=cut_short),
        "html": other(lambda: "<html>"),
    }
    flags = (f"--exporter={name}={server.url}" for name, server in servers.items())
    words = " ".join(call("doctor", "cluster", *flags).stdout.split())
    assert "device-metrics-exporter it is read on n1" in words
    assert "cut and html fail. cut: its reply was cut short" in words
