"""npu-exporter's and AMD's figures, held to our rules."""

import json

import pytest

from tests.support.objects import node, pod
from tests.support.other_exporters import (
    LONG,
    amd,
    amd_labels,
    dcgm,
    lines,
    npu,
    npu_labels,
)

MIB = 2**20
ASCEND, INFERENCE, AMD = "huawei.com/Ascend910", "huawei.com/Ascend310P", "amd.com/gpu"
P310 = {"model_name": "310P3-Ascend-V1"}
NO_HBM = {"hbm_used_memory": None, "hbm_total_memory": None}


def holders(resource, *names, count=1):
    return [pod(name, requests={resource: count}) for name in names]


@pytest.fixture
def chips(scraped):
    return scraped(node(capacity={ASCEND: 3}), *holders(ASCEND, "train", "notebook"))


def three_chips(now, **fields):
    train = npu(now, 0, "train", 90, hbm_used_memory=50000, used_memory=7, total_memory=15000)
    return train + npu(now, 1, "notebook", **fields) + npu(now, 2)


def test_ascend_chips_are_measured_and_memory_at_rest_is_not_use(chips):
    assert chips.run(three_chips, LONG).states == {"active": 1, "idle": 1, "free": 1}
    assert (chips.node.models, chips.node.power_watts) == (("Ascend910B3",), 270)
    assert chips.workload("train").memory_used_bytes == 50000 * MIB
    assert chips.workload("notebook").memory_used_bytes is None


def test_vector_work_is_work(chips):
    chips.run(lambda now: three_chips(now, vector_utilization=40), LONG)
    assert chips.pods["notebook"] == {"active": 1}


@pytest.mark.parametrize(
    "stamped", [lambda now: now - 120, lambda now: 1_900_000_010, lambda _: 4e9]
)
def test_old_or_standing_timestamps_are_unmeasured(chips, stamped):
    chips.run(lambda now: three_chips(stamped(now)), LONG)
    assert chips.states == {"unmeasured": 2, "free": 1}
    assert [(card.power_watts, card.verdict) for card in chips.cards] == [(None, None)] * 3


@pytest.mark.parametrize("failed", [-1, 4294967295])
def test_a_failed_reading_of_a_chip_is_no_reading(chips, failed):
    fields = dict.fromkeys(("util", "power", "hbm_used_memory", "health_status"), failed)
    card = chips.run(lambda now: three_chips(now, **fields), LONG).cards[1]
    assert (card.states, card.power_watts, card.verdict) == ({"unmeasured": 1}, None, None)
    assert card.memory_used_bytes is None


def test_an_alarm_takes_a_chip_out_of_service_only_if_the_plugin_withholds_it(chips):
    chips.run(lambda now: three_chips(now, health_status=0))
    assert chips.incidents == [("exporter_warning", ["notebook"])]
    assert "unhealthy" not in chips.states
    short = node(capacity={ASCEND: 3})
    short["status"]["allocatable"] = short["status"]["capacity"] | {ASCEND: 2}
    chips.set_objects(short, *holders(ASCEND, "train", "notebook"))
    chips.run(lambda now: three_chips(now, health_status=0), 90)
    assert [card.states for card in chips.cards] == [{"active": 1}, {"unhealthy": 1}, {"free": 1}]


def test_early_releases_name_pods_only_on_the_container_series(chips):
    def scrape(now):
        named = lines({"container_npu_utilization": 0}, npu_labels(1, "notebook"), stamp=now)
        return npu(now, 0) + npu(now, 1) + npu(now, 2) + named

    assert chips.run(scrape, LONG).pods == {"notebook": {"idle": 1}, "train": {"unmeasured": 1}}


@pytest.mark.parametrize("named", ["ann", "not_displayed_for_multi_pod"])
def test_a_shared_chips_figures_are_no_containers_use(scraped, named):
    soft = {"huawei.com/scheduler.chip1softsharedev.enable": "true"}
    cluster = scraped(
        node(capacity={ASCEND: 100}, labels=soft), *holders(ASCEND, "ann", "bob", count=50)
    )
    cluster.run(lambda now: npu(now, 0, named, 80), LONG)
    assert cluster.pods == {"ann": {"unmeasured": 0.5}, "bob": {"unmeasured": 0.5}}
    assert cluster.node.busy_gpus == 0.8
    cluster.set_objects(
        node(capacity={ASCEND: 100}, labels=soft), *holders(ASCEND, "ann", count=50)
    )
    assert cluster.run(lambda now: npu(now, 0, "ann", 40)).pods == {"ann": {"active": 0.5}}


@pytest.mark.parametrize(
    ("labels", "bus", "count", "watts"),
    [
        ({"infer-card-type": "card-300i-duo"}, {}, "", 90),
        ({}, {"pcie_bus_info": "0000:01:00.0"}, "", 90),
        ({}, {}, "machine_card_nums 1\n", 90),
        ({}, {}, "machine_card_nums 2\n", 180),
    ],
)
def test_a_duos_power_counts_once(scraped, labels, bus, count, watts):
    def scrape(now):
        return count + "".join(npu(now, chip, labels=P310 | bus, **NO_HBM) for chip in (0, 1))

    assert (
        scraped(node(capacity={INFERENCE: 2}, labels=labels)).run(scrape).node.power_watts == watts
    )


def test_a_vnpu_has_its_own_figures_and_its_chip_counts_once(scraped):
    resource = f"{INFERENCE}-4c"

    def vnpu(now, number, holder, busy):
        own = npu_labels(0, holder, v_dev_id=number, aicore_count="4.00") | P310
        values = {"vnpu_pod_aicore_utilization": busy, "vnpu_pod_used_memory": 2**20}
        return npu(now, 0, holder, 40, labels=P310, **NO_HBM) + lines(values, own, stamp=now)

    def scrape(now):
        return "machine_npu_nums 2\n" + vnpu(now, 100, "ann", 80) + vnpu(now, 101, "bob", 0)

    cluster = scraped(
        node(capacity={resource: 2}, labels={"servertype": "Ascend310P-8"}),
        *holders(resource, "ann", "bob"),
    )
    assert cluster.run(scrape, LONG).pods == {"ann": {"active": 0.5}, "bob": {"idle": 0.5}}
    assert (cluster.node.gpus, cluster.node.power_watts) == (1, 90)
    ann = cluster.workload("ann")
    assert (ann.busy_gpus, ann.memory_used_bytes) == (0.4, 2**30)
    # The chip's timestamps stand still, while the vNPUs' would go on.
    assert cluster.run(scrape(cluster.now), 120).states == {"unmeasured": 1}


@pytest.mark.parametrize("prefix", ["", "amd_", "site_gpu_"])
def test_amd_cards_are_measured_under_any_prefix(scraped, prefix):
    def scrape(now):
        train = amd(now, 0, "train", 90, prefix, used_vram=90000)
        return train + amd(now, 1, "notebook", 0, prefix) + amd(now, 2, prefix=prefix, health=0)

    labels = {"amd.com/gpu.product-name": "AMD_Instinct_MI300X_OAM"}
    cluster = scraped(node(capacity={AMD: 3}, labels=labels), *holders(AMD, "train", "notebook"))
    assert cluster.run(scrape, LONG).states == {"active": 1, "idle": 1, "unhealthy": 1}
    assert (cluster.node.models, cluster.node.power_watts) == (("Instinct-MI300X-OAM",), 420)
    assert cluster.incidents == [("exporter_failure", [])]
    assert cluster.workload("notebook").memory_used_bytes is None
    assert cluster.run(scrape(cluster.now), 90).pods["notebook"] == {"unmeasured": 1}


def test_after_a_failed_read_amds_scrape_succeeds_and_measures_nothing(scraped):
    cluster = scraped(node(capacity={AMD: 1}), *holders(AMD, "job"))
    cluster.run(lambda now: amd(now, 0, "job"), LONG).run('gpu_nodes_total{hostname="n1"} 0\n')
    assert (cluster.states, cluster.node.exporter_up) == ({"unmeasured": 1}, False)
    assert "no series of a card" in cluster.node.exporter_message


def partitioned(now, listed=range(8), per_die=True, **labels):
    """Two cards in CPX. `quiet` has partition 0 of the first, and `busy` partition 1."""
    text = ""
    for card in (0, 1):
        for partition in listed:
            gpu, holder = (
                8 * card + partition,
                {(0, 0): "quiet", (0, 1): "busy"}.get((card, partition), ""),
            )
            own = amd_labels(gpu, holder, card, partition, "cpx", **labels)
            if partition:
                text += lines({"gpu_package_power": 0, "gpu_health": 1}, own)
            else:
                text += amd(now, gpu, util=10, labels=own)
            if per_die:
                activity = {"gpu_gfx_busy_instantaneous": 80 if holder == "busy" else 0}
                text += lines(activity, own | {"xcc_index": 0})
    return text


@pytest.mark.parametrize("serial", [{}, {"serial_number": ""}])
@pytest.mark.parametrize("labels", [{"amd.com/gpu.compute-memory-partition": "cpx_nps4"}, {}])
def test_a_partition_has_only_its_own_activity(scraped, labels, serial):
    cluster = scraped(node(capacity={AMD: 16}, labels=labels), *holders(AMD, "quiet", "busy"))
    cluster.run(lambda now: partitioned(now, **serial), LONG)
    assert cluster.pods == {"quiet": {"idle": 0.125}, "busy": {"active": 0.125}}
    assert (cluster.node.gpus, cluster.node.power_watts) == (2, 280)
    assert (cluster.node.busy_gpus, cluster.workload("busy").busy_gpus) == (0.1, 0.1)


@pytest.mark.parametrize("listed", [range(8), range(1)])
def test_the_cards_activity_is_not_that_of_the_pod_on_partition_0(scraped, listed):
    resource = "amd.com/cpx_nps4"
    cluster = scraped(node(capacity={resource: 16}), *holders(resource, "quiet", "busy"))
    cluster.run(lambda now: partitioned(now, listed, per_die=False), LONG)
    assert cluster.states == {"unmeasured": 0.25, "free": 1.75}


def test_another_vendors_exporter_measures_nothing_here(chips):
    chips.run(lambda now: dcgm(now, 0, "train"))
    assert chips.node.exporter_message == "it is dcgm-exporter, and the node's cards are of ascend"


def test_dynamic_vnpus_are_found_on_the_chip_that_volcano_chose(scraped):
    cores = "huawei.com/npu-core"

    def scrape(now):
        text = npu(now, 0, labels=P310, **NO_HBM) + npu(now, 1, util=40, labels=P310, **NO_HBM)
        for number, (holder, busy) in enumerate({"ann": 80, "bob": 0}.items()):
            own = npu_labels(1, holder, v_dev_id=116 + number, aicore_count=2) | P310
            text += lines({"vnpu_pod_aicore_utilization": busy}, own, stamp=now)
        return text

    cluster = scraped(
        node(capacity={cores: 16}, labels={"servertype": "Ascend310P-8"}),
        pod("ann", requests={cores: 2}, metadata={"annotations": {cores: "1-vir02"}}),
        pod("bob", requests={cores: 2}),
    )
    assert [card.states for card in cluster.run(scrape, LONG).cards] == [
        {"free": 1},
        {"active": 0.25, "idle": 0.25, "free": 0.5},
    ]


def test_hamis_slices_of_a_chip_are_matched_by_its_die_id(scraped):
    word = "Ascend910B3"
    chips = [
        {"id": f"die-{n}", "count": 4, "devmem": 65536, "devcore": 20, "type": word, "health": True}
        for n in range(2)
    ]
    allocated = {f"hami.io/{word}-devices-allocated": f"die-1,{word},16384,0:;"}
    cluster = scraped(
        node(
            capacity={f"huawei.com/{word}": 8},
            annotations={f"hami.io/node-register-{word}": json.dumps(chips)},
        ),
        pod("job", requests={f"huawei.com/{word}": 1}, metadata={"annotations": allocated}),
    )
    cluster.run(lambda now: npu(now, 0) + npu(now, 1, util=20), LONG)
    assert [card.states for card in cluster.cards] == [{"free": 1}, {"active": 0.25, "free": 0.75}]


def test_without_pod_labels_the_plugins_annotation_names_the_chips(scraped):
    chosen = {"AscendReal": "Ascend910-1,Ascend910-2", "kltDev": "Ascend910-0,Ascend910-1"}
    annotations = {f"huawei.com/{name}": chips for name, chips in chosen.items()}
    job = pod("job", requests={ASCEND: 2}, metadata={"annotations": annotations})
    cluster = scraped(node(capacity={ASCEND: 3}), job)
    cluster.run(lambda now: npu(now, 0) + npu(now, 1, util=80) + npu(now, 2), LONG)
    assert [list(card.states) for card in cluster.cards] == [["free"], ["active"], ["idle"]]


@pytest.mark.parametrize(("age", "state"), [(0, "idle"), (120, "unmeasured")])
def test_amds_series_need_few_labels_and_no_old_timestamp(scraped, age, state):
    cluster = scraped(node(capacity={AMD: 1}), *holders(AMD, "job"))
    labels = {"gpu_id": 0, "namespace": "ml", "pod": "job", "container": "main"}
    cluster.run(lambda now: lines({"gfx_activity": 0}, labels, "gpu_", stamp=now - age), LONG)
    assert cluster.pods["job"] == {state: 1}
