"""The latest start that `why` gives. Times are seconds, and each cluster's present is 600."""

from datetime import datetime

import pytest

from tests.support.asking import Dump
from tests.support.kueue import queue_of
from tests.support.objects import node, pod
from tests.support.schedulers import at, clock, flavor, job, only, queue

ZERO = datetime.fromisoformat(at(0)["creationTimestamp"]).timestamp()
HOUR = 3600
# A pod has 30 s of grace, and 30 s are left for the scheduler. The time is rounded up to a minute.
SLACK = 60


@pytest.fixture
def latest(tmp_path):
    def ask(*items, name="job"):
        found = Dump(tmp_path, [clock(600), *items]).why(name)["latest_start"]
        return found and found["at"] - ZERO

    return ask


def running(name, gpus, limit, on="n1"):
    item = pod(name, gpus, on, metadata=at(0), **{"activeDeadlineSeconds": limit} if limit else {})
    item["status"]["startTime"] = at(0)["creationTimestamp"]
    return item


def waiting(name="job", gpus=8, created=400, **spec):
    return pod(name, gpus, "", "Pending", at(created), preemptionPolicy="Never", **spec)


def queued(name, gpus, limit=None, created=0, used=0, **options):
    group = {"maximumExecutionTimeSeconds": limit} if limit else {}
    items = job("kueue", name, gpus, created=created, group=group, **options)
    status = only(items, "Workload")["status"]
    status["accumulatedPastExecutionTimeSeconds"] = used
    for condition in status.get("conditions", ()):
        condition["lastTransitionTime"] = at(0)["creationTimestamp"]
    return items


def test_it_waits_for_the_last_holder_of_the_node_that_empties_first(latest):
    first = [running("a", 4, HOUR), running("b", 4, 3 * HOUR)]
    second = [running("c", 4, 2 * HOUR, "n2"), running("d", 4, 4 * HOUR, "n2")]
    assert latest(node("n1"), node("n2"), *first, *second, waiting()) == 3 * HOUR + SLACK


@pytest.mark.parametrize("limit", [None, 60], ids=["no deadline", "past its deadline"])
def test_no_time_is_invented_for_a_holder_that_may_stay(latest, limit):
    assert latest(node(), running("a", 4, HOUR), running("b", 4, limit), waiting()) is None


@pytest.mark.parametrize(
    ("job_spec", "pod_limit", "expected"),
    [
        ({"activeDeadlineSeconds": HOUR}, None, HOUR + SLACK),
        ({"backoffLimit": 0}, HOUR, HOUR + SLACK),
        ({}, HOUR, None),  # The Job would replace its pod.
        ({"backoffLimit": 0, "completions": 2}, HOUR, None),  # A second pod follows a success.
    ],
)
def test_a_job_ends_at_its_own_deadline_or_with_a_pod_that_it_does_not_retry(
    latest, job_spec, pod_limit, expected
):
    holder = job("none", "holder", 8, on=["n1"], activeDeadlineSeconds=pod_limit)
    only(holder, "Job")["spec"] |= job_spec
    for kind in ("Job", "Pod"):
        only(holder, kind)["status"]["startTime"] = at(0)["creationTimestamp"]
    assert latest(node(), *holder, waiting()) == expected


@pytest.mark.parametrize(
    ("rival", "expected"),
    [
        # A small pod behind it would take the half that comes free first.
        (waiting("small", 4, 500), None),
        (waiting("small", 4, 500, activeDeadlineSeconds=HOUR), 3 * HOUR + 2 * SLACK),
        (waiting("alike", 8, 500, priority=-1), 2 * HOUR + SLACK),
        (waiting("ahead", 8, 350), None),
        (waiting("ahead", 8, 350, activeDeadlineSeconds=HOUR), 3 * HOUR + 2 * SLACK),
        (waiting("too-large", 9, 350), 2 * HOUR + SLACK),
    ],
)
def test_other_waiting_work_adds_its_longest_run_if_it_can_get_in_between(latest, rival, expected):
    holders = [running("a", 4, HOUR), running("b", 4, 2 * HOUR)]
    assert latest(node(), *holders, waiting(), rival) == expected


def test_work_in_front_that_leaves_it_room_adds_nothing(latest):
    cluster = [node(), running("a", 8, HOUR), waiting("ahead", 4, 350)]
    assert latest(*cluster, waiting(gpus=4)) == HOUR + SLACK


def test_kueues_maximum_counts_earlier_runs_and_the_work_in_front(latest):
    cluster = [node("n1", 32), *queue("kueue", gpus=8), *queued("job", 8, created=2)]
    holder = queued("holder", 8, 2 * HOUR, used=HOUR, on=["n1"])
    assert latest(*cluster, *holder) == HOUR + SLACK
    assert latest(*cluster, *holder, *queued("first", 8, HOUR, 1)) == 2 * HOUR + 2 * SLACK
    assert latest(*cluster, *holder, *queued("first", 8, None, 1)) is None


@pytest.mark.parametrize(
    ("strategy", "expected"), [("StrictFIFO", 2 * HOUR + SLACK), ("BestEffortFIFO", None)]
)
def test_smaller_work_overtakes_it_unless_the_queue_is_strict(latest, strategy, expected):
    holders = [*queued("a", 4, HOUR, on=["n1"]), *queued("b", 4, 2 * HOUR, on=["n1"])]
    line = [*queued("job", 8, created=1), *queued("small", 4, created=2)]
    own = queue("kueue", gpus=8, queueingStrategy=strategy)
    assert latest(node("n1", 32), *own, *holders, *line) == expected


def test_no_start_is_given_after_its_own_deadline(latest):
    work = job("none", "job", 8, created=400)
    only(work, "Job")["spec"]["activeDeadlineSeconds"] = HOUR
    only(work, "Job")["status"]["startTime"] = at(400)["creationTimestamp"]
    assert latest(node(), running("a", 8, 2 * HOUR), *work) is None
    assert latest(node(), running("a", 8, 1800), *work) == 1800 + SLACK


def two_flavors():
    """The flavor `late` is tried first, and its holder ends last."""
    return [
        *queue_of({"late": 8, "early": 8}, namespaceSelector={}),
        *(flavor(name, {"flavor": name}) for name in ("late", "early")),
        *(node(name, labels={"flavor": name}) for name in ("late", "early")),
        *queued("b", 8, 2 * HOUR, on=["late"], flavor="late"),
    ]


def test_work_in_front_can_take_its_flavor_if_that_comes_free_first(latest):
    cluster = [*two_flavors(), *queued("a", 8, HOUR, on=["early"], flavor="early")]
    cluster += queued("job", 8, created=2, nodeSelector={"flavor": "early"})
    assert latest(*cluster, *queued("first", 8, None, 1)) is None
    pinned = queued("first", 8, None, 1, nodeSelector={"flavor": "late"})
    assert latest(*cluster, *pinned) == 2 * HOUR + SLACK  # By then both have their flavors.


def test_work_that_could_be_admitted_to_a_flavor_with_no_room_has_no_latest_start(latest):
    """When `a` ends it gets that quota, and a pod with no deadline keeps it off the node."""
    holders = [*queued("a", 4, HOUR, on=["early"], flavor="early"), running("c", 4, None, "early")]
    assert latest(*two_flavors(), *holders, *queued("job", 8, created=2)) is None


def test_a_deadline_on_other_nodes_can_give_a_rival_the_quota_to_take_its_room(latest):
    own = [running("a", 4, HOUR), running("b", 4, 2 * HOUR), waiting(nodeSelector={"a": "b"})]
    for item in own:
        item["metadata"]["namespace"] = "other"
    cluster = [node(labels={"a": "b"}), node("n2", 2), node("n3", 2), *own]
    cluster += [*queue("kueue", gpus=4), *queued("rival", 4, created=1)]
    ask = {"name": "other/job"}
    holder = {"count": 2, "on": ["n2", "n3"]}
    assert latest(*cluster, *queued("far", 2, None, **holder), **ask) == 2 * HOUR + SLACK
    assert latest(*cluster, *queued("far", 2, 1800, **holder), **ask) is None
