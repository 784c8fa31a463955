"""Histories that a well-run Prometheus does not have, each in a cluster of its own."""

import pytest

from gputally.model.errors import UserError
from gputally.monitoring.recording import CHOSEN
from tests.support.history import SINCE, load, report_of, series
from tests.support.prometheus import Prometheus

pytestmark = pytest.mark.xdist_group("history-odd")

HOUR = range(-600, 4200, 15)


def recorded(cluster, times, gpus=4, without=(), **external):
    """Records the history of a pool whose cards are all active."""
    pool = {"cluster": cluster, "pool": "p", **external}
    yield series(CHOSEN, cluster=cluster, instance="a", **external), 1, times
    for name in {"nodes", "gpus", "allocated_gpus", "measured_gpus"} - {*without}:
        state = {"state": "active"} if name == "gpus" else {}
        yield series(f"cluster:gputally_pool_{name}:chosen", **pool, **state), gpus, times


def histories():
    yield from recorded("pair", [t for t in HOUR if not 600 <= t < 1200], replica="0")
    yield from recorded("pair", [t + 4 for t in HOUR if not 2400 <= t < 2700], replica="1")
    # The agent that scrapes dies at 1800, and the ruler goes on for the lookback.
    yield from recorded("echo", [t for t in HOUR if t < 2100])
    raw = series(
        "gputally_ledger_since_timestamp_seconds", cluster="echo", job="gputally-aggregator"
    )
    yield raw, 1, [t for t in HOUR if t < 1800]
    yield from recorded("slowed", [t for t in HOUR if t < 1800], gpus=8)
    yield from recorded("slowed", range(1800, 6000, 300), gpus=2)
    yield from recorded("edges", range(-600, 30000, 15))
    yield from recorded("stray", [*range(-600, 1800, 15), 2000, 2200])
    yield from recorded("lacking", HOUR, without=["allocated_gpus"])


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("odd")
    load(folder, histories())
    return folder


@pytest.fixture(scope="module")
def url(folder):
    with Prometheus(folder) as server:
        yield server.url


def hour(url, cluster, by="pool"):
    return report_of(url, by, SINCE, f"{SINCE}T01:00", cluster=cluster)


def test_a_pair_of_servers_counts_once_and_each_fills_the_others_gap(url):
    report = hour(url, "pair")
    assert (report.rows[0].allocated_gpu_hours, report.gaps) == (4, ())
    assert "differ in replica" in report.notes[0]
    assert not report.simulated


def test_rules_that_repeat_an_old_scrape_are_not_data(url):
    (gap,) = hour(url, "echo").gaps
    assert gap.seconds == pytest.approx(1800, abs=15)


def test_a_change_of_interval_is_no_gap_and_tilts_nothing(url):
    report = hour(url, "slowed")
    assert (report.rows[0].allocated_gpu_hours, report.gaps) == (8 / 2 + 2 / 2, ())


def test_a_sample_on_the_edge_of_two_queries_counts_once(url):
    report = report_of(url, "pool", SINCE, f"{SINCE}T08:00", timelines=True, cluster="edges")
    assert report.rows[0].allocated_gpu_hours == 32
    assert {bucket.gpu_hours["active"] for bucket in report.timelines[0].buckets} == {0.666667}


def test_stray_samples_do_not_bridge_an_outage(url):
    assert hour(url, "stray").coverage["stray"] * 3600 == pytest.approx(1800, abs=31)


def test_a_missing_rule_is_a_warning_and_not_a_zero(url):
    report = hour(url, "lacking")
    assert report.rows[0].allocated_gpu_hours is None
    assert "gputally_pool_allocated_gpus had no samples" in report.warnings[0]
    (warning,) = hour(url, "edges", "workload").warnings
    assert "4 GPU-hours allocated, but only 0 were recorded by workload" in warning


def test_a_cluster_that_was_never_heard_is_all_gap(url):
    report = hour(url, "typo")
    assert (report.coverage, report.complete) == ({"typo": 0}, False)
    assert "Check its name" in report.notes[0]


def test_a_server_with_no_ledger_says_how_to_get_one(url):
    with pytest.raises(UserError, match=r"no gputally ledger.*gputally generate alerts"):
        report_of(url, "pool", "2025-01-01", "2025-01-02")
