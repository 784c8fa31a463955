"""Pools from the file and discovered, their conditions, and stranded cards."""

import pytest

from tests.support.asking import call, nonzero, pick
from tests.support.objects import GPU, kueue_queue, node, pod, quota, volcano_queue
from tests.support.schedulers import at, clock, flavor, job, queue

GIB = 2**30
A100 = {f"{GPU}.product": "NVIDIA-A100-SXM4-80GB", f"{GPU}.memory": "81920", f"{GPU}.count": "8"}
DRIVER = "nvidia.com/cuda.driver-version.full"
TRAINING = """
pools:
  - name: training
    display_name: 训练池
    description: Large runs
    node_selector: team in (a, b), !spare
    scheduler: kueue
    business_types: [training, development]
    sharing: dedicated
    workspace: research
    lending: off
    labels: {tier: 1}
    price_per_gpu_hour: 2.5
"""


def member(name="n1", created=0, allocatable=8, labels=None, **more):
    found = node(name, labels=A100 | {"team": "a"} | (labels or {}), **more)
    found["metadata"] |= at(created)
    found["status"]["allocatable"] = found["status"]["capacity"] | {GPU: allocatable}
    return found


def test_a_pool_from_the_file(saved):
    found = saved(
        member("n1"),
        member("n2", labels={"team": "b"}),
        member("n3", labels={"spare": ""}),
        flavor("a100", {"team": "a"}),
        *kueue_queue("q", quota(8, "a100")),
        pod("a", requests={GPU: 3, "cpu": 10, "memory": "12Gi"}),
        pod("b", 1, "n2"),
        config=TRAINING,
    ).pools()
    assert pick(found["A100-SXM4-80GB"], "configured", "node_names") == (False, ["n3"])
    expected = {
        "display_name": "训练池",
        "description": "Large runs",
        "scheduler": "kueue",
        "business_types": ["training", "development"],
        "sharing": "dedicated",
        "workspace": "research",
        "lending": False,
        "labels": {"tier": "1"},
        "price_per_gpu_hour": 2.5,
        "node_names": ["n1", "n2"],
        "gpus": 16,
        "allocated_gpus": 4,
        "flavors": ["a100"],
        "compute_modes": ["whole_card"],
        "queues": [{"scheduler": "kueue", "name": "q"}],
        "cpu_cores": {"total": 128, "allocated": 10},
        "memory_bytes": {"total": 1024 * GIB, "allocated": 12 * GIB},
        "gpu_memory_bytes": {"total": 16 * 80 * GIB, "allocated": 4 * 80 * GIB},
        "largest_fit_gpus": 7,
    }
    assert {key: found["training"][key] for key in expected} == expected
    assert nonzero(found["training"]["models"]["A100-SXM4-80GB"]) == {"unmeasured": 4, "free": 12}


def test_pools_are_discovered_by_label_or_else_by_model(saved):
    cloud = {"cloud.google.com/gke-nodepool": "cloud"}
    found = saved(
        member("n1", labels=cloud),
        member("n2", labels=cloud | {"volcano.sh/nodegroup-name": "group"}),
        member("n3", labels={"cce.cloud.com/cce-nodepool": "cce"}),
        member("n4"),
    ).pools()
    assert {name: row["node_names"] for name, row in found.items()} == {
        "cloud": ["n1"],
        "group": ["n2"],
        "cce": ["n3"],
        "A100-SXM4-80GB": ["n4"],
    }


@pytest.mark.parametrize("value", ["1.10", "on", "010", "true", "8", "2024-01-05", "1_000"])
def test_an_unquoted_label_value_is_read_as_it_is_spelt(saved, value):
    config = f"pools: [{{name: 2024, node_selector: {{rack: {value}}}, labels: {{a: {value}}}}}]"
    found = saved(member(labels={"rack": value}), config=config).pools()
    assert pick(found["2024"], "nodes", "labels") == (1, {"a": value})


HAMI = {"hami.io/node-nvidia-register": "GPU-a,10,16000,100,NVIDIA-A10,0,true:"}
SLICE = {
    "requests": {GPU: 1, "nvidia.com/gpumem": 4000},
    "metadata": {"annotations": {"hami.io/vgpu-devices-allocated": "GPU-a,NVIDIA,4000,0:;"}},
}
MIG = "nvidia.com/mig-1g.10gb"


@pytest.mark.parametrize(
    ("items", "mode", "largest"),
    [
        ([member(), member("n2", unschedulable=True), pod("a", 5)], "whole_card", 3),
        ([member(allocatable=6)], "whole_card", 6),
        ([member(ready=False)], "whole_card", 0),
        ([node(gpus=4, labels={f"{GPU}.replicas": "4"}), pod("a", 3)], "time_sliced", 0.25),
        ([node(capacity={MIG: 7}), pod("a", requests={MIG: 5})], "mig", 2 / 7),
        ([node(gpus=10, annotations=HAMI), pod("a", **SLICE)], "vgpu", 0.75),
    ],
)
def test_compute_mode_and_the_largest_request_that_fits(saved, items, mode, largest):
    [pool] = saved(*items).pools().values()
    assert pick(pool, "compute_modes", "largest_fit_gpus") == ([mode], pytest.approx(largest))


def guaranteed(name, gpus, **spec):
    return volcano_queue(name, guarantee={"resource": {GPU: gpus}}, **spec)


KUEUE = queue("kueue", gpus=8)
TREE = [guaranteed("top", 8), guaranteed("a", 5, parent="top"), guaranteed("b", 3, parent="top")]


@pytest.mark.parametrize(
    ("items", "status", "failing"),
    [
        ([member(), *KUEUE, *TREE], "ready", {}),
        ([], "preparing", {"HasNodes": "No GPU node"}),
        ([member(), member("n2", ready=False), *KUEUE], "degraded", {"NodesReady": "n2"}),
        ([member(), member("n2", 3000, ready=False), *KUEUE], "preparing", {"NodesReady": "n2"}),
        ([member(), member("n2", allocatable=7), *KUEUE], "degraded", {"CardsAdvertised": "n2"}),
        (
            [member(), member("n2", 3000, allocatable=0), *KUEUE],
            "preparing",
            {"CardsAdvertised": "n2"},
        ),
        (
            [member(labels={DRIVER: "550.1"}), member("n2", labels={DRIVER: "570.2"}), *KUEUE],
            "degraded",
            {"DriverVersionsAgree": "550.1 on n1; 570.2 on n2"},
        ),
        (
            [member(), flavor("x", {"team": "x"}), *kueue_queue("q", quota(1, "x"))],
            "degraded",
            {"SchedulerLabelsMatch": "No queue of kueue can use: n1"},
        ),
        (
            [member(), *queue("kueue", gpus=5), *queue("kueue", "r", gpus=4)],
            "degraded",
            {"GuaranteesFit": "9 GPUs in training, where 8 are healthy"},
        ),
        (
            [member(allocatable=7), *KUEUE],
            "degraded",
            {"CardsAdvertised": "n1", "GuaranteesFit": "8 GPUs in training, where 7 are healthy"},
        ),
    ],
)
def test_conditions_and_status(saved, items, status, failing):
    pool = saved(*items, clock(3600), config=TRAINING).pools()["training"]
    found = {
        condition["name"]: condition["message"]
        for condition in pool["conditions"]
        if condition["ok"] is False
    }
    assert (pool["status"], found.keys()) == (status, failing.keys())
    assert all(text in found[name] for name, text in failing.items()), found


def test_a_condition_has_the_time_that_the_objects_give_or_says_that_it_has_none(saved):
    down = member(ready=False)
    down["status"]["conditions"][0]["lastTransitionTime"] = at(500)["creationTimestamp"]
    [pool] = saved(down, clock(900)).pools().values()
    found = {condition["name"]: condition for condition in pool["conditions"]}
    start = found["HasNodes"]["changed_at"]
    assert pick(found["NodesReady"], "changed_at", "or_earlier") == (start + 500, False)
    assert pick(found["CardsAdvertised"], "changed_at", "or_earlier") == (start + 900, True)
    assert found["ExportersReporting"]["ok"] is found["DriverVersionsAgree"]["ok"] is None


def test_pools_that_overlap_on_a_node_are_refused(saved):
    config = "pools:\n- {name: a, node_selector: team=a}\n- {name: b, node_selector: zone=z}"
    result = call("pools", *saved(member(labels={"zone": "z"}), config=config).flags)
    assert (bool(result.returncode), result.stdout) == (True, "")
    for text in ("config.yaml, line 4", "both select node n1", "narrow one node_selector"):
        assert text in result.stderr


@pytest.mark.parametrize(
    ("asked", "seconds", "stranded"),
    [
        ({GPU: 4}, 61, 5),
        ({GPU: 4}, 60, 0),
        ({GPU: 6}, 61, 0),  # too few are free in all
        ({GPU: 1, "cpu": 8}, 61, 5),
        ({"cpu": 8}, 61, 0),
    ],
)
def test_cards_are_stranded_on_the_nodes_of_work_that_cannot_use_them(
    saved, asked, seconds, stranded
):
    [pool] = (
        saved(
            *map(member, ("n1", "n2")),
            member("elsewhere", labels={"team": "b"}),
            pod("a", requests={GPU: 5, "cpu": 60}),
            pod("b", on="n2", requests={GPU: 6, "cpu": 60}),
            *job("none", requests=asked, nodeSelector={"team": "a"}),
            clock(seconds),
        )
        .pools()
        .values()
    )
    assert pick(pool["states"], "unmeasured", "stranded", "free") == (11, stranded, 13 - stranded)


def test_static_mig_slices_outside_every_instance_are_stranded_without_an_exporter(saved):
    half = "nvidia.com/mig-3g.40gb"
    sliced = node(labels=A100 | {f"{GPU}.count": "2"}, capacity={half: 4})
    [pool] = saved(sliced, pod("a", requests={half: 1})).pools().values()
    sevenths = {state: round(gpus * 7, 6) for state, gpus in nonzero(pool["states"]).items()}
    assert sevenths == {"unmeasured": 3, "free": 9, "stranded": 2}
