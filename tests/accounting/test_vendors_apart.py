"""One vendor's cards never stand in for another's."""

import json

import pytest

from tests.support.asking import nonzero, pick
from tests.support.objects import (
    GPU,
    in_group,
    kueue_queue,
    make,
    node,
    pod,
    pod_group,
    quota,
    volcano_queue,
)

NPU = "huawei.com/Ascend910"
POOL = "karpenter.sh/nodepool"
LONG_AGO = {"creationTimestamp": "2020-01-01T00:00:00Z"}
NOW = {"creationTimestamp": "2020-01-02T00:00:00Z"}
NODES = (
    node("gpu", labels={POOL: "green"}),
    node("npu-1", labels={POOL: "red"}, capacity={NPU: 8}),
    node("npu-2", labels={POOL: "red"}, capacity={NPU: 8}),
)


def waiting(requests, metadata=LONG_AGO):
    return pod("job", on="", phase="Pending", requests=requests, metadata=metadata)


def holding(chips):
    return [pod(f"on-{n}", on=f"npu-{n}", requests={NPU: chips}, metadata=NOW) for n in (1, 2)]


@pytest.mark.parametrize(
    ("held", "asked", "reason"),
    [(8, 2, "waiting_for_gpus"), (5, 4, "fragmented"), (1, 16, "exceeds_capacity")],
)
def test_an_ascend_job_waits_in_the_ascend_pool_alone(saved, held, asked, reason):
    dump = saved(*NODES, *holding(held), waiting({NPU: asked}))
    why, pools = dump.why(), dump.pools()
    assert why["reason"] == reason
    assert "green" not in json.dumps(why)
    assert (pools["red"]["waiting_gpus"], pools["green"]["waiting_gpus"]) == (asked, 0)
    assert nonzero(pools["green"]["states"]) == {"free": 8}
    assert pools["red"]["states"]["stranded"] == (6 if reason == "fragmented" else 0)


def test_a_job_for_a_vendor_that_has_no_nodes_waits_in_no_pool(saved):
    dump = saved(*NODES, waiting({"amd.com/gpu": 1}))
    assert dump.why()["reason"] == "exceeds_capacity"
    assert {pool["waiting_gpus"] for pool in dump.pools().values()} == {0}


def test_an_nvidia_job_strands_no_ascend_chips(saved):
    dump = saved(
        *NODES,
        node("gpu-2", labels={POOL: "green"}),
        *(pod(f"on-{name}", 5, on=name, metadata=NOW) for name in ("gpu", "gpu-2")),
        waiting({GPU: 4}),
    )
    assert dump.pools()["green"]["states"]["stranded"] == 6
    assert nonzero(dump.pools()["red"]["states"]) == {"free": 16}


def test_volcano_borrows_by_vendor(saved):
    dump = saved(
        *NODES,
        volcano_queue("q", guarantee={"resource": {GPU: 4, NPU: 4}}, capability={GPU: 6, NPU: 10}),
        pod_group("group", "q", "Running", minMember=1),
        pod("a", on="npu-1", requests={NPU: 7}, metadata=in_group("group")),
    )
    figures = pick(dump.queues()["q"], "guaranteed_gpus", "limit_gpus", "borrowed_gpus")
    assert figures == (8, 16, 3)


@pytest.mark.parametrize(
    ("on", "requests", "limit"), [("npu-1", {NPU: 2}, 10), ("gpu", {GPU: 2}, None)]
)
def test_a_cap_on_one_vendor_is_no_limit_once_it_holds_anothers(saved, on, requests, limit):
    dump = saved(
        *NODES,
        volcano_queue("q", capability={NPU: 10}),
        pod_group("group", "q", "Running", minMember=1),
        pod("a", on=on, requests=requests, metadata=in_group("group")),
    )
    assert dump.queues()["q"]["limit_gpus"] == limit


def test_a_namespace_has_a_limit_for_each_vendor(saved):
    hard = {f"requests.{GPU}": "2", f"requests.{NPU}": "4"}
    limits = make("v1", "ResourceQuota", "cards", "ml", spec={"hard": hard}, status={"hard": hard})
    assert saved(*NODES, limits).queues()["ml"]["limit_gpus"] == 6


def test_a_flavor_without_labels_reaches_only_its_vendors_nodes(saved):
    dump = saved(*NODES, *kueue_queue("q", quota(12, resource=NPU)))
    assert pick(dump.queues()["q"], "bound_nodes", "pools") == (2, ["red"])
    assert dump.pools()["green"]["queues"] == []


def test_free_nvidia_cards_do_not_cover_a_guarantee_of_chips(saved):
    pools = saved(*NODES, volcano_queue("q", guarantee={"resource": {NPU: 20}})).pools()
    fits = {
        name: next(c["ok"] for c in pool["conditions"] if c["name"] == "GuaranteesFit")
        for name, pool in pools.items()
    }
    assert fits == {"green": True, "red": False}


def test_a_fraction_of_an_nvidia_card_does_not_wait_in_an_ascend_pool(saved):
    job = waiting({}, LONG_AGO | {"annotations": {"gpu-fraction": "0.5"}})
    pools = saved(*NODES, pod("a", 8, on="gpu"), job).pools()
    assert (pools["green"]["waiting_gpus"], pools["red"]["waiting_gpus"]) == (0.5, 0)


def test_a_request_is_sized_on_the_nodes_that_have_enough(saved):
    amd = "amd.com/gpu"
    dump = saved(node(capacity={amd: 8}), node("cpx", capacity={amd: 64}), waiting({amd: 56}))
    assert dump.why()["waiting_gpus"] == 7


def test_cards_under_two_names_count_once(saved):
    labels = {"nvidia.com/gpu.count": "4", "nvidia.com/gpu.replicas": "4"}
    both = node(labels=labels, capacity={GPU: 4, f"{GPU}.shared": 16})
    both["status"]["allocatable"] = both["status"]["capacity"] | {GPU: 3, f"{GPU}.shared": 12}
    [pool] = saved(both, pod("a", 1)).pools().values()
    assert nonzero(pool["states"]) == {"unhealthy": 1, "unmeasured": 1, "free": 2}
    assert pool["largest_fit_gpus"] == 2


def test_a_kueue_queue_has_a_flavor_for_each_vendor(saved):
    groups = [*quota(4, "cards"), *quota(6, "chips", resource=NPU)]
    flavors = saved(*NODES, *kueue_queue("q", groups)).queues()["q"]["flavors"]
    figures = [pick(flavor, "name", "guaranteed_gpus", "bound_nodes") for flavor in flavors]
    assert figures == [("cards", 4, 1), ("chips", 6, 2)]
