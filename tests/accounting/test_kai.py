"""KAI's priorities, charges, shards and queue trees."""

import pytest

from tests.support.asking import pick
from tests.support.objects import GPU, make, node, pod
from tests.support.schedulers import clock, job, kai_queue, only, priority_class

POOL = "kai.scheduler/node-pool"
CLASSES = [priority_class("low", 99), priority_class("high", 100), priority_class("build", 10)]
UNREAD = "which work can be preempted, since priorityclasses cannot be read"


def of_class(name, **spec):
    return {"group": {"priorityClassName": name, **spec}}


def in_pool(pool, item):
    item["metadata"]["labels"] = {POOL: pool} if pool else {}
    return item


def pooled_job(pool, name="job", gpus=1, **how):
    items = job("kai", name, gpus, **how)
    in_pool(pool, only(items, "PodGroup"))
    return items


@pytest.mark.parametrize(
    ("how", "default", "preemptible"),
    [
        (of_class("low"), None, True),
        (of_class("high"), None, False),
        (of_class("build"), None, True),
        (of_class("high", preemptibility="preemptible"), None, True),
        (of_class("low", preemptibility="non-preemptible"), None, False),
        ({"priority": 1000}, None, True),
        (of_class("absent"), None, True),
        (of_class("absent"), 100, False),
        ({}, 100, False),
        (of_class("low"), 100, True),
    ],
)
def test_the_groups_class_decides_whether_it_must_fit_the_quota(saved, how, default, preemptible):
    classes = CLASSES + ([priority_class("usual", default, globalDefault=True)] if default else [])
    waiting = job("kai", gpus=3, **how)
    found = saved(node(), pod("a", 8), *classes, kai_queue("q", 2), *waiting).why()
    assert found["reason"] == ("waiting_for_gpus" if preemptible else "exceeds_quota")
    assert (found["certain"], bool(found["options"])) == (True, preemptible)


@pytest.mark.parametrize(("holder", "reason"), [("low", "unknown"), ("high", "waiting_for_quota")])
def test_only_work_that_cannot_be_preempted_uses_up_that_quota(saved, holder, reason):
    found = saved(
        node(),
        *CLASSES,
        kai_queue("dept", 4),
        *(kai_queue(name, 4, parentQueue="dept") for name in ("q", "sibling")),
        *job("kai", "holder", 3, on=["n1"], queue="sibling", **of_class(holder)),
        *job("kai", gpus=2, **of_class("high")),
    ).why()
    assert found["reason"] == reason


@pytest.mark.parametrize(
    ("quota", "limit", "how", "reason", "unevaluated"),
    [
        (2, -1, of_class("train"), "waiting_for_gpus", [UNREAD]),
        (2, -1, of_class("inference"), "exceeds_quota", [UNREAD]),
        (3, -1, of_class("inference"), "waiting_for_gpus", []),
        (2, -1, {"priority": 100}, "exceeds_quota", [UNREAD]),
        (2, 2, of_class("train"), "exceeds_quota", []),
        (2, -1, of_class("inference", preemptibility="preemptible"), "waiting_for_gpus", []),
    ],
)
def test_unread_classes_are_named_only_if_they_could_decide(
    saved, quota, limit, how, reason, unevaluated
):
    waiting = job("kai", gpus=3, **how)
    found = saved(node(), pod("a", 8), kai_queue("q", quota, limit), *waiting).why()
    assert pick(found, "reason", "unevaluated") == (reason, unevaluated)


def test_work_that_is_certain_strands_cards(saved):
    holders = [pod("a", 4), pod("b", 4, "n2")]
    items = [node(), node("n2"), *holders, kai_queue("q"), *job("kai", gpus=8), clock(600)]
    for classes, stranded in ((CLASSES, 8), ([], 0)):
        [pool] = saved(*classes, *items).pools().values()
        assert pool["states"]["stranded"] == stranded


@pytest.mark.parametrize(
    ("profile", "count", "needed"), [("1g.10gb", 3, 3), ("3g.40gb", 1, 3), ("7g.80gb", 1, 7)]
)
def test_a_mig_instance_is_charged_by_its_compute_slices(saved, profile, count, needed):
    asked = {f"nvidia.com/mig-{profile}": count}
    found = saved(node(capacity=asked), kai_queue("q", limit=2), *job("kai", requests=asked)).why()
    assert found["numbers"] == {"needed": needed, "limit": 2}
    assert "compute slice" in found["message"]


def test_a_time_sliced_gpu_is_charged_as_a_whole_one(saved):
    labels = {f"{GPU}.count": "2", f"{GPU}.replicas": "4"}
    work = [*job("kai", "holder", on=["n1"]), *job("kai")]
    found = saved(node(labels=labels), kai_queue("q", limit=1), *work).why()
    assert found["numbers"] == {"needed": 1, "available": 0, "limit": 1}


@pytest.mark.parametrize(
    ("asked", "available"),
    [
        ({"allocationMode": "All"}, 3),
        ({"count": 2}, 2),
        ({"deviceClassName": "large-GPUs", "count": 3}, 1),
        ({"deviceClassName": "nic"}, None),
    ],
)
def test_what_a_claim_is_charged(saved, asked, available):
    request = {"name": "gpu", "exactly": {"deviceClassName": "gpu.nvidia.com", **asked}}
    spec = {"devices": {"requests": [request]}}
    claim = make("resource.k8s.io/v1", "ResourceClaim", "cards", "ml", spec=spec)
    claims = [{"name": "gpu", "resourceClaimName": "cards"}]
    holder = job("kai", "holder", requests={}, on=["n1"], resourceClaims=claims)
    found = saved(node(), kai_queue("q", limit=4), claim, *holder, *job("kai", gpus=4)).why()
    assert found["numbers"].get("available") == available


@pytest.mark.parametrize(("mig", "reason"), [(2, "no_matching_node"), (0, "unknown")])
def test_a_node_with_mixed_mig_gives_no_whole_card(saved, mig, reason):
    capacity = {GPU: 4} | ({"nvidia.com/mig-3g.40gb": mig} if mig else {})
    mixed = node(labels={"nvidia.com/mig.strategy": "mixed"}, capacity=capacity)
    found = saved(mixed, kai_queue("q"), *job("kai")).why()
    assert (found["reason"], "mixed MIG" in found["message"]) == (reason, bool(mig))
    beside = saved(mixed, node("n2"), pod("a", 8, "n2"), kai_queue("q"), *job("kai")).why()
    assert beside["reason"] == ("waiting_for_gpus" if mig else "unknown")


@pytest.mark.parametrize("state", [{"unschedulable": True}, {"ready": False}])
def test_no_toleration_opens_an_unavailable_node(saved, state):
    reserved = node(taints=[{"key": "team", "effect": "NoSchedule"}], **state)
    waiting = job("kai", tolerations=[{"operator": "Exists"}])
    found = saved(reserved, kai_queue("q", -1), *waiting).why()
    assert pick(found, "reason", "also") == ("nodes_unavailable", [])


@pytest.mark.parametrize(("pool", "own"), [("", "n1"), ("a", "n2")])
def test_a_shard_has_only_its_own_nodes(saved, pool, own):
    dump = saved(
        node(),
        node("n2", labels={POOL: "a"}),
        in_pool(pool, kai_queue("q", -1)),
        *pooled_job(pool, "holder", 8, on=[own]),
        *pooled_job(pool),
    )
    assert dump.queues()["q"]["bound_node_names"] == [own]
    assert dump.why()["remedy"] == f"It can start if work on {own} ends (ml/holder)."


def test_dropping_its_selector_does_not_take_it_out_of_its_shard(saved):
    nodes = [node(gpus=2), node("n2", labels={POOL: "a"})]
    found = saved(*nodes, kai_queue("q", -1), *job("kai", gpus=4)).why()
    assert found["reason"] == "no_matching_node"
    assert "selector" not in str([option["changes"] for option in found["options"]])


def test_nothing_is_promised_of_a_shard_that_has_shown_no_sign_of_life(saved):
    items = [node(labels={POOL: "a"}), pod("x", 8), in_pool("a", kai_queue("q", -1))]
    found = saved(*items, *pooled_job("a")).why()
    assert found["unevaluated"] == ["whether a KAI shard serves node pool a"]


@pytest.mark.parametrize(
    ("of_group", "of_queue", "of_parent", "named"),
    [("a", "", "", "queue q"), ("", "a", "a", "queue q"), ("a", "a", "b", "ancestor dept")],
)
def test_a_shard_sees_only_its_own_queues(saved, of_group, of_queue, of_parent, named):
    found = saved(
        node(),
        in_pool(of_parent, kai_queue("dept")),
        in_pool(of_queue, kai_queue("q", parentQueue="dept")),
        *pooled_job(of_group),
    ).why()
    assert pick(found, "reason", "certain") == ("queue_missing", True)
    assert named in found["message"]
    assert "node pool a" in found["message"]


def test_gpus_are_lent_only_within_a_shard(saved):
    found = saved(
        node(labels={POOL: "a"}),
        node("n2"),
        *(in_pool("a", kai_queue(name, 4)) for name in ("q", "neighbour")),
        kai_queue("stranger", 4),
        *pooled_job("a", gpus=6, on=["n1"]),
    ).queues()
    lent = {name: row["lent_gpus"] for name, row in found.items()}
    assert lent == {"q": 0, "neighbour": 2, "stranger": 0}


def test_a_missing_ancestor_drops_every_queue_below_it(saved):
    queues = [kai_queue("dept", parentQueue="gone"), kai_queue("q", parentQueue="dept")]
    found = saved(node(), pod("a", 8), *queues, *job("kai")).why()
    assert pick(found, "reason", "options") == ("queue_missing", [])
    assert "dept names the parent gone" in found["message"]


@pytest.mark.parametrize(("pool", "reason"), [("", "queue_stopped"), ("a", "unknown")])
def test_a_queue_runs_no_work_while_it_has_a_child_in_its_shard(saved, pool, reason):
    child = in_pool(pool, kai_queue("child", parentQueue="q"))
    assert saved(node(), kai_queue("q"), child, *job("kai")).why()["reason"] == reason


@pytest.mark.parametrize(("backoff", "reason"), [(1, "not_picked_up"), (-1, "waiting_for_gpus")])
def test_a_group_with_a_backoff_is_tried_once(saved, backoff, reason):
    items = job("kai", group={"schedulingBackoff": backoff})
    only(items, "PodGroup")["status"] = {"schedulingConditions": [{"nodePool": "default"}]}
    assert saved(node(), pod("a", 8), kai_queue("q"), *items).why()["reason"] == reason


@pytest.mark.parametrize("level", ["required", "preferred"])
def test_only_a_required_topology_is_left_unjudged(saved, level):
    topology = {"topologyConstraint": {"topology": "t", f"{level}TopologyLevel": "rack"}}
    found = saved(node(), pod("a", 8), kai_queue("q", -1), *job("kai", group=topology)).why()
    assert found["unevaluated"] == (["its required topology"] if level == "required" else [])
