"""How many calls a cycle makes to the driver, and that the savings hide no change."""

import re
from collections import Counter
from itertools import pairwise

import pytest

from tests.support.scrapes import until

CYCLE_START = "nvmlDeviceGetCount_v2"
WAITS = ("nvmlEventSetWait_v2", "nvmlSystemEventSetWait")
# At the default interval, 8 cards share one count of the cards and 20 waits of a second each.
SHARED_CALLS_PER_CARD = 21 / 8


@pytest.fixture
def counted(exporter, tmp_path):
    """The server's `cycles` counts the calls of each cycle that has ended."""
    log = tmp_path / "calls"
    log.touch()

    def cycles():
        parts = log.read_text().split(CYCLE_START)[1:-1]
        return [Counter(re.findall(r"\w+", part)) for part in parts]

    def start(source):
        server = exporter(source, interval=0.3, SIMULATED_NVML_CALLS=str(log))
        server.cycles = cycles
        return server

    return start


def test_an_idle_h100_costs_at_most_30_calls_a_cycle(counted):
    server = counted("cards: [{profile: h100}]")
    cycles = until(server.cycles, lambda cycles: len(cycles) >= 14)[2:]
    own = [cycle.total() - sum(cycle[wait] for wait in WAITS) for cycle in cycles]
    # A late cycle reads the slow gauges early, so they are weighed as in a run that is on time.
    assert (5 * min(own) + max(own)) / 6 + SHARED_CALLS_PER_CARD <= 30
    slow = [number for number, cycle in enumerate(cycles) if cycle["nvmlDeviceGetBAR1MemoryInfo"]]
    assert 2 <= len(slow) <= len(cycles) / 2
    assert max(later - earlier for earlier, later in pairwise(slow)) <= 7
    assert not any(cycle["nvmlGpmSampleAlloc"] for cycle in cycles)


def test_a_change_shows_whole_in_the_first_cycle_that_sees_it(exporter):
    server = exporter("cards: [{profile: h100}, {profile: geforce}]", interval=0.5)
    server.settled()
    h100, with_fan = server.fixture.node["cards"]
    for step in (1, 2):  # Only one of two changes in a row could fall on a periodic reading.
        h100["values"] = {"sm_clock_mhz": 900 + step, "graphics_clock_mhz": 800 + step}
        h100["values"] |= {"nvlinks_active": 18 - step}
        with_fan["values"] = {"fan_percent": 50 + step}
        server.fixture.save()
        scrape = server.until(
            lambda scrape, step=step: (
                scrape.value("gpu_sm_clock_hertz", gpu=0) == (900 + step) * 1e6
            )
        )
        assert scrape.value("gpu_graphics_clock_hertz", gpu=0) == (800 + step) * 1e6
        assert scrape.value("gpu_nvlinks_active", gpu=0) == 18 - step
        assert scrape.value("gpu_fan_speed_ratio", gpu=1) == (50 + step) / 100


def test_a_slow_gauge_that_changes_alone_is_seen(exporter):
    server = exporter("cards: [{profile: h100}]")
    server.settled()
    server.fixture.node["cards"][0]["values"] = {"video_clock_mhz": 777}
    server.fixture.save()
    server.until(lambda scrape: scrape.value("gpu_video_clock_hertz") == 777e6)


def test_a_link_that_sleeps_is_not_down(exporter):
    server = exporter("cards: [{profile: h100, values: {nvlinks_asleep: 6, nvlinks_active: 17}}]")
    assert server.settled().value("gpu_nvlinks_active") == 17
