"""`gputally queues --from`."""

import pytest

from tests.support.asking import Dump, answer, by_name, pick
from tests.support.objects import (
    GPU,
    KUEUE,
    in_group,
    kueue_queue,
    make,
    node,
    owned_by,
    pod,
    pod_group,
    quota,
    template,
    volcano_queue,
    workload,
)
from tests.support.recordings import EXPECTED, SCHEDULER_DUMPS

T4 = {"nvidia.com/gpu.product": "Tesla-T4", "nvidia.com/gpu.memory": "15360"}


@pytest.fixture
def queues(tmp_path):
    return lambda *items: Dump(tmp_path, items).queues()


@pytest.mark.parametrize("name", EXPECTED)
def test_recordings_of_real_schedulers(name):
    expected = EXPECTED[name]
    found = by_name(answer("queues", "--from", SCHEDULER_DUMPS / name))
    assert {
        name: {
            "allocated_gpus": round(row["allocated_gpus"], 3),
            "pending_workloads": row["pending_workloads"],
        }
        for name, row in found.items()
        if row["scheduler"] != "none"
    } == expected["queues"]
    assert sum(row["waiting_workloads"] for row in found.values()) == len(expected["waiting"])


@pytest.mark.parametrize(
    ("version", "cohort"), [(KUEUE, "cohortName"), ("kueue.x-k8s.io/v1beta1", "cohort")]
)
def test_kueue(queues, version, cohort):
    found = queues(
        node(),
        *kueue_queue("a", quota(2), version, **{cohort: "all"}),
        *kueue_queue("b", quota("4", lendingLimit="3"), version, **{cohort: "all"}),
        workload("run", "a", 3, conditions=["QuotaReserved", "Admitted"], version=version),
        pod("run-0", 3, metadata=owned_by("Job", "run")),
        pod("run-failed", 3, phase="Failed", metadata=owned_by("Job", "run")),
        workload("next", "a", 2, count=2, version=version),
        workload("checked", "a", conditions=["QuotaReserved"], version=version),
        workload("done", "a", conditions=["Admitted", "Finished"], version=version),
        workload("paused", "a", active=False, version=version),
    )
    keys = ("cohort", "guaranteed_gpus", "limit_gpus", "allocated_gpus", "borrowed_gpus")
    assert pick(found["a"], *keys) == ("all", 2, 5, 3, 1)
    assert pick(found["b"], *keys) == ("all", 4, 6, 0, 0)
    assert pick(found["a"], "pending_workloads", "waiting_gpus", "busy_gpus") == (2, 5, None)
    assert [flavor["name"] for flavor in found["a"]["flavors"]] == ["default"]
    assert found["a"]["states"] == {"unhealthy": 0, "active": 0, "idle": 0, "unmeasured": 3}


def test_kueue_limits_in_a_cohort_tree(queues):
    def cohort(name, parent, groups):
        return make(KUEUE, "Cohort", name, spec={"parentName": parent, "resourceGroups": groups})

    found = queues(
        cohort("top", "", quota(10)),
        cohort("fenced", "top", quota(1, borrowingLimit=2)),
        cohort("x", "y", []),
        cohort("y", "x", []),
        *kueue_queue("inner", quota(4), cohortName="fenced"),
        *kueue_queue("outer", quota(3), cohortName="top"),
        *kueue_queue("modest", quota(1, borrowingLimit=0), cohortName="top"),
        *kueue_queue("alone", quota(5)),
        *kueue_queue("looped", quota(5), cohortName="x"),
    )
    limits = {name: row["limit_gpus"] for name, row in found.items()}
    assert limits == {"inner": 7, "outer": 19, "modest": 1, "alone": 5, "looped": None}


def test_work_for_a_missing_or_stopped_queue(queues):
    found = queues(
        *kueue_queue("held", quota(4), stopPolicy="Hold"),
        workload("lost", "nowhere", 2),
        workload("stuck", "held"),
    )

    def waiting(name):
        return {
            waiting["reason"]: waiting["gpus"]
            for waiting in found[name]["waiting"]
            if waiting["workloads"]
        }

    assert (waiting(""), waiting("held")) == ({"queue_missing": 2}, {"queue_stopped": 1})


def test_volcano_groups_are_counted_and_its_counters_ignored(queues):
    tasks = [{"replicas": 3, "template": template(2)}]
    found = queues(
        node(),
        volcano_queue("root", {"state": "Open", "allocated": {GPU: 2}}),
        volcano_queue(
            "q",
            {"state": "Open", "pending": 0, "running": 0, "allocated": {GPU: 7}},
            parent="root",
            guarantee={"resource": {GPU: 1}},
            capability={GPU: "4", "cpu": 8},
        ),
        pod_group("running", "q", "Running"),
        pod("running-0", 2, metadata=in_group("running")),
        pod_group("inqueue", "q", "Inqueue"),
        pod("inqueue-0", 1, on="", phase="Pending", metadata=in_group("inqueue")),
        pod_group("bare", "q", "Pending", minMember=3, minResources={GPU: 4}),
        pod_group("j-1", "q", "Pending", minResources={"cpu": 3})
        | {"metadata": {"name": "j-1", "namespace": "ml", **owned_by("Job", "j")}},
        make("batch.volcano.sh/v1alpha1", "Job", "j", "ml", spec={"tasks": tasks}),
        pod_group("over", "q", "Completed"),
    )
    assert pick(found["q"], "guaranteed_gpus", "limit_gpus", "allocated_gpus") == (1, 4, 2)
    assert pick(found["q"], "pending_workloads", "waiting_workloads", "waiting_gpus") == (2, 3, 11)
    assert pick(found["root"], "allocated_gpus", "limit_gpus") == (0, None)


def test_a_pod_can_be_in_queues_of_two_schedulers_or_in_none(queues):
    found = queues(
        node(),
        *kueue_queue("k", quota(4)),
        volcano_queue("v"),
        workload("both", "k", 2, conditions=["Admitted"]),
        pod_group("g", "v", "Running"),
        pod("both-0", 2, metadata=owned_by("Job", "both") | in_group("g")),
        pod("loose", 1, namespace="lab"),
        pod("web", requests={"cpu": 1}, namespace="shop"),
    )
    assert {name: pick(row, "scheduler", "allocated_gpus") for name, row in found.items()} == {
        "k": ("kueue", 2),
        "v": ("volcano", 2),
        "lab": ("none", 1),
    }


def test_init_containers_and_sidecars_count_as_the_scheduler_counts_them(queues):
    def init(gpus, **more):
        return {"name": f"init-{gpus}", "resources": {"limits": {GPU: gpus}}, **more}

    found = queues(
        node(gpus=16),
        pod("a", 1, namespace="larger-init", initContainers=[init(3)]),
        pod("b", 2, namespace="sidecar", initContainers=[init(1, restartPolicy="Always")]),
        pod("c", 1, namespace="both", initContainers=[init(1, restartPolicy="Always"), init(4)]),
    )
    allocated = {name: row["allocated_gpus"] for name, row in found.items()}
    assert allocated == {"larger-init": 3, "sidecar": 3, "both": 5}


def test_four_quarter_pods_are_one_gpu(queues):
    register = {"hami.io/node-nvidia-register": "GPU-a,10,15360,100,NVIDIA-Tesla T4,0,true:"}
    requests = {GPU: 1, "nvidia.com/gpucores": 25, "nvidia.com/gpumem-percentage": 25}
    given = {"annotations": {"hami.io/vgpu-devices-allocated": "GPU-a,NVIDIA,3840,25:;"}}
    found = queues(
        node(gpus=10, annotations=register),
        *(pod(f"p{n}", requests=requests, metadata=given) for n in range(4)),
        pod("next", requests=requests, on="", phase="Pending"),
    )
    assert pick(found["ml"], "allocated_gpus", "waiting_gpus") == (1, 0.25)


def test_quota_in_slices_counts_in_cards_or_not_at_all(queues):
    def flavor(name):
        return make(KUEUE, "ResourceFlavor", name, spec={"nodeLabels": {"kind": name}})

    found = queues(
        node("n1", 8, T4 | {"kind": "sliced", "nvidia.com/gpu.replicas": "4"}),
        node("n2", 2, T4 | {"kind": "whole"}),
        flavor("sliced"),
        flavor("whole"),
        *kueue_queue("sliced", quota(6, "sliced")),
        *kueue_queue("whole", quota(2, "whole")),
        *kueue_queue("mig", quota(7, resource="nvidia.com/mig-2g.20gb")),
        volcano_queue("vgpu", capability={"volcano.sh/vgpu-number": 10}),
    )
    limits = {name: row["limit_gpus"] for name, row in found.items()}
    assert limits == {"sliced": 1.5, "whole": 2, "mig": 2, "vgpu": None}


def test_pods_count_when_the_dump_has_no_nodes(queues, pools):
    assert queues(pod("a", 2))["ml"]["allocated_gpus"] == 2
    assert pools(pod("a", 2)) == {}
