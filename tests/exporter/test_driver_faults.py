"""fixtures/driver-faults.yaml, one fault at a time, each with its recovery."""

import os
import signal
from pathlib import Path

import pytest

from tests.support.scrapes import until

SCRIPT = "driver-faults.yaml"


def well(scrape):
    healthy = scrape.by("gpu_health_status", "uuid", verdict="healthy")
    use = scrape.by("container_utilization_ratio", "gpu")
    return use == {"0": 0.5, "1": 0.6} and list(healthy.values()) == [1, 1]


def reasons(scrape):
    return {
        sample.labels["gpu"]: sample.labels["reason"] for sample in scrape.find("gpu_health_info")
    }


def page(server):
    return server.get("/").data.decode()


@pytest.fixture
def server(exporter):
    running = exporter(SCRIPT)
    running.until(well)
    return running


@pytest.mark.parametrize("start", [10, 30], ids=["never-returns", "returns-late"])
def test_a_stuck_call_takes_only_its_card(server, start):
    server.fixture.save(clock=start)
    scrape = server.after(3)
    assert reasons(scrape) == {"0": "none", "1": "unresponsive"}
    assert scrape.by("gpu_up", "gpu") == {"0": 1, "1": 0}
    assert list(scrape.by("gpu_power_watts", "gpu")) == ["0"]
    assert scrape.by("container_utilization_ratio", "gpu") == {"0": 0.5}
    assert scrape.by("container_allocated_gpus", "gpu") == {"0": 1, "1": 1}
    process = server.fixture.node["pods"][0]["containers"][0]["processes"][0]
    process["sm"] = 20
    server.fixture.save()
    server.until(lambda s: s.value("gpu_utilization_ratio", gpu=0) == 0.2)
    process["sm"] = 50
    server.fixture.save(clock=start + 10)
    server.until(well)


def test_a_card_that_stays_stuck_causes_no_pile_up_and_no_kill_loop(server):
    [worker] = server.children()
    threads = len(list(Path(f"/proc/{worker}/task").iterdir()))
    server.fixture.save(clock=10)
    starts = []

    def restarted_twice(scrape):
        assert server.get("/healthz").status == 200
        assert len(server.children()) <= 2
        assert scrape.value("gpu_up", gpu=0) == 1  # though no new worker gets past its start
        if scrape.value("nvml_worker_starts_total") == 1:
            assert len(list(Path(f"/proc/{worker}/task").glob("*"))) <= threads
        if scrape.value("nvml_worker_starts_total") > len(starts):
            starts.append(scrape.value("snapshot_timestamp_seconds"))
        return len(starts) == 3

    server.until(restarted_twice)
    assert starts[2] - starts[1] >= 6  # twice the first wait, which is 3 s at this interval


def test_a_driver_that_stops_answering(server):
    server.fixture.save(clock=50)
    scrape = server.until(lambda s: s.value("source_up", source="nvml") == 0)
    assert reasons(scrape) == {"0": "unresponsive", "1": "unresponsive"}
    assert scrape.find("gpu_power_watts") == []
    server.fixture.save(clock=60)
    server.until(well)
    until(lambda: len(server.children()) == 1)


@pytest.mark.parametrize(
    ("start", "message"),
    [
        (70, "crashed (Segmentation fault)"),
        (90, "different versions"),
        (110, "may have been revoked"),
        (170, "not loaded"),
    ],
)
def test_a_driver_that_cannot_be_read_condemns_no_card(server, start, message):
    before = server.scrape().by("gpu_energy_joules_total", "gpu")
    server.fixture.save(clock=start)
    until(lambda: message in page(server))
    scrape = server.after(2)
    assert scrape.value("source_up", source="nvml") == 0
    for name in ("gpu_up", "gpu_health_status", "gpu_power_watts", "container_utilization_ratio"):
        assert scrape.find(name) == []
    assert scrape.by("container_allocated_gpus", "gpu") == {"0": 1, "1": 1}
    server.fixture.save(clock=start + 10)
    after = server.until(well).by("gpu_energy_joules_total", "gpu")
    assert all(after[gpu] >= before[gpu] for gpu in before)


def test_a_driver_upgraded_under_us_is_loaded_afresh(server):
    server.fixture.node["driver"] = {"version": "595.80", "cuda": "13.2"}
    server.fixture.save()
    server.until(lambda s: well(s) and len(s.find("gpu_info", driver_version="595.80")) == 2)


def test_in_a_pod_lost_access_ends_the_process_only_if_it_had_access(exporter, fixture):
    in_pod = {"KUBERNETES_SERVICE_HOST": "127.0.0.1"}
    if Path("/var/run/secrets/kubernetes.io/serviceaccount").exists():
        pytest.skip("this machine is itself a pod, whose credentials a test must not use")
    played = fixture(SCRIPT)
    played.save(clock=110)
    server = exporter(played, **in_pod)
    assert server.after(30).value("source_up", source="nvml") == 0
    played.save(clock=120)
    server.until(well)
    played.save(clock=110)
    assert server.process.wait(60) == 1
    assert "Only a new container gets it back" in server.log


@pytest.mark.parametrize("start", [130, 150], ids=["off-the-bus", "no-longer-listed"])
def test_a_lost_card_stays_in_the_inventory(server, start):
    uuid = server.scrape().find("gpu_up", gpu=0)[0].labels["uuid"]
    server.fixture.save(clock=start)
    scrape = server.after(3)
    assert sorted(scrape.by("gpu_up", "uuid").values()) == [0, 1]
    lost = {"verdict": "failed", "reason": "lost", "fault": "hardware", "action": "reboot"}
    assert scrape.value("gpu_health_info", uuid=uuid, **lost) == 1
    assert scrape.value("gpu_info", uuid=uuid, model="A100-SXM4-80GB") == 1
    assert scrape.value("container_allocated_gpus", uuid=uuid, pod="train") == 1
    assert list(scrape.by("container_utilization_ratio", "uuid").values()) == [0.6]
    server.fixture.save(clock=start + 10)
    server.until(well)


def test_a_card_lost_at_start_up_is_counted(exporter, fixture):
    played = fixture(SCRIPT)
    played.save(clock=130)
    server = exporter(played)
    scrape = server.settled()
    assert scrape.value("gpu_health_info", uuid="unknown-0", reason="lost") == 1
    assert scrape.by("container_utilization_ratio", "gpu") == {"1": 0.6}
    played.save(clock=140)
    assert "unknown-0" not in server.until(well).text


def test_a_card_that_may_not_be_opened_has_no_verdict(exporter):
    scrape = exporter("""
        cards: [{profile: t4}, {profile: t4, errors: {nvmlDeviceGetHandleByIndex_v2: 4}}]
    """).settled()
    assert scrape.by("gpu_up", "gpu") == {"0": 1, "1": 0}
    assert reasons(scrape) == {"0": "none"}


def test_signals_let_go_of_nvml_and_take_it_up_again(server):
    os.kill(server.process.pid, signal.SIGUSR1)
    scrape = server.until(lambda s: s.value("nvml_released"))
    assert server.children() == []
    assert "simulated NVML: shut down" in server.log
    assert scrape.find("gpu_up") == []
    os.kill(server.process.pid, signal.SIGUSR2)
    assert server.until(well).value("nvml_released") == 0


@pytest.mark.parametrize(
    "labels",
    [
        {"gputally/release-nvml": "true"},
        {"nvidia.com/gpu.deploy.device-plugin": "paused-for-driver-upgrade"},
    ],
)
def test_a_node_label_lets_go_of_nvml(exporter, fixture, labels):
    played = fixture(SCRIPT)
    played.save(api=True)
    server = exporter(played)
    server.until(well)
    played.node["labels"] = labels
    played.save()
    server.until(lambda s: s.value("nvml_released"))
    assert server.children() == []
    played.node["labels"] = {}
    played.save()
    server.until(well)


def test_failed_sampling_is_absent_and_starts_again(exporter):
    server = exporter("""
        cards: [{profile: h100}]
        pods: [{namespace: ml, name: a, containers: [{devices: [$gpu0], processes: [{sm: 80}]}]}]
    """)
    server.settled()
    card = server.fixture.node["cards"][0]
    card["errors"] = {"nvmlGpmSampleGet": 999}
    server.fixture.save()
    assert server.after(2).value("gpu_sm_active_ratio") is None
    card["errors"] = {}
    server.fixture.save()
    assert server.after(3).value("gpu_sm_active_ratio") == 0.72


def test_one_signal_at_zero_is_not_idleness(exporter):
    server = exporter("""
        cards: [{profile: h100, values: {utilization: 0}}]
        pods: [{namespace: ml, name: a, containers: [{devices: [$gpu0], processes: [{}]}]}]
        processes: [{sm: 80, visible: not_listed}]
    """)
    scrape = server.settled()
    assert (scrape.value("gpu_utilization_ratio"), scrape.value("gpu_sm_active_ratio")) == (0, 0.72)
    assert "observed_since" not in server.json("/api/v1/node")["holdings"][0]


def test_gpm_can_be_left_to_a_profiler(exporter):
    # Any GPM sample would fail this card as lost.
    server = exporter("cards: [{profile: h100, errors: {nvmlGpmSampleGet: 15}}]", "--no-gpm")
    scrape = server.settled()
    assert (scrape.value("gpu_up"), scrape.value("gpu_sm_active_ratio")) == (1, None)
    assert server.json("/api/v1/node")["cards"][0]["missing"]["sm_active"] == "switched_off"


def test_cards_that_shift_and_fall_silent_are_each_listed_once(server):
    server.fixture.save(clock=150)
    server.after(2)
    server.fixture.save(clock=160, faults=[{"kind": "lost", "card": card} for card in (0, 1)])
    uuids = server.after(3).by("gpu_up", "uuid")
    assert [(uuid[:4], up) for uuid, up in uuids.items()] == [("GPU-", 0), ("GPU-", 0)]


def test_a_container_that_started_before_the_driver_exits_once_when_it_loads(exporter, tmp_path):
    def start():
        node = "{cards: [{profile: t4}], faults: [{kind: no_library}]}"
        server = exporter(node, "--proc-root", tmp_path, KUBERNETES_SERVICE_HOST="127.0.0.1")
        server.after(3)
        return server

    (tmp_path / "modules").write_text("nvidia_fs 1 0 - Live 0x0\n")
    early = start()
    (tmp_path / "modules").write_text("nvidia_fs 1 0 - Live 0x0\nnvidia 9 1 - Live 0x0\n")
    assert early.process.wait(30) == 1
    assert "has loaded since this container started" in early.log
    assert start().after(3).value("source_up", source="nvml") == 0


def test_a_container_whose_library_an_upgrade_has_outdated_exits_once(exporter):
    """It would otherwise go on reporting a dead driver on a node that works."""
    in_pod = {"KUBERNETES_SERVICE_HOST": "127.0.0.1"}
    node = "{cards: [{profile: t4}], faults: [{kind: version_mismatch, start: 10}]}"
    old = exporter(node, **in_pod)
    old.settled()
    old.fixture.save(clock=10)
    new = exporter(old.fixture, **in_pod)
    assert old.process.wait(60) == 1
    assert "gets the matching library" in old.log
    assert new.after(14).value("source_up", source="nvml") == 0
