"""The console's report, over a real Prometheus."""

import csv
import io

import pytest
from playwright.sync_api import expect

from tests.support import history
from tests.support.objects import node, write_dump
from tests.support.prometheus import Prometheus

pytestmark = pytest.mark.xdist_group("console")


def test_the_report_has_charts_a_table_and_its_gaps(page, aggregator, tmp_path):
    # Three hours of 8 cards, 6 of them active, with nothing recorded in the second hour.
    times = [t for t in range(-600, 11400, 30) if not 3600 <= t < 7200]
    replica = {"instance": "a", "job": "gputally-aggregator"}
    states = dict.fromkeys(history.STATES, 0) | {"active": 6, "free": 2}
    samples = [(history.series(history.CHOSEN, **replica), 1, times)]
    samples += [(history.series("gputally_simulated", **replica), 1, times)]
    for name, labels, value in (
        *(("gpus", {"state": state}, gpus) for state, gpus in states.items()),
        ("allocated_gpus", {}, 6),
        ("nodes", {}, 1),
        ("busy_gpus", {}, 3),
        ("measured_gpus", {}, 8),
    ):
        series = history.series(f"cluster:gputally_pool_{name}:chosen", pool="<b>a</b>", **labels)
        samples.append((series, value, times))
    history.load(tmp_path / "history", samples)
    dump = write_dump(tmp_path / "dump.json", node())
    with Prometheus(tmp_path / "history") as prometheus:
        server = aggregator("--from", dump, config=f"prometheus: {{url: '{prometheus.url}'}}")
        page.goto(f"{server.url}/report?since=2026-03-02&until=2026-03-02T00:30")
        page.get_by_label("To", exact=True).fill("2026-03-02T03:00")
        page.get_by_role("button", name="Show").click()
        expect(page.locator("main .notice").first).to_contain_text("of the period")
        expect(page.locator("#table tbody td").first).to_have_text("<b>a</b>")
        expect(page.get_by_text("Simulated data")).to_be_visible()
        assert page.locator(".chart > div").count() == 36  # of five minutes each
        assert page.locator(".chart > .gap").count() in (11, 12)
        assert page.locator(".chart > .gap i").count() == 0
        with page.expect_download() as download:
            page.get_by_role("link", name="Export CSV").click()
    [row] = csv.DictReader(io.StringIO(download.value.path().read_text("utf-8-sig")))
    figures = [float(row[key]) for key in ("active_gpu_hours", "busy_gpu_hours", "coverage")]
    assert figures == pytest.approx([12, 6, 2 / 3], rel=0.01)
    assert row["cost"] == row["energy_kwh"] == ""

    for query, status, cause in (
        ("since=soon", 400, b"not a time"),
        ("", 502, b"reach Prometheus"),
    ):
        reply = server.get(f"/report?{query}")
        assert (reply.status, cause in reply.data) == (status, True)


def test_without_an_address_it_says_what_to_set(demo):
    assert b"prometheus.url" in demo.get("/report").data
