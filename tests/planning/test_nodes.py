"""Changes to nodes and pods, under kube-scheduler."""

import gc
import json

import pytest

from gputally.model.cluster import Cluster
from tests.differential import objects as dra
from tests.support.asking import call, pick
from tests.support.objects import GPU, make, node, owned_by, pod, write_dump
from tests.support.schedulers import at, clock, job, only

HOST = "kubernetes.io/hostname"
REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"
APART = {
    "podAntiAffinity": {
        REQUIRED: [{"topologyKey": HOST, "labelSelector": {"matchLabels": {"app": "a"}}}]
    }
}


def host(name, gpus=8, labels=None, **spec):
    return node(name, gpus, {HOST: name} | (labels or {}), **spec)


def waiting(name, gpus, priority=0, created=0, labels=None, **spec):
    spec = {"preemptionPolicy": "Never"} | spec
    metadata = at(created) | {"labels": labels or {}}
    return pod(name, gpus, "", "Pending", metadata, priority=priority, **spec)


def of_a_set(name, gpus, on, **spec):
    return pod(f"{name}-0", gpus, on, metadata=owned_by("StatefulSet", name), **spec)


FULL = [host("n1"), pod("holder", 8)]


def test_each_start_uses_up_room_in_the_order_of_priority(plan):
    work = [waiting("first", 4, 30), waiting("second", 6, 20), waiting("third", 4, 10)]
    found = plan([*FULL, *work, waiting("last", 1)], "--remove ml/holder")
    assert found.outcomes == {
        "first": "starts",
        "second": "waiting_for_gpus",
        "third": "starts",
        "last": "waiting_for_gpus",
    }
    assert pick(found.row("first"), "nodes", "nodes_certain", "gpus") == (["n1"], True, 4)
    assert "ml/first" in found.row("second")["message"]
    assert found["version"] == 1


@pytest.mark.parametrize(
    ("now", "outcomes"),
    [(60, ("starts", "waiting_for_gpus")), (3600, ("order?", "order?"))],
)
def test_age_orders_pods_of_one_priority_only_until_the_scheduler_retries_them(plan, now, outcomes):
    work = [waiting("old", 8), waiting("new", 8, created=5), clock(now)]
    assert pick(plan([*FULL, *work], "--remove ml/holder").outcomes, "old", "new") == outcomes


def test_the_order_does_not_matter_where_all_fit(plan):
    work = [waiting(f"job-{number}", 2) for number in range(20)]
    assert set(plan([*FULL, *work], "--add-node n1:5").outcomes.values()) == {"starts"}
    assert set(plan([*FULL, *work], "--add-node n1:4").outcomes.values()) == {"order?"}


def test_many_pods_in_order_fill_many_nodes_exactly(plan):
    work = [waiting(f"job-{number:02}", 4, 100 - number) for number in range(30)]
    found = plan([*FULL, *work], "--add-node n1:14")
    assert [row["name"] for row in found["still_waiting"]] == ["job-28", "job-29"]
    assert (len(found["starts"]), found["uncertain"]) == (28, [])
    [pool] = found["ledger"]
    assert pick(pool["before"], "gpus", "allocated") == (8, 8)
    assert pick(pool["after"], "gpus", "allocated", "unallocated") == (120, 120, 0)


def test_what_depends_on_the_node_that_an_earlier_pod_gets_is_uncertain(plan):
    cluster = [*FULL, host("n2", 4), waiting("small", 4, 20), waiting("large", 8, 10)]
    found = plan(cluster, "--remove ml/holder")
    assert found.outcomes == {"small": "starts", "large": "scoring?"}
    assert not found.row("small")["nodes_certain"]
    assert "ml/small" in found.row("large")["message"]


def test_pods_that_start_are_held_to_each_others_rules(plan):
    first = waiting("first", 1, 20, labels={"app": "a"})
    second = waiting("second", 1, 10, affinity=APART)
    assert plan([*FULL, first, second], "--remove ml/holder").outcomes == {
        "first": "starts",
        "second": "placement_rules",
    }
    found = plan([*FULL, first, second], "--add-node n1:2")
    assert found.row("first", "starts")["nodes"] != found.row("second", "starts")["nodes"]


def test_a_job_of_which_only_some_pods_fit_still_waits_and_says_how_many_start(plan):
    found = plan([*FULL, *job("none", gpus=3, count=4), waiting("after", 3, -1)], "--add-node n1")
    assert found.outcomes == {"job": "waiting_for_gpus", "after": "waiting_for_gpus"}
    assert pick(found.row("job"), "pods", "pods_starting", "nodes") == (4, 2, ["n1-copy"])
    assert found["ledger"][0]["after"]["allocated"] == 8 + 6


def test_a_copy_is_well_has_its_own_name_and_runs_the_daemon_sets(plan):
    agent = pod("agent", requests={"cpu": 4}, metadata=owned_by("DaemonSet", "agent"))
    cluster = [host("n1", unschedulable=True, ready=False), agent]
    work = [
        waiting("fits", 0, 10, requests={GPU: 1, "cpu": 60}),
        waiting("too-large", 0, 20, requests={GPU: 1, "cpu": 61}),
        waiting("pinned", 1, nodeSelector={HOST: "n1"}),
    ]
    assert plan([*cluster, *work], "--add-node n1").outcomes == {
        "fits": "starts",
        "too-large": "host_resources",
        "pinned": "nodes_unavailable",
    }


def test_uncordoning_mends_nothing_else(plan):
    cluster = [host("n1", unschedulable=True), host("n2", unschedulable=True, ready=False)]
    assert plan([*cluster, waiting("job", 8)], "--uncordon n1").outcomes == {"job": "starts"}
    found = plan([*cluster, waiting("job", 8)], "--uncordon n2")
    assert found.outcomes == {"job": "nodes_unavailable"}
    assert found["notes"] == ["n2 is still not ready."]


def test_a_drain_displaces_all_but_daemon_sets_and_keeps_their_selectors(plan):
    cluster = [
        host("n1", labels={"zone": "a"}),
        host("n2", 4, {"zone": "b"}),
        of_a_set("moves", 2, "n1"),
        of_a_set("tied", 2, "n1", nodeSelector={"zone": "a"}),
        pod("bare", 2),
        pod("agent", requests={"cpu": 1}, metadata=owned_by("DaemonSet", "agent")),
    ]
    found = plan(cluster, "--drain n1")
    assert {r["name"]: pick(r, "fits_elsewhere", "reason") for r in found["displaced"]} == {
        "moves": (True, "fits_elsewhere"),
        "tied": (False, "nodes_unavailable"),
        "bare": (True, "not_recreated"),
    }
    assert found.outcomes == {}
    after = [
        pick(pool["after"], "allocated", "unallocated", "unavailable") for pool in found["ledger"]
    ]
    assert [sum(column) for column in zip(*after, strict=True)] == [2, 2, 8]


def test_displaced_pods_that_cannot_all_fit_are_uncertain(plan):
    cluster = [host("n1"), host("n2", 4), of_a_set("a", 4, "n1"), of_a_set("b", 4, "n1")]
    found = plan(cluster, "--drain n1")
    assert [row["fits_elsewhere"] for row in found["displaced"]] == [None, None]
    assert found.outcomes == {"a": "order?", "b": "order?"}


def test_work_that_could_preempt_is_uncertain_and_so_is_what_its_victims_leave(plan):
    urgent = waiting("urgent", 4, 100, preemptionPolicy="PreemptLowerPriority")
    found = plan([*FULL, urgent, waiting("other", 4), waiting("huge", 16)])
    assert found.outcomes == {
        "urgent": "preemption?",
        "other": "preemption?",
        "huge": "exceeds_capacity",
    }
    assert "ml/holder" in found.row("urgent")["message"]


def test_an_autoscaler_and_what_is_not_judged_leave_work_uncertain(plan):
    scaled = [host("n1", labels={"karpenter.sh/nodepool": "gpus"}), pod("holder", 8)]
    assert plan([*scaled, waiting("job", 8)]).outcomes == {"job": "autoscaler?"}
    assert plan([*scaled, waiting("job", 8)], "--remove ml/holder").outcomes == {"job": "starts"}
    volumes = [{"name": "data", "persistentVolumeClaim": {"claimName": "data"}}]
    found = plan([*FULL, waiting("job", 8, volumes=volumes)], "--remove ml/holder")
    assert found.outcomes == {"job": "not_judged?"}
    assert "persistentvolumeclaims" in found.row("job")["unevaluated"][0]


def test_a_resource_quota_gets_back_what_ends_and_limits_what_is_created(plan):
    limit = f"requests.{GPU}"
    quota = make(
        "v1", "ResourceQuota", "q", "ml", spec={"hard": {limit: 4}}, status={"used": {limit: 4}}
    )
    [refused, *_] = job("none", gpus=2, count=3)
    refused["status"] = {}
    cluster = [host("n1"), pod("holder", 4), quota, refused]
    assert plan(cluster, "--add-node n1").outcomes == {"job": "waiting_for_quota"}
    found = plan(cluster, "--remove ml/holder")
    assert pick(found.row("job", "still_waiting"), "pods", "pods_starting") == (3, 2)


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--remove ml/holdr", "ml/holdr. Did you mean ml/holder?"),
        ("--remove a/b/c/d", "NAMESPACE/NAME"),
        ("--drain n11", "there is no node n11. Did you mean n1?"),
        ("--uncordon gone", "there is no node gone"),
        ("--drain n1 --uncordon n1", "both drained and uncordoned"),
        ("--add-node n1:0", "a count from 1"),
        ("--add-node n1:two", "a count from 1"),
        ("--add-node n1:99999999999999999999", "at most 1000 nodes"),
        ("--quota team", "QUEUE=GPUS"),
        ("--quota team=-1", "a number from 0"),
        ("--quota team=nan", "a number from 0"),
        ("--quota team=8", "there is no ClusterQueue, Volcano or KAI queue team"),
        ("--submit absent.yaml", "cannot read absent.yaml"),
    ],
)
def test_a_wrong_change_gets_an_error_that_names_it(tmp_path, flags, words):
    result = call("plan", "--from", write_dump(tmp_path / "dump.json", *FULL), *flags.split())
    assert (result.returncode, result.stdout) == (1, "")
    assert words in result.stderr


def test_the_terminal_and_csv_show_the_same_plan(tmp_path):
    items = [*FULL, waiting("job", 4, 10), waiting("large", 8)]
    flags = ("plan", "--from", write_dump(tmp_path / "dump.json", *items), "--remove", "holder")
    text = call(*flags).stdout
    assert "Starts (1)\n  ml/job (Pod, 1 pod, 4 GPUs)\n      On n1.\n" in text
    assert "Still waiting (1)\n  ml/large (Pod, 1 pod, 8 GPUs): waiting_for_gpus\n" in text
    assert "8 → 4" in text
    rows = [line.split(",")[:3] for line in call(*flags, "-o", "csv").stdout.splitlines()]
    assert rows[1:] == [["starts", "ml", "job"], ["still_waiting", "ml", "large"]]


def test_a_drain_ends_all_of_a_job_that_does_not_retry(plan):
    holder = job("none", "holder", 8, 2, on=["n1", "n2"])
    only(holder, "Job")["spec"]["backoffLimit"] = 0
    found = plan([node("n1"), node("n2"), *holder, *job("none", "next", 8)], "--drain n1")
    assert found.outcomes == {"next": "starts"}
    assert found.row("holder", "displaced")["reason"] == "not_recreated"


def test_a_node_of_sliced_cards_leaves_plans_for_whole_cards_certain(plan):
    card = {"id": "GPU-a", "count": 10, "devmem": 16000, "devcore": 100, "health": True}
    register = {"hami.io/node-nvidia-register": json.dumps([card | {"type": "NVIDIA-T4"}])}
    nodes = [node("sliced", 10, annotations=register), node("n1", labels={"pool": "whole"})]
    whole = {"nodeSelector": {"pool": "whole"}}
    work = [*job("none", "a", 4, 20, **whole), *job("none", "b", 2, 20, created=1, **whole)]
    found = plan([*nodes, *work], "--add-node n1:19")  # They take 120 of 160 GPUs.
    assert found.outcomes == {"a": "starts", "b": "starts"}


@pytest.mark.parametrize(("cards", "fits"), [(2, False), (4, True)])
def test_a_drained_pod_needs_its_claims_devices_again(plan, cards, fits):
    holder = of_a_set("db", 0, "n1")
    items = [host("n1", 0), host("n2", 0), host("no-cards", 0), holder, *dra.SHARED]
    items.append(dra.claim_devices(holder, 4, [f"gpu-{index}" for index in range(4)]))
    items += [dra.resource_slice("n1", 4, "H100"), dra.resource_slice("n2", cards, "H100")]
    row = plan(items, "--drain n1").row("db", "displaced")
    assert (row["fits_elsewhere"], row["nodes"]) == (fits, ["n2"] if fits else [])


def test_a_plan_leaves_no_reference_cycle_that_holds_the_cluster(plan):
    """An aggregator seldom looks for cycles, so each such plan would cost a cluster's memory."""

    def clusters():
        return sum(isinstance(found, Cluster) for found in gc.get_objects())

    work = [pod("urgent", 4, "", "Pending", priority=10), waiting("later", 4)]
    gc.collect()
    gc.disable()
    try:
        before = clusters()
        assert plan([*FULL, host("n2", 4), *work], "--drain n1 --add-node n1:1").outcomes
        assert clusters() == before
    finally:
        gc.enable()


@pytest.mark.parametrize(
    ("label", "outcome"), [("topology.topolvm.io/node", "waiting_for_gpus"), ("pool", "starts")]
)
def test_a_copy_of_a_node_has_its_own_name_in_each_label_that_names_a_node(plan, label, outcome):
    pinned = waiting("job", 8, nodeSelector={label: "n1"})
    cluster = [host("n1", labels={label: "n1"}), pod("holder", 8), pinned]
    assert plan(cluster, "--add-node n1").outcomes == {"job": outcome}
