"""Records and advice in Chromium. Expected values are from fixtures/demo-week.yaml."""

import csv
import io
from urllib.parse import parse_qs, urlsplit

import pytest
from playwright.sync_api import expect

from tests.console.test_charts import legend, point_at


def column(table, title):
    return table.locator(f'td[data-title="{title}"]')


def fact(page, title):
    return page.locator("#summary .facts div", has=page.get_by_text(title, exact=True)).locator(
        "dd"
    )


def downloaded(page, link):
    with page.expect_download() as download:
        link.click()
    return list(csv.DictReader(io.StringIO(download.value.path().read_text("utf-8-sig"))))


def test_go_from_a_nodes_past_faults_to_the_record_of_a_job_that_was_hit(page, week):
    page.goto(f"{week.url}/node?name=h100-2")
    faults = page.locator("#past-faults")
    hit = ["research/pretrain", "product/daily-train-6", "product/hparam-search"]
    expect(column(faults, "Jobs hit")).to_have_text([*hit, "product/daily-train-2"])
    # Sorting that part must keep the address of the page around it.
    faults.get_by_role("link", name="Reasons", exact=True).click()
    reasons = ["row_remap_failed", "xid_48", "xid_79", "xid_95"]
    expect(column(faults, "Reasons")).to_have_text(reasons)
    assert parse_qs(urlsplit(page.url).query) == {"name": ["h100-2"], "faults.sort": ["reasons"]}

    faults.get_by_role("link", name="product/hparam-search").click()
    # It ran on four cards at 4 an hour for 10 hours, waited for 14, and ran for 5.
    for title, figure in (("GPU-hours", "60.0"), ("Busy share", "88%"), ("Cost, USD", "240.00")):
        expect(fact(page, title)).to_have_text(figure)
    expect(page.locator("#chart-waiting canvas")).to_be_visible()
    assert legend(page, "waiting") == {"preempted": f"{14 / 29:.0%}"}
    point_at(page, "ledger", 0.1)
    page.mouse.down()
    point_at(page, "ledger", 0.3)
    page.mouse.up()
    expect(page.locator("#chart-waiting")).to_have_count(0)
    expect(fact(page, "GPU-hours")).to_have_text("60.0")  # Zooming does not cut the record short.
    page.get_by_role("link", name="Its whole life").click()
    expect(page.locator("#chart-waiting")).to_have_count(1)


def test_a_workloads_page_leads_to_its_record_even_once_it_is_deleted(page, week):
    page.goto(f"{week.url}/workload?namespace=research&name=evaluate")
    page.get_by_role("link", name="Its record so far").click()
    expect(page.locator("h1")).to_contain_text("research/evaluate waiting")
    page.goto(f"{week.url}/workload?namespace=vision&name=retrain")
    page.get_by_role("link", name="Look for its record").click()
    expect(column(page.locator("#waits"), "Reason")).to_have_text(["gated", "waiting for GPUs"])
    # The page that was not found may have refreshed before it was left.
    page.errors[:] = [error for error in page.errors if not error.endswith("404 (Not Found)")]


def test_a_queues_page_has_its_time_to_admission(page, week):
    page.goto(f"{week.url}/queue?scheduler=none&name=vision")
    row = page.locator("#time-to-admission tbody tr", has_text="2 GPUs")
    # Of 14 jobs, seven waited for nothing, six for 9 hours and one for 10.
    expect(column(row, "Median")).to_have_text("4 h 30 min")
    expect(column(row, "95th percentile")).to_have_text("10 h")


def test_the_menu_leads_to_the_repeat_offender_and_its_file_for_the_vendor(page, week):
    page.goto(f"{week.url}/pools")
    menu = page.get_by_role("navigation", name="Pages", exact=True).get_by_role("link")
    assert menu.all_inner_texts()[:3] == ["Overview", "Pools", "Queues"]
    menu.get_by_text("Faults").click()
    [row] = downloaded(page, page.get_by_role("link", name="Export CSV"))
    assert (row["node"], row["gpu"], row["faults"]) == ("h100-2", "2", "4")
    expect(column(page, "Serial number")).to_have_text(row["serial_number"])


def test_advice_is_ranked_exported_and_linked_to_its_subject(page, week):
    page.goto(f"{week.url}/advice?since={week.iso('3d')}&until={week.iso('4d1h')}")
    titles = page.locator(".advice h2")
    # In 25 hours these could have given up 2, 6/7 and 3/4 of a card.
    expected = ["product/ranker", "research/probe-server", "serving/captioner"]
    expect(titles).to_have_text([f"{n}. Job {name}" for n, name in enumerate(expected, start=1)])
    expect(page.locator("#not-judged")).to_contain_text("less than 5 days of history")
    rows = downloaded(page, page.get_by_role("link", name="Export CSV"))
    saved = [float(row["gpu_hours_saved"]) for row in rows]
    assert saved == pytest.approx([25 * 2, 25 * 6 / 7, 25 * 3 / 4], rel=0.01)
    page.get_by_label("Namespace").fill("serving")
    page.get_by_role("button", name="Show").click()
    expect(titles).to_have_text(["1. Job serving/captioner"])
    page.get_by_role("link", name="By cost").click()
    expect(page.get_by_role("link", name="By cost")).to_have_attribute("aria-current", "true")
    titles.get_by_role("link").click()
    expect(fact(page, "GPU-hours")).to_have_text("≥ 164.0")  # A gap took 3 of its hours.


def test_the_pages_of_history_fit_a_phone(page, week):
    page.set_viewport_size({"width": 390, "height": 700})
    for path in ("job?workload=product/backfill", "faults", "offenders", "admissions", "advice"):
        assert page.goto(f"{week.url}/{path}").status == 200
        assert page.evaluate("document.documentElement.scrollWidth") <= 390, path
