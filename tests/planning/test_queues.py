"""Quota, order and gangs under Kueue, Volcano and KAI."""

import json

import pytest

from gputally.sim import manifests
from tests.planning.conftest import plan_of
from tests.support.asking import call, pick
from tests.support.objects import GPU, kueue_queue, make, node, pod, quota, write_dump
from tests.support.schedulers import QUEUED, flavor, job, kai_queue, priority_class, queue
from tests.support.tiers import ROOT

RECORDINGS = ROOT / "tests/data/schedulers"
EXPECTED = json.loads((RECORDINGS / "expected.json").read_text())
CLASSES = [priority_class("train", 50), priority_class("build", 100)]


def test_raising_kueues_quota_leads_to_what_the_real_kueue_then_did():
    after = json.loads((RECORDINGS / "kueue-priority-2-one-admitted.json").read_text())["items"]
    running = {
        item["metadata"]["ownerReferences"][0]["name"]
        for item in after
        if item["kind"] == "Pod" and item["spec"].get("nodeName")
    }
    expected = EXPECTED["kueue-priority-2-one-admitted.json"]
    found = plan_of(RECORDINGS / "kueue-priority-1-both-waiting.json", "--quota test=4")
    waiting = {name.partition("/")[2]: reason for name, reason in expected["waiting"].items()}
    assert found.outcomes == dict.fromkeys(running, "starts") | waiting
    allocated = sum(pool["after"]["allocated"] for pool in found["ledger"])
    assert allocated == expected["queues"]["test"]["allocated_gpus"]


@pytest.mark.parametrize("name", EXPECTED)
def test_with_no_change_nothing_starts_where_a_real_scheduler_had_settled(name):
    found = plan_of(RECORDINGS / name, "")
    waiting = {name.partition("/")[2]: why for name, why in EXPECTED[name]["waiting"].items()}
    assert found.outcomes == waiting
    assert all(pool["before"] == pool["after"] for pool in found["ledger"])


@pytest.mark.parametrize(
    ("name", "flags", "outcomes"),
    [
        ("kueue-backfill", "--quota test=7", {"sleep-big": "waiting_for_quota"}),
        ("kueue-backfill", "--quota test=8", {"sleep-big": "starts"}),
        ("kueue-borrowing", "--quota team-a=6", {"finetune": "starts"}),
        ("kueue-borrowing", "--remove team-b/notebook", {"finetune": "waiting_for_quota"}),
        ("kueue-fragmented", "--add-node gpu-1", {"whole-node": "starts"}),
        ("kueue-preempted", "--remove default/sleep-high", {"sleep-normal": "starts"}),
        (
            "kueue-strict-fifo",
            "--quota test=9",
            {"head": "waiting_for_quota", "small": "behind_head_of_line"},
        ),
        ("kueue-strict-fifo", "--quota test=10", {"head": "starts", "small": "waiting_for_quota"}),
        ("kueue-strict-fifo", "--quota test=11", {"head": "starts", "small": "starts"}),
        ("kueue-strict-fifo", "--remove default/head", {"small": "starts"}),
        ("volcano-capability", "--quota gpu-queue=2", {"second-gpu-job": "starts"}),
        ("volcano-capability", "--add-node gpu-1", {"second-gpu-job": "waiting_for_quota"}),
        ("volcano-gang", "--remove team-a/resident", {"ddp": "starts"}),
    ],
)
def test_other_changes_to_the_recorded_clusters(name, flags, outcomes):
    assert plan_of(RECORDINGS / f"{name}.json", flags).outcomes == outcomes


@pytest.mark.parametrize("scheduler", QUEUED)
def test_each_start_uses_up_quota_in_the_queues_order(plan, scheduler):
    cluster = [
        node("n1", 16),
        *CLASSES,
        *queue(scheduler, gpus=8),
        *job(scheduler, "holder", 8, on=["n1"]),
        *job(scheduler, "first", 4, created=1),
        *job(scheduler, "second", 6, created=2),
        *job(scheduler, "third", 2, 2, created=3),
    ]
    assert plan(cluster, "--remove ml/holder").outcomes == {
        "first": "starts",
        "second": "waiting_for_quota",
        "third": "starts",
    }


@pytest.mark.parametrize("scheduler", ["volcano", "kai"])
def test_a_gang_starts_whole_or_takes_nothing(plan, scheduler):
    cluster = [
        *(node(name) for name in ("n1", "n2")),
        *CLASSES,
        *queue(scheduler),
        pod("a", 8),
        pod("b", 8, "n2"),
        *job(scheduler, "gang", 4, 3, admitted=True),
        *job(scheduler, "later", 8, created=5, admitted=True),
    ]
    found = plan(cluster, "--remove ml/a")
    assert found.outcomes == {"gang": "waiting_for_gpus", "later": "starts"}
    assert found.row("gang")["pods_starting_at_most"] == 0
    found = plan(cluster, "--remove ml/a --remove ml/b")
    assert found.outcomes["gang"] == "starts"
    assert found.row("later", "still_waiting")


@pytest.mark.parametrize("scheduler", ["volcano", "kai"])
def test_queues_that_want_the_same_room_go_in_an_order_that_is_not_known(plan, scheduler):
    cluster = [node(), node("n2", 16, unschedulable=True), pod("holder", 8), *CLASSES]
    for name in "ab":
        cluster += [*queue(scheduler, name), *job(scheduler, name, 8, queue=name, admitted=True)]
    assert plan(cluster, "--remove ml/holder").outcomes == {"a": "order?", "b": "order?"}
    assert plan(cluster, "--uncordon n2").outcomes == {"a": "starts", "b": "starts"}


@pytest.mark.parametrize("scheduler", ["volcano", "kai"])
def test_a_gang_with_a_minimum_starts_with_as_many_pods_as_fit(plan, scheduler):
    cluster = [node(), pod("holder", 8), *CLASSES, *queue(scheduler)]
    cluster += job(scheduler, gpus=2, count=6, least=2, admitted=True)
    assert pick(
        plan(cluster, "--remove ml/holder").row("job", "starts"), "pods", "pods_starting"
    ) == (6, 4)


def test_work_that_kueue_admits_holds_its_quota_even_with_no_room(plan):
    cluster = [node(), pod("holder", 6), *queue("kueue", gpus=1)]
    cluster += [*job("kueue", "large", 4), *job("kueue", "small", 2, created=1)]
    found = plan(cluster, "--quota q=5")
    assert found.outcomes == {"large": "waiting_for_gpus", "small": "waiting_for_quota"}


def cohort(**spec):
    cluster = [node("n1", 32), flavor()]
    for name, nominal in (("owner", 8), ("borrower", 0)):
        cluster += kueue_queue(name, quota(nominal), cohortName="all", **spec)
    return [
        *cluster,
        *job("kueue", "holder", 8, on=["n1"], queue="borrower"),
        *job("kueue", "borrows", 8, queue="borrower", priority=10),
        *job("kueue", "owns", 8, queue="owner", created=9),
    ]


def test_in_a_cohort_work_within_its_own_quota_goes_first_unless_fair_sharing_is_on(plan):
    cluster = cohort()
    found = plan(cluster, "--remove ml/holder")
    assert found.outcomes == {"owns": "starts", "borrows": "waiting_for_quota"}
    for item in cluster:
        if item["kind"] == "ClusterQueue":
            item["status"] = {"fairSharing": {"weightedShare": 0}}
    assert plan(cluster, "--remove ml/holder").outcomes == {"owns": "order?", "borrows": "order?"}


def test_a_queue_that_reclaims_makes_its_work_uncertain(plan):
    found = plan(cohort(preemption={"reclaimWithinCohort": "Any"}))
    assert found.outcomes["owns"] == "preemption?"
    assert "ml/holder" in found.row("owns")["message"]


def test_an_admission_check_leaves_work_that_gets_its_quota_uncertain(plan):
    check = make(
        manifests.KUEUE, "AdmissionCheck", "budget", spec={"controllerName": "example.com/a"}
    )
    checks = {"admissionChecksStrategy": {"admissionChecks": [{"name": "budget"}]}}
    cluster = [node(), check, *queue("kueue", gpus=1, **checks), *job("kueue", gpus=4)]
    assert plan(cluster, "--quota q=2").outcomes == {"job": "exceeds_quota"}
    assert plan(cluster, "--quota q=4").outcomes == {"job": "admission_check?"}


def test_a_quota_of_several_flavors_must_be_named_and_decides_the_nodes(plan, tmp_path):
    groups = [{"flavors": [quota(0, name)[0]["flavors"][0] for name in "ab"]}]
    cluster = [*kueue_queue("q", groups), *job("kueue", gpus=4)]
    for name in "ab":
        cluster += [flavor(name, {"kind": name}), node(f"node-{name}", labels={"kind": name})]
    assert plan(cluster, "--quota q:b=4").row("job", "starts")["nodes"] == ["node-b"]
    refused = call("plan", "--from", write_dump(tmp_path / "two.json", *cluster), "--quota", "q=4")
    assert "there is q:a and q:b" in refused.stderr


def test_kais_quota_lets_work_start_that_cannot_be_preempted_but_leaves_the_limit(plan):
    work = job("kai", gpus=4, group={"priorityClassName": "build"})
    found = plan([node(), *CLASSES, kai_queue("q", 2), *work], "--quota q=4")
    assert found.outcomes == {"job": "starts"}
    found = plan([node(), *CLASSES, kai_queue("q", 2, limit=2), *work], "--quota q=4")
    assert found.outcomes == {"job": "exceeds_quota"}
    assert found["notes"] == ["The limit of queue q stays at 2 GPUs."]


@pytest.mark.parametrize("scheduler", QUEUED)
def test_only_under_kueue_does_an_evicted_pod_keep_its_quota(plan, scheduler):
    cluster = [node(), node("n2"), *CLASSES, *queue(scheduler, gpus=8)]
    cluster += job(scheduler, "moves", 4, 2, on=["n1", "n2"])
    moved = plan(cluster, "--drain n1").row("moves", "displaced")
    assert pick(moved, "pods", "fits_elsewhere", "nodes") == (1, True, ["n2"])
    found = plan([*cluster, *job(scheduler, gpus=4, created=1)], "--drain n1")
    if scheduler == "kueue":
        assert found.outcomes == {"job": "waiting_for_quota"}
    else:
        assert found.outcomes == {"job": "order?", "moves": "order?"}


def test_ending_one_pod_of_a_kueue_job_gives_back_its_room_and_not_its_quota(plan):
    cluster = [node(), *queue("kueue", gpus=8), *job("kueue", "holder", 4, 2, on=["n1", "n1"])]
    cluster += [*job("kueue", gpus=4), pod("plain", 0, "", "Pending", requests={GPU: 4})]
    found = plan(cluster, "--remove ml/holder-0")
    assert found.outcomes == {"job": "waiting_for_quota", "plain": "starts"}


def test_a_quota_below_the_lending_limit_is_refused_as_kueue_would(tmp_path):
    items = [node(), flavor(), *kueue_queue("q", quota(8, lendingLimit=6), cohortName="c")]
    dump = write_dump(tmp_path / "dump.json", *items)
    assert "below its lendingLimit of 6" in call("plan", "--from", dump, "--quota", "q=5").stderr
    assert call("plan", "--from", dump, "--quota", "q=6").returncode == 0
