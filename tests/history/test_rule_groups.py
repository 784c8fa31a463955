"""Reports over rule groups that Prometheus evaluates at different moments."""

import time
from datetime import UTC, datetime

import pytest

from gputally.monitoring.recording import (
    CHOSEN,
    GROUP_LABEL,
    GROUP_TOTAL,
    POOLS_GROUP,
    WORKLOADS_GROUP,
)
from tests.dashboards.grafana import write_rules
from tests.support.history import SINCE, load, report_of, series
from tests.support.prometheus import Prometheus, job
from tests.support.scrapes import until

pytestmark = pytest.mark.xdist_group("history-groups")

MINUTES = range(-600, 4200, 60)


def later(times, seconds):
    return [moment + seconds for moment in times]


def pools(cluster, times, gpus=4):
    yield series(CHOSEN, cluster=cluster, instance="a"), 1, times
    for name in ("nodes", "allocated_gpus"):
        yield series(f"cluster:gputally_pool_{name}:chosen", cluster=cluster, pool="p"), gpus, times


def namespaces(cluster, times, gpus=4):
    labels = {"cluster": cluster, "namespace": "ml"}
    yield series("cluster:gputally_namespace_gpus:chosen", **labels, state="active"), gpus, times
    yield series("cluster:gputally_namespace_measured_gpus:chosen", **labels), gpus, times


def total(cluster, group, times, gpus=4):
    yield series(GROUP_TOTAL, cluster=cluster, **{GROUP_LABEL: group}), gpus, times


def split(cluster, times, gpus=4):
    """The pools' group runs on each minute, and the workloads' group at those times."""
    yield from pools(cluster, MINUTES)
    yield from total(cluster, POOLS_GROUP, MINUTES)
    yield from total(cluster, WORKLOADS_GROUP, times)
    yield from namespaces(cluster, times, gpus)


def histories():
    yield from split("early", later(MINUTES, 10))
    yield from split("late", later(MINUTES, 50))
    yield from split("stalled", [t for t in later(MINUTES, 10) if not 600 <= t < 1500])
    yield from split("unloaded", [])
    yield from split("short", later(MINUTES, 50), gpus=3)
    for cluster, offset in (("upgraded-early", 10), ("upgraded-late", 50)):
        before, after = [t for t in MINUTES if t <= 1800], [t for t in MINUTES if t > 1800]
        moved = later([1800, *after], offset)
        yield from pools(cluster, MINUTES)
        yield from namespaces(cluster, before + moved)
        yield from total(cluster, POOLS_GROUP, after)
        yield from total(cluster, WORKLOADS_GROUP, moved)


@pytest.fixture(scope="module")
def hour(tmp_path_factory):
    folder = tmp_path_factory.mktemp("groups")
    load(folder, histories())
    with Prometheus(folder) as server:
        yield lambda name: report_of(server.url, "namespace", SINCE, f"{SINCE}T01:00", cluster=name)


@pytest.mark.parametrize("cluster", ["early", "late", "upgraded-early", "upgraded-late"])
def test_a_groups_offset_changes_no_figure_even_across_an_upgrade_from_one_group(hour, cluster):
    report = hour(cluster)
    assert (report.rows[0].allocated_gpu_hours, report.gaps, report.warnings) == (4, (), ())


def test_evaluations_that_only_one_group_missed_are_a_gap(hour):
    report = hour("stalled")
    assert (report.rows[0].allocated_gpu_hours, report.coverage) == (3, {"stalled": 0.75})


def test_a_group_that_is_not_loaded_is_not_an_hour_in_which_nothing_was_held(hour):
    assert hour("unloaded").coverage == {"unloaded": 0}


def test_rows_that_hold_less_than_their_groups_total_are_a_warning(hour):
    (warning,) = hour("short").warnings
    assert "4 GPU-hours allocated, but only 3 were recorded by namespace" in warning


SERVED = b"""\
gputally_ledger_since_timestamp_seconds 1
gputally_pool_nodes{pool="p"} 1
gputally_pool_allocated_gpus{pool="p"} 3600
gputally_pool_gpus{pool="p",state="active"} 3600
gputally_pool_measured_gpus{pool="p"} 3600
gputally_queue_gpus{scheduler="kueue",queue="q",state="active"} 3600
gputally_queue_measured_gpus{scheduler="kueue",queue="q"} 3600
gputally_namespace_gpus{namespace="ml",state="active"} 3600
gputally_namespace_measured_gpus{namespace="ml"} 3600
gputally_workload_gpus{namespace="ml",workload="w",workload_kind="Job",state="active"} 3600
gputally_workload_measured_gpus{namespace="ml",workload="w",workload_kind="Job"} 3600
"""


def test_a_running_prometheus_gives_each_group_its_own_moment_and_reports_are_exact(
    front, tmp_path
):
    """With 3,600 cards held, each second that is covered is one GPU-hour."""
    jobs = [job("gputally-aggregator", [front(lambda _: (200, SERVED))])]
    rules = [write_rules(tmp_path / "rules.yaml")]
    with Prometheus(tmp_path / "prometheus", rule_files=rules, scrape_configs=jobs) as server:

        def all_ran_after(moment):
            return server.query(f"count(timestamp({GROUP_TOTAL}) > {moment}) == 4")

        until(lambda: all_ran_after(0))
        start = int(time.time()) + 1
        until(lambda: all_ran_after(start + 4))
        offsets = {round(at % 1, 3) for _, at in server.query(f"timestamp({GROUP_TOTAL})")}
        assert len(offsets) > 1
        period = [datetime.fromtimestamp(at, UTC).isoformat() for at in (start, start + 3)]
        for by in ("pool", "queue", "namespace", "workload"):
            report = report_of(server.url, by, *period)
            (row,) = report.rows
            covered_seconds = pytest.approx(3 * report.coverage[""])
            assert (row.allocated_gpu_hours, row.measured_gpu_hours) == (covered_seconds,) * 2
            assert (report.warnings, report.notes) == ((), ())
