"""InfiniBand and RoCE ports, from a /sys that the test lays out."""

import errno
import os

import pytest

from gputally.node.sysfs.tree import SysTree
from tests.support.sysfs import DOWN, UP, Sys

NODE = "cards: [{profile: a100}]"
DOWNS = "counters/link_downed"
FIRST, SECOND, THIRD = "0000:1a:00.0", "0000:1b:00.0", "0000:1c:00.0"


@pytest.fixture
def sys(tmp_path):
    return Sys(tmp_path / "sys")


def faults(scrape):
    return {
        sample.labels["device"]: sample.labels["reason"].removeprefix("rdma_port_")
        for sample in scrape.find("node_finding_info")
    }


def test_a_node_without_rdma_shows_nothing_and_logs_nothing(exporter):
    server = exporter(NODE)
    assert "rdma" not in server.settled().text.lower() + server.log.lower()


def test_ports_are_exported_in_bytes_and_what_cannot_be_read_is_absent(exporter, sys):
    counters = {
        "counters/port_rcv_data": 1000,
        "counters/port_xmit_data": 250,
        "counters/symbol_error": 7,
        "hw_counters/rp_cnp_handled": 3,
    }
    sys.adapter("mlx5_0", FIRST, UP | counters)
    sys.adapter("mlx5_1", SECOND, DOWN | {"counters/port_rcv_data": "N/A (no PMA)", DOWNS: 0})
    sys.adapter("bnxt_re0", THIRD, UP | {"rate": "2.5 Gb/sec (1X SDR)"}, "Ethernet")
    scrape = exporter(NODE, "--sys-root", sys.root).settled()
    up = scrape.by("rdma_port_up", "device", node="n1", port=1)
    assert up == {"mlx5_0": 1, "mlx5_1": 0, "bnxt_re0": 1}
    assert scrape.by("rdma_receive_bytes_total", "device") == {"mlx5_0": 4000}
    assert scrape.by("rdma_transmit_bytes_total", "device") == {"mlx5_0": 1000}
    assert scrape.by("rdma_symbol_errors_total", "device") == {"mlx5_0": 7}
    assert scrape.by("rdma_congestion_notices_total", "device") == {"mlx5_0": 3}
    rates = scrape.by("rdma_port_rate_bytes_per_second", "device")
    assert rates == {"mlx5_0": 50e9, "bnxt_re0": 312.5e6}
    assert scrape.value("rdma_port_info", state="DOWN", physical_state="Polling") == 1
    assert faults(scrape) == {}  # mlx5_1 was never cabled


def test_a_port_that_goes_down_or_flaps_between_cycles_is_a_fault(exporter, sys, tmp_path):
    sys.adapter("ib0", FIRST, UP | {DOWNS: 4})
    sys.adapter("ib1", SECOND, UP | {DOWNS: 0})
    sys.adapter("roce0", THIRD, UP | {DOWNS: 0}, "Ethernet")
    interface = sys.device(THIRD) / "net/ens1"
    sys.write(interface, {"dev_port": 0, "carrier_down_count": 1})
    sys.adapter("vf0", "0000:1a:00.2", UP, parent=FIRST)
    config = tmp_path / "config.yaml"
    config.write_text("version: 1")
    server = exporter(NODE, "--sys-root", sys.root, "--config", config)
    assert faults(server.settled()) == {}  # losses from before the start have no date

    sys.write(sys.port("vf0"), DOWN)
    sys.write(sys.port("ib0"), {DOWNS: 6})
    sys.write(sys.port("ib1"), {"state": "2: INIT"})
    sys.write(interface, {"carrier_down_count": 2})
    assert faults(server.after(2)) == {"ib0": "flapping", "ib1": "down", "roce0": "flapping"}
    messages = [finding["message"] for finding in server.json("/api/v1/node")["node_findings"]]
    assert "InfiniBand port 1 of ib0 has lost its link 2 times, and is up again" in messages

    sys.write(sys.port("ib1"), UP)
    assert faults(server.after(2))["ib1"] == "flapping"

    config.write_text("version: 1\nhealth: {port_flap_hold_seconds: 1}")
    server.until(lambda scrape: not faults(scrape))
    sys.write(sys.port("ib0"), {DOWNS: 0})  # someone has cleared the counters
    assert faults(server.after(2)) == {}


def test_a_link_that_failed_before_the_exporter_started_is_told_by_its_counters(exporter, sys):
    disabled = DOWN | {"phys_state": "3: Disabled"}
    sys.adapter("failed", FIRST, DOWN | {DOWNS: 1})
    sys.adapter("switched_off", SECOND, disabled | {DOWNS: 1})
    sys.adapter("used_roce", THIRD, disabled | {"counters/port_rcv_data": 9}, "Ethernet")
    sys.adapter("spare_roce", "0000:1d:00.0", disabled | {"counters/port_rcv_data": 0}, "Ethernet")
    sys.write(sys.device("0000:1d:00.0") / "net/ens2", {"dev_port": 0, "carrier_down_count": 1})
    scrape = exporter(NODE, "--sys-root", sys.root).settled()
    assert faults(scrape) == {"failed": "down", "used_roce": "down"}


def test_an_adapter_that_dies_is_down_and_one_renamed_or_given_to_a_pod_is_not(exporter, sys):
    for name, address in {"dies": FIRST, "given": SECOND, "old": THIRD}.items():
        sys.adapter(name, address, UP)
    server = exporter(NODE, "--sys-root", sys.root)
    server.settled()
    sys.bind(FIRST, None)
    for name in ("dies", "given", "old"):
        sys.remove_adapter(name)
    sys.adapter("new", THIRD, UP)
    assert faults(server.after(2)) == {"dies": "down"}


def test_an_adapter_that_never_answers_spoils_nothing_else(exporter, sys):
    sys.adapter("hung", FIRST, UP)
    sys.adapter("well", SECOND, UP)
    (sys.port("hung") / "state").unlink()
    os.mkfifo(sys.port("hung") / "state")  # opening it blocks
    server = exporter(NODE, "--sys-root", sys.root)
    scrape = server.settled()
    assert scrape.by("rdma_port_up", "device") == {"well": 1}
    assert (scrape.value("source_up", source="rdma"), faults(scrape)) == (0, {})
    assert server.log.count("the state of hung cannot be read") == 1


def test_a_counter_that_the_driver_refuses_is_not_asked_for_again(tmp_path, monkeypatch):
    tries = []

    def refuse(path, *_, **__):
        tries.append(path)
        raise OSError(errno.EINVAL, "Invalid argument")

    tree = SysTree(tmp_path)
    with monkeypatch.context() as patch:
        patch.setattr("builtins.open", refuse)
        counts = [tree.counter("symbol_error") for _ in range(3)]
    assert (counts, len(tries)) == ([None] * 3, 1)
