"""Koordinator's shares, from the API server's objects alone."""

import json

import pytest

from tests.support.asking import nonzero, pick
from tests.support.objects import GPU, kueue_queue, make, node, quota
from tests.support.pools import holder, only_pool, waiting

PERCENT, CORES, SHARED = (f"koordinator.sh/gpu{end}" for end in ("", "-core", ".shared"))
MEMORY, RATIO = "koordinator.sh/gpu-memory", "koordinator.sh/gpu-memory-ratio"
ALLOCATED = "scheduling.koordinator.sh/device-allocated"
NPU_CORE = "huawei.com/npu-core"


def shared_node(cards=2, more=None, vendor="nvidia", model="Tesla-T4"):
    capacity = dict.fromkeys((PERCENT, CORES, RATIO, SHARED), 100 * cards)
    labels = {"node.koordinator.sh/gpu-model": model, "node.koordinator.sh/gpu-vendor": vendor}
    return node(labels=labels, capacity=capacity | {MEMORY: f"{16 * cards}Gi"} | (more or {}))


def device(*healthy):
    resources = {CORES: "100", RATIO: "100", MEMORY: "16Gi"}
    cards = [
        {"type": "gpu", "id": f"GPU-{n}", "minor": n, "health": health, "resources": resources}
        for n, health in enumerate(healthy)
    ]
    adapter = {"type": "rdma", "id": "0000:1f:00.0", "minor": 0, "health": True}
    spec = {"devices": [*cards, adapter]}
    return make("scheduling.koordinator.sh/v1alpha1", "Device", "n1", spec=spec)


def on_cards(name, minors, per_card, requests=None):
    cards = [{"minor": minor, "resources": per_card} for minor in minors]
    annotation = json.dumps({"gpu": cards, "rdma": [{"minor": 0, "resources": {"x/rdma": "1"}}]})
    return holder(name, requests or per_card, {ALLOCATED: annotation})


@pytest.mark.parametrize(
    ("requests", "gpus"),
    [
        ({PERCENT: 30}, 0.3),
        ({CORES: 60, RATIO: 25}, 0.6),
        ({RATIO: 200}, 2),
        ({MEMORY: "4Gi"}, 0.25),
        ({SHARED: 2, CORES: 50, RATIO: 80}, 0.8),
        ({SHARED: 2, MEMORY: "16Gi"}, 1),
    ],
)
def test_a_request_is_sized_in_cards(saved, requests, gpus):
    full = on_cards("a", (0, 1), {CORES: "100", RATIO: "100"})
    why = saved(shared_node(), full, waiting(requests)).why()
    assert pick(why, "reason", "waiting_gpus") == ("waiting_for_gpus", pytest.approx(gpus))


@pytest.mark.parametrize(
    ("requests", "reason"),
    [
        ({RATIO: 60}, "fragmented"),
        ({RATIO: 50}, "unknown"),
        ({SHARED: 2, RATIO: 100}, "unknown"),
        ({SHARED: 3, RATIO: 30}, "exceeds_capacity"),
        ({MEMORY: "17Gi"}, "exceeds_capacity"),
        ({RATIO: 10, CORES: 10}, "waiting_for_gpus"),
        ({GPU: 1}, "waiting_for_gpus"),
    ],
)
def test_the_fit_is_judged_card_by_card(saved, requests, reason):
    halves = (on_cards(f"on-{n}", [n], {RATIO: "50", CORES: "100"}) for n in (0, 1))
    dump = saved(shared_node(more={GPU: 2}), *halves, waiting(requests))
    assert dump.why()["reason"] == reason


@pytest.mark.parametrize("resource", [GPU, "amd.com/gpu"])
def test_a_whole_card_with_the_annotation_counts_once(saved, resource):
    vendor = resource.partition(".")[0]
    dump = saved(
        shared_node(4, {resource: 4}, vendor),
        on_cards("both", (0, 1), {CORES: "100", RATIO: "100"}, requests={resource: 2}),
        holder("plain", {resource: 1}),
    )
    assert pick(only_pool(dump), "gpus", "allocated_gpus", "largest_fit_gpus") == (4, 3, 1)
    assert list(only_pool(dump)["vendors"].values()) == [vendor]


def test_an_annotation_for_rdma_alone_holds_no_card(saved):
    adapter = holder("a", {"koordinator.sh/rdma": 1}, {ALLOCATED: '{"rdma":[{"minor":0}]}'})
    assert only_pool(saved(shared_node(), adapter))["allocated_gpus"] == 0


def test_the_device_shows_the_unhealthy_cards_that_the_nodes_totals_leave_out(saved):
    holders = on_cards("hurt", [1], {RATIO: "50"}), on_cards("well", [2], {RATIO: "25"})
    pool = only_pool(saved(shared_node(2), device(True, False, True), *holders))
    assert nonzero(pool["states"]) == {"unhealthy": 1, "unmeasured": 0.25, "free": 1.75}
    assert pick(pool, "gpus", "allocated_gpus", "largest_fit_gpus") == (3, 0.75, 1.5)


def test_without_the_device_the_plugins_count_shows_them(saved):
    pool = only_pool(saved(shared_node(2, {GPU: 3})))
    assert nonzero(pool["states"]) == {"unhealthy": 1, "free": 2}


def test_an_unreadable_annotation_counts_by_the_request_and_makes_the_fit_uncertain(saved):
    broken = holder("a", {RATIO: 60}, {ALLOCATED: '{"gpu":'})
    dump = saved(shared_node(), broken, waiting({RATIO: 200}))
    assert only_pool(dump)["allocated_gpus"] == 0.6
    assert dump.why()["certain"] is False


@pytest.mark.parametrize(
    ("resource", "amount"), [(RATIO, 150), (CORES, 150), (PERCENT, 150), (MEMORY, "24Gi")]
)
def test_a_quota_is_counted_in_cards(saved, resource, amount):
    dump = saved(shared_node(), *kueue_queue("q", quota(amount, resource=resource)))
    assert dump.queues()["q"]["guaranteed_gpus"] == 1.5


def test_its_share_of_an_ascend_chip_is_by_ai_cores(saved):
    per_card = {NPU_CORE: "4", MEMORY: "4Gi"}
    dump = saved(
        shared_node(2, {NPU_CORE: 16}, "huawei", "Ascend-310P3"),
        on_cards("a", [0], per_card, requests=per_card | {SHARED: 1, "huawei.com/npu-cpu": 3}),
    )
    assert pick(only_pool(dump), "gpus", "allocated_gpus") == (2, 0.5)
    assert only_pool(dump)["vendors"] == {"Ascend-310P3": "ascend"}


@pytest.mark.parametrize(
    ("metadata", "certain"),
    [
        ({}, True),
        ({"labels": {"quota.scheduling.koordinator.sh/name": "team"}}, False),
        ({"annotations": {"scheduling.koordinator.sh/device-joint-allocate": "{}"}}, False),
    ],
)
def test_its_quotas_and_hints_are_not_judged(saved, metadata, certain):
    dump = saved(shared_node(1), on_cards("a", [0], {RATIO: "60"}), waiting({RATIO: 50}, metadata))
    assert pick(dump.why(), "reason", "certain") == ("waiting_for_gpus", certain)
