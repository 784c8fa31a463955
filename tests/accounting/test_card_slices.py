"""Slices of cards under HAMi, Volcano and KAI, with answers worked out from their source."""

import json

import pytest

from tests.support.asking import nonzero, pick
from tests.support.objects import GPU, make, node, pod
from tests.support.schedulers import job as batch_job

MEMORY, CORES = "nvidia.com/gpumem", "nvidia.com/gpucores"
PERCENT = "nvidia.com/gpumem-percentage"
TYPE, NO_TYPE = "nvidia.com/use-gputype", "nvidia.com/nouse-gputype"
UUID, NO_UUID = "nvidia.com/use-gpuuuid", "nvidia.com/nouse-gpuuuid"
POLICY = "hami.io/gpu-scheduler-policy"
FITS, SHORT = "unknown", "waiting_for_gpus"


def card(name="a", memory=24000, **fields):
    usual = {"count": 10, "devcore": 100, "type": "NVIDIA A30", "mode": "hami-core", "health": True}
    return {"id": f"GPU-{name}", "devmem": memory} | usual | fields


def hami_node(*cards, cordon=""):
    annotations = {
        "hami.io/node-nvidia-register": json.dumps(cards),
        "hami.io/device-cordon": cordon,
    }
    return node(gpus=sum(entry["count"] for entry in cards), annotations=annotations)


def asks(memory=None, cores=None, cards=1):
    amounts = {GPU: cards, MEMORY: memory, CORES: cores}
    return {name: amount for name, amount in amounts.items() if amount is not None}


def holder(name, memory, cores=0, on="a", namespace="ml"):
    assigned = "".join(f"GPU-{letter},NVIDIA,{memory},{cores}:" for letter in on) + ";"
    about = {"annotations": {"hami.io/vgpu-devices-allocated": assigned}}
    return pod(name, metadata=about, namespace=namespace, requests=asks(memory, cores, len(on)))


def waiting(*containers, init=(), annotations=None):
    found = pod("job", 0, "", "Pending", {"annotations": annotations or {}})
    for field, requests in (("containers", containers), ("initContainers", init)):
        found["spec"][field] = [
            {"name": f"{field}-{number}", "resources": {"limits": limits}}
            for number, limits in enumerate(requests)
        ]
    return found


def reason(dump):
    found = dump.why()
    assert found["unevaluated"] == []
    return found["reason"]


def ended(answer):
    changes = (change for option in answer["options"] for change in option["changes"])
    return [change["targets"] for change in changes if change["action"] == "end_pods"]


@pytest.mark.parametrize(
    ("job", "expected"),
    [
        (waiting(asks(6000), asks(6000)), FITS),
        (waiting(asks(6000), asks(6001)), SHORT),
        (waiting(asks(1), asks(1), asks(1)), "fragmented"),  # each takes a slot
        (waiting(asks(1000, cards=2)), "exceeds_capacity"),
        (waiting(asks(13000), asks(13000)), "exceeds_capacity"),
        (waiting(asks(12000), init=[asks(12000), asks(12000)]), FITS),
        (waiting(asks(1000), init=[asks(12001)]), SHORT),
        (waiting(asks(1000), {"cpu": 1}), FITS),
        (waiting({GPU: 1, PERCENT: 50}), FITS),
        (waiting({GPU: 1, PERCENT: 100, MEMORY: 100}), FITS),
        (waiting({MEMORY: 12001}), SHORT),
        (waiting(asks()), SHORT),
    ],
)
def test_containers_are_fitted_one_after_another_and_may_share_a_card(saved, job, expected):
    assert reason(saved(hami_node(card(count=3)), holder("embedder", 12000), job)) == expected


def test_containers_try_the_cards_in_the_order_of_the_pods_policy(saved):
    items = [hami_node(card(), card("b")), holder("embedder", 12000)]
    containers = asks(10000), asks(20000)
    assert reason(saved(*items, waiting(*containers))) == "fragmented"
    assert reason(saved(*items, waiting(*containers, annotations={POLICY: "binpack"}))) == FITS


@pytest.mark.parametrize(
    ("registered", "held", "job", "resource", "words"),
    [
        (card(), (20000, 0), waiting(asks(5000)), MEMORY, "4000 MiB of memory left"),
        (card(), (20000, 0), waiting({GPU: 1, PERCENT: 50}), MEMORY, "16.67% of its memory"),
        (card(), (1000, 80), waiting(asks(1000, 30)), CORES, "20% of its cores left"),
        (card(), (1000, 100), waiting(asks(1000)), CORES, "0% of its cores left"),
        (card(), (1000, 0), waiting(asks(1000, 100)), CORES, "a card to itself"),
        (card(), (1000, 0), waiting(asks(1000, 150)), CORES, "a card to itself"),
        (card(), (1, 0), waiting(asks(1), annotations={POLICY: "mutex"}), CORES, "to itself"),
        (card(count=1), (20000, 90), waiting(asks(5000, 30)), GPU, "1 slot taken"),
    ],
)
def test_an_answer_names_what_decides_and_who_holds_it(
    saved, registered, held, job, resource, words
):
    found = saved(hami_node(registered), holder("embedder", *held), job).why()
    assert pick(found, "reason", "resource", "certain") == (SHORT, resource, True)
    assert words in found["message"]
    assert "That card is held by ml/embedder." in found["message"]
    assert ended(found) == [["ml/embedder"]]


def test_all_cores_are_not_exclusive_on_a_card_that_registers_more(saved):
    items = [hami_node(card(devcore=200)), holder("embedder", 1000), waiting(asks(1000, 100))]
    assert reason(saved(*items)) == FITS


def test_only_the_holders_of_the_closest_card_are_named(saved):
    holders = [holder("large", 20000), holder("small", 14000, on="b")]
    found = saved(hami_node(card(), card("b")), *holders, waiting(asks(12000))).why()
    assert found["reason"] == "fragmented"
    assert found["message"].endswith("for a slice of 12000. That card is held by ml/small.")


@pytest.mark.parametrize(
    ("annotations", "expected"),
    [
        ({}, FITS),
        ({TYPE: " ", NO_UUID: ""}, FITS),
        ({TYPE: "h100, t4"}, FITS),
        ({TYPE: "a3"}, SHORT),
        ({NO_TYPE: "T4"}, SHORT),
        ({TYPE: "A30,T4", NO_TYPE: "tesla"}, SHORT),
        ({TYPE: "H100"}, "no_matching_node"),
        ({UUID: "GPU-a"}, SHORT),
        ({UUID: "GPU-"}, "no_matching_node"),
        ({NO_UUID: "GPU-x, GPU-b"}, SHORT),
        ({"nvidia.com/vgpu-mode": "mig"}, "no_matching_node"),
    ],
)
def test_a_pod_chooses_cards_by_type_and_uuid(saved, annotations, expected):
    mixed = hami_node(card(), card("b", 15000, type="Tesla T4"))
    items = [mixed, holder("embedder", 20000), waiting(asks(8000), annotations=annotations)]
    assert reason(saved(*items)) == expected


@pytest.mark.parametrize(("memory", "expected"), [(15000, FITS), (15001, "fragmented")])
def test_a_slice_is_measured_against_each_cards_own_size(saved, memory, expected):
    items = [hami_node(card(), card("b", 15000)), holder("embedder", 20000), waiting(asks(memory))]
    assert reason(saved(*items)) == expected


def test_a_cordoned_card_keeps_its_holder_and_is_no_room(saved):
    cordoned = hami_node(card(), card("b"), cordon="GPU-x, GPU-b")
    holders = [holder("embedder", 18000), holder("stays", 6000, on="b")]
    dump = saved(cordoned, *holders, waiting(asks(12000)))
    found, pool = dump.why(), dump.pools()["A30"]
    assert pick(found, "reason", "also") == ("nodes_unavailable", [SHORT])
    assert "cordoned" in found["message"]
    assert nonzero(pool["states"]) == {"unmeasured": 1, "unavailable": 0.75, "free": 0.25}


@pytest.mark.parametrize(
    ("items", "named"),
    [
        ([hami_node(card(mode="mig")), waiting(asks(1))], "MIG instances"),
        ([hami_node(card()), pod("lost"), waiting(asks(1))], "card of some running slice"),
        (
            [
                hami_node(card()),
                waiting(asks(1, cards=2), annotations={"nvidia.com/numa-bind": "true"}),
            ],
            "numa-bind",
        ),
        (
            [node(annotations={"hami.io/node-nvidia-register": "[{"}), waiting(asks(1))],
            "list of cards cannot be read",
        ),
    ],
)
def test_what_is_not_judged_is_named(saved, items, named):
    assert named in " ".join(saved(*items).why()["unevaluated"])


def quota(**limits):
    hard = {f"limits.nvidia.com/{name}": amount for name, amount in limits.items()}
    return make("v1", "ResourceQuota", "slices", "ml", spec={"hard": hard})


def quota_cluster(**limits):
    """The namespace holds 8000 MiB and 40 cores, half of them on each card."""
    holders = [holder("embedder", 4000, 20, on="ab"), holder("other", 1000, 5, namespace="web")]
    return [hami_node(card(), card("b"), card("c")), *holders, quota(**limits)]


@pytest.mark.parametrize(
    ("limits", "job", "expected"),
    [
        ({"gpumem": 12000}, waiting(asks(4000)), (FITS, "")),
        ({"gpumem": 12000}, waiting(asks(2001, cards=2)), ("waiting_for_quota", MEMORY)),
        ({"gpumem": 12000}, waiting(asks(2000), asks(2001)), ("waiting_for_quota", MEMORY)),
        ({"gpumem": 12000}, waiting(asks(4000), init=[asks(4000)]), (FITS, "")),
        ({"gpumem": 12000}, waiting({GPU: 1, PERCENT: 25}), ("waiting_for_quota", MEMORY)),
        ({"gpumem": 12000}, waiting(asks()), ("exceeds_quota", MEMORY)),
        ({"gpucores": 60}, waiting(asks(1, 20)), (FITS, "")),
        ({"gpucores": 60}, waiting(asks(1, 21)), ("waiting_for_quota", CORES)),
        ({"gpucores": 0}, waiting({"cpu": 1}), (FITS, "")),
    ],
)
def test_hamis_quota_counts_every_card_of_the_namespaces_pods(saved, limits, job, expected):
    found = saved(*quota_cluster(**limits), job).why()
    assert pick(found, "reason", "resource") == expected
    assert ("held by ml/embedder." in found["message"]) == (expected[0] == "waiting_for_quota")


@pytest.mark.parametrize("with_event", [False, True])
def test_a_job_whose_pods_the_webhook_refuses_waits_for_quota(saved, with_event):
    items = batch_job("none", requests=asks(5000))[:1]
    items[0]["status"] = {}
    if with_event:
        words = 'admission webhook "vgpu.hami.io" denied the request: exceeding resource quota'
        about = {"kind": "Job", "name": "job", "namespace": "ml"}
        fields = {"type": "Warning", "reason": "FailedCreate", "involvedObject": about}
        items.append(make("v1", "Event", "refusal", "ml", message=words, **fields))
    dump = saved(*quota_cluster(gpumem=12000), *items)
    found = dump.why()
    assert pick(found, "reason", "also", "certain") == ("waiting_for_quota", [], True)
    assert bool(found["scheduler_message"]) == with_event
    assert dump.queues()["ml"]["limit_gpus"] == 0.5


def test_volcanos_containers_may_share_a_card_too(saved):
    register = {"volcano.sh/node-vgpu-register": "GPU-a,10,24000,NVIDIA-A30,true,hami-core:"}
    sliced = node(capacity={"volcano.sh/vgpu-number": 10}, annotations=register)
    half = {"volcano.sh/vgpu-number": 1, "volcano.sh/vgpu-memory": 12000}
    assert reason(saved(sliced, waiting(half, half))) == FITS
    assert reason(saved(sliced, waiting(half, half, half))) == "exceeds_capacity"


def kai_node(memory="24576"):
    return node(gpus=1, labels={"nvidia.com/gpu.memory": memory} if memory else {})


def kai_holders(*annotations):
    group = {"labels": {"runai-gpu-group": "one"}}
    card_of = {"annotations": {"run.ai/reserve_for_gpu_index": "GPU-a"}}
    placeholder = pod(
        "gpu-reservation-a", metadata=group | card_of, namespace="kai-resource-reservation"
    )
    sharers = (
        pod(f"sharer-{number}", requests={}, metadata=group | {"annotations": asked})
        for number, asked in enumerate(annotations)
    )
    return [placeholder, *sharers]


@pytest.mark.parametrize(
    ("label", "asked", "expected"),
    [
        ("24576", {"gpu-memory": "24500"}, FITS),
        ("24576", {"gpu-memory": "24501"}, "exceeds_capacity"),
        (str(24576 * 2**20), {"gpu-memory": "24500"}, FITS),
        ("", {"gpu-memory": "100"}, "no_matching_node"),
        ("", {"gpu-fraction": "0.5"}, FITS),
    ],
)
def test_kai_takes_a_cards_size_from_the_label_rounded_down(saved, label, asked, expected):
    assert reason(saved(kai_node(label), waiting({}, annotations=asked))) == expected


def test_a_slice_larger_than_any_card_is_told_the_cards_size(saved):
    found = saved(kai_node(), waiting({}, annotations={"gpu-memory": "24576"})).why()
    assert pick(found, "reason", "resource") == ("exceeds_capacity", "gpu-memory")
    assert "has 24500 MiB of memory left, for a slice of 24576" in found["message"]


def test_kai_counts_held_memory_against_the_rounded_size(saved):
    items = [kai_node(), *kai_holders({"gpu-memory": "12000"})]
    assert reason(saved(*items, waiting({}, annotations={"gpu-memory": "12500"}))) == FITS
    found = saved(*items, waiting({}, annotations={"gpu-memory": "12501"})).why()
    assert pick(found, "reason", "resource") == (SHORT, "gpu-memory")
    assert "12500 MiB of memory left" in found["message"]
    assert "held by ml/sharer-0" in found["message"]


def test_a_whole_card_comes_back_when_its_sharers_end_and_not_its_placeholder(saved):
    sharers = kai_holders({"gpu-fraction": "0.2"}, {"gpu-fraction": "0.2"})
    assert ended(saved(kai_node(), *sharers, waiting({GPU: 1})).why()) == [
        ["ml/sharer-0", "ml/sharer-1"]
    ]
