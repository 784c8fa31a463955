"""`gputally capture`, and the replay of what it wrote."""

import re

import pytest
import yaml

from tests.support.commands import run
from tests.support.fixtures import FIXTURES

# These are of the moment, or of the exporter itself.
MOMENTARY = re.compile(r"gputally_(.*timestamp_seconds|cycle_duration_seconds|nvml_worker.*)")
MODES = "whole-cards mig hami hami-mig volcano-vgpu kai dra xgpu gke mps time-slicing nvidia-vgpu"
OLD_AND_ODD = """
driver: {version: 535.54.03, cuda: "12.2"}
cards: [{profile: a100, values: {temperature: 900}, errors: {power_watts: 999}}, {profile: t4}]
processes: [{card: 0, sm: 30}, {card: 0, sm: 20, memory_mib: null}]
faults:
  - {kind: lost, card: 1}
  - kind: kernel_log
    start: -5
    text: |
      NVRM: GPU Board Serial Number: 1322621012345
      NVRM: Xid (PCI:0000:10:00): 31, pid=10001, name=secret-model, Ch 00000008
      nvidia-nvswitch2: SXid (PCI:0000:c5:00.0): 20034, Fatal, Link 30 LTSSM Fault Up
      NVRM: GPU 0000:12:00.0: RmInitAdapter failed! (0x25:0x65:1457)
      NVRM: GPU 0000:11:00.0: GPU has fallen off the bus.
"""


@pytest.fixture
def capture(tmp_path):
    def take(played):
        out, key = tmp_path / "capture.yaml", tmp_path / "key.yaml"
        result = run("capture", "--fixture", played.path, "--out", out, "--key", key)
        assert result.returncode == 0, result.stderr
        assert key.stat().st_mode & 0o077 == 0
        return out, yaml.safe_load(key.read_text())

    return take


def series(server, key):
    """Returns the series with each mask turned back into its original."""
    masks = re.compile("|".join(map(re.escape, sorted(key, key=len, reverse=True))) or "(?!)")

    def plain(labels):
        return tuple(sorted((k, masks.sub(lambda m: key[m[0]], v)) for k, v in labels.items()))

    kept = (sample for sample in server.settled().samples if not MOMENTARY.fullmatch(sample.name))
    return {(sample.name, plain(sample.labels)): sample.value for sample in kept}


@pytest.mark.parametrize(
    "source",
    [*(f"{mode}.yaml" for mode in MODES.split()), "card-profiles.yaml", OLD_AND_ODD],
    ids=lambda source: source if source.endswith(".yaml") else "old and odd",
)
def test_a_capture_replays_to_the_same_metrics_and_names_nobody(exporter, serve, capture, source):
    original = exporter(source)
    out, key = capture(original.fixture)
    replay = serve("exporter", "--fixture", out, "--interval", 0.25)
    wanted = series(original, {})
    assert len(wanted) > 80
    assert series(replay, key) == wanted

    private = ("uuid", "vgpu_uuid", "node", "namespace", "pod", "container", "vm")
    private += ("serial_number",)
    names = {value for _, labels in wanted for label, value in labels if label in private}
    words = set(re.findall(r"[a-zA-Z0-9-]+", re.sub("per_second|host_pids", "", out.read_text())))
    assert names & words <= {"unknown-1"}
    assert not words & {"1322621012345", "secret-model"}


def test_traffic_keeps_its_rate(fixture, serve, capture):
    played = fixture("cards: [{profile: h100, values: {nvlink_transmit_kib_per_second: 1000}}]")
    played.save(clock=None)
    replay = serve("exporter", "--fixture", capture(played)[0], "--interval", 1)
    rate = "gputally_gpu_nvlink_transmit_bytes_total"
    first = replay.until(lambda scrape: scrape.value(rate))
    later = replay.after(3)
    seconds, sent = (later.value(n) - first.value(n) for n in ("snapshot_timestamp_seconds", rate))
    assert sent / seconds == pytest.approx(1_024_000, rel=0.25)


def test_a_stuck_card_is_captured_as_stuck(fixture, serve, tmp_path):
    played = fixture("{cards: [{profile: t4, count: 2}], faults: [{kind: hang, card: 1}]}")
    out = tmp_path / "capture.yaml"
    result = run("capture", "--fixture", played.path, "--out", out, "--start-timeout", 10)
    assert (result.returncode, "driver is not answering" in result.stderr) == (1, True)
    assert "hangs: true" in out.read_text()
    replay = serve("exporter", "--fixture", out, "--interval", 0.25)
    replay.until(lambda scrape: scrape.value("source_up", source="nvml") == 0)


def test_a_node_with_no_driver_and_no_kubelet_is_still_captured(fixture, tmp_path):
    played = fixture("{kubernetes: false, cards: [{profile: t4}], faults: [{kind: no_driver}]}")
    result = run("capture", "--fixture", played.path)
    assert "nvml is down: the NVIDIA driver is not loaded" in result.stderr
    (tmp_path / "capture.yaml").write_text(result.stdout)
    assert "driver is not loaded" in run("doctor", "--fixture", tmp_path / "capture.yaml").stdout


def test_a_python_without_memfd_create_can_capture(tmp_path):
    (tmp_path / "sitecustomize.py").write_text("import os\nvars(os).pop('memfd_create', None)\n")
    result = run("capture", "--fixture", FIXTURES / "plain-host.yaml", PYTHONPATH=str(tmp_path))
    assert result.returncode == 0
    assert "nvmlDeviceGetUUID" in result.stdout


def test_no_file_is_overwritten(tmp_path):
    (out := tmp_path / "capture.yaml").write_text("mine")
    result = run("capture", "--fixture", FIXTURES / "plain-host.yaml", "--out", out)
    assert (result.returncode, out.read_text()) == (1, "mine")
    assert "exists" in result.stderr
    both = tmp_path / "both.yaml"
    assert "different files" in run("capture", "--out", both, "--key", both).stderr


def test_a_capture_keeps_off_a_node_under_maintenance(fixture):
    played = fixture("labels: {nvidia.com/gpu.deploy.device-plugin: paused-for-mig-change}")
    played.save(api=True)
    assert "could block maintenance" in run("capture", "--fixture", played.path).stderr


def test_a_damaged_answer_is_named(fixture):
    played = fixture("recording: {nvml: {answers: {'nvmlInitWithFlags(0)': {}}}}")
    played.node["recording"]["nvml"]["answers"]["nvmlDeviceGetCount_v2()"] = {"out": ["many"]}
    played.save()
    found = run("doctor", "--fixture", played.path, "-o", "json").stdout
    assert "answer to nvmlDeviceGetCount_v2() is damaged" in found


@pytest.mark.parametrize(
    "part",
    ["proc: {../x: {a: b}}", "log_links: {a.log: /etc/passwd}", "pod_resources: {pods: 1}"],
)
def test_a_damaged_capture_is_refused_and_writes_nowhere(fixture, part):
    played = fixture(f"recording: {{nvml: {{answers: {{}}}}, {part}}}")
    result = run("doctor", "--fixture", played.path)
    assert result.returncode == 1
    assert "recording" in result.stderr
