"""What a person does in the demo's console, in Chromium."""

import csv
import io
import re
from collections import Counter

import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.xdist_group("console")


def column(page, index=1, table="table"):
    return page.locator(f"#{table} tbody td:nth-child({index})")


def names(page, table="table"):
    return column(page, 1, table).locator("a")


def test_find_why_a_pool_fails(page, demo):
    page.goto(demo.url)
    expect(page.get_by_text("Simulated data")).to_be_visible()
    expect(page.locator("#age")).to_have_text(re.compile(r"^\d+\ss$"))
    page.get_by_role("link", name="Pools", exact=True).click()
    page.get_by_label("Status", exact=True).select_option("degraded")
    expect(names(page)).to_have_text(["H100 training"])
    names(page).click()
    expect(page.locator("main > .notice")).to_contain_text("guaranteed 16 GPUs")
    expect(page.locator("main > .notice")).to_contain_text("15 are healthy")
    expect(column(page, 1, "conditions").first).to_have_text("GuaranteesFit")
    page.locator("#tabs").get_by_role("link", name="Cards").click()
    page.get_by_label("Health", exact=True).select_option("failed")
    expect(page.locator("#table tbody tr")).to_have_text([re.compile("h100-2.*research/pretrain")])
    names(page).click()
    expect(page.locator("#incidents")).to_contain_text("Next: replace")


def test_go_from_a_queue_to_why_its_job_waits(page, demo):
    page.goto(f"{demo.url}/queues")
    page.get_by_role("link", name="experiments").click()
    expect(names(page, "running")).to_have_text(["research/ablation"])
    page.locator("#waiting").get_by_role("link", name="research/evaluate").click()
    expect(page.locator("#why h2")).to_contain_text("fragmented")
    expect(page.locator("#why")).to_contain_text("at most 2 on one node (h100-1)")


def test_a_workload_shows_use_against_allocation(page, demo):
    page.goto(f"{demo.url}/workload?namespace=product&name=finetune")
    expect(column(page, 3)).to_have_text(["4", "5", "6"])
    expect(column(page, 6)).to_contain_text(["active", "active", "idle for"])
    expect(column(page, 7).last).to_have_text("0%")
    expect(page.locator("main > .notice")).to_contain_text("1 of its 3 GPUs idle")


def test_unmeasured_use_is_not_shown_as_zero(page, demo):
    page.goto(f"{demo.url}/workload?namespace=research&name=ablation")
    expect(column(page, 7)).to_have_text([re.compile("^not measured: this card cannot")] * 2)
    expect(page.locator("#summary .key strong")).to_have_text(["\u2013", "\u2013", "0.86", "0"])


def test_search_sort_hide_and_export_are_all_in_the_address(page, demo):
    page.goto(f"{demo.url}/queues")
    table = page.locator("#table")
    table.get_by_role("searchbox").fill("KUEUE open")
    expect(names(page)).to_have_text(["product", "research"])
    table.get_by_role("link", name="Allocated", exact=True).click()
    expect(names(page)).to_have_text(["research", "product"])
    table.get_by_text("Columns").click()
    table.get_by_label("Hide Scheduler").click()
    expect(table.get_by_label("Show Scheduler")).to_be_focused()
    page.reload()
    expect(names(page)).to_have_text(["research", "product"])
    expect(table.get_by_role("columnheader", name="Scheduler")).to_have_count(0)
    with page.expect_download() as download:
        table.get_by_role("link", name="Export CSV").click()
    assert download.value.suggested_filename == "gputally-queues-simulated.csv"
    rows = csv.DictReader(io.StringIO(download.value.path().read_text("utf-8-sig")))
    assert [(r["name"], float(r["allocated_gpus"]), float(r["limit_gpus"])) for r in rows] == [
        ("research", 10, 16),
        ("product", 3, 10),
    ]
    page.go_back()
    expect(table.get_by_role("columnheader", name="Scheduler")).to_have_count(1)
    table.get_by_role("searchbox").fill("no such queue")
    table.get_by_role("link", name="Clear the search").click()
    expect(names(page)).to_have_count(9)
    expect(table.get_by_role("searchbox")).to_have_value("")


def test_unknown_sorts_last_both_ways(page, demo):
    for order, first in (("limit_gpus", "inference"), ("-limit_gpus", "research")):
        page.goto(f"{demo.url}/queues?sort={order}")
        expect(names(page).first).to_have_text(first)


def test_it_works_by_keyboard(page, demo):
    page.goto(f"{demo.url}/nodes")
    for key in ("Tab", "Enter", "Tab"):  # the link that skips the menu
        page.keyboard.press(key)
    page.keyboard.type("l40s-inf")
    expect(names(page)).to_have_text(["l40s-1", "l40s-2"])
    for key in ("Tab", "Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.get_by_label("Hide Pool")).to_be_visible()
    page.keyboard.press("Escape")
    expect(page.get_by_label("Hide Pool")).to_be_hidden()


def test_light_and_dark_follow_the_system_until_one_is_chosen(page, demo):
    page.emulate_media(color_scheme="dark")
    page.goto(demo.url)
    expect(page.locator("body")).to_have_css("background-color", "rgb(17, 20, 24)")
    page.get_by_label("Switch between light and dark").click()
    page.goto(f"{demo.url}/pools")
    expect(page.locator("body")).to_have_css("background-color", "rgb(244, 245, 247)")


def test_every_page_opens_and_fits_a_narrow_screen(page, demo):
    page.set_viewport_size({"width": 360, "height": 700})
    to_visit, seen, alike = [f"{demo.url}/"], set(), Counter()
    while to_visit:
        seen.add(address := to_visit.pop())
        # These pages differ only in the change that they try, and there is one for each workload.
        alike[form := re.sub(r"=[^&]*", "", address)] += 1
        if alike[form] > (3 if re.search(r"/(plan|fixes)\?", address) else 25):
            continue
        assert page.goto(address).status == 200, address
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, address
        beyond = "all => all.filter(cell => cell.getBoundingClientRect().right > 360).length"
        assert page.locator("td, th").evaluate_all(beyond) == 0, address
        found = page.locator("header a, #tabs a, main a[href]:not([data-stay], [download])")
        to_visit = sorted({*to_visit, *found.evaluate_all("all => all.map(a => a.href)")} - seen)
    kinds = {url.removeprefix(demo.url).partition("?")[0] for url in seen}
    assert kinds >= {"/", "/pool", "/queue", "/workload", "/node", "/incidents", "/idle"}


def test_the_map_has_every_card_with_more_than_colour(page, demo):
    page.goto(demo.url)
    expect(page.locator(".map .cell")).to_have_count(39)
    node = page.locator(".map a", has_text="h100-2")
    expect(node.locator(".cell")).to_have_text(list("AA!AAAIS"))
    page.get_by_role("link", name="Use", exact=True).click()
    expect(node.locator(".cell").last).to_have_attribute("title", "Card 7: 0%")
    expect(page.locator(".map a", has_text="a100-mig-1").locator(".cell")).to_have_text(["?", "?"])
    page.get_by_label("Has cards", exact=True).select_option("unhealthy")
    expect(page.locator(".map small")).to_have_text(["h100-2"])


def test_it_works_without_scripts(browser, demo):
    with browser.new_context(java_script_enabled=False) as context:
        page = context.new_page()
        page.goto(f"{demo.url}/pools")
        page.get_by_label("Compute mode", exact=True).select_option("mig")
        page.get_by_role("button", name="Apply").click()
        expect(names(page)).to_have_text(["a100-mig"])


def test_cards_as_json(demo):
    cards = demo.json("/api/v1/cards?node=t4-sliced-1")["items"]
    assert [(card["gpu"], card["states"]) for card in cards] == [
        (0, {"active": 0.25, "idle": 0.25, "free": 0.5}),
        (1, {"idle": 0.5, "free": 0.5}),
    ]
    held = [(holder["pod"], holder["memory_used_bytes"] / 2**20) for holder in cards[0]["holders"]]
    assert held == [("notebook-1", 3000), ("notebook-2", 5000)]
    assert [card["board_part_number"] for card in cards] == ["900-2G183-0000-001"] * 2
    assert len({card["serial_number"] for card in cards} - {""}) == 2
    assert len(demo.json("/api/v1/cards?pool=h100-training")["items"]) == 16
