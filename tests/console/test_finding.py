"""Search, order, exports and mistyped addresses, in Chromium."""

import pytest
from playwright.sync_api import expect

from tests.console.test_clusters import exported
from tests.console.test_demo import names

pytestmark = pytest.mark.xdist_group("console")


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
