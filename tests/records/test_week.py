"""The demo's week through its aggregator. Expected figures come from fixtures/demo-week.yaml."""

import csv
import io
import json
from datetime import datetime

import pytest

from tests.support.asking import answer, call, pick

HOUR = 3600


def test_a_deleted_jobs_record_agrees_with_the_script_and_with_the_report(week):
    job = answer("job", "product/hparam-search", "--server", week.url)
    # Four H100s at 4 an hour, 88% busy, for 10 hours and then for 5.
    figures = pick(job, "allocated_gpu_hours", "busy_ratio", "cost")
    assert figures == pytest.approx((60, 0.88, 240), rel=0.01)
    assert job["waited_seconds_by_reason"] == {"preempted": pytest.approx(14 * HOUR, rel=0.01)}
    assert datetime.fromisoformat(job["until"]).timestamp() == week.at("4d4h")
    assert {(place["node"], *place["cards"]) for place in job["placements"]} == {
        ("h100-2", 0, 1, 2, 3)
    }
    assert job["peak_memory"][0]["used_bytes"] == 40 * 2**30
    assert [pick(fault, "gpu", "reasons") for fault in job["faults"]] == [(2, ["xid_79"])]
    direct = ("--prometheus", week.prometheus_url)
    report = answer("report", "--by", "workload", "--workload", "hparam-search", *direct)
    shared = ("gpu_hours", "busy_gpu_hours", "energy_kwh", "cost")
    assert pick(report["rows"][0], *shared) == pick(job, *shared)


def test_each_day_of_a_name_that_is_used_daily_has_its_own_record(week):
    job = answer("job", "label-photos", "--at", week.iso("3d12h"), "--server", week.url)
    assert datetime.fromisoformat(job["since"]).timestamp() == week.at("3d9h")
    assert (job["allocated_gpu_hours"], len(job["other_runs"])) == (pytest.approx(20), 6)


def test_time_to_admission_with_and_without_the_schedulers_own_times(week):
    rows = answer("admissions", "--server", week.url, *week.period)["rows"]
    times = {
        (row["queue"]["name"], row["size"]): pick(row, "median_seconds", "p95_seconds")
        for row in rows
    }
    # Of 14 jobs, seven waited for nothing, six for 9 hours and one for 10.
    assert times["vision", "2 GPUs"] == pytest.approx((4.5 * HOUR, 10 * HOUR), rel=0.01)
    assert times["product", ""] == (0, 14 * HOUR)


def test_the_repeat_offender_has_its_serial_number_for_the_vendor(week):
    [card] = [c for c in week.server.json("/api/v1/cards?node=h100-2")["items"] if c["gpu"] == 2]
    exported = call("offenders", "--server", week.url, *week.period, "-o", "csv")
    [row] = csv.DictReader(io.StringIO(exported.stdout))
    assert pick(row, "node", "gpu", "faults", "jobs_hit") == ("h100-2", "2", "4", "4")
    identity = ("serial_number", "board_part_number", "uuid")
    assert pick(row, *identity) == pick(card, *identity)
    assert exported.returncode == 3  # The week has a gap.


def test_the_routes_say_what_is_wrong_and_describe_themselves(week):
    assert week.server.get("/api/v1/job/product/nothing").status == 404
    assert week.server.get("/api/v1/offenders?by=rack").status == 400
    assert call("offenders", "--by", "rack", "--server", week.url).returncode == 2
    assert "history shows no a/b" in call("job", "a/b", "--server", week.url).stderr
    assert "does not serve history" in call("faults", "--server", week.prometheus_url).stderr
    described = json.loads(week.server.get("/openapi.json").data)
    assert "waited_seconds" in described["components"]["schemas"]["JobRecord"]["properties"]


def test_past_waits_are_those_of_one_size_in_one_queue(week):
    def waits(gpus):
        period = f"since={week.iso('0d')}&until={week.iso('7d')}"
        asked = f"/api/v1/waits?scheduler=none&queue=vision&gpus={gpus}&{period}"
        return week.server.json(asked)["past_waits"]

    assert pick(waits(2), "count", "median_seconds") == pytest.approx((14, 4.5 * HOUR), rel=0.01)
    assert "simulated history, and no forecast" in waits(2)["message"]
    assert waits(16) is None
    assert week.server.get("/api/v1/waits?queue=vision&gpus=nan").status == 400
