"""InfiniBand and RoCE ports, from a /sys that the test lays out."""

import errno
import os

import pytest

from gputally.node.sysfs.rdma import RdmaReader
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


def test_an_adapter_whose_counters_are_slow_still_shows_its_state(sys):
    sys.adapter("slow", FIRST, DOWN | {"counters/symbol_error": 0})
    counter = sys.port("slow") / "counters/symbol_error"
    counter.unlink()
    os.mkfifo(counter)
    reader = RdmaReader(SysTree(sys.root))
    [port], [source] = reader.read()
    assert (port.up, source.message) == (False, "the counters of slow cannot be read in time")
    [port], _ = reader.read()  # The same read is still going, and its state is old by now.
    assert port.up is None
    counter.write_text("0")


def test_efa_and_broadcom_adapters_count_bytes_in_files_of_their_own(exporter, sys):
    own = {"hw_counters/rx_bytes": 1000, "hw_counters/tx_bytes": 250}
    no_pma = dict.fromkeys(("counters/port_rcv_data", "counters/port_xmit_data"), "N/A (no PMA)")
    sys.adapter("rdmap16s27", FIRST, UP | own, "Unknown")
    sys.adapter("bnxt_re0", SECOND, DOWN | own | no_pma, "Ethernet")
    sys.adapter("both", THIRD, UP | own | {"counters/port_rcv_data": 2})
    server = exporter(NODE, "--sys-root", sys.root)
    scrape = server.settled()
    received = scrape.by("rdma_receive_bytes_total", "device")
    assert received == {"rdmap16s27": 1000, "bnxt_re0": 1000, "both": 8}
    assert scrape.value("rdma_transmit_bytes_total", device="rdmap16s27") == 250
    assert faults(scrape) == {"bnxt_re0": "down"}

    sys.write(sys.port("rdmap16s27"), DOWN)
    server.until(lambda scrape: "rdmap16s27" in faults(scrape))
    messages = [finding["message"] for finding in server.json("/api/v1/node")["node_findings"]]
    assert "RDMA port 1 of rdmap16s27 was up, and is down" in messages


def test_a_roce_interface_that_goes_to_a_pod_and_comes_back_is_no_fault(exporter, sys):
    """The kernel switches an interface off as it moves it to another network namespace."""
    sys.adapter("roce0", FIRST, UP | {DOWNS: 0, "counters/port_rcv_data": 9}, "Ethernet")
    interface, in_the_pod = sys.device(FIRST) / "net/ens1", sys.root / "ens1"
    sys.write(interface, {"dev_port": 0, "carrier_down_count": 5, "flags": "0x1003"})
    server = exporter(NODE, "--sys-root", sys.root)
    server.settled()

    interface.rename(in_the_pod)
    scrape = server.after(2)
    assert (faults(scrape), scrape.find("rdma_link_downed_total")) == ({}, [])

    sys.write(in_the_pod, {"carrier_down_count": 7, "flags": "0x1002"})
    in_the_pod.rename(interface)
    sys.write(sys.port("roce0"), DOWN | {"phys_state": "3: Disabled"})
    scrape = server.after(2)
    assert (faults(scrape), scrape.value("rdma_port_up")) == ({}, 0)

    sys.write(interface, {"flags": "0x1003"})
    assert faults(server.after(2)) == {}  # The link is still training.
    sys.write(sys.port("roce0"), UP)
    assert faults(server.after(2)) == {}
    sys.write(sys.port("roce0"), DOWN)
    assert faults(server.after(2)) == {"roce0": "down"}

    interface.rename(in_the_pod)
    assert faults(server.after(2)) == {"roce0": "down"}  # A move does not mend a dead link.


def test_a_roce_port_that_is_down_while_its_interface_moves_is_no_fault(exporter, sys):
    sys.adapter("roce0", FIRST, UP, "Ethernet")
    interface = sys.device(FIRST) / "net/ens1"
    sys.write(interface, {"dev_port": 0, "carrier_down_count": 1, "flags": "0x1003"})
    server = exporter(NODE, "--sys-root", sys.root, interval=1)
    server.settled()
    interface.rename(sys.root / "ens1")
    sys.write(sys.port("roce0"), DOWN)
    assert faults(server.after(2)) == {}


def test_a_device_with_no_adapter_of_its_own_may_be_removed(exporter, sys):
    for name in ("rxe0", "mlx5_sf"):
        sys.write(sys.port(name), UP | {"link_layer": "Ethernet"})
    sys.link(sys.port("mlx5_sf").parents[1] / "device", "../../../mlx5_core.sf.2")
    server = exporter(NODE, "--sys-root", sys.root)
    assert server.settled().by("rdma_port_up", "device") == {"rxe0": 1, "mlx5_sf": 1}
    for name in ("rxe0", "mlx5_sf"):
        (sys.root / "class/infiniband" / name).rename(sys.root / name)
    assert faults(server.after(2)) == {}


def test_two_devices_of_one_adapter_are_judged_apart(exporter, sys):
    sys.adapter("mlx5_0", FIRST, UP)
    sys.adapter("smi0", FIRST, UP)
    server = exporter(NODE, "--sys-root", sys.root)
    server.settled()
    sys.write(sys.port("mlx5_0"), DOWN)
    assert faults(server.after(2)) == {"mlx5_0": "down"}
    sys.remove_adapter("smi0")
    assert faults(server.after(2)) == {"mlx5_0": "down"}


def test_a_loss_of_the_link_is_seen_though_its_counter_could_not_be_read_in_between(exporter, sys):
    sys.adapter("ib0", FIRST, UP | {DOWNS: 1})
    server = exporter(NODE, "--sys-root", sys.root)
    server.settled()
    sys.write(sys.port("ib0"), {DOWNS: "N/A (no PMA)"})
    assert not server.after(2).find("rdma_link_downed_total")
    sys.write(sys.port("ib0"), {DOWNS: 2})
    assert faults(server.after(2)) == {"ib0": "flapping"}


def test_a_counter_that_the_driver_refuses_is_not_asked_for_again(tmp_path, monkeypatch):
    tries = []

    def refuse(path, *_, **__):
        tries.append(path)
        raise OSError(errno.EINVAL, "Invalid argument")

    tree = SysTree(tmp_path)
    with monkeypatch.context() as patch:
        patch.setattr("os.open", refuse)
        counts = [tree.counter("symbol_error") for _ in range(3)]
    assert (counts, len(tries)) == ([None] * 3, 1)
