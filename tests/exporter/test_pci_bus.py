"""The cards on the PCI bus against those that NVML lists."""

import json
import os

import pytest
import yaml

from gputally.node.sysfs.card_count import CardAccess
from gputally.node.sysfs.watch import card_access
from tests.support.commands import run
from tests.support.sysfs import UP, Sys

TWO_CARDS = "cards: [{profile: a100, count: 2}]\n"
THIRD = "0000:9b:00.0"
IN_A_POD = {"KUBERNETES_SERVICE_HOST": "127.0.0.1"}


@pytest.fixture(autouse=True)
def no_devices_named(monkeypatch):
    monkeypatch.delenv("NVIDIA_VISIBLE_DEVICES", raising=False)


@pytest.fixture
def sys(tmp_path):
    """Has the two cards that NVML lists, and devices that only look like cards."""
    tree = Sys(tmp_path / "sys")
    tree.pci("0000:10:00.0")
    tree.pci("0000:11:00.0", kind="0x030000")
    tree.pci("0000:11:00.1", kind="0x040300", driver="snd_hda_intel")
    tree.pci("0000:10:00.4", parent="0000:10:00.0")
    tree.pci("0000:c5:00.0", kind="0x068000", driver="nvidia-nvswitch")
    tree.pci("0000:03:00.0", vendor="0x1a03", kind="0x030000", driver="ast")
    tree.pci("0000:a1:00.0", driver="vfio-pci")
    tree.pci("0009:01:00.0", driver="nvgrace_gpu_vfio_pci")
    return tree


@pytest.fixture
def at_once(tmp_path):
    path = tmp_path / "config.yaml"
    path.write_text("version: 1\nhealth: {missing_after_seconds: 0}")
    return "--config", path


def counts(scrape):
    return tuple(scrape.value(f"node_{name}_gpus") for name in ("expected", "missing"))


def test_a_card_on_the_bus_that_nvml_does_not_list_is_missing(exporter, sys, at_once):
    server = exporter(TWO_CARDS, *at_once, GPUTALLY_SYS_ROOT=str(sys.root))
    scrape = server.settled()
    assert counts(scrape) == (2, 0)
    assert scrape.value("node_passthrough_gpus") == 2
    assert not scrape.find("node_finding_info")

    sys.pci(THIRD)
    scrape = server.until(lambda scrape: scrape.find("node_finding_info", reason="gpu_missing"))
    assert counts(scrape) == (3, 1)
    [finding] = server.json("/api/v1/node")["node_findings"]
    assert finding["message"] == "NVML does not list 1 of the 3 GPUs on the PCI bus"
    assert finding["evidence"] == [f"{THIRD}: bound to nvidia"]

    sys.write(sys.device(THIRD), {"driver_override": "vfio-pci"})
    sys.bind(THIRD, None)
    scrape = server.until(lambda scrape: counts(scrape) == (2, 0))
    assert not scrape.find("node_finding_info")


def test_an_old_log_line_proves_nothing_of_a_card_that_the_container_was_not_given(
    exporter, sys, at_once
):
    sys.pci(THIRD)
    line = f"NVRM: GPU {THIRD}: RmInitAdapter failed! (0x25:0x65:1457)"
    node = TWO_CARDS + f'faults: [{{kind: kernel_log, start: -5, text: "{line}"}}]'
    server = exporter(node, *at_once, "--sys-root", sys.root, NVIDIA_VISIBLE_DEVICES="0,1")
    assert counts(server.settled()) == (3, None)  # it may have started since, unseen from here


def test_a_starting_driver_and_maintenance_raise_nothing(exporter, sys):
    sys.pci(THIRD)
    node = TWO_CARDS + "faults: [{kind: no_driver, end: 10}]"
    server = exporter(node, "--sys-root", sys.root)
    assert counts(server.after(2)) == (3, None)

    server.fixture.save(clock=10)
    server.until(lambda scrape: counts(scrape) == (3, 1))
    assert not server.after(2).find("node_finding_info")  # the driver has a minute

    server.process.send_signal(10)  # SIGUSR1
    assert counts(server.until(lambda scrape: scrape.value("nvml_released"))) == (3, None)


@pytest.mark.parametrize(
    ("variables", "node", "missing"),
    [
        ({"NVIDIA_VISIBLE_DEVICES": "0,1"}, "", None),
        ({"NVIDIA_VISIBLE_DEVICES": "void"}, "kubernetes: false", None),
        # The device plugin offers a card that this container does not have.
        (IN_A_POD, "faults: [{kind: vanished, card: 1}]", None),
        (IN_A_POD | {"NVIDIA_VISIBLE_DEVICES": "void"}, "", 1),
        (IN_A_POD | {"NVIDIA_VISIBLE_DEVICES": "all"}, "kubernetes: false", 1),
    ],
)
def test_a_container_that_may_lack_cards_does_not_judge(exporter, sys, variables, node, missing):
    sys.pci(THIRD)
    server = exporter(TWO_CARDS + node, "--sys-root", sys.root, **variables)
    assert counts(server.settled()) == (3, missing)


def test_the_kernel_log_settles_a_doubt_and_is_the_evidence(exporter, sys, at_once):
    sys.pci(THIRD)
    line = f"NVRM: GPU {THIRD}: RmInitAdapter failed! (0x62:0x40:1860)"
    node = (
        f"{TWO_CARDS}kubernetes: false\nfaults: [{{kind: kernel_log, start: -5, text: '{line}'}}]"
    )
    server = exporter(node, "--sys-root", sys.root, *at_once, NVIDIA_VISIBLE_DEVICES="void")
    assert counts(server.settled()) == (3, 1)
    [finding] = server.json("/api/v1/node")["node_findings"]
    assert finding["evidence"] == [f"{THIRD}: the kernel log says that RmInitAdapter failed"]


def test_a_card_that_goes_to_a_virtual_machine_is_lent_out_and_not_lost(exporter, at_once):
    faults = """faults:
      - {kind: vanished, card: 1, start: 10, end: 20, driver: vfio-pci}
      - {kind: vanished, card: 1, start: 30}
    """
    server = exporter(TWO_CARDS + faults, *at_once)
    server.settled()
    server.fixture.save(clock=10)
    server.until(lambda scrape: scrape.value("node_passthrough_gpus"))
    scrape = server.settled()
    assert counts(scrape) == (1, 0)
    assert scrape.by("gpu_health_info", "gpu", "verdict") == {("0", "healthy"): 1}

    server.fixture.save(clock=20)
    server.until(lambda scrape: len(scrape.find("gpu_health_info", verdict="healthy")) == 2)

    # A card that leaves while it is still the driver's is lost, and is not told twice.
    server.fixture.save(clock=30)
    scrape = server.until(lambda scrape: scrape.find("gpu_health_info", reason="lost"))
    assert counts(scrape) == (2, 0)


def test_a_card_back_from_a_virtual_machine_is_not_missing_from_an_older_container(
    exporter, sys, at_once
):
    sys.pci(THIRD, driver="vfio-pci")
    flags = ("--sys-root", sys.root, *at_once)
    container = exporter(TWO_CARDS, *flags, NVIDIA_VISIBLE_DEVICES="all")
    host = exporter(TWO_CARDS, *flags)
    assert counts(container.settled()) == counts(host.settled()) == (2, 0)

    sys.bind(THIRD, "nvidia")
    for server in (container, host):
        server.until(lambda scrape: scrape.value("nvml_worker_starts_total") == 2)
    assert counts(container.settled()) == (3, None)
    assert counts(host.settled()) == (3, 1)

    sys.bind(THIRD, None)
    container.until(lambda scrape: counts(scrape) == (3, 1))


def test_a_process_that_is_refused_a_device_was_given_only_some(tmp_path, monkeypatch):
    monkeypatch.delenv("KUBERNETES_SERVICE_HOST", raising=False)
    (tmp_path / "dev").mkdir()
    for name in ("nvidia0", "nvidia1", "nvidia-uvm"):
        (tmp_path / "dev" / name).touch()
    # Root may read any file, so this stands in for a device cgroup.
    refused, access = {"nvidia-uvm"}, os.access
    monkeypatch.setattr(
        os, "access", lambda path, mode: path.name not in refused and access(path, mode)
    )
    assert card_access(tmp_path) is CardAccess.HOST
    refused.add("nvidia1")
    assert card_access(tmp_path) is CardAccess.SOME


@pytest.mark.parametrize("mark", [".dockerenv", "run/.containerenv", "run/systemd/container"])
def test_a_container_outside_kubernetes_is_not_taken_for_the_host(tmp_path, monkeypatch, mark):
    monkeypatch.delenv("KUBERNETES_SERVICE_HOST", raising=False)
    (tmp_path / mark).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / mark).touch()
    assert card_access(tmp_path) is CardAccess.UNKNOWN


def diagnose(played, *flags):
    result = run("doctor", "node", "--fixture", played.path, "-o", "json", *flags)
    checks = json.loads(result.stdout)["checks"]
    return result.returncode, {check["name"]: check for check in checks}


@pytest.mark.parametrize("driver", ["", ", {kind: no_driver}"])
def test_the_doctor_blames_nothing_when_every_card_is_in_a_virtual_machine(fixture, driver):
    faults = f"faults: [{{kind: vanished, card: 0, driver: vfio-pci}}{driver}]"
    status, checks = diagnose(fixture("cards: [{profile: t4}]\n" + faults))
    assert (status, checks["driver"]["status"]) == (0, "skipped")


def test_the_doctor_does_not_blame_the_runtime_when_no_card_has_started(fixture):
    node = "cards: [{profile: t4}]\nfaults: [{kind: vanished, card: 0, driver: null}]"
    _, checks = diagnose(fixture(node))
    assert "dmesg" in checks["cards"]["fix"]


@pytest.mark.parametrize(("module", "blamed"), [("nvidia", "library"), ("nouveau", "driver")])
def test_a_missing_library_is_a_dead_driver_only_if_its_module_is_missing_too(
    exporter, tmp_path, module, blamed
):
    (tmp_path / "modules").write_text(f"{module} 9 1 - Live 0x0\n")
    server = exporter(TWO_CARDS + "faults: [{kind: no_library}]", "--proc-root", tmp_path)
    assert server.json("/api/v1/node").get("driver_failed", False) == (blamed == "driver")
    _, checks = diagnose(server.fixture, "--proc-root", tmp_path)
    assert [name for name in checks if checks[name]["status"] == "failed"] == [blamed]


def test_the_doctor_names_the_missing_card_also_from_a_capture(fixture, sys, tmp_path):
    sys.pci(THIRD, driver=None)
    sys.adapter("roce0", "0000:1a:00.0", UP | {"counters/port_rcv_data": 5}, "Ethernet")
    sys.write(sys.device("0000:1a:00.0") / "net/enx0c42a1b2c3d4", {"dev_port": 0})
    out = tmp_path / "capture.yaml"
    run("capture", "--fixture", fixture(TWO_CARDS).path, "--sys-root", sys.root, "--out", out)
    assert "0c42a1b2c3d4" not in out.read_text()
    result = run("doctor", "node", "--fixture", out, "-o", "json")
    checks = {check["name"]: check for check in json.loads(result.stdout)["checks"]}
    assert (result.returncode, checks["PCI bus"]["status"]) == (1, "failed")
    assert checks["PCI bus"]["detail"] == (
        "3 NVIDIA cards, and 2 more kept for virtual machines;"
        f" NVML does not list 1 ({THIRD}: bound to no driver)"
    )
    assert checks["RDMA ports"]["detail"] == "1 of 1 up"


@pytest.mark.parametrize(
    ("recorded", "complaint"),
    [
        ({"files": {"../outside": ""}}, "not a plain path"),
        ({"files": {"/outside": ""}}, "not a plain path"),
        ({"links": {"bus": "/tmp"}}, "links"),
        ({"links": {"bus": "class"}, "files": {"bus/vendor": ""}}, "under a file or a link"),
    ],
)
def test_a_capture_cannot_name_a_path_outside_its_own_tree(fixture, recorded, complaint):
    played = fixture(yaml.safe_dump({"recording": {"nvml": {"answers": {}}, "sys": recorded}}))
    result = run("doctor", "node", "--fixture", played.path)
    assert result.returncode == 1
    assert complaint in result.stderr


def test_a_capture_without_sys_says_nothing_of_the_bus(exporter):
    assert counts(exporter("recording: {nvml: {answers: {}}}").after(1)) == (None, None)
