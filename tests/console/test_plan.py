"""The Plan page and a waiting workload's fixes, in Chromium, on the demo of fixtures/demo.yaml."""

import json
from urllib.parse import parse_qs, urlsplit

import pytest
from playwright.sync_api import expect

from tests.planning.test_submit import manifest
from tests.support.asking import answer

pytestmark = pytest.mark.xdist_group("console")


def query(page):
    return parse_qs(urlsplit(page.url).query)


def test_a_waiting_jobs_page_leads_to_the_plan_that_ends_the_idle_holder(page, demo):
    page.goto(f"{demo.url}/workload?namespace=research&name=evaluate")
    first = page.locator("#fixes li").first
    expect(first).to_contain_text("End research/sweep (2 GPUs, idle for")
    first.get_by_text("See the plan").click()
    expect(page.locator("#starts")).to_contain_text("research/evaluate")
    assert query(page) == {"remove": ["research/Job/sweep"]}
    [fix, *_] = answer("why", "research/evaluate", "--server", demo.url)["fixes"]
    assert (fix["action"], fix["changes"]["remove"]) == ("end_idle", ["research/Job/sweep"])


def test_what_if_links_and_the_form_keep_the_changes_in_the_address(page, demo):
    page.goto(f"{demo.url}/workload?namespace=research&name=sweep")
    page.get_by_text("What if this ended?").click()
    expect(page.locator("#starts")).to_contain_text("research/evaluate")
    page.goto(f"{demo.url}/node?name=h100-1")
    page.get_by_text("What if this were drained?").click()
    expect(page.locator("#displaced")).to_contain_text("research/pretrain")
    work = json.dumps(manifest("Job", 1, metadata={"namespace": "research"}))
    page.fill("#add_node", "h100-1:4")
    page.fill("#manifests", work)
    page.click("#show")
    expect(page.locator("#starts")).to_contain_text("submitted")
    assert query(page) == {"drain": ["h100-1"], "add_node": ["h100-1:4"], "submit": [work]}
    page.go_back()
    expect(page.locator("#manifests")).to_have_value("")


def test_a_wrong_change_is_named_as_text_and_a_repeated_one_is_kept(demo):
    reply = demo.get("/plan?drain=%3Cb%3E")
    assert (reply.status, b"there is no node &lt;b&gt;" in reply.data) == (400, True)
    assert demo.get("/plan?drain=absent&drain=h100-1").status == 400
    assert b"research/evaluate" in demo.get("/plan?remove=research/sweep&csv=starts").data


def test_a_pool_with_stranded_cards_says_whether_a_node_can_be_freed(page, demo):
    page.goto(f"{demo.url}/pool?name=h100-training")
    expect(page.locator("#fixes h2")).to_have_text("Freeing a whole node")
