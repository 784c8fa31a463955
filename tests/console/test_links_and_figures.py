"""Pages lead to all that they name, and their figures say what they are of. In Chromium."""

import re

import pytest
from playwright.sync_api import expect

from tests.aggregator.conftest import cluster  # noqa: F401
from tests.console.test_clusters import exported
from tests.console.test_demo import names

pytestmark = pytest.mark.xdist_group("console")

TROUBLE = """
objects: [{apiVersion: scheduling.volcano.sh/v1beta1, kind: Queue, metadata: {name: research}}]
jobs: [{namespace: ml, name: train, scheduler: volcano, queue: research}]
nodes:
  - name: gpu-1
    labels: {site: here}
    cards: [{profile: h100, count: 4}]
    pods:
      - namespace: ml
        name: train-0
        job: train
        containers:
          - {devices: [$gpu0, $gpu1], processes: [{card: 0, sm: 100}, {card: 1, sm: 100}]}
      - {namespace: ml, name: asleep, containers: [{devices: [$gpu2]}]}
      - {namespace: ml, name: intruder, containers: [{processes: [{card: 3, sm: 50}]}]}
    faults:
      - {kind: values, card: 0, values: {recovery_action: 3}}
      - {kind: values, card: 1, values: {sm_clock_mhz: 1400, clock_event_reasons: 4}}
"""


def cell(page, title, table="table"):
    return page.locator(f"#{table} td[data-title='{title}']")


def test_the_names_in_a_why_are_links_and_its_bytes_have_units(page, busy):
    page.goto(f"{busy.url}/workload?namespace=ml&name=hoarder")
    expect(page.locator("#why")).to_contain_text("3072 GiB of ephemeral-storage")
    page.goto(f"{busy.url}/queue?scheduler=none&name=ml")
    cell(page, "Why", "waiting").get_by_role("link", name="east-2").click()
    expect(page.locator("#drain")).to_contain_text("It is cordoned")
    page.goto(f"{busy.url}/workload?namespace=ml&name=twin&kind=Job")
    page.locator("#why").get_by_role("link", name="ml/train").first.click()
    expect(page.locator("h1")).to_contain_text("ml/train")
    page.goto(f"{busy.url}/workload?namespace=ml&name=greedy")
    page.locator("#why .lead").get_by_role("link", name="q", exact=True).click()
    expect(names(page, "running")).to_have_text(["ml/train"])


def test_a_queue_shows_all_who_hold_its_quota_and_a_parent_what_lies_below_it(page, busy):
    page.goto(f"{busy.url}/queue?scheduler=kueue&name=q")
    expect(names(page, "holding")).to_have_text(["ml/reserved"])
    expect(cell(page, "GPUs asked for", "holding")).to_have_text("3")
    page.goto(f"{busy.url}/queues?q=science")
    expect(page.locator("#table td").first).to_contain_text("2 queues below it: 3 allocated")
    names(page).click()
    expect(page.locator("#summary .facts")).to_contain_text("Allocated3")
    expect(names(page, "below")).to_have_text(["biology", "physics"])
    expect(names(page, "running")).to_have_text(["ml/collide"])


def test_trouble_is_shown_wherever_it_hurts_and_use_is_credited_to_whose_it_is(page, cluster):  # noqa: F811
    config = "suspicion: {straggler_seconds: 1}\nidle: {window_seconds: 1}\ncurrency: EUR\n"
    config += "pools: [{name: all, node_selector: site=here, price_per_gpu_hour: 3600}]"
    server = cluster(TROUBLE, config=config).aggregator
    page.goto(f"{server.url}/incidents?q=holding")
    expect(cell(page, "Where")).to_have_text("ml/train on gpu-1 card 1")
    cell(page, "Queue").get_by_role("link", name="research").click()
    expect(page.locator("#incidents")).to_contain_text("Its queue is research")
    page.locator("#summary").get_by_role("link", name="all").click()
    expect(page.locator("#incidents")).to_contain_text("Hurts ml/train (2 GPUs, queue research)")
    marked = page.locator("#table .degraded .cell")
    expect(marked).to_have_attribute("title", "Card 0: active")

    page.goto(server.url)
    expect(page.locator("#ledger .lead")).to_contain_text(
        "3 are allocated. All cards together do the work of 2.5 busy GPUs, and at least 0.5 of that"
        " is on cards that nobody was allocated."
    )
    expect(page.locator(".map .degraded")).to_have_count(1)
    page.goto(f"{server.url}/idle")
    expect(cell(page, "So far")).to_have_text(re.compile(r"≥\s[\d.]+\sEUR"))
    assert exported(server, "/idle?csv=")[0]["cost_at_least"] == "true"


def test_the_use_of_a_slice_is_told_from_that_of_its_card(page, demo):
    page.goto(f"{demo.url}/node?name=t4-sliced-1")
    words = page.locator("#cards li", has_text="notebook-1").inner_text()
    card, share = re.search(r"(\d+)% of the card, which is (\d+)% of its share", words).groups()
    assert int(share) == pytest.approx(4 * int(card), abs=2)  # It has one of four replicas.
    page.goto(f"{demo.url}/node?name=a100-mig-1")
    expect(page.locator("#cards")).to_contain_text("Use not measured: this card cannot report")
    expect(page.locator("#cards")).not_to_contain_text("no MIG activity")
