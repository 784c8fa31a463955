"""Huawei Ascend chips, whole and cut into vNPUs."""

import pytest

from tests.support.asking import nonzero, pick
from tests.support.objects import kueue_queue, node, pod, quota
from tests.support.pools import only_pool

CHIP_910, CHIP_310P = "huawei.com/Ascend910", "huawei.com/Ascend310P"
LABELS_910B3 = {
    "node.kubernetes.io/npu.chip.name": "910B3",
    "mind-cluster/npu-chip-memory": "64G",
    "servertype": "Ascend910B-20",
}


@pytest.mark.parametrize(
    ("resource", "labels", "model"),
    [
        (CHIP_910, LABELS_910B3, "Ascend910B3"),
        (CHIP_910, {"node.kubernetes.io/npu.chip.name": "Ascend910"}, "Ascend910"),
        (CHIP_910, {"servertype": "Ascend910B-20"}, "Ascend910B"),
        ("huawei.com/Ascend310", {}, "Ascend310"),
        (CHIP_310P, {"infer-card-type": "card-300i-duo"}, "Ascend310P"),
        ("huawei.com/Ascend310P-V", {}, "Ascend310P"),
        ("huawei.com/Ascend310P-VPro", {}, "Ascend310P"),
        ("huawei.com/Ascend310P-IPro", {}, "Ascend310P"),
        ("huawei.com/npu", {}, "Ascend"),
    ],
)
def test_each_unit_of_a_chip_resource_is_one_chip(saved, resource, labels, model):
    dump = saved(node(labels=labels, capacity={resource: 16}), pod("a", requests={resource: 3}))
    pool = only_pool(dump)
    assert pool["gpus"] == 16
    assert nonzero(pool["states"]) == {"unmeasured": 3, "free": 13}
    assert pool["vendors"] == {model: "ascend"}


def test_the_memory_label_is_per_chip(saved):
    dump = saved(
        node(labels=LABELS_910B3, capacity={CHIP_910: 8}), pod("a", requests={CHIP_910: 2})
    )
    assert only_pool(dump)["gpu_memory_bytes"] == {"total": 512 * 2**30, "allocated": 128 * 2**30}


def test_a_chip_that_is_not_allocatable_is_unhealthy(saved):
    faulty = node(labels=LABELS_910B3, capacity={CHIP_910: 8})
    faulty["status"]["allocatable"] = faulty["status"]["capacity"] | {CHIP_910: 7}
    assert nonzero(only_pool(saved(faulty))["states"]) == {"unhealthy": 1, "free": 7}


@pytest.mark.parametrize(
    ("resource", "labels", "share"),
    [
        ("huawei.com/Ascend910-5c.1cpu.16g", LABELS_910B3, 0.25),
        ("huawei.com/Ascend910-10c.3cpu.32g", {"mind-cluster/npu-chip-memory": "64G"}, 0.5),
        ("huawei.com/Ascend910-8c", {"servertype": "Ascend910-32"}, 0.25),
        ("huawei.com/Ascend310P-4c.3cpu.ndvpp", {"servertype": "Ascend310P-8"}, 0.5),
        ("huawei.com/Ascend310P-2c.1cpu", {"node.kubernetes.io/npu.chip.name": "310P3"}, 0.25),
    ],
)
def test_a_static_vnpu_is_its_part_of_a_chip(saved, resource, labels, share):
    dump = saved(node(labels=labels, capacity={resource: 8}), pod("a", requests={resource: 1}))
    assert pick(only_pool(dump), "gpus", "allocated_gpus") == (8 * share, share)
    assert only_pool(dump)["compute_modes"] == ["partitioned"]


def test_cores_outside_every_vnpu_are_stranded(saved):
    capacity = {CHIP_310P: 1, "huawei.com/Ascend310P-2c": 3}
    pool = only_pool(saved(node(labels={"servertype": "Ascend310P-8"}, capacity=capacity)))
    assert nonzero(pool["states"]) == {"free": 1.75, "stranded": 0.25}


def test_a_quota_of_vnpus_is_counted_in_chips(saved):
    vnpu = "huawei.com/Ascend910-5c.1cpu.16g"
    dump = saved(
        node(labels=LABELS_910B3, capacity={vnpu: 8}), *kueue_queue("q", quota(6, resource=vnpu))
    )
    assert dump.queues()["q"]["guaranteed_gpus"] == 1.5


@pytest.mark.parametrize(
    ("chip", "chips", "wanted", "certain"),
    [("910B3", 8, 4, True), ("910A", 8, 4, False), ("910B2", 16, 4, False), ("910A", 8, 8, True)],
)
def test_a_part_of_a_node_with_several_rings_gets_no_promise(saved, chip, chips, wanted, certain):
    server = node(labels={"node.kubernetes.io/npu.chip.name": chip}, capacity={CHIP_910: chips})
    waiting = pod("job", on="", phase="Pending", requests={CHIP_910: wanted}, schedulerName="other")
    waiting["status"]["conditions"] = [{"type": "PodScheduled", "status": "False"}]
    found = saved(server, pod("a", requests={CHIP_910: chips - 3}), waiting).why()
    assert found["reason"] == "waiting_for_gpus"
    assert any("go together" in text for text in found["unevaluated"]) is not certain
