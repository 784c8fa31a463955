"""Work that more than one scheduler, quota or doubt bears on."""

import pytest

from gputally.analysis.waiting.would_start import WaitingLine
from gputally.cli.sources import join_without_exporters, load_dump
from gputally.config.loading import ConfigFile
from gputally.model.cluster import QueueId
from tests.support import lifecycle
from tests.support.asking import call, nonzero, pick
from tests.support.kueue import queue_of, work
from tests.support.objects import GPU, make, node, pod
from tests.support.schedulers import at, clock, flavor, job, only, priority_class, queue, without

PLACERS = ("volcano", "kai")
LATER = (clock(7200), priority_class("train", 50))
CLAIM = [{"name": "data", "persistentVolumeClaim": {"claimName": "data"}}]
NO_GPUS = "0/1 nodes are available: 1 Insufficient nvidia.com/gpu."


def would_start(dump, queues=()):
    """Names the work that could start if ml/big-0 gave up its GPUs on the first node."""
    waiting = join_without_exporters(load_dump(dump.flags[1]), ConfigFile(None)).waiting
    line = WaitingLine(waiting.facts.model, waiting.waits)
    return [found.name for found in line.would_start({0: {("ml", "big-0"): 1.0}}, queues).first]


def refused_pod(message, labels=None, **spec):
    waiting = pod("job", 1, "", "Pending", at(0) | {"labels": labels or {}}, **spec)
    refusal = {"type": "PodScheduled", "status": "False", "message": message}
    waiting["status"]["conditions"] = [refusal]
    return waiting


def admitted_to(placer):
    """Kueue has admitted a job of 4 GPUs to that scheduler, and each node has 3 free."""
    return [
        *(node("n1"), node("n2"), *LATER, *queue("kueue")),
        *job("none", "big", 5, 2, on=["n1", "n2"]),
        *without(job("kueue", gpus=4, admitted=True), "Pod"),
        *without(job(placer, gpus=4, admitted=True), "Job"),
    ]


@pytest.mark.parametrize("placer", PLACERS)
@pytest.mark.parametrize(
    ("second_queue", "reason"),
    [({}, "fragmented"), ({"gpus": 2}, "exceeds_quota"), ({"name": "other"}, "queue_missing")],
)
def test_work_under_two_schedulers_is_promised_room_only_if_both_let_it_start(
    saved, placer, second_queue, reason
):
    dump = saved(*admitted_to(placer), *queue(placer, **second_queue))
    causes = [cause["reason"] for cause in dump.why()["causes"]]
    assert causes == list(dict.fromkeys((reason, "fragmented")))
    [pool] = dump.pools().values()
    can_start = reason == "fragmented"
    assert nonzero(pool["states"]) == {"unmeasured": 10, "stranded" if can_start else "free": 6}
    assert would_start(dump) == (["job"] if can_start else [])


def test_the_doubt_of_one_scheduler_holds_for_the_other(saved):
    dump = saved(*without(admitted_to("kai"), "PriorityClass"), *queue("kai"))
    assert pick(dump.why(), "reason", "certain") == ("fragmented", False)
    assert [pool["states"]["stranded"] for pool in dump.pools().values()] == [0]
    assert would_start(dump) == []


def behind_big(**fields):
    return [node(), *queue("kueue", gpus=4), *work("big", 4, on=["n1"]), *work(**fields)]


@pytest.mark.parametrize(
    ("hard", "used", "reason", "starts"),
    [
        (8, 4, "waiting_for_quota", True),
        (3, 0, "waiting_for_quota", False),
        (1, 0, "exceeds_quota", False),
    ],
)
def test_queued_work_is_promised_no_start_that_a_resource_quota_would_refuse(
    saved, hard, used, reason, starts
):
    quota = lifecycle.resource_quota(f"requests.{GPU}", hard, used)
    dump = saved(*behind_big(gpus=2, count=2), quota)
    assert pick(dump.why(), "reason", "certain") == (reason, True)
    assert bool(would_start(dump, [QueueId("kueue", "q")])) == starts


@pytest.mark.parametrize(("name", "starts"), [("volcano", False), ("default-scheduler", True)])
def test_queued_work_is_promised_no_start_before_it_has_joined_its_second_queue(
    saved, name, starts
):
    dump = saved(*behind_big(gpus=4, schedulerName=name), *queue("volcano", "default", gpus=2))
    assert bool(would_start(dump, [QueueId("kueue", "q")])) == starts


@pytest.mark.parametrize(
    ("waiting", "named"),
    [
        (refused_pod("ml/job is queued", schedulerName="yunikorn"), "yunikorn"),
        (refused_pod("pod group is not ready", schedulerName="volcano"), "volcano"),
        (refused_pod(NO_GPUS, {"scheduling.x-k8s.io/pod-group": "g"}), "x-k8s.io/pod-group"),
        (refused_pod(NO_GPUS, schedulerName="bin-packing-profile"), None),
        (refused_pod("no available node", schedulerName="hami-scheduler"), None),
    ],
)
def test_no_start_is_promised_past_a_queue_or_gang_that_is_not_read(saved, waiting, named):
    found = saved(node(), pod("big", 8), waiting).why()
    assert pick(found, "reason", "certain") == ("waiting_for_gpus", not named)
    assert named in found["unevaluated"][0] if named else found["options"]


@pytest.mark.parametrize(
    ("placer", "label"), [("kai", "kai.scheduler/queue"), ("volcano", "volcano.sh/queue-name")]
)
def test_a_pod_that_names_a_queue_and_has_no_group_is_not_picked_up(saved, placer, label):
    untouched = pod("job", 2, "", "Pending", at(0) | {"labels": {label: "q"}}, schedulerName=placer)
    dump = saved(node(), *LATER, *queue(placer), untouched)
    assert pick(dump.why(), "reason", "certain", "queue") == ("not_picked_up", True, "q")
    assert dump.queues()["q"]["waiting_gpus"] == 2


def test_a_group_whose_pods_are_gone_does_not_hide_that_the_next_are_refused(saved):
    items = without(job("kai", gpus=2), "Pod")
    only(items, "Job")["status"] = {}
    refusal = lifecycle.warning("Job", "job", "FailedCreate", "a webhook denied the request")
    dump = saved(node(), *queue("kai"), *items, refusal)
    assert dump.why()["reason"] == "refused"
    assert dump.queues()["q"]["waiting_gpus"] == 2


@pytest.mark.parametrize(
    ("items", "reason", "certain"),
    [
        (job("none", gpus=16, volumes=CLAIM), "exceeds_capacity", True),
        (job("none", volumes=CLAIM, schedulingGates=[{"name": "a.io/b"}]), "gated", True),
        ([*queue("kueue", gpus=4), *work(gpus=8, volumes=CLAIM)], "exceeds_quota", True),
        ([*queue("kai", "other"), *job("kai", volumes=CLAIM)], "queue_missing", True),
        (behind_big(volumes=CLAIM)[1:], "waiting_for_quota", False),
    ],
)
def test_an_unread_claim_is_a_doubt_only_where_it_could_be_the_reason(
    saved, items, reason, certain
):
    found = saved(node(), *items).why()
    assert pick(found, "reason", "certain", "options") == (reason, certain, [])


def test_no_node_helps_work_that_no_flavor_suits(saved):
    scaled = node(labels={"model": "a", "karpenter.sh/nodepool": "gpus"})
    queues = [flavor(labels={"model": "a"}), *queue_of({"default": 8}, namespaceSelector={})]
    found = saved(scaled, *queues, *work(nodeSelector={"model": "b"})).why()
    assert pick(found, "reason", "certain") == ("no_matching_node", True)
    assert found["remedy"].startswith("Waiting will not help. Change its template")


@pytest.mark.parametrize("has_claim", [True, False])
def test_the_schedulers_word_on_an_unbound_claim_stands_in_for_unread_storage(saved, has_claim):
    words = "0/1 nodes are available: pod has unbound immediate PersistentVolumeClaims."
    claim = make("v1", "PersistentVolumeClaim", "data", "ml", spec={"storageClassName": "fast"})
    found = saved(node(), refused_pod(words, volumes=CLAIM), *([claim] if has_claim else [])).why()
    assert pick(found, "reason", "certain") == ("volume_unavailable", False)


@pytest.mark.parametrize("output", ["table", "csv"])
def test_an_uncertain_answer_names_its_doubt_and_quotes_the_scheduler_once(saved, output):
    dump = saved(node(), refused_pod(NO_GPUS, volumes=CLAIM))
    printed = " ".join(call("why", "ml/job", *dump.flags, "-o", output).stdout.split())
    assert printed.count("persistentvolumeclaims cannot be read") == 1
    assert printed.count(NO_GPUS) == 1
    assert "not certain" in printed


@pytest.mark.parametrize(
    ("provisioner", "certain"),
    [("disks.example.com", True), ("kubernetes.io/no-provisioner", False)],
)
def test_unread_volumes_are_no_doubt_where_one_can_be_made_for_any_node(
    saved, provisioner, certain
):
    fields = {"provisioner": provisioner, "volumeBindingMode": "WaitForFirstConsumer"}
    storage = [
        make("storage.k8s.io/v1", "StorageClass", "fast", **fields),
        make("v1", "PersistentVolumeClaim", "data", "ml", spec={"storageClassName": "fast"}),
    ]
    found = saved(node(), pod("big", 8), refused_pod(NO_GPUS, volumes=CLAIM), *storage).why()
    assert pick(found, "reason", "certain") == ("waiting_for_gpus", certain)


@pytest.mark.parametrize("placed", [0, 3])
def test_a_job_whose_own_pods_can_end_is_not_told_that_waiting_will_not_help(saved, placed):
    four_pods = work(gpus=2, count=4, on=["n1"] * placed, admitted=True)
    found = saved(node(gpus=6), *queue("kueue"), *four_pods).why()
    assert found["reason"] == "exceeds_capacity"
    assert ("will not help" in found["remedy"]) == (not placed)
