"""Health where drivers differ from one another, and faults that are there from the start."""

import json
from pathlib import Path

import pytest

from gputally.config.health_rules import DEFAULT_RULES
from gputally.model.report import decode_report

NO_MIG_PRIVILEGE = "{nvmlDeviceGetGpuInstanceById: 4}"
ROUTE_UNHEALTHY, BANDWIDTH_REDUCED, ROUTE_RECOVERING, ALL_FALSE = 0x9A, 0xA9, 0xA6, 0xAA


@pytest.fixture
def impatient(exporter, tmp_path):
    """Starts an exporter whose rules do not wait."""
    rules = {reason: {"after_seconds": 0} for reason in DEFAULT_RULES}
    path = tmp_path / "config.yaml"
    path.write_text(json.dumps({"version": 1, "health": {"rules": rules}}))
    return lambda source, *flags: exporter(source, "--config", path, *flags)


def judged(scrape, *keys):
    """Returns the given labels of each card's health, in the order of the cards."""
    cards = sorted(scrape.find("gpu_health_info"), key=lambda sample: int(sample.labels["gpu"]))
    return [" ".join(card.labels[key] for key in keys) for card in cards]


def test_xids_that_nvidia_calls_harmless_are_counted_and_leave_the_card_healthy(exporter, fixture):
    ignored = [37, 38, 44, 66, 67, 93, 106, 107, 121, 137, 141, 152, 153, 157, 160, 161]
    restarted = [39, 40, 41, 60, 70, 71, 72, 75, 76, 77, 80, 88, 89, 139]
    restarted += [*range(82, 87), *range(96, 106), *range(126, 136)]
    codes_by_card = [ignored, restarted, range(144, 151), [149], [145]]
    played = fixture("""
        cards: [{profile: t4, count: 5}]
        faults:
          - {kind: kernel_log, start: 1, text: "NVRM: Xid (PCI:0000:12:00): 145, RLW Nonfatal XC0"}
          - {kind: kernel_log, start: 1, text: "NVRM: Xid (PCI:0000:13:00): 149, NETIR Fatal XC0"}
          - {kind: values, card: 4, start: 1, values: {recovery_action: 1}}
    """)
    xids = [(card, code) for card, codes in enumerate(codes_by_card) for code in codes]
    played.node["faults"] += [
        {"kind": "xid", "card": card, "xid": code, "start": 1} for card, code in xids
    ]
    played.save()
    server = exporter(played)
    server.settled()
    played.save(clock=1)
    server.until(lambda scrape: len(scrape.find("gpu_xid_errors_total")) == len(xids))
    assert judged(server.after(2), "verdict", "action") == [
        "healthy none",
        "healthy restart_job",
        "healthy none",
        "failed reset",
        "failed reset",
    ]


def test_on_r535_a_card_that_has_not_joined_the_fabric_fails(impatient):
    scrape = impatient("""
        driver: {version: 535.183.01, cuda: "12.2"}
        cards:
          - {profile: h100}
          - {profile: h100, values: {fabric_state: 2}}
          - {profile: h100, values: {fabric_status: 999}}
          - {profile: a100}
    """).settled()
    assert judged(scrape, "reason") == ["none", "fabric_not_ready", "fabric_unhealthy", "none"]
    assert scrape.by("gpu_fabric_status", "gpu") == {"0": 0, "2": 999}


@pytest.mark.parametrize(
    ("version", "with_a_healthy_summary"),
    [("570.86.10", "fabric_unhealthy"), ("580.82.07", "none")],
)
def test_the_fabrics_health_mask_decides_when_there_is_no_summary(
    impatient, version, with_a_healthy_summary
):
    scrape = impatient(f"""
        driver: {{version: {version}}}
        cards:
          - {{profile: h100, values: {{fabric_health_mask: {ROUTE_UNHEALTHY}}}}}
          - {{profile: h100, values: {{fabric_health_mask: {BANDWIDTH_REDUCED}}}}}
          - {{profile: h100, values: {{fabric_health_mask: {ROUTE_RECOVERING}}}}}
          - {{profile: h100, values: {{fabric_health_mask: {ALL_FALSE}}}}}
          - {{profile: h100, values: {{fabric_health_mask: {ROUTE_UNHEALTHY}, fabric_health: 1}}}}
    """).settled()
    expected = ["fabric_unhealthy", "fabric_limited", "none", "none", with_a_healthy_summary]
    assert judged(scrape, "reason") == expected


def test_cards_that_need_not_join_the_fabric_are_not_failed_for_it(impatient):
    scrape = impatient("""
        cards:
          - {profile: h100, mig: [3g.40gb], values: {fabric_state: 2}}
          - {profile: h100, mig: [], values: {fabric_state: 1}}
          - {profile: h100, values: {fabric_state: 2, virtualization: 3}}
          - {profile: h100, values: {fabric_state: 2, virtualization: 1}}
    """).settled()
    assert judged(scrape, "reason") == ["none", "none", "none", "fabric_not_ready"]


@pytest.mark.parametrize(("version", "seconds"), [("580.65.06", None), ("580.82.07", 7)])
def test_power_smoothing_settings_are_not_served_as_throttle_times(exporter, version, seconds):
    scrape = exporter(f"""
        driver: {{version: {version}}}
        cards: [{{profile: h100, values: {{throttled_sw_thermal_seconds: 7}}}}]
    """).settled()
    assert scrape.value("gpu_throttled_seconds_total", reason="sw_thermal") == seconds


MIG_XIDS = f"""
    cards:
      - {{profile: h100, mig: [3g.40gb], errors: {NO_MIG_PRIVILEGE}}}
      - {{profile: h100, mig: [3g.40gb]}}
      - {{profile: h100, errors: {NO_MIG_PRIVILEGE}}}
    faults:
      - {{kind: xid, card: 0, xid: 31, gpu_instance: 1, start: 1}}
      - {{kind: xid, card: 1, xid: 31, gpu_instance: 1, start: 1}}
"""


def test_no_xid_is_claimed_absent_where_those_of_mig_instances_are_unseen(exporter):
    server = exporter(MIG_XIDS, "--compat", "dcgm", "--kernel-log", "off")
    server.settled()
    server.fixture.save(clock=1)
    scrape = server.until(lambda scrape: scrape.find("gpu_xid_errors_total"))
    assert scrape.by("DCGM_FI_DEV_XID_ERRORS", "gpu") == {"1": 31, "2": 0}
    assert scrape.by("gpu_xids_watched", "gpu") == {"0": 0, "1": 1, "2": 1}


def test_the_kernel_log_shows_the_xids_of_mig_instances(exporter):
    scrape = exporter(MIG_XIDS, "--compat", "dcgm").settled()
    assert scrape.by("DCGM_FI_DEV_XID_ERRORS", "gpu") == {"0": 0, "1": 0, "2": 0}
    assert scrape.by("gpu_xids_watched", "gpu") == {"0": 1, "1": 1, "2": 1}


def test_a_card_with_no_nvlink_up_is_degraded_only_among_switched_peers_of_its_model(impatient):
    cards = [
        ("profile: h100", "none"),
        ("profile: h100, values: {nvlinks_active: 0}", "nvlinks_inactive"),
        ("profile: h100, values: {nvlinks: 0}", "nvlinks_inactive"),
        ("profile: h100, errors: {nvmlDeviceGetNvLinkState: 999}", "none"),
        ("profile: h100, mig: [3g.40gb]", "none"),
        ("profile: h100, values: {nvlinks_active: 0, virtualization: 3}", "none"),
        ("profile: a100, values: {nvswitch_links: 12}", "none"),
        ("profile: a100, values: {nvswitch_links: 12, nvlinks_active: 0}", "nvlinks_inactive"),
        ("profile: a100, name: bridged, values: {nvswitch_links: 0}", "none"),
        ("profile: a100, name: bridged, values: {nvswitch_links: 0}", "none"),
        ("profile: a100, name: bridged, values: {nvlinks_active: 0}", "none"),
        ("profile: t4", "none"),
    ]
    server = impatient(f"cards: [{', '.join(f'{{{card}}}' for card, _ in cards)}]")
    assert judged(server.settled(), "reason") == [reason for _, reason in cards]
    assert judged(server.settled(), "verdict")[1] == "degraded"

    server.fixture.node["cards"][1]["values"] = {}
    server.fixture.save()
    server.until(lambda scrape: judged(scrape, "verdict")[1] == "healthy")


def test_a_node_where_no_card_has_an_nvlink_up_is_healthy(impatient):
    scrape = impatient("cards: [{profile: h100, count: 2, values: {nvlinks_active: 0}}]").settled()
    assert judged(scrape, "verdict") == ["healthy", "healthy"]


def test_a_card_that_the_driver_could_not_start_is_reported_until_nvml_lists_it(exporter):
    server = exporter("""
        cards: [{profile: t4}]
        faults:
          - kind: kernel_log
            start: -5
            text: |
              NVRM: GPU 0000:10:00.0: RmInitAdapter failed! (0x62:0x40:2015)
              NVRM: GPU 0000:11:00.0: RmInitAdapter failed! (0x25:0x65:1457)
              NVRM: GPU 0000:11:00.0: rm_init_adapter failed, device minor number 1
          - kind: kernel_log
            start: 1
            text: "NVRM: GPU 0000:12:00.0: RmInitAdapter failed! (0x22:0x56:774)"
    """)
    metric = "gpu_init_failure_timestamp_seconds"
    scrape = server.settled()
    assert list(scrape.by(metric, "pci_address")) == ["0000:11:00"]
    assert judged(scrape, "verdict") == ["healthy"]
    assert scrape.find("unknown_gpu_xid_errors_total") == []
    (device,) = decode_report(server.get("/api/v1/node?for=fleet").data).other_devices
    assert (device.pci_address, device.init_failure.codes) == ("0000:11:00", "0x25:0x65:1457")

    server.fixture.node["cards"][0]["count"] = 2
    server.fixture.save(clock=1)
    server.until(lambda scrape: list(scrape.by(metric, "pci_address")) == ["0000:12:00"])


def test_a_cards_serial_and_part_numbers_are_served_and_outlast_its_loss(exporter):
    server = exporter("""
        cards:
          - {profile: h100}
          - {profile: geforce}
          - {profile: l40s, errors: {nvmlDeviceGetSerial: 3}}
        faults: [{kind: lost, card: 0, start: 1}]
    """)
    labels = ("gpu", "serial_number", "board_part_number")
    boards = server.settled().by("gpu_board_info", *labels)
    serial = decode_report(server.get("/api/v1/node?for=fleet").data).cards[0].serial_number
    assert len(serial) == 13
    assert list(boards) == [("0", serial, "692-2G520-0200-000"), ("2", "", "900-2G133-0080-000")]

    server.fixture.save(clock=1)
    scrape = server.until(lambda scrape: scrape.value("gpu_up", gpu=0) == 0)
    assert scrape.by("gpu_board_info", *labels) == boards


def test_a_capture_from_before_these_calls_were_made_replays_without_their_answers(serve):
    capture = Path(__file__).with_name("first-release-capture.yaml")  # of a simulated H100 on R535
    scrape = serve("exporter", "--fixture", capture, "--interval", 0.25).settled()
    assert judged(scrape, "verdict") == ["healthy"]
    assert scrape.value("gpu_power_watts") == 69.85
    assert scrape.find("gpu_board_info") == scrape.find("gpu_fabric_state") == []
