"""The simulated day by team: alone, crossed and filtered."""

import csv
import io
import re
from collections import Counter

import pytest

from tests.support.asking import call
from tests.support.history import HOSTILE, SINCE, UNTIL, at, report_of
from tests.support.prometheus import Prometheus

pytestmark = pytest.mark.xdist_group("history-day")

DAY = ("--since", SINCE, "--until", UNTIL)
# East's outages take 90 minutes in the morning, and 4 in the evening.
BY_HAND = {
    ("east", "vision"): 8 * (14 - 1.5) + 2 * 7 / 60,  # `pretrain` until it is relabelled; `brief`
    ("east", "speech"): 8 * at("5:41:07") / 3600,
    ("east", "search"): 3.5 * (at("18:48:49") - 94 * 60) / 3600,
    ("east", ""): 4 * (at("22:50") - 94 * 60) / 3600 + (at("10:59:19") - 4 * 60) / 3600,
    ("east", HOSTILE): 2 * at("8:15:50") / 3600,
    ("west", "vision"): 6 * at("17:01") / 3600,  # from 06:00, when teams were first recorded
}


def hours(report):
    return {(row.cluster, *row.labels.values()): row.allocated_gpu_hours for row in report.rows}


def test_each_teams_hours_are_within_one_percent_and_a_new_label_leaves_the_past(url):
    report = report_of(url, "team", timelines=True)
    assert hours(report) == pytest.approx(BY_HAND, rel=0.01)
    costs = {row.labels["team"]: row.cost for row in report.rows if row.cluster == "east"}
    # The price of an H100 goes from 4 to 5 at noon.
    assert costs["vision"] == pytest.approx(8 * (10.5 * 4 + 2 * 5) + 2 * 7 / 60 * 5, rel=0.01)
    assert costs[HOSTILE] is None
    east, _ = report.timelines
    drawn = sum(sum((bucket.gpu_hours or {}).values()) for bucket in east.buckets)
    assert drawn == pytest.approx(report.totals[0].allocated_gpu_hours, rel=1e-3)

    (work,) = report.unattributed
    largest = {row.workload: row.allocated_gpu_hours for row in work.largest}
    assert (work.cluster, work.dimension, list(largest)) == ("east", "team", ["notebook", "stuck"])
    assert largest == pytest.approx({"notebook": 85.07, "stuck": 10.92}, rel=0.01)

    (warning,) = report.warnings
    assert re.match(r"cluster west: history has pools but not team for [56] h between", warning)
    assert report.coverage["west"] == pytest.approx(18 / 24, abs=0.002)


def test_without_rules_the_teams_come_from_one_replica(folder):
    with Prometheus(folder / "no-rules") as server:
        assert hours(report_of(server.url, "team")) == pytest.approx(BY_HAND, rel=0.01)


@pytest.mark.parametrize("by", ["team,pool", "model,queue,pool", "workload,team,pool"])
def test_every_split_sums_to_the_pools_allocation(url, by):
    report = report_of(url, by, cluster="east")
    split = Counter()
    for row in report.rows:
        split["east", row.labels["pool"]] += row.allocated_gpu_hours
    pools = hours(report_of(url, "pool", cluster="east"))
    assert sum(split.values()) == pytest.approx(sum(pools.values()), rel=0.001)
    # Another rule group samples the pools. In the small pool `lab`, 4 GPUs start or end, each of
    # which it can see up to a minute apart.
    assert split == pytest.approx(pools, rel=0.001, abs=4 / 60)
    (total,) = report.totals
    assert total.allocated_gpu_hours == pytest.approx(sum(split.values()))
    assert report.warnings == ()


def test_any_dimension_filters_any_other(url):
    def east(by, **filters):
        return {k[1:]: v for k, v in hours(report_of(url, by, cluster="east", **filters)).items()}

    chat = BY_HAND["east", "search"] / 3.5
    assert east("pool", team="search") == pytest.approx(
        {("l4",): 2.5 * chat, ("lab",): chat}, rel=0.01
    )
    assert east("team", pool="l4", workload="stuck") == pytest.approx({("",): 10.92}, rel=0.01)
    assert list(east("workload", team="")) == [("ml", "notebook", "Job"), ("web", "stuck", "Job")]
    assert list(east("namespace", team=HOSTILE)) == [("lab",)]
    assert east("team", team="vis.*") == {}


def test_a_dimension_added_at_noon_has_no_morning_and_a_misspelt_one_is_refused(url):
    report = report_of(url, "team,project", cluster="east")
    assert hours(report)["east", "vision", "apollo"] == pytest.approx(8 * 2 + 14 / 60, rel=0.02)
    assert all(row.labels["project"] for row in report.rows)
    assert "not team and project for 10 h between 2026-03-02 00:00 and" in report.warnings[1]
    assert "project had more values than the limit" in report.warnings[0]
    morning = report_of(url, "team", SINCE, f"{SINCE}T03:00", cluster="west")
    assert (morning.rows, morning.coverage, len(morning.warnings)) == ((), {"west": 0}, 1)
    result = call("report", "--prometheus", url, *DAY, "--by", "taem")
    assert result.returncode == 2
    assert re.search(r"no dimension taem.*project, queue, team", " ".join(result.stderr.split()))


@pytest.mark.parametrize(
    ("where", "status"),
    [
        (["project=apollo"], 3),
        (["project=apollo", "namespace=ml"], 0),
        (["project=apollo", "team=speech"], 0),
        (["project="], 0),
        (["team=search"], 0),
    ],
)
def test_a_filter_warns_if_its_value_may_be_among_those_past_the_limit(url, where, status):
    """In the afternoon, all work outside namespace ml has the project (other)."""
    afternoon = ("--since", f"{SINCE}T15:00", "--until", f"{SINCE}T16:00", "--cluster", "east")
    filters = (f"--where={condition}" for condition in where)
    result = call("report", "--prometheus", url, *afternoon, *filters, "-o", "csv")
    assert (result.returncode, "summed under (other)" in result.stderr) == (status, bool(status))


def test_the_table_and_the_csv_by_team(url):
    asked = ("report", "--prometheus", url, *DAY, "--cluster", "east", "--by", "Team, pool")
    lines = call(*asked, NO_COLOR="1").stdout.splitlines()
    assert lines[0].startswith("GPU-hours by team and pool, 2026-03-02")
    for start in ("(unattributed), h100 ", "Workloads with no team in east", "ml/notebook (Job) "):
        assert any(line.startswith(start) for line in lines), start
    assert max(map(len, lines)) <= 80
    exported = call(*asked, "--where", "team=", "--where", f"team={HOSTILE}", "-o", "csv").stdout
    names = {(row["team"], row["pool"]) for row in csv.DictReader(io.StringIO(exported))}
    assert names == {("", "h100"), ("", "l4"), (f"'{HOSTILE}", "lab")}
