"""`gputally pools --from`: cards counted with no exporter."""

import pytest

from tests.support.asking import Dump
from tests.support.objects import GPU, node, pod

A100 = "NVIDIA-A100-SXM4-80GB"


@pytest.fixture
def pools(tmp_path):
    return lambda *items: Dump(tmp_path, items).pools()


def discovered(product, count, **more):
    values = {"product": product, "count": str(count)} | more
    return {f"{GPU}.{key}": value for key, value in values.items()}


def test_the_ledger_from_objects_alone(pools):
    pool = discovered(A100, 4) | {"eks.amazonaws.com/nodegroup": "big"}
    found = pools(
        node("n1", 4, pool),
        node("n2", 4, pool, unschedulable=True),
        node("n3", 4, pool, ready=False),
        node("n4", 1, discovered("Tesla-T4", 1)),
        node("cpu", capacity={"cpu": 8}),
        pod("a", 3),
        pod("b", 1, on="n2"),
        pod("c", 2, on="", phase="Pending", nodeSelector={"eks.amazonaws.com/nodegroup": "big"}),
    )
    assert {name: row["gpus"] for name, row in found.items()} == {"big": 12, "Tesla-T4": 1}
    states = {state: gpus for state, gpus in found["big"]["states"].items() if gpus}
    assert states == {"unmeasured": 4, "unavailable": 7, "free": 1}
    assert found["big"]["busy_gpus"] is None
    assert (found["big"]["waiting_gpus"], found["Tesla-T4"]["waiting_gpus"]) == (2, 0)


HAMI_JSON = '[{"id":"GPU-a","count":10,"type":"NVIDIA A10"},{"id":"GPU-b","type":"NVIDIA A10"}]'
GKE = "cloud.google.com/gke-"


@pytest.mark.parametrize(
    ("described", "model", "cards"),
    [
        ({"gpus": 8, "labels": discovered("Tesla-T4-SHARED", 2, replicas="4")}, "Tesla-T4", 2),
        ({"gpus": 14, "labels": discovered(f"{A100}-MIG-1g.10gb", 14)}, A100[7:], 2),
        ({"gpus": 8, "labels": discovered(f"{A100}-MIG-1g.20gb-SHARED", 8)}, A100[7:], 2),
        ({"gpus": 16, "labels": discovered(f"{A100}-MIG-3g.40gb", 16)}, A100[7:], 8),
        ({"capacity": {GPU: 1, "nvidia.com/mig-3g.40gb": 1, "nvidia.com/mig-1g.10gb": 4}}, "", 2),
        ({"gpus": 20, "annotations": {"hami.io/node-nvidia-register": HAMI_JSON}}, "A10", 2),
        (
            {
                "gpus": 6,
                "labels": {
                    f"{GKE}accelerator": "nvidia-l4",
                    f"{GKE}max-shared-clients-per-gpu": "3",
                },
            },
            "L4",
            2,
        ),
    ],
)
def test_physical_cards_behind_what_is_advertised(pools, described, model, cards):
    found = pools(node(**described))
    assert {name: row["gpus"] for name, row in found.items()} == {model or "unknown": cards}


@pytest.mark.parametrize(
    ("product", "capacity", "held"),
    [
        ("L40S", {GPU: 0, f"{GPU}.shared": 0}, 1),  # a kubelet that has just restarted
        ("L40S", {GPU: 7, f"{GPU}.shared": 0}, 1),
        ("L40S-SHARED", {GPU: 64, f"{GPU}.shared": 0}, 1 / 8),  # the other name is no longer used
    ],
)
def test_a_resource_at_zero_does_not_change_what_a_gpu_means(queues, product, capacity, held):
    labels = {f"{GPU}.product": product, f"{GPU}.count": "8", f"{GPU}.replicas": "8"}
    found = queues(node(labels=labels, capacity=capacity), pod("train"))
    assert found["ml"]["allocated_gpus"] == held
