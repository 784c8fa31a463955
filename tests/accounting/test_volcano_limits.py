"""A queue's real limit, and what stays in doubt because the scheduler's plugins cannot be seen."""

import pytest

from tests.support.asking import pick
from tests.support.objects import GPU, in_group, node, pod, pod_group, volcano_queue
from tests.support.schedulers import job, only


def guaranteed(gpus, deserved=None):
    return {"guarantee": {"resource": {GPU: gpus}}, "deserved": {GPU: deserved or gpus}}


def running(name, queue, gpus, count=1, least=None):
    return job("volcano", name, gpus, count, on=["n1"] * count, queue=queue, least=least)


def inqueue(name, queue, gpus):
    return pod_group(name, queue, "Inqueue", minResources={GPU: gpus})


@pytest.mark.parametrize(
    ("own", "gpus", "reason", "limit"),
    [
        ({}, 7, "exceeds_quota", 6),
        ({"capability": {GPU: 12}}, 7, "exceeds_quota", 6),
        ({"capability": {GPU: 3}}, 4, "exceeds_quota", 3),
        (guaranteed(4), 7, "exceeds_quota", 6),
        ({}, 6, "unknown", None),
        ({}, 17, "exceeds_capacity", None),
    ],
)
def test_an_idle_queues_guarantee_is_never_lent(saved, own, gpus, reason, limit):
    queues = [volcano_queue("idle", **guaranteed(10)), volcano_queue("q", **own)]
    found = saved(node(gpus=16), *queues, *job("volcano", gpus=gpus)).why()
    assert (found["reason"], found["numbers"].get("limit")) == (reason, limit)
    assert ("Guarantees keep 10 GPUs" in found["message"]) == (limit == 6)
    assert found["unevaluated"] == []


def test_a_guarantee_of_cpu_limits_the_others_too(saved):
    idle = volcano_queue("idle", guarantee={"resource": {"cpu": 60}})
    found = saved(node(), idle, volcano_queue("q"), *job("volcano", requests={"cpu": 8})).why()
    assert pick(found, "reason", "resource") == ("exceeds_quota", "cpu")


@pytest.mark.parametrize("state", [{"unschedulable": True}, {"ready": False}])
def test_an_unavailable_node_counts_in_the_total(saved, state):
    queues = [volcano_queue("idle", **guaranteed(8)), volcano_queue("q")]
    dump = saved(node(), node("n2", **state), pod("a", 4), *queues, *job("volcano", gpus=8))
    assert dump.why()["reason"] == "nodes_unavailable"


@pytest.mark.parametrize(
    ("resource", "reason"), [("cpu", "unknown"), ("memory", "unknown"), (GPU, "exceeds_quota")]
)
def test_a_capability_of_zero(saved, resource, reason):
    asking = job("volcano", requests={"cpu": 1, "memory": "1Gi", GPU: 1})
    dump = saved(node(), volcano_queue("q", capability={resource: 0}), *asking)
    assert dump.why()["reason"] == reason


@pytest.mark.parametrize(("least", "available", "held"), [(4, 1, 3), (1, 4, 3)])
def test_admission_does_not_count_elastic_pods(saved, least, available, held):
    """Four pods run and 3 GPUs are promised, of 8. Pods above the minimum are elastic."""
    found = saved(
        node(gpus=16),
        volcano_queue("q", capability={GPU: 8}),
        *running("busy", "q", 1, 4, least),
        inqueue("stuck", "q", 3),
        *job("volcano", gpus=5),
    ).why()
    assert pick(found["numbers"], "available", "held_unplaced") == (available, held)


def test_an_admitted_group_is_not_held_back_by_what_others_were_promised(saved):
    queue = volcano_queue("q", capability={GPU: 4})
    dump = saved(node(), queue, inqueue("stuck", "q", 3), *job("volcano", gpus=4, admitted=True))
    assert dump.why()["reason"] == "unknown"


def test_admission_goes_by_min_resources_and_not_by_the_pods(saved):
    group = pod_group("job", "q", "Pending", minResources={GPU: 6})
    waiting = pod("p", 1, "", "Pending", in_group("job"))
    found = saved(node(), volcano_queue("q", capability={GPU: 4}), group, waiting).why()
    assert found["numbers"] == {"needed": 6, "limit": 4}


def test_inqueue_groups_can_use_up_a_queue_that_declares_no_limit(saved):
    found = saved(node(), volcano_queue("q"), inqueue("stuck", "q", 6), *job("volcano", gpus=3))
    assert found.why()["numbers"] == {"needed": 3, "available": 2, "limit": 8, "held_unplaced": 6}


def test_a_gated_pod_holds_no_quota(saved):
    gated = job("volcano", "gated", 4, admitted=True, schedulingGates=[{"name": "a/b"}])
    dump = saved(node(), volcano_queue("q", capability={GPU: 4}), *gated, *job("volcano"))
    assert "held_unplaced" not in dump.why()["numbers"]


@pytest.mark.parametrize(("min_member", "unplaced"), [(1, 3), (2, 0)])
def test_a_running_group_holds_its_min_resources_while_it_has_its_minimum(
    saved, min_member, unplaced
):
    dump = saved(
        node(),
        volcano_queue("q", capability={GPU: 4}),
        pod_group("spark", "q", "Running", minMember=min_member, minResources={GPU: 4}),
        pod("driver", 1, metadata=in_group("spark")),
        *job("volcano"),
    )
    assert dump.queues()["q"]["unplaced_gpus"] == unplaced
    assert dump.why()["reason"] == ("waiting_for_quota" if unplaced else "unknown")


def test_a_queue_over_its_limit_must_give_back_the_excess_too(saved):
    queue = volcano_queue("q", capability={GPU: 2})
    found = saved(node(), queue, *running("busy", "q", 5), *job("volcano")).why()
    assert found["remedy"] == "Wait for other work to give back 4 GPUs."


def tree(**sibling):
    return [
        volcano_queue("root"),
        volcano_queue("other", parent="root", **guaranteed(10)),
        volcano_queue("team", parent="root", capability={GPU: 12}, **guaranteed(4, 6)),
        volcano_queue("sibling", parent="team", **sibling),
        volcano_queue("q", parent="team", deserved={GPU: 2}),
    ]


@pytest.mark.parametrize(("gpus", "limit"), [(9, 8), (8, None)])
def test_in_a_tree_only_siblings_guarantees_count(saved, gpus, limit):
    found = saved(node(gpus=16), *tree(**guaranteed(4)), *job("volcano", gpus=gpus)).why()
    assert found["numbers"].get("limit") == limit


def test_the_root_has_the_sum_of_its_children(saved):
    root = saved(node(gpus=16), *tree()).queues()["root"]
    assert pick(root, "guaranteed_gpus", "deserved_gpus", "limit_gpus") == (14, 16, None)


def test_work_in_a_parent_queue_never_starts_and_may_halt_the_rest(saved):
    others = job("volcano", "other", 2, queue="other")
    dump = saved(node(gpus=16), pod("a", 16), *tree(), *job("volcano", queue="team"), *others)
    assert pick(dump.why(), "reason", "certain") == ("queue_stopped", True)
    assert dump.why("other")["unevaluated"] == [
        "whether queue team halts Volcano's whole hierarchy"
    ]


def test_a_missing_parent_is_named(saved):
    found = saved(node(), volcano_queue("q", parent="gone"), *job("volcano")).why()
    assert found["reason"] == "queue_missing"
    assert "parent gone" in found["message"]


def contended(own_gpus, **rival):
    """The proportion plugin would give q half of the 8 GPUs. A pod in no queue fills the node."""
    return [
        node(),
        pod("outsider", 6 - own_gpus),
        volcano_queue("rival", **rival),
        volcano_queue("q"),
        *job("volcano", "rival", 2, 4, least=1, on=["n1"], queue="rival"),
        *running("own", "q", own_gpus),
        *job("volcano", admitted=True),
    ]


@pytest.mark.parametrize(
    ("own_gpus", "rival", "reason", "certain"),
    [
        (4, {}, "waiting_for_quota", True),
        (4, guaranteed(2), "waiting_for_quota", False),
        (4, {"deserved": {GPU: 2}}, "waiting_for_gpus", False),
        (1, {"deserved": {GPU: 2}}, "waiting_for_gpus", True),
    ],
)
def test_an_answer_is_certain_only_if_the_plausible_plugins_agree(
    saved, own_gpus, rival, reason, certain
):
    found = saved(*contended(own_gpus, **rival)).why()
    assert pick(found, "reason", "certain") == (reason, certain)
    assert bool(found["options"]) == (certain and reason == "waiting_for_gpus")
    assert all("proportion" in text and "capacity" in text for text in found["unevaluated"])


@pytest.mark.parametrize(("outsider", "certain"), [(1, True), (16, False)])
def test_a_plugin_that_would_have_admitted_it_is_ruled_out(saved, outsider, certain):
    """A hierarchy would admit it, unless the overcommit plugin finds the cluster too full."""
    queues = [volcano_queue("idle", **guaranteed(10, 12)), volcano_queue("q")]
    found = saved(node(gpus=16), pod("a", outsider), *queues, *job("volcano", gpus=8)).why()
    assert pick(found, "reason", "certain") == ("exceeds_quota", certain)
    assert ("Waiting will not help" in found["remedy"]) == certain


@pytest.mark.parametrize(
    ("promised", "outsider", "reason", "certain"),
    [
        (2, 10, "waiting_for_gpus", True),
        (3, 10, "waiting_for_gpus", False),
        (8, 1, "waiting_for_quota", False),
    ],
)
def test_other_queues_admitted_work_can_pass_the_overcommit_allowance(
    saved, promised, outsider, reason, certain
):
    found = saved(
        node(gpus=10),
        pod("a", outsider),
        *map(volcano_queue, ("q", "rival")),
        inqueue("stuck", "rival", promised),
        *job("volcano", gpus=4),
    ).why()
    assert pick(found, "reason", "certain") == (reason, certain)
    assert all("overcommit" in text for text in found["unevaluated"])


def test_no_start_is_promised_to_a_job_that_has_no_pod_group(saved):
    new = only(job("volcano"), "Job") | {"status": {}}
    found = saved(node(), pod("a", 8), volcano_queue("q"), new).why()
    assert pick(found, "reason", "options") == ("not_picked_up", [])


@pytest.mark.parametrize(("limit", "certain"), [(8, False), (1, True)])
def test_pods_that_do_not_exist_matter_unless_the_limit_decides(saved, limit, certain):
    group = pod_group("job", "q", "Pending", minResources={GPU: 2})
    found = saved(node(), pod("a", 8), volcano_queue("q", capability={GPU: limit}), group).why()
    assert pick(found, "certain", "options") == (certain, [])
