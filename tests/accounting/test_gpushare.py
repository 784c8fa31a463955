"""Aliyun's gpushare, from the API server's objects alone."""

import pytest

from tests.support.asking import call, nonzero, pick
from tests.support.objects import kueue_queue, node, quota
from tests.support.pools import holder, only_pool, waiting

MEMORY, COUNT = "aliyun.com/gpu-mem", "aliyun.com/gpu-count"


def on_card(name, index, amount, size):
    values = {"IDX": index, "POD": amount, "DEV": size}
    annotations = {f"ALIYUN_COM_GPU_MEM_{key}": str(value) for key, value in values.items()}
    return holder(name, {MEMORY: amount}, annotations)


@pytest.mark.parametrize("unit", [1, 1024])
def test_a_share_is_the_same_in_gib_and_in_mib(saved, unit):
    dump = saved(
        node(capacity={MEMORY: 32 * unit, COUNT: 2}),
        on_card("a", 0, 4 * unit, 16 * unit),
        on_card("b", 1, 8 * unit, 16 * unit),
        waiting({MEMORY: 14 * unit}),
        *kueue_queue("q", quota(24 * unit, resource=MEMORY)),
    )
    pool = only_pool(dump)
    assert pick(pool, "gpus", "allocated_gpus", "largest_fit_gpus") == (2, 0.75, 0.75)
    assert pool["gpu_memory_bytes"]["allocated"] == 12 * 2**30
    assert pick(dump.why(), "reason", "waiting_gpus", "certain") == ("fragmented", 0.875, True)
    assert dump.queues()["q"]["guaranteed_gpus"] == 1.5


def test_a_pod_never_gets_more_than_one_card(saved):
    assert only_pool(saved(node(capacity={MEMORY: 64, COUNT: 4})))["largest_fit_gpus"] == 1


@pytest.mark.parametrize(("cards", "certain"), [(1, True), (2, False)])
def test_only_a_node_with_one_card_needs_no_annotation(saved, cards, certain):
    holders = (holder(f"p{n}", {MEMORY: 12}) for n in range(cards))
    dump = saved(node(capacity={MEMORY: 16 * cards, COUNT: cards}), *holders, waiting({MEMORY: 9}))
    assert only_pool(dump)["allocated_gpus"] == 0.75 * cards
    assert pick(dump.why(), "reason", "certain") == ("waiting_for_gpus", certain)


def test_the_annotation_by_container_is_read(saved):
    split = holder(
        "a", {MEMORY: 20}, {"scheduler.framework.gpushare.allocation": '{"0":{"0":8,"1":12}}'}
    )
    labels = {"aliyun.accelerator/nvidia_name": "Tesla-T4", "aliyun.accelerator/nvidia_count": "2"}
    pool = only_pool(saved(node(labels=labels, capacity={MEMORY: 32}), split))
    assert pick(pool, "name", "allocated_gpus", "largest_fit_gpus") == ("Tesla-T4", 1.25, 0.5)


def test_memory_that_is_not_allocatable_is_an_unhealthy_card(saved):
    faulty = node(capacity={MEMORY: 48, COUNT: 3})
    faulty["status"]["allocatable"] = faulty["status"]["capacity"] | {MEMORY: 32}
    assert nonzero(only_pool(saved(faulty))["states"]) == {"unhealthy": 1, "free": 2}


def test_a_node_that_gives_no_count_of_cards_is_named(saved):
    dump = saved(node(capacity={MEMORY: 48}), waiting({MEMORY: 8}))
    assert dump.pools() == {}
    assert f"{MEMORY} on n1" in call("pools", *dump.flags).stderr
    assert pick(dump.why(), "waiting_gpus", "certain") == (None, False)
