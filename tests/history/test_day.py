"""A simulated day that went through the recording rules in a real Prometheus."""

import csv
import io
import json
import re
import ssl
import time
from datetime import datetime
from urllib.parse import unquote

import pytest
import trustme
import urllib3

from tests.support.commands import run
from tests.support.history import (
    HOSTILE,
    MIDNIGHT,
    OUTAGES,
    SCRAPE_SECONDS,
    SINCE,
    STATES,
    UNTIL,
    at,
    report_of,
    truth,
)
from tests.support.prometheus import Prometheus

pytestmark = pytest.mark.xdist_group("history-day")

DAY = ("--since", SINCE, "--until", UNTIL)
FIGURES = (
    *("allocated_gpu_hours", "busy_gpu_hours", "measured_gpu_hours", "energy_kwh"),
    *("cost", "priced_gpu_hours", "capacity_cost"),
)
BRIEF = ("east", "ml", "brief", "Job")


def figures(report):
    return {
        (row.cluster, *row.labels.values()): row.gpu_hours | {k: getattr(row, k) for k in FIGURES}
        for row in report.rows
    }


def check(report, expected):
    found = figures(report)
    assert found.keys() == expected.keys()
    for name in expected.keys() - {BRIEF}:
        for figure in (*STATES, *FIGURES):
            wanted = pytest.approx(expected[name][figure], rel=0.01)
            assert (found[name].get(figure) or 0) == wanted, (name, figure)


def check_outages(report):
    assert [gap.cluster for gap in report.gaps] == ["east", "east"]
    for gap, (start, end) in zip(report.gaps, OUTAGES, strict=True):
        # The last scrape stands for one interval, and so does the evaluation that read it.
        assert 0 <= gap.since.timestamp() - MIDNIGHT - start <= 2 * SCRAPE_SECONDS
        assert 0 <= gap.until.timestamp() - MIDNIGHT - end <= SCRAPE_SECONDS
    assert report.coverage == {"east": pytest.approx(1 - 94 / 1440, abs=0.003), "west": 1}


@pytest.mark.parametrize("by", ["pool", "queue", "namespace", "workload"])
def test_every_figure_is_within_one_percent_and_outages_are_gaps(url, by):
    report = report_of(url, by)
    check(report, truth(by))
    check_outages(report)
    assert (report.simulated, report.warnings, report.notes) == (True, (), ())


def test_without_rules_one_replica_is_read_at_a_time(folder):
    with Prometheus(folder / "no-rules") as server:
        report = report_of(server.url, "workload")
    check(report, truth("workload"))
    check_outages(report)
    assert all("gputally generate alerts" in note for note in report.notes)
    assert len(report.notes) == 2


def test_allocated_active_and_busy_hours_differ_and_unmeasured_time_is_stated(url):
    rows = figures(report_of(url, "workload", cluster="east", namespace="ml"))
    notebook = rows["east", "ml", "notebook", "Job"]
    # Four cards: 5 h at 20%, 12 h idle less 90 min of outage, and 5 h 50 min unseen less 4 min.
    by_hand = {"allocated_gpu_hours": 85.07, "active": 20, "busy_gpu_hours": 4, "idle": 42}
    by_hand |= {"unmeasured": 23.05, "measured_gpu_hours": 62}
    assert {name: notebook[name] for name in by_hand} == pytest.approx(by_hand, rel=0.01)
    # Two cards for seven minutes: it is not stretched over the day, nor by the lookback.
    assert rows[BRIEF]["allocated_gpu_hours"] == pytest.approx(2 * 7 / 60, abs=2 / 60)


def test_what_was_never_measured_or_priced_is_absent(url):
    rows = figures(report_of(url, "workload", cluster="east"))
    stuck = rows["east", "web", "stuck", "Job"]
    assert (stuck["busy_gpu_hours"], stuck["energy_kwh"]) == (None, None)
    assert rows["east", "lab", HOSTILE, "Job"]["cost"] is None
    # This queue's gauges read 0 after its work ended, which prices nothing.
    (lab,) = report_of(url, "queue", queue="lab").rows
    assert (lab.cost, lab.all_priced) == (None, False)


def test_totals_and_timelines_keep_clusters_and_schedulers_apart(url):
    report = report_of(url, "queue", timelines=True)
    expected = {name[:2]: row["allocated_gpu_hours"] for name, row in truth("queue").items()}
    totals = {
        (total.cluster, total.scheduler): total.allocated_gpu_hours for total in report.totals
    }
    assert totals == pytest.approx(expected, rel=0.01)
    lines = {
        (timeline.cluster, timeline.scheduler): timeline.buckets for timeline in report.timelines
    }
    sums = {k: sum(sum((b.gpu_hours or {}).values()) for b in line) for k, line in lines.items()}
    assert sums == pytest.approx(totals, rel=1e-3)
    buckets = {f"{bucket.since:%H:%M}": bucket for bucket in lines["east", "kueue"]}
    assert len(buckets) == 48
    assert (buckets["09:30"].coverage, buckets["09:30"].gpu_hours) == (0, None)
    assert 0.8 < buckets["20:00"].coverage < 0.95
    half_hour = {"active": (8 + 3.5) / 2, "idle": 4 / 2, "unmeasured": 0, "unhealthy": 0}
    assert buckets["14:00"].gpu_hours == pytest.approx(half_hour)
    assert sum(lines["east", "none"][-1].gpu_hours.values()) == 0  # recorded, and nothing held


def test_a_period_shorter_than_the_interval_is_exact(url):
    report = report_of(url, "pool", f"{SINCE}T03:00:11", f"{SINCE}T03:00:29", cluster="west")
    assert report.rows[0].allocated_gpu_hours == pytest.approx(6 * 18 / 3600)
    assert report.complete


def test_no_such_workload_is_not_a_gap_and_an_outage_is_not_an_empty_cluster(url):
    morning = report_of(url, "workload", SINCE, f"{SINCE}T08:00", workload="brief")
    assert (morning.rows, morning.complete) == ((), True)
    outage = report_of(url, "pool", f"{SINCE}T09:40", f"{SINCE}T09:50", cluster="east")
    assert (outage.rows, outage.coverage) == ((), {"east": 0})
    assert [gap.seconds for gap in outage.gaps] == [600]


def test_a_filter_is_exact_text(url):
    assert len(report_of(url, "workload", workload=HOSTILE).rows) == 1
    assert report_of(url, "workload", workload="pre.*").rows == ()


def test_a_server_with_a_low_sample_limit_gets_smaller_queries(folder):
    with Prometheus(folder / "no-rules", "--query.max-samples=300") as server:
        report = report_of(server.url, "namespace", cluster="west")
    check(report, {k: v for k, v in truth("namespace").items() if k[0] == "west"})


@pytest.mark.parametrize(
    ("status", "error"),
    [
        (503, "query timed out in expression evaluation"),
        (504, None),
        (422, "the query hit the max number of chunks limit (limit: 2000000 chunks)"),
        (422, "the query exceeded the maximum allowed estimated amount of memory"),
        (422, "the estimated number of chunks for the query exceeded the maximum allowed"),
        (422, "proxy Series(): rpc error: " * 20 + "exceeded chunks limit: limit 9 violated"),
        (500, "rpc error: code = DeadlineExceeded desc = context deadline exceeded"),
        (None, None),
    ],
)
def test_a_query_that_is_too_much_for_the_server_is_halved(url, front, monkeypatch, status, error):
    refused = []
    if status is None:
        monkeypatch.setattr("gputally.history.client._TIMEOUT", urllib3.Timeout(read=1))

    def forward(request):
        if any(int(ms) > 45 * 60_000 for ms in re.findall(r"\[(\d+)ms", unquote(request.path))):
            refused.append(request.path)
            if status is None:
                time.sleep(1.5)
                return None
            return status, {"status": "error", "error": error} if error else b"<html>"
        return 200, urllib3.request("GET", url + request.path).data

    asked = ("pool", SINCE, f"{SINCE}T01:00")
    report = report_of(front(forward).url, *asked, cluster="west")
    assert report.rows == report_of(url, *asked, cluster="west").rows != ()
    assert len(refused) == len(set(refused)) > 0


def test_the_table(url):
    result = run("report", "--prometheus", url, *DAY, "--by", "workload", NO_COLOR="1")
    assert (result.returncode, result.stderr) == (3, "")
    lines = result.stdout.splitlines()
    assert lines[0] == "GPU-hours by workload, 2026-03-02 00:00 to 2026-03-03 00:00 UTC"
    assert "This data is simulated." in lines
    assert any(line.startswith("  2026-03-02 09:0") and " 10:30" in line for line in lines)
    assert max(map(len, lines)) <= 80
    assert HOSTILE in result.stdout
    assert "…" not in result.stdout
    states, use = (line.split()[2:] for line in lines if line.startswith("web/stuck"))
    assert (states, use[:4]) == (["0", "0", "0", "10.9"], ["10.9", "-", "0", "-"])
    assert next(line for line in reversed(lines) if "web/chat" in line).endswith("+")


def test_csv_over_several_days_with_progress(url):
    days = ("--since", "2026-03-01", "--until", "2026-03-04")
    result = run("report", "--prometheus", url, *days, "--by", "workload", "-o", "csv")
    assert result.returncode == 3
    for said in ("reading day 3 of 3", "simulated", "cluster west: 2026-03-01 00:00 to 2026-03-01"):
        assert said in result.stderr
    rows = {(r["cluster"], r["workload"]): r for r in csv.DictReader(io.StringIO(result.stdout))}
    row = rows["east", f"'{HOSTILE}"]
    assert float(row["active_gpu_hours"]) == pytest.approx(2 * (1 + at("8:15:50") / 3600), rel=0.01)
    assert (row["cost"], row["simulated"], row["complete"]) == ("", "true", "false")
    assert float(row["coverage"]) == pytest.approx((26 - 94 / 60) / 72, rel=0.01)


def test_json_through_a_gateway_with_tls_a_prefix_a_token_and_a_tenant(url, front, tmp_path):
    authority, tls = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    (tmp_path / "token").write_text("s3cret\n")

    def forward(request):
        sent = request.headers["Authorization"], request.headers["X-Scope-OrgID"]
        if sent != ("Bearer s3cret", "gpu") or not request.path.startswith("/metrics/api/"):
            return 403, b""
        return 200, urllib3.request("GET", url + request.path.removeprefix("/metrics")).data

    settings = {"url": f"{front(forward, tls).url}/metrics/", "tenant": "overridden"}
    settings |= {"token_file": str(tmp_path / "token"), "ca_file": str(tmp_path / "ca.pem")}
    config = tmp_path / "config.yaml"
    config.write_text(json.dumps({"version": 1, "currency": "EUR", "prometheus": settings}))
    result = run(
        *("report", "--config", config, "--tenant", "gpu", "--cluster", "west", "-o", "json"),
        *("--since", f"{SINCE}T11:00", "--until", f"{SINCE}T11:05", "--timezone", "Asia/Shanghai"),
    )
    assert (result.returncode, result.stderr) == (0, "gputally: this data is simulated\n")
    report = json.loads(result.stdout)
    assert datetime.fromisoformat(report["since"]).timestamp() == MIDNIGHT + at("3:00")
    assert len(report.pop("timelines")[0]["buckets"]) == 5
    # Five minutes of eight cards, six of them held at 80% and 500 W, at a price of 4.
    pool = {
        "gpu_hours": dict.fromkeys(STATES, 0) | {"active": 0.5, "free": 0.166667},
        "allocated_gpu_hours": 0.5,
        "busy_gpu_hours": 0.4,
        "measured_gpu_hours": 0.666667,
        "energy_kwh": 0.266667,
        "cost": 2,
        "priced_gpu_hours": 0.5,
        "capacity_cost": 2.666667,
        "capacity_priced": True,
        "cluster": "west",
    }
    assert report == {
        "version": 1,
        "since": "2026-03-02T11:00:00+08:00",
        "until": "2026-03-02T11:05:00+08:00",
        "timezone": "Asia/Shanghai",
        "by": "pool",
        "filters": {"cluster": ["west"]},
        "currency": "EUR",
        "simulated": True,
        "coverage": {"west": 1},
        "gaps": [],
        "warnings": [],
        "notes": [],
        "rows": [pool | {"labels": {"pool": "h100"}}],
        "totals": [pool | {"scheduler": None}],
        "unattributed": [],
    }


@pytest.mark.parametrize(
    ("extra", "said"),
    [({"warnings": ["store 3 is away"]}, "store 3 is away"), ({"isPartial": True}, "partial")],
)
def test_a_partial_response_is_not_hidden(url, front, extra, said):
    gateway = front(lambda r: (200, urllib3.request("GET", url + r.path).json() | extra))
    report = report_of(gateway.url, "pool", SINCE, f"{SINCE}T01:00", cluster="west")
    assert (len(report.rows), report.gaps, report.complete) == (1, (), False)
    assert [said in warning for warning in report.warnings] == [True]
