"""The demo's simulated week, against its script."""

import os
from collections import Counter, defaultdict

import pytest
import yaml

from gputally.model.durations import parse_duration
from tests.support.asking import answer
from tests.support.commands import run
from tests.support.fixtures import FIXTURES
from tests.support.scrapes import until
from tests.support.tiers import ROOT

SCRIPT = yaml.safe_load((FIXTURES / "demo-week.yaml").read_text())
PRICES = {"h100-1": 4, "h100-2": 4, "l40s-1": 1.5}


def hour(time):
    return int(parse_duration(time)) // 3600


def includes(stretch, moment):
    return hour(stretch["at"]) <= moment < hour(stretch.get("until", "8d"))


def scripted_hours():
    """Yields the workload, the hour, its step, and its job, for each hour that was recorded."""
    for job in SCRIPT["jobs"]:
        for day in job.get("days", [1]):
            for moment in range(hour(job["steps"][0]["at"]), hour(job["ends"])):
                step = [step for step in job["steps"] if hour(step["at"]) <= moment][-1]
                moment += 24 * (day - 1)
                if not any(includes(gap, moment) for gap in SCRIPT["gaps"]):
                    yield job["name"].format(day=day), moment, step, job


def scripted_figures():
    figures = defaultdict(Counter)
    for name, moment, step, job in scripted_hours():
        if runs := step.get("runs"):
            loads = [load["use"] for load in job.get("daily", []) if includes(load, moment % 24)]
            held, unused = len(runs["cards"]), len(runs.get("unused", []))
            figures[name].update(
                allocated=held,
                idle=unused,
                busy=(held - unused) * [runs["use"], *loads][-1] / 100,
                cost=held * PRICES.get(runs["node"], 0),
            )
    return figures


def report(week, by):
    return answer("report", "--prometheus", week.prometheus_url, *week.period, "--by", by)


def figures_of(row):
    return {
        "allocated": row["allocated_gpu_hours"],
        "idle": row["gpu_hours"]["idle"],
        "busy": row["busy_gpu_hours"] or 0,
        "cost": row["cost"] or 0,
    }


def test_its_figures_agree_with_the_script_and_with_each_other(week):
    by_workload = report(week, "workload")
    rows = {
        "{namespace}/{workload}".format(**row["labels"]): figures_of(row)
        for row in by_workload["rows"]
    }
    scripted = scripted_figures()
    # Until 6d19h, less the gap: 160 hours on four cards, of which 70 are by day.
    by_hand = {"allocated": 640, "idle": 320, "busy": 2 * (70 * 0.85 + 90 * 0.35), "cost": 2560}
    assert scripted["product/ranker"] == pytest.approx(by_hand)
    for name, figures in scripted.items():
        assert rows[name] == pytest.approx(dict(figures), rel=0.01), name
    # The live demo's own workloads: two cards for the week, eight for 5 hours, two for the last.
    live = {"serving/chat": 2 * 165, "research/pretrain": 8 * 5, "research/sweep": 2}
    assert {name: rows[name]["allocated"] for name in live} == pytest.approx(live, rel=0.01)

    assert by_workload["simulated"]
    assert by_workload["warnings"] == by_workload["notes"] == []
    assert [(gap["since"], gap["until"]) for gap in by_workload["gaps"]] == [
        (week.iso("2d1h"), week.iso("2d4h"))
    ]
    whole = figures_of(by_workload["totals"][0])
    for by in ("namespace", "queue", "pool"):
        summed = Counter()
        for row in report(week, by)["rows"]:
            summed.update(figures_of(row))
        assert dict(summed) == pytest.approx(whole, rel=0.01), by
    # The dashboards read the rollups, and the charts read the exporters' own series.
    minutes = "sum(sum_over_time(cluster:gputally_namespace_gpus:sum1m[7d]))"
    assert week.query(minutes, "7d")[0][1] / 60 == pytest.approx(whole["allocated"], rel=0.01)
    samples = 'sum(sum_over_time(gputally_container_utilization_ratio{pod="ranker-0"}[7d]))'
    assert week.query(samples, "7d")[0][1] / 12 == pytest.approx(by_hand["busy"], rel=0.01)


def test_jobs_wait_for_the_reasons_that_the_script_states(week):
    stated = Counter(
        (name, step["waits"]) for name, _, step, _ in scripted_hours() if "waits" in step
    )
    waiting = "gputally_workload_waiting_since_timestamp_seconds"
    samples = f"sum by (namespace, workload, reason) (count_over_time({waiting}[7d]))"
    found = {
        ("{namespace}/{workload}".format(**labels), labels["reason"]): count / 12
        for labels, count in week.query(samples, "6d22h55m")
    }
    assert found == dict(stated)
    assert stated["vision/retrain", "gated"] == stated["vision/retrain", "waiting_for_gpus"] == 5
    oldest = 'gputally_queue_oldest_wait_seconds{queue="product"}'
    assert week.query(oldest, "17h30m")[0][1] == pytest.approx(7.5 * 3600, rel=0.01)
    evictions = 'gputally_queue_evictions_total{queue="product", reason="Preempted"}'
    counts = [[n for _, n in week.query(evictions, at)] for at in ("3d8h", "3d9h", "5d9h")]
    assert counts == [[], [1], [2]]


def test_the_repeat_offender_hits_the_jobs_that_the_script_names(week):
    hit = "count by (node, gpu, workload, reason) (count_over_time(gputally_incident_pod_info[7d]))"
    assert {tuple(sorted(labels.values())) for labels, _ in week.query(hit, "7d")} == {
        ("2", "daily-train-2", "h100-2", "xid_48"),
        ("2", "h100-2", "hparam-search", "xid_79"),
        ("2", "daily-train-6", "h100-2", "xid_95"),
        ("2", "h100-2", "pretrain", "row_remap_failed"),
        ("5", "h100-1", "rl-rollouts", "xid_31"),
    }


def test_each_recorded_series_is_what_its_rule_gives(week):
    groups = yaml.safe_load((ROOT / "alerts/rules.yaml").read_text())["groups"]
    groups = [group for group in groups if all("record" in rule for rule in group["rules"])]
    # These moments have an eviction, a fault, and the live demo's own workloads.
    moments = {"start": week.at("3d9h30m"), "end": week.at("7d"), "step": "42h50m"}

    def values(expr, **labels):
        result = week.api("query_range", query=expr, **{k: str(v) for k, v in moments.items()})
        return {
            (frozenset((series["metric"] | labels | {"__name__": ""}).items()), at): float(value)
            for series in result["result"]
            for at, value in series["values"]
        }

    expected = defaultdict(dict)
    for rule in (rule for group in groups for rule in group["rules"]):
        expected[rule["record"]] |= values(rule["expr"], **rule.get("labels", {}))
    assert sum(map(bool, expected.values())) > 0.75 * len(expected)
    for name, samples in expected.items():
        assert values(name) == pytest.approx(samples), name


def test_it_runs_on_into_the_live_demo(week):
    held = "sum by (pool, state) (cluster:gputally_pool_gpus:chosen)"
    cards = "count by (node, uuid, serial_number) (gputally_gpu_board_info)"
    waits = "sum by (queue, reason) (cluster:gputally_queue_waiting_workloads:chosen)"

    def table(expr, *time):
        return {frozenset(labels.items()): value for labels, value in week.query(expr, *time)}

    for expr in (held, cards, waits):
        last = table(expr, "7d")
        assert last
        until(lambda expr=expr: table(expr), lambda live, last=last: live == last)
    recorded_at = "max(timestamp(cluster:gputally_pool_gpus:chosen))"
    [(_, live)] = week.query(recorded_at)
    assert live > week.at("7d")
    until_then = ["--since", week.iso("6d"), "--until", week.iso(f"7d{int(live) - week.at('7d')}s")]
    across = answer("report", "--prometheus", week.prometheus_url, *until_then)
    assert (across["gaps"], across["warnings"], across["simulated"]) == ([], [], True)
    assert b"h100-training" in week.server.get("/report?since=1d").data


def test_with_no_prometheus_the_demo_says_how_to_get_history(serve, tmp_path):
    demo = serve("demo", PATH=str(tmp_path))
    assert demo.url
    assert "put `prometheus` on the\nPATH" in demo.log


def test_a_prometheus_that_cannot_start_is_quoted(tmp_path):
    program = tmp_path / "prometheus"
    program.write_text("#!/bin/sh\necho 'unknown long flag' >&2\nexit 2\n")
    program.chmod(0o755)
    result = run("demo", "--listen", "127.0.0.1:0", PATH=f"{tmp_path}{os.pathsep}/bin")
    assert result.returncode == 1
    assert f"{program} did not start: unknown long flag. --no-history" in result.stderr
