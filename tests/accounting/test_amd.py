"""AMD cards, whole and partitioned."""

import pytest

from tests.support.asking import nonzero, pick
from tests.support.objects import node, pod
from tests.support.pools import only_pool

AMD = "amd.com/gpu"
MI300X = {"amd.com/gpu.product-name": "AMD_Instinct_MI300X_OAM"}
MI300A = {"amd.com/gpu.product-name": "AMD_Instinct_MI300A"}
PARTITIONING = "amd.com/gpu.compute-memory-partition"


@pytest.mark.parametrize(
    ("labels", "resource", "advertised", "cards"),
    [
        (MI300X, AMD, 8, 8),
        (MI300X | {PARTITIONING: "spx_nps1"}, AMD, 8, 8),
        (MI300X | {PARTITIONING: "dpx_nps2"}, AMD, 16, 8),
        (MI300X | {PARTITIONING: "qpx_nps1"}, AMD, 32, 8),
        (MI300X | {PARTITIONING: "cpx_nps4"}, AMD, 8, 1),
        (MI300X | {"amd.com/compute-memory-partition": "cpx_nps1"}, AMD, 16, 2),
        (MI300A | {PARTITIONING: "cpx_nps1"}, AMD, 24, 4),
        (MI300X, "amd.com/cpx_nps4", 64, 8),
        (MI300X, "amd.com/dpx_nps1", 4, 2),
        (MI300X, "amd.com/spx_nps1", 8, 8),
        # Without the label, the number of devices or of their compute units can tell.
        (MI300X, AMD, 64, 8),
        ({}, AMD, 64, 8),
        (MI300X | {"amd.com/gpu.cu-count": "38"}, AMD, 16, 2),
        ({"amd.com/gpu.product-name": "AMD_Instinct_MI210"}, AMD, 10, 10),
    ],
)
def test_devices_are_counted_in_cards(saved, labels, resource, advertised, cards):
    dump = saved(
        node(labels=labels, capacity={resource: advertised}), pod("a", requests={resource: 1})
    )
    pool = only_pool(dump)
    assert pool["gpus"] == cards
    assert pool["allocated_gpus"] == pytest.approx(cards / advertised, abs=1e-4)
    assert pool["states"]["free"] == pytest.approx(cards - cards / advertised, abs=1e-4)


def test_one_node_can_have_whole_cards_and_partitions(saved):
    dump = saved(
        node(labels=MI300X, capacity={"amd.com/spx_nps1": 5, "amd.com/cpx_nps4": 24, AMD: 0}),
        pod("a", requests={"amd.com/spx_nps1": 2}),
        pod("b", requests={"amd.com/cpx_nps4": 4}),
    )
    pool = only_pool(dump)
    assert pick(pool, "gpus", "allocated_gpus") == (8, 2.5)
    assert pool["compute_modes"] == ["partitioned", "whole_card"]


@pytest.mark.parametrize(
    "labels",
    [
        MI300X,
        {"beta.amd.com/gpu.product-name.AMD_Instinct_MI300X_OAM": "8"},
        {"amd.com/gpu.device-id": "74a1"},
    ],
)
def test_the_model_is_read_from_each_form_of_label(saved, labels):
    pool = only_pool(saved(node(labels=labels, capacity={AMD: 8})))
    assert pool["vendors"] == {"Instinct-MI300X-OAM": "amd"}


@pytest.mark.parametrize(("devices", "total"), [(8, 8 * 192 * 2**30), (64, None)])
def test_the_memory_label_is_trusted_only_for_whole_cards(saved, devices, total):
    labels = MI300X | {"amd.com/gpu.vram": "192G"}
    pool = only_pool(saved(node(labels=labels, capacity={AMD: devices})))
    assert pool["gpu_memory_bytes"]["total"] == total


def test_the_partitions_of_a_faulty_card_are_one_unhealthy_card(saved):
    faulty = node(labels=MI300X | {PARTITIONING: "cpx_nps4"}, capacity={AMD: 64})
    faulty["status"]["allocatable"] = faulty["status"]["capacity"] | {AMD: 56}
    assert nonzero(only_pool(saved(faulty))["states"]) == {"unhealthy": 1, "free": 7}


@pytest.mark.parametrize(("devices", "unhealthy"), [(8, 2), (64, 0.25)])
def test_the_exporters_label_marks_devices_that_are_still_allocatable(saved, devices, unhealthy):
    labels = MI300X | {f"metricsexporter.amd.com.gpu.{n}.state": "unhealthy" for n in (0, 3)}
    pool = only_pool(saved(node(labels=labels, capacity={AMD: devices})))
    assert nonzero(pool["states"]) == {"unhealthy": unhealthy, "free": 8 - unhealthy}


def test_a_node_under_remediation_is_unavailable(saved):
    taints = [{"key": "amd-gpu-unhealthy", "effect": "NoSchedule"}]
    pool = only_pool(saved(node(labels=MI300X, capacity={AMD: 8}, taints=taints)))
    assert nonzero(pool["states"]) == {"unavailable": 8}
