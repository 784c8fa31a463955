"""Signals and verdicts, through the running exporter."""

import signal
import time

import pytest

from gputally.config.health_rules import DEFAULT_RULES
from tests.support.scrapes import until

HEALTHY = ("healthy", "none", "none", "none")


def verdicts(scrape):
    keys = ("verdict", "reason", "fault", "action")
    found = scrape.find("gpu_health_info")
    return {
        int(sample.labels["gpu"]): tuple(sample.labels[key] for key in keys) for sample in found
    }


@pytest.fixture
def configured(exporter, tmp_path):
    def start(source, rules, *flags):
        path = tmp_path / "config.yaml"
        path.write_text(f"{{version: 1, health: {{rules: {rules}}}}}")
        server = exporter(source, "--config", path, *flags)
        server.settled()
        return server

    return start


AT_ONCE = {reason: {"after_seconds": 0} for reason in DEFAULT_RULES}


def test_healthy_cards_raise_nothing(configured):
    server = configured(
        """
        cards:
          - {profile: h100, count: 2}
          - {profile: l40s, count: 2}
          - {profile: geforce, count: 2}
          - {profile: h100, mig: [3g.40gb, 2g.20gb, 1g.10gb, 1g.10gb]}
          - {profile: a100, values: {nvlinks_active: 0}}
          - {profile: a100, values: {clock_event_reasons: 4, throttled_power_seconds: 9000}}
          - {profile: t4, values: {ecc_lifetime_uncorrected: 7, ecc_uncorrected: 2,
                                   retired_single_bit: 5}}
          - {profile: a100, values: {remapped_uncorrectable: 3, pcie_lanes: 8}}
        processes:
          - {card: 1, sm: 100}
          - {card: 3, sm: 100}
          - {card: 5, sm: 100}
          - {card: 6, instance: 0, sm: 100}
          - {card: 8, sm: 100}
          - {card: 10, sm: 100}
        faults: [{kind: values, card: 9, start: 1, values: {ecc_corrected: 500}}]
        """,
        AT_ONCE,
    )
    server.fixture.save(clock=1)
    scrape = server.after(3)
    assert verdicts(scrape) == dict.fromkeys(range(11), HEALTHY)
    assert scrape.value("gpu_pcie_generation", gpu=4) == 1
    assert scrape.value("gpu_throttled", gpu=8, reason="power_cap") == 1
    assert scrape.value("gpu_throttled_seconds_total", gpu=2, reason="power_cap") == 200.740215
    assert scrape.value("gpu_ecc_lifetime_uncorrected_errors_total", gpu=9) == 7


STATES = [
    ({"remap_pending": 1}, "degraded row_remap_pending hardware reset"),
    ({"remap_failed": 1, "remap_pending": 1}, "failed row_remap_failed hardware replace"),
    ({"sram_threshold_exceeded": 1}, "failed sram_threshold hardware replace"),
    ({"retired_single_bit": 60, "retired_double_bit": 3}, "failed retired_pages hardware replace"),
    ({"recovery_action": 4}, "failed recovery_reset driver reset"),
    ({"recovery_action": 2}, "failed recovery_reboot driver reboot"),
    ({"recovery_action": 42}, "degraded recovery_other driver none"),
    ({"clock_event_reasons": 0x40}, "degraded thermal_throttle hardware none"),
    ({"pcie_lanes": 4}, "degraded pcie_downgraded hardware none"),
    ({"nvlinks_active": 16}, "degraded nvlink_down hardware none"),
    ({"fabric_state": 2}, "failed fabric_not_ready driver reset"),
    ({"fabric_status": 999}, "failed fabric_unhealthy hardware reset"),
    ({"fabric_health": 3}, "degraded fabric_limited hardware none"),
]
RISES = [
    ({"ecc_uncorrected": 1}, "degraded ecc_uncorrected hardware reset"),
    ({"pcie_replays": 9 + 32}, "degraded pcie_replays hardware none"),
    ({"pcie_replays": 9 + 20}, " ".join(HEALTHY)),
    ({"nvlink_recoveries": 1}, "degraded nvlink_errors hardware none"),
    ({"nvlink_crc_errors": 500}, " ".join(HEALTHY)),
]


@pytest.mark.parametrize("cases", [STATES, RISES], ids=["states", "rises"])
def test_each_signal_gives_its_verdict_and_clears(configured, fixture, cases):
    played = fixture("cards: []")
    played.node.update(
        cards=[{"profile": "h100", "count": len(cases), "values": {"retired_single_bit": 0}}],
        processes=[{"card": card, "sm": 90} for card in range(len(cases))],
        faults=[
            {"kind": "values", "card": card, "start": 1, "end": 2, "values": values}
            for card, (values, _) in enumerate(cases)
        ],
    )
    played.save()
    brief = {"hold_seconds": 5}
    server = configured(played, AT_ONCE | {"pcie_replays": brief, "nvlink_errors": brief})
    played.save(clock=1)
    expected = {card: tuple(text.split()) for card, (_, text) in enumerate(cases)}
    server.until(lambda scrape: verdicts(scrape) == expected)
    played.save(clock=2)
    server.until(lambda scrape: set(verdicts(scrape).values()) == {HEALTHY})


def test_counters_of_newer_and_older_drivers(exporter):
    blackwell = "{nvlink_replays: null, nvlink_recoveries: null, nvlink5_errors: 2}"
    scrape = exporter(f"""
        driver: {{version: "570.86.10", cuda: "12.8"}}
        cards: [{{profile: h100, values: {blackwell}}}]
    """).settled()
    assert scrape.value("gpu_nvlink_packet_errors_total") == 8
    assert scrape.value("gpu_fabric_state") == 3
    assert set(scrape.by("gpu_throttled_seconds_total", "reason")) == {
        "power_cap",
        "thermal",
        "sync_boost",
    }


def test_an_applications_xid_is_counted_once_names_its_pod_and_clears(configured):
    server = configured("xids.yaml", "{xid_31: {hold_seconds: 4}}", "--compat", "dcgm")
    began = time.time()
    server.fixture.save(clock=10)
    scrape = server.until(lambda s: s.find("container_fault_timestamp_seconds"))
    assert verdicts(scrape)[0] == ("healthy", "xid_31", "application", "restart_job")
    assert list(scrape.by("container_fault_timestamp_seconds", "pod", "reason")) == [
        ("buggy", "xid_31")
    ]
    assert scrape.value("DCGM_FI_DEV_XID_ERRORS", gpu=0, err_code=31) == 31
    scrape = server.until(lambda s: verdicts(s)[0] == HEALTHY)
    assert scrape.by("gpu_xid_errors_total", "gpu", "xid") == {("0", "31"): 1}
    assert began - 1 <= scrape.value("gpu_xid_last_timestamp_seconds") <= time.time()
    assert scrape.value("DCGM_FI_DEV_XID_ERRORS", gpu=0) == 0


def test_without_the_log_a_shared_cards_xid_names_nobody(configured):
    server = configured("xids.yaml", "{}", "--kernel-log", "off")
    server.fixture.save(clock=10)
    scrape = server.until(lambda s: s.value("gpu_xid_errors_total", xid=31))
    assert verdicts(scrape)[0][1] == "xid_31"
    assert scrape.find("container_fault_timestamp_seconds") == []
    assert scrape.find("source_up", source="kernel_log") == []


def test_a_fatal_xid_outranks_its_follower_until_the_driver_is_reloaded(configured):
    server = configured("xids.yaml", "{}")
    server.fixture.save(clock=20)
    scrape = server.until(
        lambda s: s.by("gpu_xid_errors_total", "xid", gpu=1) == {"62": 1, "45": 1}
    )
    assert verdicts(scrape)[1] == ("failed", "xid_62", "driver", "reset")
    server.fixture.save(clock=30)
    server.until(lambda s: s.value("source_up", source="nvml") == 0)
    server.fixture.save(clock=40)
    scrape = server.settled()
    assert verdicts(scrape)[1] == HEALTHY
    assert scrape.by("gpu_xid_errors_total", "xid", gpu=1) == {"62": 1, "45": 1}


def test_bus_loss_and_switch_errors(configured):
    server = configured("xids.yaml", "{}")
    server.fixture.save(clock=60)
    server.until(lambda s: s.find("nvswitch_sxid_errors_total"))
    scrape = server.after(2)
    assert scrape.by("gpu_xid_errors_total", "xid", gpu=2) == {"79": 1}
    assert verdicts(scrape)[2][::3] == ("failed", "reboot")
    assert scrape.by("nvswitch_sxid_errors_total", "pci_address", "sxid") == {
        ("0000:c1:00", "20034"): 1
    }
    assert verdicts(scrape)[0][:2] == ("degraded", "nvswitch_fatal")


def test_a_restarted_exporter_does_not_count_or_judge_the_log_again(exporter, tmp_path):
    log = tmp_path / "kmsg"
    log.touch()

    def write(code, priority=4, device=10, drift=0):
        with log.open("a") as file:
            usec = int(time.monotonic() * 1e6) - drift * 10**6
            file.write(f"{priority},1,{usec},-;NVRM: Xid (PCI:0000:{device}:00): {code}, Timeout\n")

    first = exporter("cards: [{profile: a100}]", "--kernel-log", log)
    first.settled()
    write(48, priority=12)  # written by user space
    write(119)
    write(79, device=99)
    before = first.until(
        lambda s: s.value("unknown_gpu_xid_errors_total", pci_address="0000:99:00")
    )
    assert before.by("gpu_xid_errors_total", "xid") == {"119": 1}
    first.stop()
    second = exporter("cards: [{profile: a100}]", "--kernel-log", log)
    after = second.settled()
    assert (after.value("gpu_xid_errors_total"), verdicts(after)[0]) == (0, HEALTHY)
    moment = "gpu_xid_last_timestamp_seconds"
    assert after.value(moment) == pytest.approx(before.value(moment), abs=5)
    write(119, drift=30)  # the log's clock lags on a host that has been up for long
    assert verdicts(second.until(lambda s: s.value("gpu_xid_errors_total")))[0][0] == "failed"


def test_rules_are_overridden_and_unknown_xids_warn(configured):
    server = configured(
        """
        cards: [{profile: t4, count: 3}]
        faults:
          - {kind: xid, card: 0, xid: 109, start: 1}
          - {kind: xid, card: 1, xid: 300, start: 1}
          - {kind: xid, card: 2, xid: 301, start: 1}
        """,
        "{xid_109: {verdict: healthy, action: restart_job}, xid_300: {action: replace}}",
    )
    server.fixture.save(clock=1)
    assert verdicts(server.until(lambda s: len(s.find("gpu_xid_errors_total")) == 3)) == {
        0: ("healthy", "xid_109", "driver", "restart_job"),
        1: ("degraded", "xid_300", "driver", "replace"),
        2: ("degraded", "xid_301", "driver", "none"),
    }


def test_letting_go_of_nvml_is_no_reset(configured):
    server = configured("xids.yaml", "{}")
    server.fixture.save(clock=20)
    server.until(lambda s: verdicts(s)[1][0] == "failed")
    server.process.send_signal(signal.SIGUSR1)
    server.until(lambda s: s.value("nvml_released"))
    server.process.send_signal(signal.SIGUSR2)
    assert verdicts(server.settled())[1][1] == "xid_62"


def test_a_pid_that_was_never_on_the_card_blames_nobody(configured):
    server = configured(
        """
        cards: [{profile: t4}]
        pods: [{namespace: ml, name: a, containers: [{devices: [$gpu0]}]}]
        faults: [{kind: kernel_log, start: 1, text: "NVRM: Xid (PCI:0000:10:00): 31, pid=42, x"}]
        """,
        "{}",
    )
    server.fixture.save(clock=1)
    scrape = server.until(lambda s: s.value("gpu_xid_errors_total"))
    assert scrape.find("container_fault_timestamp_seconds") == []


def test_no_xid_is_lost_or_doubled_when_the_worker_is_replaced(exporter):
    """Each Xid comes just after a cycle, as one in the instant of the handover can be missed."""
    node = "{cards: [{profile: t4, count: 2}], faults: [{kind: lost, card: 0}]}"
    server = exporter(node, interval=1)
    server.settled()
    faults = server.fixture.node["faults"]

    def another_xid():
        faults.append({"kind": "xid", "card": 1, "xid": 43})
        server.fixture.save()
        return server.after(1)

    until(
        another_xid,
        lambda s: s.value("nvml_worker_starts_total") > 1 and len(server.children()) == 1,
    )
    another_xid()
    assert server.after(2).value("gpu_xid_errors_total") == len(faults) - 1
