"""The kernel log's line forms, and rules that take minutes, with the time as an argument."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gputally.config.health_rules import DEFAULT_RULES
from gputally.model.devices import Card
from gputally.node.health import verdict, xids
from gputally.node.health.log_lines import DriverEvent, EventSource, NamedCard, parse_line


def parse(text):
    pending, events = NamedCard(), []
    for line in text.split("\n"):
        pending, event = parse_line(pending, line, 0)
        events += [event] if event else []
    return events


def logged(device, code, **more):
    return [DriverEvent(device, code, 0, EventSource.LOG, **more)]


BUS_LOSS = [DriverEvent("0000:18:00", 79, 0, EventSource.LOG_BUS_LOSS)]
LINES = {
    "NVRM: Xid (0000:03:00): 14, Channel 00000001": logged("0000:03:00", 14),
    "NVRM: Xid (PCI:0000:9B:00): 119, pid=1240590, name=x, Timeout": logged(
        "0000:9b:00", 119, pid=1240590
    ),
    "NVRM: Xid (PCI:0000:05:00): 79, pid='<unknown>', GPU has fallen off the bus.": (
        logged("0000:05:00", 79)
    ),
    "NVRM: Xid (PCI:0000:01:00 GPU-I:05): 94, pid=7194, Contained: CE": logged(
        "0000:01:00", 94, pid=7194, gpu_instance=5
    ),
    "NVRM: Xid (PCI:0018:01:00): 149, NETIR_LINK_EVT Fatal XC0 i0 Link 08": logged(
        "0018:01:00", 149, fatal=True
    ),
    "NVRM: Xid (PCI:0018:01:00): 145, RLW_SRC Nonfatal XC0 i0 Link 08": logged("0018:01:00", 145),
    "NVRM: Xid (PCI:0009:01:00): 154, GPU recovery action changed from 0x0 (None) to 0x4 (Drain)": (
        logged("0009:01:00", 154, recovery_action=4)
    ),
    "NVRM: GPU 0000:18:00.0: GPU has fallen off the bus.": BUS_LOSS,
    "NVRM: The NVIDIA GPU 0000:18:00.0\nNVRM: (PCI ID: 10de:2330) installed in this system has\n"
    "NVRM: fallen off the bus and is not responding to commands.": BUS_LOSS,
    "nvidia-nvswitch0: SXid (PCI:0000:00:00.0): 20034, Fatal, Link 30 LTSSM": logged(
        "0000:00:00", 20034, switch=True, fatal=True
    ),
    "NVRM: GPU at PCI:0000:18:00: GPU-1234": [],
    "python[7]: segfault in NVRM: Xid (PCI:0000:05:00): 79, fallen off the bus": [],
}


@pytest.mark.parametrize("text", LINES)
def test_line_forms(text):
    assert parse(text) == LINES[text]


@given(st.sampled_from(list(LINES)), st.integers(0, 90), st.integers(0, 9), st.text())
def test_the_parser_never_raises(line, at, removed, inserted):
    for text in (inserted, line[:at] + inserted + line[at + removed :]):
        assert all(event.code >= 0 and event.device for event in parse(text))


@given(st.integers(0, 5), st.integers(0, 5), st.randoms())
def test_an_xid_is_counted_once_however_its_reports_arrive(from_nvml, from_log, random):
    events = [DriverEvent("a", 31, 100, EventSource.NVML)] * from_nvml + logged("a", 31) * from_log
    random.shuffle(events)
    book = xids.XidCounts()
    for event in events:
        book, _ = xids.step(
            book, [DriverEvent("a", 31, 100 + random.random(), event.origin)], 10, 101
        )
    assert sum(xid.count for xid in book.counts.values()) == max(from_nvml, from_log)


def test_the_log_names_an_xid_that_nvml_does_not_know():
    events = [DriverEvent("a", 999, 0, EventSource.NVML), *logged("a", 172)]
    book, _ = xids.step(xids.XidCounts(), events, 10, 0)
    assert [(xid.code, xid.count) for xid in book.counts.values()] == [(172, 1)]


def play(seconds, readings_at, xid=None, state="up"):
    """Returns the worst reason at each tenth second."""
    history, seen = verdict.CardHistory(), {}
    for now in range(0, seconds + 1, 10):
        happened = [(verdict.Occurrence(xid), 0)] if xid and now == 0 else []
        card = Card(0, "GPU-a", state, readings=readings_at(now))
        history = verdict.step(history, card, happened, False, DEFAULT_RULES, now)
        seen[now] = next(
            (finding.reason for finding in verdict.findings(history, DEFAULT_RULES)), None
        )
    return seen


def test_heat_counts_at_six_minutes_in_ten():
    def hot_for(seconds):
        return play(1200, lambda now: {"clock_event_reasons": 0x20 if now % 100 <= seconds else 0})

    assert set(hot_for(40).values()) == {None}
    assert (hot_for(70)[300], hot_for(70)[1200]) == (None, "thermal_throttle")
    cooled = play(1200, lambda now: {"clock_event_reasons": 0x20 if now <= 600 else 0})
    assert (cooled[600], cooled[900]) == ("thermal_throttle", None)


def test_a_slow_link_is_judged_only_under_load():
    def link(load_at):
        slow = {"pcie_generation": 1, "pcie_max_generation": 4}
        return play(300, lambda now: slow | {"utilization": load_at(now)})

    assert set(link(lambda now: 0).values()) == {None}
    assert set(link(lambda now: now in (100, 200, 300)).values()) == {None}
    assert link(lambda now: 1)[60] == "pcie_downgraded"


def test_a_card_that_stays_unresponsive_fails():
    seen = play(200, lambda now: {}, state="unresponsive")
    assert (seen[110], seen[120]) == ("unresponsive", "stuck")


def test_what_clears_an_xid_that_needs_a_reset():
    assert play(3600, lambda now: {"energy": now}, "xid_119")[3600] == "xid_119"
    reset = play(200, lambda now: {"energy": now % 100}, "xid_119")
    assert (reset[90], reset[100]) == ("xid_119", None)
    driver_content = play(200, lambda now: {"recovery_action": 0}, "xid_119")
    assert (driver_content[180], driver_content[190]) == ("xid_119", None)
