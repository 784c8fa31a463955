"""The smallest fixes that `why` offers. Each expected fix is worked out from its cluster."""

import random

import pytest

from gputally.planning.prospects.searching import fewest, least_number
from tests.planning.conftest import plan_of
from tests.support.asking import Dump, call
from tests.support.objects import GPU, kueue_queue, make, node, pod, quota
from tests.support.schedulers import QUEUED, flavor, job, kai_queue, priority_class, queue

CLASSES = [priority_class("train", 50), priority_class("build", 100)]


@pytest.fixture
def fixes(tmp_path):
    def ask(*items):
        """Gives each fix's flags by its action, once `plan` has confirmed them too."""
        dump, found = Dump(tmp_path, items), {}
        for fix in dump.why()["fixes"]:
            changes = fix["changes"].items()
            flags = " ".join(f"--{k.replace('_', '-')} {v}" for k, own in changes for v in own)
            if fix["action"] != "move_pods":
                assert plan_of(dump.flags[1], flags).outcomes["job"] == "starts"
            found[fix["action"]] = flags
        return found

    return ask


def waiting(name="job", gpus=8, **spec):
    return pod(name, gpus, "", "Pending", **spec)


def test_the_fewest_gpus_end_and_not_the_smallest_jobs(fixes):
    holders = [pod("two", 2), pod("other-two", 2), pod("three", 3)]
    assert fixes(node("n1", 7), *holders, waiting(gpus=3)) == {
        "add_nodes": "--add-node n1:1",
        "end_work": "--remove ml/Pod/three",
    }


def test_only_a_cordoned_node_that_would_take_it_is_uncordoned(fixes):
    nodes = [node("a", 4, unschedulable=True), node("b", unschedulable=True), node("c")]
    assert fixes(*nodes, pod("holder", 8, "c"), waiting())["uncordon"] == "--uncordon b"


def test_work_that_goes_first_is_given_room_too(fixes):
    cluster = [node("n1"), node("n2"), pod("a", 8, "n1"), pod("b", 8, "n2")]
    assert fixes(*cluster, waiting(), waiting("urgent", priority=10, preemptionPolicy="Never")) == {
        "add_nodes": "--add-node n1:2",
        "end_work": "--remove ml/Pod/a --remove ml/Pod/b",
    }


def test_a_few_holders_end_where_the_end_of_all_would_start_larger_work(fixes):
    urgent = waiting("urgent", 8, priority=10, preemptionPolicy="Never")
    work = [*job("kueue", "a", 2, on=["n1"]), pod("b", 3), pod("c", 3), *job("kueue", "job", 4)]
    found = fixes(node(), *queue("kueue", gpus=4), *work, urgent)
    assert found["end_work"] == "--remove ml/Job/a --remove ml/Pod/b"


@pytest.mark.parametrize("scheduler", ["kueue", "volcano"])
def test_quota_is_raised_by_what_it_and_those_in_front_lack(fixes, scheduler):
    cluster = [
        node("n1", 32),
        *queue(scheduler, gpus=8),
        *job(scheduler, "holder", 7, on=["n1"]),
        *job(scheduler, "first", 3, created=1),
        *job(scheduler, "job", 4, created=2),
    ]
    assert fixes(*cluster) == {
        "raise_quota": f"--quota {scheduler}/q={7 + 3 + 4}",
        "end_work": "--remove ml/Job/holder",
    }


def test_work_that_kai_may_not_run_over_quota_gets_that_quota(fixes):
    work = job("kai", "job", 4, group={"priorityClassName": "build"})
    assert fixes(node(), *CLASSES, kai_queue("q", quota=1), *work) == {
        "raise_quota": "--quota kai/q=4"
    }


def test_the_flavor_that_lacks_least_is_raised(fixes):
    groups = quota(1, "a100")
    groups[0]["flavors"] += quota(3, "h100")[0]["flavors"]
    own = kueue_queue("q", groups, namespaceSelector={})
    found = fixes(node(), flavor("a100"), flavor("h100"), *own, *job("kueue", "job", 4))
    assert found == {"raise_quota": f"--quota kueue/q:h100:{GPU}=4"}


def test_quota_and_nodes_are_added_together_where_neither_is_enough(fixes):
    work = [*job("kueue", "holder", 8, on=["n1"]), *job("kueue", "job", 8, 3)]
    assert fixes(node(), *queue("kueue", gpus=8), *work) == {
        "raise_quota_and_add_nodes": "--add-node n1:3 --quota kueue/q=32"
    }


@pytest.mark.parametrize("scheduler", QUEUED)
def test_a_gang_ends_the_holders_of_as_many_nodes_as_it_needs(fixes, scheduler):
    held = {"a": 8, "b": 1, "c": 2}
    cluster = [
        *(node(name) for name in held),
        *CLASSES,
        *queue(scheduler),
        *(item for name, n in held.items() for item in job(scheduler, name, n, on=[name])),
        *job(scheduler, "job", 8, 2, admitted=True),
    ]
    found = fixes(*cluster)
    assert found["end_work"] == "--remove ml/Job/b --remove ml/Job/c"
    assert found["add_nodes"] == "--add-node a:2"


def fragmented(**spec):
    """n1 has the fewest pods, n2 the fewest GPUs, and either's pods fit on the other."""
    pinned = job("none", "one", 4, on=["n1"], **spec)
    return [
        node("n1", labels={"a": "b"}),
        node("n2"),
        *pinned,
        *job("none", "two", 1, 2, on=["n2"] * 2),
    ]


def test_the_fewest_pods_are_moved_to_free_a_node(tmp_path):
    first = Dump(tmp_path, [*fragmented(), waiting()]).why()["fixes"][0]
    assert (first["action"], first["starts"]) == ("move_pods", True)
    assert first["message"].startswith("Move 1 pod (ml/one-0) to free all 8 GPUs of n1")


def test_a_pod_that_fits_nowhere_else_is_not_moved(fixes):
    assert fixes(*fragmented(nodeSelector={"a": "b"}), waiting())["move_pods"] == "--drain n2"


def test_a_job_that_an_eviction_would_fail_is_not_moved(fixes):
    cluster = fragmented()
    next(item for item in cluster if item["kind"] == "Job")["spec"]["backoffLimit"] = 0
    assert fixes(*cluster, waiting())["move_pods"] == "--drain n2"


def test_no_pod_is_moved_if_none_fits_elsewhere(fixes):
    nodes = [node(name) for name in "abc"]
    assert "move_pods" not in fixes(*nodes, *(pod(n, 5, n) for n in "abc"), waiting())


def test_an_uncertain_answer_has_no_fix(tmp_path):
    in_a_gang = waiting(metadata={"labels": {"scheduling.x-k8s.io/pod-group": "g"}})
    why = Dump(tmp_path, [node(), pod("a", 8), in_a_gang]).why()
    assert (why["certain"], why["fixes"], why["latest_start"]) == (False, [], None)


def test_a_daemonset_is_never_ended(fixes):
    owner = {
        "ownerReferences": [{"kind": "DaemonSet", "name": "d", "uid": "d", "controller": True}]
    }
    cluster = [node(), make("v1", "Namespace", "ml"), pod("d-1", 1, metadata=owner)]
    assert "end_work" not in fixes(*cluster, waiting())


def test_the_terminal_gives_each_fix_with_its_plan(tmp_path):
    dump = Dump(tmp_path, [node(), pod("a", 8), waiting()])
    lines = [" ".join(line.split()) for line in call("why", "job", *dump.flags).stdout.splitlines()]
    start = lines.index("Smallest fix Add 1 node like n1 (8 GPUs).")
    assert lines[start + 1 : start + 4] == [
        "See: gputally plan --add-node n1:1",
        "Or End ml/a (8 GPUs, not known to be idle).",
        "See: gputally plan --remove ml/Pod/a",
    ]


def test_the_searches_find_the_least_and_return_only_what_works():
    chance = random.Random(1)
    for _ in range(300):
        least, guess, most = (chance.randint(1, 40) for _ in range(3))
        assert least_number(least.__le__, guess, most) == (least if least <= most else None)
        items = range(chance.randint(1, 12))
        needed = set(chance.sample(items, chance.randint(1, len(items))))
        assert fewest(needed.issubset, items) == sorted(needed)
        # Where more can do worse, the answer must still be one that works.
        working = {n for n in range(1, most + 1) if chance.random() < 0.5}
        assert least_number(working.__contains__, guess, most) in {None, *working}


def test_no_remedy_makes_room_for_a_nominated_pod_that_would_then_keep_the_work_off(tmp_path):
    def remedies(nominees_app):
        term = {"topologyKey": "zone", "labelSelector": {"matchLabels": {"app": "a"}}}
        apart = {"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [term]}}
        nominee = pod("nominee", 4, "", "Pending", {"labels": {"app": nominees_app}})
        nominee["status"]["nominatedNodeName"] = "n1"
        items = [node("n1", 4, {"zone": "z"}), node("n2", 8, {"zone": "z"}), nominee]
        items.append(pod("leaving", 4, metadata={"labels": {"app": "a"}}))
        items.append(pod("job", 8, "", "Pending", affinity=apart))
        options = Dump(tmp_path, items).why()["options"]
        return {change["action"] for option in options for change in option["changes"]}

    assert remedies("b") == {"end_pods", "drop_rules"}
    assert remedies("a") == {"drop_rules"}
