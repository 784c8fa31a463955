"""Ascend chips that a scheduler slices: dynamic vNPUs, soft sharing and HAMi."""

import json

import pytest

from tests.support.asking import nonzero, pick
from tests.support.objects import kueue_queue, node, quota
from tests.support.pools import holder, only_pool, waiting

CORE, CHIP, REAL = "huawei.com/npu-core", "huawei.com/Ascend910", "huawei.com/AscendReal"
SOFT = {
    "huawei.com/scheduler.chip1softsharedev.enable": "true",
    "mind-cluster/npu-chip-memory": "64G",
}
HBM_QUOTA = "huawei.com/scheduler.softShareDev.hbmQuota"
POLICY = "huawei.com/scheduler.softShareDev.policy"


def dynamic_node(chips=4):
    return node(labels={"servertype": "Ascend310P-8"}, capacity={CORE: 8 * chips})


def test_dynamic_vnpus_are_counted_by_their_ai_cores(saved):
    dump = saved(
        dynamic_node(),
        holder("cut", {CORE: 2}, {CORE: "0-vir02"}),
        holder("whole", {CORE: 16}, {CORE: "1,2"}),
        *kueue_queue("q", quota(12, resource=CORE)),
    )
    assert pick(only_pool(dump), "gpus", "allocated_gpus", "largest_fit_gpus") == (4, 2.25, 1)
    assert only_pool(dump)["vendors"] == {"Ascend310P": "ascend"}
    assert dump.queues()["q"]["guaranteed_gpus"] == 1.5


@pytest.mark.parametrize(
    ("cores", "reason", "certain"),
    [(8, "fragmented", True), (16, "waiting_for_gpus", True), (12, "exceeds_capacity", True)],
)
def test_a_dynamic_vnpu_must_fit_one_chip(saved, cores, reason, certain):
    dump = saved(
        dynamic_node(2),
        holder("a", {CORE: 2}, {CORE: "0-vir02"}),
        holder("b", {CORE: 4}, {REAL: "Ascend310P-4c-116-1"}),
        waiting({CORE: cores}),
    )
    assert pick(dump.why(), "reason", "waiting_gpus", "certain") == (reason, cores / 8, certain)


def test_the_rest_of_a_vnpus_template_is_not_judged(saved):
    dump = saved(dynamic_node(1), holder("a", {CORE: 8}, {CORE: "0"}), waiting({CORE: 2}))
    assert pick(dump.why(), "reason", "certain") == ("waiting_for_gpus", False)


def test_fifty_units_are_half_a_soft_shared_chip(saved):
    dump = saved(
        node(labels=SOFT, capacity={CHIP: 200}),
        node("whole", labels={"karpenter.sh/nodepool": "whole"}, capacity={CHIP: 8}),
        holder("a", {CHIP: 50}, {REAL: "Ascend910-0", "huawei.com/kltDev": "Ascend910-1"}),
        holder("b", {CHIP: 60}, {CHIP: "Ascend910-1"}),
        waiting({CHIP: 70}),
    )
    pool = dump.pools()["Ascend910"]
    assert pick(pool, "gpus", "allocated_gpus", "largest_fit_gpus") == (2, 1.1, 0.5)
    assert pick(dump.why(), "reason", "waiting_gpus") == ("fragmented", 0.7)


def test_soft_sharing_also_sets_memory_aside(saved):
    large = holder("a", {CHIP: 10}, {REAL: "Ascend910-0", HBM_QUOTA: "49152", POLICY: "elastic"})
    labels = {HBM_QUOTA: "32768", POLICY: "fixed-share"}
    job = waiting({CHIP: 10}, {"labels": labels})
    dump = saved(node(labels=SOFT, capacity={CHIP: 100}), large, job)
    assert only_pool(dump)["allocated_gpus"] == 0.75
    assert pick(dump.why(), "reason", "waiting_gpus") == ("waiting_for_gpus", 0.5)
    assert "policy" in " ".join(dump.why()["unevaluated"])


def test_the_soft_sharing_label_alone_changes_nothing(saved):
    dump = saved(node(labels=SOFT, capacity={CHIP: 8}), holder("a", {CHIP: 2}))
    assert pick(only_pool(dump), "gpus", "allocated_gpus") == (8, 2)


def test_a_kai_fraction_never_fits_a_sliced_chip(saved):
    job = waiting({}, {"annotations": {"gpu-fraction": "0.5"}})
    assert saved(dynamic_node(), job).why()["reason"] == "exceeds_capacity"


def hami_node(model, mib, healthy=(True, True), annotations=None):
    chips = [
        {"id": f"chip-{n}", "count": 4, "devmem": mib, "devcore": 20, "type": model}
        | ({"health": True} if is_healthy else {})
        for n, is_healthy in enumerate(healthy)
    ]
    register = {f"hami.io/node-register-{model}": json.dumps(chips)}
    capacity = {f"huawei.com/{model}": 4 * len(chips)}
    return node(capacity=capacity, annotations=register | (annotations or {}))


def asks(model, mib=0, cores=0, chips=1):
    name = f"huawei.com/{model}"
    return nonzero({name: chips, f"{name}-memory": mib, f"{name}-core": cores})


def on_chip(model, chip, mib, cores=0):
    annotations = {
        f"hami.io/{model}-devices-allocated": f"chip-{chip},{model},{mib},{cores}:;",
        f"huawei.com/{model}": json.dumps([{"UUID": f"chip-{chip}"}]),
    }
    return holder(f"on-{chip}-{mib}", asks(model, mib, cores), annotations)


@pytest.mark.parametrize(
    "model",
    [f"Ascend{chip}" for chip in ("910A", "910B2", "910B3", "910B4", "910B4-1", "910C", "310P")],
)
def test_hamis_slices_are_counted_in_chips_and_not_in_slots(saved, model):
    dump = saved(
        hami_node(model, 32768, healthy=(True, True, False)),
        on_chip(model, 0, 8192),
        on_chip(model, 1, 8192, cores=50),
        *kueue_queue("q", quota(49152, resource=f"huawei.com/{model}-memory")),
    )
    pool = only_pool(dump)
    assert nonzero(pool["states"]) == {"unhealthy": 1, "unmeasured": 0.75, "free": 1.25}
    assert pool["vendors"] == {model: "ascend"}
    assert dump.queues()["q"]["guaranteed_gpus"] == 1.5


@pytest.mark.parametrize(
    ("requests", "mode", "reason", "gpus"),
    [
        (asks("Ascend910B3", 32768), "", "fragmented", 0.5),
        (asks("Ascend910B3", 20000), "", "fragmented", 0.5),
        (asks("Ascend910B3", 16384), "", "unknown", 0.25),
        (asks("Ascend910B3"), "", "waiting_for_gpus", 1),
        (asks("Ascend910B3", 20480, cores=10), "hami-core", "fragmented", 0.3125),
        (asks("Ascend910B4", 8192), "", "exceeds_capacity", None),
    ],
)
def test_hami_rounds_memory_up_to_a_template_unless_it_slices_in_software(
    saved, requests, mode, reason, gpus
):
    dump = saved(
        hami_node("Ascend910B3", 65536, annotations={"hami-vnpu-core": "true"}),
        *(on_chip("Ascend910B3", chip, mib) for chip in (0, 1) for mib in (16384, 32768)),
        waiting(requests, {"annotations": {"huawei.com/vnpu-mode": mode}}),
    )
    assert pick(dump.why(), "reason", "waiting_gpus") == (reason, gpus)


def test_hami_keeps_a_pod_off_the_chips_that_it_bars(saved):
    job = waiting(asks("Ascend910B3"), {"annotations": {"hami.io/use-Ascend910B3-uuid": "chip-0"}})
    dump = saved(hami_node("Ascend910B3", 65536), on_chip("Ascend910B3", 0, 16384), job)
    assert dump.why()["reason"] in ("waiting_for_gpus", "fragmented")


def test_huaweis_own_plugin_counts_chips_under_hamis_name(saved):
    plain = node(
        "plain", labels={"karpenter.sh/nodepool": "plain"}, capacity={"huawei.com/Ascend310P": 8}
    )
    pools = saved(hami_node("Ascend310P", 21527), plain).pools()
    assert (pools["Ascend310P"]["gpus"], pools["plain"]["gpus"]) == (2, 8)


def test_a_dynamic_vnpu_is_short_of_cores_and_not_of_memory(saved):
    dump = saved(dynamic_node(1), holder("a", {CORE: 2}, {CORE: "0-vir02"}), waiting({CORE: 8}))
    message = dump.why()["message"]
    assert "75% of its cores left" in message
    assert "memory" not in message
