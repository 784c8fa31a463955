"""Search, order, exports and mistyped addresses, in Chromium."""

import re

import pytest
from playwright.sync_api import expect

from tests.console.busy_cluster import TRAIN_UID
from tests.console.test_clusters import exported
from tests.console.test_demo import names

pytestmark = pytest.mark.xdist_group("console")


def test_work_is_found_by_any_of_its_names_and_never_by_text_that_cannot_be_seen(page, busy):
    page.goto(f"{busy.url}/workloads")
    for query, found, match in (
        ("napping", "ml/napping", []),
        (TRAIN_UID[:13], "ml/train", [f"UID: {TRAIN_UID}"]),
        ("uid-napping", "ml/napping", ["UID: uid-napping"]),
        ("experiment=falcon", "ml/train", ["Label: experiment=falcon"]),
        ("VISION paused", "ml/napping", ["Label: owner=vision"]),
        ("rank-zero", "ml/train", ["Pod: ml/rank-zero"]),
        ("job-train-5f2c1", "ml/train", ["Also named: ml/job-train-5f2c1"]),
    ):
        page.get_by_role("searchbox").fill(query)
        expect(page.locator(".match")).to_have_text(match)
        expect(names(page)).to_have_text([found])
    page.get_by_role("searchbox").fill("unmeasured")  # This is only in the bars' tooltips.
    expect(page.locator("#table .empty")).to_contain_text("Nothing matches")
    for path, expected in (
        ("nodes?q=site=west", ["west-1"]),
        ("nodes?q=rank-zero", ["east-1"]),
        ("nodes?q=uid-east-2", ["east-2"]),
        ("nodes?q=free", []),
        ("queues?q=uid-physics", ["physics"]),
        ("pools?q=a-pool", ["a-pool"]),
        ("workloads?q=yes", []),
    ):
        assert [row["name"] for row in exported(busy, f"/{path}&csv=")] == expected, path


def test_two_kinds_with_one_name_each_have_their_own_page(page, busy):
    page.goto(f"{busy.url}/workload?namespace=ml&name=twin")
    page.get_by_role("link", name="The Pod").click()
    expect(page.locator("h1")).to_have_text(re.compile(r"running\s+Pod"))
    expect(page.locator("#why")).to_have_count(0)
    page.locator("#namesakes").get_by_role("link", name="a Job").click()
    expect(page.locator("#why h2")).to_contain_text("Why it waits")
    expect(page.locator("#summary")).to_have_count(0)


def test_pools_sort_by_the_name_that_is_shown_and_export_their_amounts(page, busy):
    page.goto(f"{busy.url}/pools")
    page.get_by_role("link", name="Pool", exact=True).click()
    expect(names(page)).to_have_text(["Aardvark", "Zebra"])
    keys = ("gpus", "allocated_gpus", "cpu_cores", "cpu_allocated_cores", "memory_bytes")
    east = exported(busy, "/pools?q=zebra&csv=")[0]
    assert [float(east[key]) for key in keys] == [16, 6, 128, 0, 2**40]


def test_a_mistyped_address_gets_a_page_and_the_api_gets_json(page, busy):
    assert page.goto(f"{busy.url}/pools/east/<b>").status == 404
    expect(page.locator("main")).to_contain_text("There is no page /pools/east/<b>.")
    expect(page.locator("header")).to_have_css("display", "flex")
    page.get_by_role("link", name="Nodes").click()
    expect(names(page)).to_have_count(3)
    assert page.errors.pop().endswith("404 (Not Found)")
    for path in ("/api/v1/nothing", "/api/v1/why/ml/nothing", "/alerts/nothing"):
        reply = busy.get(path)
        assert (reply.status, list(reply.json())) == (404, ["detail"])
