"""Refreshes, quick changes of a view and the browser's history, in Chromium."""

import re

import pytest
from playwright.sync_api import expect

from tests.console.test_demo import names

pytestmark = pytest.mark.xdist_group("console")


def hold_requests(page, pattern):
    """The page's own requests get no answer until the returned function is called."""
    page.route(pattern, lambda route: None)
    return lambda: page.unroute(pattern)


def test_a_page_that_has_stopped_refreshing_says_so(page, busy):
    page.clock.install()
    page.goto(f"{busy.url}/workloads")
    page.locator("h1").select_text()
    page.clock.run_for(20_000)
    expect(page.locator("#paused")).to_be_visible()
    assert page.evaluate("getSelection().toString()") == "Workloads"
    page.evaluate("getSelection().removeAllRanges()")
    expect(page.locator("#paused")).to_be_hidden()

    release = hold_requests(page, "**/workloads*")
    page.get_by_role("link", name="Restarts").click()
    page.clock.run_for(9000)
    expect(page.get_by_role("alert")).to_contain_text("no longer current")
    with page.expect_request("**/workloads*"):  # It gives the hung request up, and tries again.
        page.clock.run_for(30_000)
    release()
    expect(page.locator("#offline")).to_be_hidden()
    expect(page.locator("th[aria-sort]")).to_have_text("Restarts")


def test_choices_made_before_the_page_answers_all_hold(page, busy):
    page.goto(f"{busy.url}/queues")
    table = page.locator("#table")
    release = hold_requests(page, "**/queues*")
    table.get_by_label("Scheduler", exact=True).select_option("volcano")
    table.get_by_role("link", name="Limit", exact=True).click()
    table.get_by_label("Status", exact=True).select_option("open")
    table.get_by_role("searchbox").fill("ys")
    table.get_by_text("Columns").click()
    table.get_by_label("Hide Guarantee").click()
    table.get_by_label("Hide Busy").click()
    release()
    expect(names(page)).to_have_text(["physics"])
    expect(page.locator("th[aria-sort]")).to_have_text("Limit")
    expect(table.get_by_label("Scheduler", exact=True)).to_have_value("volcano")
    expect(table.get_by_label("Status", exact=True)).to_have_value("open")
    expect(table.get_by_role("columnheader", name=re.compile("^(Guarantee|Busy)$"))).to_have_count(
        0
    )


def test_back_from_a_search_leads_to_the_whole_list(page, busy):
    page.goto(f"{busy.url}/nodes?sort=-name")
    every = names(page).all_inner_texts()
    page.get_by_role("searchbox").fill("east")
    expect(names(page)).to_have_count(2)
    page.get_by_role("searchbox").fill("east-2")
    expect(names(page)).to_have_count(1)
    page.go_back()
    expect(names(page)).to_have_text(every)
    expect(page.get_by_role("searchbox")).to_have_value("")
    page.go_forward()
    expect(names(page)).to_have_text(["east-2"])
