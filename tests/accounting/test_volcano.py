import pytest

from tests.support.asking import pick
from tests.support.objects import GPU, in_group, node, pod, pod_group, volcano_queue
from tests.support.schedulers import job, only, queue


def deserved(dump):
    rows = dump.queues().items()
    return {name: pick(row, "deserved_gpus", "deserved_is_estimate") for name, row in rows}


def singles(name, count, running):
    return job("volcano", name, 1, count, least=1, on=["n1"] * running, admitted=True, queue=name)


@pytest.mark.parametrize(
    ("light", "asked", "expected"),
    [
        ({}, (10, 6), (10, 6)),
        ({}, (16, 16), (4, 12)),
        ({"capability": {GPU: 2}}, (16, 16), (2, 14)),
        ({"guarantee": {"resource": {GPU: 6}}}, (16, 16), (6, 10)),
    ],
)
def test_deserved_goes_by_weight_and_is_an_estimate(saved, light, asked, expected):
    dump = saved(
        node(gpus=16),
        volcano_queue("light", **light),
        volcano_queue("heavy", weight=3),
        *singles("light", asked[0], 1),
        *singles("heavy", asked[1], 1),
    )
    assert deserved(dump) == {"light": (expected[0], True), "heavy": (expected[1], True)}


def test_a_declared_share_is_an_estimate_only_where_the_cluster_cuts_it(saved):
    queues = [volcano_queue("a", deserved={GPU: 3}), volcano_queue("b", deserved={GPU: 20})]
    assert deserved(saved(node(), *queues)) == {"a": (3, False), "b": (8, True)}


def test_with_no_nodes_a_share_is_not_known(saved):
    assert deserved(saved(volcano_queue("a"), *singles("a", 2, 1))) == {"a": (None, True)}
    assert deserved(saved(volcano_queue("a", deserved={GPU: 3}))) == {"a": (3, False)}


def test_an_admitted_group_still_takes_the_fair_share_test(saved):
    queues = [volcano_queue("a"), volcano_queue("b")]
    found = saved(node(), *queues, *singles("a", 8, 4), *singles("b", 8, 3)).why("a")
    assert pick(found, "reason", "resource") == ("waiting_for_quota", GPU)
    assert found["numbers"] == {"needed": 1, "available": 0, "used": 4, "deserved": 4}


def test_a_pending_groups_pods_are_asked_for_once(saved):
    """Queue b asks for 2, which leaves queue a the other 6."""
    dump = saved(
        node(),
        volcano_queue("a"),
        volcano_queue("b"),
        *job("volcano", gpus=6, queue="a"),
        pod_group("g", "b", "Pending", minResources={GPU: 2}),
        pod("p", 2, "", "Pending", in_group("g")),
    )
    assert dump.why()["reason"] == "unknown"


def test_a_hierarchy_counts_nothing_twice(saved):
    def guaranteed(gpus):
        return {"guarantee": {"resource": {GPU: gpus}}, "deserved": {GPU: 12}}

    dump = saved(
        node(gpus=16),
        volcano_queue("team", {"allocated": {GPU: 11}}, capability={GPU: 12}, **guaranteed(8)),
        volcano_queue("a", parent="team", **guaranteed(4)),
        volcano_queue("b", parent="team", **guaranteed(4)),
        *singles("a", 9, 9),
        *singles("b", 2, 2),
        *job("volcano", gpus=2, queue="b"),
    )
    keys = ("allocated_gpus", "borrowed_gpus", "deserved_gpus", "has_children")
    assert {name: pick(row, *keys) for name, row in dump.queues().items()} == {
        "team": (0, 0, 12, True),
        "a": (9, 5, 12, False),
        "b": (2, 0, 12, False),
    }
    assert dump.why()["numbers"] == {"needed": 2, "available": 1, "limit": 12}
    assert "queue team" in dump.why()["message"]


@pytest.mark.parametrize(("phase", "unplaced"), [("Unknown", 0), ("Inqueue", 2), ("Pending", 0)])
def test_a_gang_that_is_partly_placed(saved, phase, unplaced):
    gang = job("volcano", gpus=2, count=4, on=["n1"] * 3)
    only(gang, "PodGroup")["status"]["phase"] = phase
    dump = saved(node(), pod("a", 1), *queue("volcano"), *gang)
    row = dump.queues()["q"]
    assert pick(row, "allocated_gpus", "waiting_gpus", "unplaced_gpus") == (6, 2, unplaced)
    assert pick(row["line"][0], "placed_pods", "unplaced_pods") == (3, 1)
    assert pick(dump.why()["numbers"], "needed", "available") == (2, 1)


def test_what_a_group_asks_for_and_is_not_evaluated(saved):
    group = {"subGroupPolicy": [{"name": "a"}], "networkTopology": {"highestTierAllowed": 1}}
    found = saved(node(), *queue("volcano"), *job("volcano", group=group)).why()
    assert found["unevaluated"] == ["its network topology", "its subGroupPolicy"]


def test_a_group_with_no_pods_names_the_resource_that_limits_it(saved):
    asked = {GPU: 2, "memory": "64Gi", "pods": 2, "requests.memory": "64Gi"}
    dump = saved(
        node(),
        *queue("volcano", more={"memory": "32Gi"}),
        pod_group("job", "q", "Pending", minMember=2, minResources=asked),
    )
    found = dump.why()
    assert pick(found, "reason", "resource", "waiting_gpus") == ("exceeds_quota", "memory", 2)
    assert found["numbers"] == {"needed": 64 * 2**30, "limit": 32 * 2**30}


def test_groups_that_hold_quota_with_no_pods_are_counted(saved):
    dump = saved(
        node(),
        *queue("volcano", gpus=6),
        *(pod_group(f"left-{n}", "q", "Inqueue", minResources={GPU: 2}) for n in range(3)),
        pod_group("done", "q", "Completed", minResources={GPU: 2}),
        *job("volcano"),
    )
    keys = ("podless_workloads", "unplaced_gpus", "allocated_gpus")
    assert pick(dump.queues()["q"], *keys) == (3, 6, 0)
    assert dump.why()["reason"] == "waiting_for_quota"
    assert dump.why()["numbers"]["held_unplaced"] == 6
    assert "holds quota" in dump.why("left-0")["message"]
