"""The console's report, over a real Prometheus."""

import csv
import io
import socket
from urllib.parse import parse_qs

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
    states = dict.fromkeys(history.STATES, 0) | {"active": 6, "unmeasured": 1, "free": 1}
    samples = [(history.series(history.CHOSEN, **replica), 1, times)]
    samples += [(history.series("gputally_simulated", **replica), 1, times)]
    for name, labels, value in (
        *(("gpus", {"state": state}, gpus) for state, gpus in states.items()),
        ("allocated_gpus", {}, 7),
        ("nodes", {}, 1),
        ("busy_gpus", {}, 3),
        ("measured_gpus", {}, 8),
    ):
        series = history.series(f"cluster:gputally_pool_{name}:chosen", pool="<b>a</b>", **labels)
        samples.append((series, value, times))
    history.load(tmp_path / "history", samples)
    dump = write_dump(tmp_path / "dump.json", node())
    with Prometheus(tmp_path / "history") as prometheus:
        config = f"currency: EUR\nprometheus: {{url: '{prometheus.url}'}}"
        server = aggregator("--from", dump, config=config)
        page.goto(f"{server.url}/report?since=2026/03/02&until=2026-03-02T00:30&timezone=utc")
        page.get_by_label("To", exact=True).fill("2026-03-02T03:00")
        page.get_by_role("button", name="Show").click()
        expect(page.locator("main .notice").first).to_contain_text("of the period")
        expect(page.locator("#table tbody td").first).to_have_text("<b>a</b>")
        expect(page.get_by_text("Simulated data")).to_be_visible()
        assert page.locator(".chart > div").count() == 36  # of five minutes each
        assert page.locator(".chart > .gap").count() in (11, 12)
        assert page.locator(".chart > .gap i").count() == 0
        expect(page.locator("#covers")).to_contain_text("03:00 UTC, which is not included")
        expect(page.locator("#covers")).to_contain_text("cost, which is in EUR")
        expect(page.get_by_role("columnheader", name="Full cost EUR")).to_be_visible()
        expect(page.locator("td[data-title=Active]")).to_have_text("≥ 12.0")
        export = page.get_by_role("link", name="Export CSV")
        # The period is given exactly, so that a file of `7d` cannot cover a later week.
        asked = parse_qs(export.get_attribute("href").partition("?")[2])
        assert asked["until"] == ["2026-03-02T03:00:00+00:00"]
        with page.expect_download() as download:
            export.click()
    [row] = csv.DictReader(io.StringIO(download.value.path().read_text("utf-8-sig")))
    figures = [float(row[key]) for key in ("active_gpu_hours", "busy_gpu_hours", "coverage")]
    assert figures == pytest.approx([12, 6, 2 / 3], rel=0.01)
    assert row["cost"] == row["energy_kwh"] == ""
    assert (row["currency"], row["complete"]) == ("EUR", "false")
    assert row["lower_bounds"] == "active_gpu_hours, idle_gpu_hours"

    for query, status, cause in (
        ("since=soon", 400, b"not a time"),
        ("", 502, b"reach Prometheus"),
    ):
        reply = server.get(f"/report?{query}")
        assert (reply.status, cause in reply.data) == (status, True)


def test_reports_that_were_given_up_do_not_lock_their_user_out(page, aggregator, tmp_path):
    dump = write_dump(tmp_path / "dump.json", node())
    with socket.create_server(("127.0.0.1", 0)) as silent:
        silent.settimeout(45)
        url = f"http://127.0.0.1:{silent.getsockname()[1]}"
        server = aggregator("--from", dump, config=f"prometheus: {{url: '{url}'}}")
        page.goto(f"{server.url}/report?since=soon")
        unanswered = []
        for days in range(1, 5):  # Each new report reaches Prometheus while the others hang.
            page.get_by_label("From").fill(f"{days}D")
            page.get_by_role("button", name="Show").click()
            unanswered.append(silent.accept()[0])
        for connection in unanswered:
            with connection:
                connection.recv(2**16)
                connection.sendall(b"HTTP/1.1 401 No\r\nContent-Length: 0\r\n\r\n")
        expect(page.get_by_role("alert")).to_contain_text("refuses access")
    assert all("Failed to load resource" in error for error in page.errors)
    page.errors.clear()


def test_without_an_address_it_says_what_to_set(busy):
    assert b"prometheus.url" in busy.get("/report").data
