"""The charts of the demo's week, in Chromium. Expected values are from fixtures/demo-week.yaml."""

import hashlib
import json
import re
import socket
from datetime import UTC, datetime
from urllib.parse import parse_qs, urlsplit

import pytest
from playwright.sync_api import expect

from tests.console.test_clusters import exported
from tests.support.objects import node, write_dump
from tests.support.tiers import ROOT


def visit(page, week, path, since, until):
    page.goto(f"{week.url}/{path}&since={week.iso(since)}&until={week.iso(until)}")
    expect(page.locator("[data-chart] canvas").first).to_be_visible()


def legend(page, chart):
    """Gives the means, or while the pointer is on the chart, the values under it."""
    items = page.locator(f"#chart-{chart} [data-line]").all_inner_texts()
    return dict(re.fullmatch(r"\s*(.*?)\s*\n(.*)", item).groups() for item in items)


def marks(page):
    return [" ".join(text.split()) for text in page.locator("#marks li").all_text_contents()]


def point_at(page, chart, part_of_width):
    plot = page.locator(f"#chart-{chart} .u-over")
    plot.hover(position={"x": part_of_width * plot.bounding_box()["width"], "y": 20})


def colour_at(page, chart, part_of_width):
    """Reads a pixel near the bottom of the plot, where the stack's first part lies."""
    return page.locator(f"#chart-{chart} [data-chart]").evaluate(
        """(holder, part) => {
          const plot = holder.querySelector(".u-over");
          const x = plot.offsetLeft + part * plot.offsetWidth;
          const y = plot.offsetTop + plot.offsetHeight - 5;
          return [...holder.querySelector("canvas").getContext("2d").getImageData(x, y, 1, 1).data];
        }""",
        part_of_width,
    )


def test_a_queues_day_agrees_with_the_script_and_with_the_report(page, week):
    visit(page, week, "queue?scheduler=kueue&name=product", "0d", "1d")
    # ranker holds 4 cards and uses 2, daily-train 4 for 10 hours, and daily-eval 4 for 4 hours.
    allocated = 4 + 4 * 14 / 24
    use = {name: float(mean) for name, mean in legend(page, "allocation").items()}
    busy = (2 * (0.35 * 14 + 0.85 * 10) + 4 * 0.92 * 10 + 4 * 0.7 * 4) / 24
    expected = {"guarantee": 8, "limit": 10, "allocated": allocated, "busy": busy}
    assert use == pytest.approx(expected, rel=0.01)
    assert float(legend(page, "ledger")["idle"]) == pytest.approx(2, rel=0.01)
    assert legend(page, "waiting") == {"waiting for quota": "1.5"}  # 4 cards for 9 hours
    period = f"since={week.iso('0d')}&until={week.iso('1d')}"
    [row] = exported(week.server, f"/report?by=queue&q=product&{period}&csv=")
    assert float(row["allocated_gpu_hours"]) == pytest.approx(24 * use["allocated"], rel=0.01)
    point_at(page, "ledger", 12 / 24)
    expect(page.locator("#chart-ledger")).to_have_class(re.compile("pointing"))
    assert (legend(page, "ledger")["active"], legend(page, "ledger")["idle"]) == ("6", "2")

    visit(page, week, "team?dimension=team&value=vision", "0d", "1d")
    # ingest holds 2 cards all day, label-photos 2 for 10 hours, and index-photos 2 for 4 hours.
    assert float(legend(page, "allocation")["allocated"]) == pytest.approx(2 + 28 / 24, rel=0.01)
    assert legend(page, "waiting") == {"waiting": "0.75"}


def test_a_gap_is_drawn_as_a_gap_and_the_range_is_kept_in_the_address(page, week):
    # Its steps are of one minute, and the week has a sample only each five.
    visit(page, week, "pool?name=h100-training", "2d", "2d5h")
    data = json.loads(page.locator("#chart-ledger [data-chart]").get_attribute("data-chart"))
    assert data["gaps"] == [[week.at("2d1h"), week.at("2d4h")]]
    known = [value is not None for value in data["lines"][0]["values"]]
    assert known == [True] * 60 + [False] * 180 + [True] * 60
    active = [0x00, 0x9E, 0x73, 255]
    assert [colour_at(page, "ledger", x) == active for x in (0.1, 0.5, 0.9)] == [True, False, True]
    point_at(page, "ledger", 0.5)
    expect(page.locator("#chart-ledger .pointed")).to_contain_text("no data")

    point_at(page, "ledger", 0.85)
    page.mouse.down()
    point_at(page, "ledger", 0.95)
    page.mouse.up()
    expect(page.locator("#charts-gaps")).to_have_count(0)
    zoomed = parse_qs(urlsplit(page.url).query)
    assert week.iso("2d4h") < zoomed["since"][0] < zoomed["until"][0] < week.iso("2d5h")
    cover = page.locator("#charts-cover").inner_text()
    page.locator("#tabs").get_by_role("link", name="Cards").click()
    page.reload()
    expect(page.locator("#charts-cover")).to_have_text(cover)
    page.get_by_role("link", name="24h").click()
    expect(page.locator("#charts-cover")).to_contain_text("mean over 5")
    page.get_by_text("Other range").click()
    page.get_by_label("From").fill("soon")
    page.get_by_role("button", name="Show").click()
    expect(page.locator("#charts")).to_contain_text("'soon' is not a time")
    assert page.errors.pop().endswith("400 (Bad Request)")


def test_each_card_has_its_readings_and_faults_and_evictions_are_marked(page, week):
    visit(page, week, "node?name=h100-2", "0d9h", "0d19h")
    assert legend(page, "holders") == {"product/daily-train-1": "4"}
    for chart, working, spare in (("use", "92%", "0%"), ("memory", "64\xa0GiB", "0")):
        assert list(legend(page, chart).values()) == [working] * 4 + [spare] * 4
    for chart in ("power", "temperature"):
        means = [int(mean.split()[0]) for mean in legend(page, chart).values()]
        assert means[0] > means[7] > 0

    def when(time):
        """Gives the start of the five-minute step that has this time."""
        return f"{datetime.fromtimestamp(week.at(time) // 300 * 300, UTC):%Y-%m-%d %H:%M}"

    preempted, lost = f"about {when('3d9h')}", f"about {when('4d3h')}"
    for path, evicted in (
        ("node?name=h100-2", "product/hparam-search"),
        ("pool?name=h100-training", "product"),
        ("queue?scheduler=kueue&name=product", "product"),
        ("team?dimension=team&value=assistant", "product/hparam-search"),
        (
            "charts?of=workload&namespace=product&kind=Job&name=hparam-search",
            "product/hparam-search",
        ),
    ):
        visit(page, week, path, "3d", "4d6h")
        fault, eviction = (mark for mark in marks(page) if "l40s" not in mark)
        assert re.match(f"▬ h100-2 card 2: .* {lost}", fault), path
        assert eviction.lower().startswith(f"▼ {evicted}: preempted {preempted}"), path
    point_at(page, "use", 2 / 30)
    assert legend(page, "use") == {f"h100-2 card {card}": "88%" for card in range(4)}


def test_the_overview_and_a_workload_open_with_charts_on_a_phone_too(page, week):
    page.set_viewport_size({"width": 390, "height": 700})
    for path, count in (("", 3), ("workload?namespace=research&name=pretrain", 6)):
        page.goto(f"{week.url}/{path}")
        expect(page.locator("[data-chart] canvas")).to_have_count(count)
        expect(page.get_by_text("Simulated history")).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth") <= 390
    page.goto(f"{week.url}/node?name=ascend-1")
    expect(page.locator("#charts")).to_contain_text("come only from gputally's own exporter")


@pytest.mark.xdist_group("console")
def test_a_page_neither_needs_prometheus_nor_waits_for_it(page, busy, aggregator, tmp_path):
    page.goto(f"{busy.url}/node?name=east-1")
    expect(page.locator("#history")).to_contain_text("Set prometheus.url")
    dump = write_dump(tmp_path / "dump.json", node())
    with socket.create_server(("127.0.0.1", 0)) as silent:
        silent.settimeout(45)
        url = f"http://127.0.0.1:{silent.getsockname()[1]}"
        server = aggregator("--from", dump, config=f"prometheus: {{url: '{url}'}}")
        server.json("/api/v1/pools")
        page.goto(server.url)
        expect(page.locator("#charts")).to_contain_text("asking Prometheus")
        connection, _ = silent.accept()
        page.get_by_label("Search: Node").fill("no-such-node")
        expect(page.locator("#map")).to_contain_text("Nothing matches")
    connection.close()
    expect(page.locator("#charts")).to_contain_text("Cannot reach Prometheus")
    expect(page.locator("#ledger")).to_contain_text("8 GPUs")
    assert page.errors.pop().endswith("502 (Bad Gateway)")


def test_the_chart_library_is_unchanged():
    folder = ROOT / "exporter/gputally/console/static/third_party/uplot"
    listed = dict(re.findall(r"`(\S+)` \| `(\w{64})`", (folder / "README.md").read_text()))
    files = (path for path in folder.iterdir() if path.name != "README.md")
    assert {path.name: hashlib.sha256(path.read_bytes()).hexdigest() for path in files} == listed
