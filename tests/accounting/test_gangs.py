"""Which pods make a gang's minimum: Volcano's tasks and KAI's sub-groups."""

import pytest

from tests.support.asking import pick
from tests.support.objects import GPU, make, node, pod, pod_group, template
from tests.support.schedulers import job, only, priority_class, queue

TASK = "volcano.sh/task-spec"
TRAIN = priority_class("train", 50)
both_schedulers = pytest.mark.parametrize("scheduler", ["volcano", "kai"])


def group(scheduler, least, minimums=None, **spec):
    if scheduler == "volcano":
        return pod_group("job", "q", "Inqueue", minMember=least, minTaskMember=minimums or {})
    sub_groups = [{"name": name, "minMember": count} for name, count in (minimums or {}).items()]
    spec = {"queue": "q", "minMember": least, "subGroups": sub_groups} | spec
    return make("scheduling.run.ai/v2alpha2", "PodGroup", "job", "ml", spec=spec)


def members(scheduler, task, gpus, count, on="", phase=None):
    label, annotation = {
        "volcano": (TASK, "scheduling.k8s.io/group-name"),
        "kai": ("kai.scheduler/subgroup-name", "pod-group-name"),
    }[scheduler]
    phase = phase or ("Running" if on else "Pending")
    for index in range(count):
        labels = {"index": str(index)} | ({label: task} if task else {})
        metadata = {"labels": labels, "annotations": {annotation: "job"}}
        yield pod(f"{task}-{phase.lower()}-{index}", gpus, on, phase, metadata)


def on_a_busy_node(saved, scheduler, *items):
    """A pod in no queue leaves one GPU of 64 unallocated."""
    held = sum(
        int(item["spec"]["containers"][0]["resources"]["limits"][GPU])
        for item in items
        if item["kind"] == "Pod" and item["status"]["phase"] == "Running"
    )
    return saved(node(gpus=64), pod("other", 63 - held), TRAIN, *queue(scheduler), *items).why()


@both_schedulers
@pytest.mark.parametrize(("workers_placed", "needed"), [(0, 9), (1, 5), (2, 4)])
def test_each_part_needs_its_own_minimum(saved, scheduler, workers_placed, needed):
    loaders_placed = 1 if workers_placed == 2 else 0
    found = on_a_busy_node(
        saved,
        scheduler,
        group(scheduler, 3, {"loader": 1, "worker": 2}),
        *members(scheduler, "loader", 1, 3),
        *members(scheduler, "loader", 1, loaders_placed, on="n1"),
        *members(scheduler, "worker", 4, 3 - workers_placed),
        *members(scheduler, "worker", 4, workers_placed, on="n1"),
    )
    assert (found["numbers"]["needed"], found["certain"]) == (needed, True)


@pytest.mark.parametrize(
    ("scheduler", "least", "needed"),
    [("volcano", 2, 2), ("volcano", 4, 10), ("kai", 2, 9), ("kai", 4, 9)],
)
def test_where_the_parts_do_not_add_up_to_the_whole(saved, scheduler, least, needed):
    """Volcano ignores tasks that add up to more. KAI ignores the whole's minimum."""
    found = on_a_busy_node(
        saved,
        scheduler,
        group(scheduler, least, {"loader": 1, "worker": 2}),
        *members(scheduler, "loader", 1, 3),
        *members(scheduler, "worker", 4, 2),
    )
    assert found["numbers"]["needed"] == needed


@both_schedulers
@pytest.mark.parametrize("minimums", [{}, {"worker": 3}])
def test_a_gang_with_too_few_pods_is_promised_nothing(saved, scheduler, minimums):
    pods = members(scheduler, "worker" if minimums else "", 4, 2)
    found = on_a_busy_node(saved, scheduler, group(scheduler, 3, minimums), *pods)
    assert pick(found, "reason", "options") == ("not_picked_up", [])
    assert found["numbers"] == {"pods_missing": 1}


@pytest.mark.parametrize(
    ("scheduler", "ended", "reason"),
    [
        ("volcano", "Succeeded", "waiting_for_gpus"),
        ("volcano", "Failed", "not_picked_up"),
        ("kai", "Succeeded", "not_picked_up"),
    ],
)
def test_only_volcano_counts_succeeded_pods_as_members(saved, scheduler, ended, reason):
    found = on_a_busy_node(
        saved,
        scheduler,
        group(scheduler, 4, {"worker": 4}),
        *members(scheduler, "worker", 2, 3, on="n1", phase=ended),
        *members(scheduler, "worker", 2, 3),
    )
    assert found["reason"] == reason
    assert found["numbers"].get("needed") == (2 if reason == "waiting_for_gpus" else None)


@both_schedulers
def test_a_large_gang_whose_pods_differ_only_in_labels_is_certain(saved, scheduler):
    nodes = [node(f"n{index}") for index in range(25)]
    gang = [group(scheduler, 100), *members(scheduler, "", 2, 100)]
    found = saved(*nodes, pod("other", 1), TRAIN, *queue(scheduler), *gang).why()
    assert pick(found, "reason", "certain") == ("waiting_for_gpus", True)


def test_a_task_can_be_named_by_an_annotation(saved):
    pods = [*members("volcano", "loader", 1, 2), *members("volcano", "worker", 4, 1)]
    for member in pods:
        member["metadata"]["annotations"][TASK] = member["metadata"]["labels"].pop(TASK)
    found = on_a_busy_node(saved, "volcano", group("volcano", 2, {"worker": 1}), *pods)
    assert found["numbers"]["needed"] == 5


def test_a_job_that_has_no_pods_yet_is_judged_by_task(saved):
    items = job("volcano", least=3, group={"minTaskMember": {"loader": 1, "worker": 2}})
    only(items, "Job")["spec"]["tasks"] = [
        {"name": "loader", "replicas": 3, "template": template(0)},
        {"name": "worker", "replicas": 2, "template": template(4)},
    ]
    found = saved(node(), *queue("volcano", gpus=6), *items).why()
    assert found["numbers"] == {"needed": 8, "limit": 6}


def test_only_the_lowest_sub_groups_have_a_minimum(saved):
    nested = [
        {"name": "decode", "minMember": 9},
        {"name": "leader", "parent": "decode"},
        {"name": "worker", "parent": "decode", "minMember": 2},
    ]
    pods = [*members("kai", "leader", 1, 1), *members("kai", "worker", 4, 2)]
    found = on_a_busy_node(saved, "kai", group("kai", 1, subGroups=nested), *pods)
    assert pick(found["numbers"], "needed", "available") == (9, 1)


def test_kai_ignores_a_pod_of_an_unknown_sub_group(saved):
    found = on_a_busy_node(saved, "kai", group("kai", 1, {"a": 1}), *members("kai", "typo", 2, 1))
    assert found["reason"] == "not_picked_up"
    assert "sub-group typo" in found["message"]


@both_schedulers
def test_the_groups_priority_class_orders_the_line(saved, scheduler):
    old = job(scheduler, "old", priority=900)
    urgent = job(scheduler, "urgent", created=5, group={"priorityClassName": "high"})
    dump = saved(node(), pod("a", 8), priority_class("high", 80), *queue(scheduler), *old, *urgent)
    line = [pick(row, "name", "priority") for row in dump.queues()["q"]["line"]]
    assert line == [("urgent", 80), ("old", 50 if scheduler == "kai" else 0)]
