import ctypes.util
import gzip
import socket
from pathlib import Path

import pytest
from prometheus_client.openmetrics.parser import text_string_to_metric_families

from gputally.sim.script import Script
from gputally.sim.simulation import Simulation
from tests.support.commands import run
from tests.support.fixtures import FIXTURES
from tests.support.scrapes import Scrape


def test_formats_are_negotiated(exporter):
    server = exporter("whole-cards.yaml")
    server.settled()
    plain = server.get("/metrics")
    assert plain.headers["Content-Type"] == "text/plain; version=0.0.4; charset=utf-8"
    assert "Content-Encoding" not in plain.headers
    accept = "application/openmetrics-text;version=1.0.0,text/plain;version=0.0.4;q=0.5"
    packed = server.get("/metrics", Accept=accept, Accept_Encoding="gzip")
    assert packed.headers["Content-Type"].startswith("application/openmetrics-text; version=1.0.0")
    assert packed.headers["Content-Encoding"] == "gzip"
    families = text_string_to_metric_families(gzip.decompress(packed.data).decode())
    names = {sample.name for family in families for sample in family.samples}
    assert names == {sample.name for sample in Scrape(plain.data.decode()).samples}


def test_routes(exporter):
    server = exporter("whole-cards.yaml", GPUTALLY_NODE_NAME="renamed")
    assert server.settled().value("simulated", node="renamed") == 1
    statuses = [server.get(path).status for path in ("/", "/healthz", "/readyz?x=1", "/nope")]
    assert statuses == [200, 200, 200, 404]
    report = server.json("/api/v1/node")
    assert (report["version"], report["node"], report["simulated"]) == (1, "renamed", True)
    assert "Simulated" in server.get("/").data.decode()


def test_a_scrape_causes_no_request_to_any_source(serve):
    path = FIXTURES / "hami.yaml"
    with Simulation(Script(path), ["hami-1"], api=True) as simulation:
        host = simulation.hosts["hami-1"]
        flags = (
            "--kubeconfig",
            simulation.kubeconfig,
            "--kubelet-socket",
            host.paths.kubelet_socket,
        )
        server = serve("exporter", "--fixture", path, "--interval", 3600, *flags)
        server.until(lambda scrape: scrape.find("container_allocated_gpus"))
        assert len({server.get("/metrics").data for _ in range(50)}) == 1
        assert host.requests == 1
        assert (
            len(simulation.api.requests) <= 4
        )  # a list and a watch, for the node and for its pods
        assert all("hami-1" in request for request in simulation.api.requests)


def test_a_driver_that_loads_late_is_found(exporter):
    server = exporter("""
        cards: [{profile: h100}]
        faults: [{kind: no_library, end: 1}, {kind: no_driver, start: 1, end: 2}]
    """)
    scrape = server.after(2)
    assert scrape.value("source_up", source="nvml") == 0
    assert scrape.find("gpu_up") == []
    assert (server.get("/healthz").status, server.get("/readyz").status) == (200, 200)
    assert "libnvidia-ml.so.1 was not found" in server.get("/").data.decode()
    server.fixture.save(clock=1)
    server.until(lambda _: "driver is not loaded" in server.get("/").data.decode())
    server.fixture.save(clock=2)
    assert server.settled().value("gpu_sm_active_ratio") == 0


@pytest.mark.skipif(bool(ctypes.util.find_library("nvidia-ml")), reason="a driver is installed")
def test_on_a_machine_with_nothing_it_stays_up(serve, tmp_path):
    server = serve(
        "exporter",
        "--interval",
        0.2,
        "--kubelet-socket",
        tmp_path / "none.sock",
        "--kernel-log",
        tmp_path / "none",
    )
    scrape = server.after(2)
    assert scrape.by("source_up", "source") == {
        "nvml": 0,
        "processes": 0,
        "kubelet": 0,
        "kernel_log": 0,
    }
    assert scrape.value("simulated") == 0
    assert "libnvidia-ml.so.1 was not found" in server.log


def test_sigterm_ends_it_cleanly_with_its_worker(exporter, tmp_path):
    scratch = tmp_path / "t"
    scratch.mkdir()
    server = exporter("plain-host.yaml", interval=3600, TMPDIR=str(scratch))
    server.until(lambda scrape: scrape.find("gpu_up"))
    [worker] = server.children()
    assert server.stop() == 0
    assert not Path(f"/proc/{worker}").exists()
    assert list(scratch.iterdir()) == []
    assert "simulated NVML: shut down" in server.log


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--listen", "9420"], "HOST:PORT"),
        (["--listen", "127.0.0.1:99999"], "HOST:PORT"),
        (["--interval", "0"], "0.1 to 3600"),
        (["--interval", "nan"], "0.1 to 3600"),
        (["--compat", "dcgm,nope"], "not 'nope'"),
        (["--fixture", "absent.yaml"], "cannot read"),
        (["--kubeconfig", "absent"], "no such file"),
        (["--kubeconfig", __file__], "cannot use the kubeconfig"),
        (["--fixture", FIXTURES / "demo.yaml", "--node-name", "x"], "it has h100-1"),
    ],
)
def test_bad_flags_name_the_cause(flags, message):
    result = run("exporter", *flags)
    assert result.returncode != 0
    assert message in result.stderr


def test_a_port_in_use_names_the_cause():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = run("exporter", "--listen", f"127.0.0.1:{taken.getsockname()[1]}")
    assert result.returncode == 1
    assert "Address already in use" in result.stderr
