"""dcgm-exporter's figures, held to our rules."""

import pytest

from gputally.model.moments import shifted
from tests.support.objects import GPU, node, pod
from tests.support.other_exporters import LONG, START, dcgm, dcgm_labels, lines

MIB = 2**20
SLICED = {f"{GPU}.count": "1", f"{GPU}.replicas": "4"}
MIG = {"nvidia.com/mig-1g.10gb": 1, "nvidia.com/mig-3g.40gb": 2}


def busy_and_quiet(now):
    return dcgm(now, 0, "train", 90) + dcgm(now, 1, "notebook") + dcgm(now, 2)


@pytest.fixture
def three_cards(scraped):
    return scraped(node(gpus=3), pod("train"), pod("notebook"))


@pytest.fixture
def sliced(scraped):
    return scraped(node(gpus=4, labels=SLICED), pod("ann"), pod("bob"))


def test_allocation_comes_from_the_api_server_and_use_from_the_scrape(three_cards):
    assert three_cards.run(busy_and_quiet, 60).pods["notebook"] == {"unmeasured": 1}
    assert three_cards.run(busy_and_quiet, LONG).states == {"active": 1, "idle": 1, "free": 1}
    assert [(row.name, row.idle_gpus) for row in three_cards.accounts.idle] == [("notebook", 1)]
    train = three_cards.workload("train")
    assert (train.busy_gpus, train.memory_used_bytes, train.power_watts) == (0.9, 21080 * MIB, 100)
    card = three_cards.cards[0]
    assert (card.model, card.verdict) == ("H100-80GB-HBM3", "healthy")
    assert (card.memory_total_bytes, card.temperature_celsius) == (81559 * MIB, 40)
    assert three_cards.accounts.pools[0].status == "ready"


def test_the_new_names_and_units_give_the_same_cards(three_cards):
    def renamed(now, gpu, holder="", busy=0):
        values = {
            "GPU_TEMP_CELSIUS": 40,
            "BOARD_POWER_WATTS": 100,
            "GPU_ENERGY_JOULES_TOTAL": now * 100,
            "GPU_UTIL_RATIO": busy,
            "XID_ERROR": 0,
            "FB_USED_BYTES": 21080 * MIB,
            "FB_FREE_BYTES": 60000 * MIB,
            "FB_CAPACITY_BYTES": 81559 * MIB,
        }
        return lines(values, dcgm_labels(gpu, holder), "DCGM_FI_DEV_")

    old = three_cards.run(busy_and_quiet, LONG).cards
    three_cards.restart()
    three_cards.run(
        lambda now: renamed(now, 0, "train", 0.9) + renamed(now, 1, "notebook") + renamed(now, 2),
        LONG,
    )
    assert three_cards.cards == old


def test_idle_time_is_exact_once_work_was_seen_and_at_least_after_a_restart(three_cards):
    three_cards.run(lambda now: dcgm(now, 1, "notebook", 50), 30).run(busy_and_quiet, LONG)
    [row] = three_cards.accounts.idle
    assert (row.idle_seconds, row.at_least) == (LONG + 15, False)
    three_cards.restart()
    [row] = three_cards.run(busy_and_quiet, LONG).accounts.idle
    assert (row.idle_seconds, row.at_least) == (LONG, True)


def test_one_failed_scrape_keeps_the_idle_time_and_a_long_outage_does_not(three_cards):
    three_cards.run(busy_and_quiet, LONG).run("")
    assert three_cards.states == {"unmeasured": 2, "free": 1}
    assert three_cards.node.exporter_message.startswith("it answers with no series of a card")
    assert three_cards.run(busy_and_quiet).pods["notebook"] == {"idle": 1}
    assert three_cards.run("", 120).run(busy_and_quiet).pods["notebook"] == {"unmeasured": 1}


def test_a_card_whose_energy_stands_still_is_never_idle_or_active(three_cards):
    for _ in range(LONG // 15):
        assert "idle" not in three_cards.run(busy_and_quiet(START)).states
    assert three_cards.states == {"unmeasured": 2, "free": 1}
    assert three_cards.holder("train").unmeasured == "frozen_readings"
    assert [(card.power_watts, card.verdict) for card in three_cards.cards] == [(None, None)] * 3
    assert three_cards.run(busy_and_quiet, LONG).states == {"active": 1, "idle": 1, "free": 1}
    assert three_cards.run(busy_and_quiet(three_cards.now), 90).states["unmeasured"] == 2


@pytest.mark.parametrize("period", [30, 100])
def test_sampling_more_slowly_than_we_poll_is_not_freezing(three_cards, period):
    three_cards.run(lambda now: busy_and_quiet(now - now % period), LONG)
    assert three_cards.states == {"active": 1, "idle": 1, "free": 1}


@pytest.mark.parametrize(
    "blank", [2147483632, 2147483634, 9223372036854775794, 140737488355328.0, "NaN", -1, None]
)
def test_a_blank_value_is_no_reading(scraped, blank):
    fields = {"DEV_POWER_USAGE": blank, "DEV_FB_USED": blank, "DEV_XID_ERRORS": blank}
    cluster = scraped(node(gpus=1), pod("job"))
    cluster.run(lambda now: dcgm(now, 0, "job", blank, **fields), LONG)
    [card] = cluster.cards
    assert (card.states, card.power_watts, card.memory_used_bytes) == (
        {"unmeasured": 1},
        None,
        None,
    )


@pytest.mark.parametrize(
    "fields", [{"DEV_ENC_UTIL": 40}, {"DEV_DEC_UTIL": 9}, {"PROF_GR_ENGINE_ACTIVE": 0.6}]
)
def test_work_that_the_main_gauge_misses_is_not_idleness(scraped, fields):
    cluster = scraped(node(gpus=1), pod("job"))
    assert cluster.run(lambda now: dcgm(now, 0, "job", **fields), LONG).states == {"active": 1}


def test_memory_at_rest_is_not_the_holders(scraped):
    cluster = scraped(node(gpus=1), pod("job"))
    cluster.run(lambda now: dcgm(now, 0, "job", DEV_FB_USED=5), LONG)
    assert (cluster.states, cluster.workload("job").memory_used_bytes) == ({"idle": 1}, 0)


def test_without_pod_labels_held_cards_are_neither_free_nor_idle(three_cards):
    three_cards.run(lambda now: "".join(dcgm(now, gpu) for gpu in range(3)), LONG)
    assert three_cards.states == {"unmeasured": 2, "free": 1}


def test_a_pod_keeps_its_card_when_the_labels_vanish_but_a_new_pod_does_not_inherit_it(three_cards):
    def unlabelled(now):
        return dcgm(now, 0, util=90) + dcgm(now, 1) + dcgm(now, 2)

    three_cards.run(busy_and_quiet).run(unlabelled, LONG)
    assert three_cards.pods == {"train": {"active": 1}, "notebook": {"idle": 1}}
    three_cards.set_objects(node(gpus=3), pod("train"), pod("notebook", metadata={"uid": "new"}))
    assert three_cards.run(unlabelled).pods["notebook"] == {"unmeasured": 1}


def test_a_label_for_a_pod_that_has_ended_holds_nothing(scraped):
    cluster = scraped(node(gpus=3), pod("train", phase="Succeeded")).run(busy_and_quiet, LONG)
    assert (cluster.states, cluster.accounts.idle) == ({"free": 3}, ())


def test_a_card_that_the_scrape_leaves_out_still_counts(scraped):
    cluster = scraped(node(gpus=4), pod("job", 2))
    cluster.run(lambda now: dcgm(now, 0, "job") + dcgm(now, 2), LONG)
    assert (cluster.node.gpus, cluster.states) == (4, {"idle": 1, "unmeasured": 1, "free": 2})


@pytest.mark.parametrize("labelled", [["ann"], ["ann", "bob"]])
def test_a_cards_figures_are_no_sharers_use(sliced, labelled):
    sliced.run(lambda now: "".join(dcgm(now, 0, name, 80) for name in labelled), LONG)
    assert sliced.pods == {"ann": {"unmeasured": 0.25}, "bob": {"unmeasured": 0.25}}
    assert (sliced.workload("ann").busy_gpus, sliced.holder("ann").memory_used_bytes) == (
        None,
        None,
    )
    assert (sliced.node.busy_gpus, sliced.node.power_watts) == (0.8, 100)


def test_sharers_of_a_card_that_does_nothing_are_all_idle(sliced):
    sliced.run(lambda now: dcgm(now, 0, "ann") + dcgm(now, 0, "bob"), LONG)
    assert sliced.states == {"idle": 0.5, "free": 0.5}


@pytest.mark.parametrize(("anns", "bobs_state"), [(78, "idle"), (0, "unmeasured")])
def test_sums_by_pod_are_used_where_they_explain_the_card(sliced, anns, bobs_state):
    def scrape(now):
        card = {"DEV_GPU_UTIL": 80, "DEV_FB_USED": 9000}
        sharers = dcgm(now, 0, "ann", anns, DEV_FB_USED=8000) + dcgm(now, 0, "bob", DEV_FB_USED=0)
        return lines(card, dcgm_labels(0), "DCGM_FI_") + sharers

    assert sliced.run(scrape, LONG).pods["bob"] == {bobs_state: 0.25}
    assert sliced.workload("ann").busy_gpus == (0.78 if anns else None)
    assert sliced.cards[0].memory_used_bytes == 9000 * MIB


def test_under_a_sharing_scheduler_its_annotation_names_the_card_and_not_the_label(scraped):
    register = "".join(f"GPU-{gpu},10,80000,100,NVIDIA-H100,0,true:" for gpu in range(2))
    allocated = {"annotations": {"hami.io/vgpu-devices-allocated": "GPU-1,NVIDIA,40000,0:;"}}
    cluster = scraped(
        node(gpus=20, annotations={"hami.io/node-nvidia-register": register}),
        pod("job", requests={GPU: 1, "nvidia.com/gpumem": 40000}, metadata=allocated),
    )
    cluster.run(lambda now: dcgm(now, 0, "job") + dcgm(now, 1, util=70), LONG)
    assert [list(card.states) for card in cluster.cards] == [["free"], ["active", "free"]]


def mig_card(now, activities, watts=100):
    layout = ((1, "3g.40gb", "big"), (2, "3g.40gb", "other"), (9, "1g.10gb", ""))
    return "".join(
        dcgm(
            now,
            0,
            holder,
            util=None,
            labels={"GPU_I_ID": instance, "GPU_I_PROFILE": profile},
            PROF_GR_ENGINE_ACTIVE=activity,
            DEV_POWER_USAGE=watts + instance / 100,
        )
        for (instance, profile, holder), activity in zip(layout, activities, strict=True)
    )


@pytest.fixture
def mig(scraped):
    holders = (pod(name, requests={"nvidia.com/mig-3g.40gb": 1}) for name in ("big", "other"))
    return scraped(node(capacity=MIG), *holders)


def test_each_mig_instance_has_its_own_activity_and_the_card_one_power(mig):
    mig.run(lambda now: mig_card(now, (0.7, 0.00004, 0)), LONG)
    assert mig.pods == {"big": {"active": 0.429}, "other": {"idle": 0.429}}
    assert (mig.node.gpus, mig.node.power_watts) == (1, 100.09)
    assert mig.node.busy_gpus == pytest.approx(0.3, abs=1e-4)


def test_profiling_that_reads_0_on_a_card_that_draws_much_power_is_doubted(mig):
    assert "idle" not in mig.run(lambda now: mig_card(now, (0, 0, 0), watts=400), LONG).states
    assert mig.run(lambda now: mig_card(now, (0, 0, 0)), LONG).states["idle"] == 0.857


def test_an_xid_is_a_fault_only_when_it_is_seen_to_happen(scraped):
    cluster = scraped(node(gpus=1), pod("job"))
    cluster.run(lambda now: dcgm(now, 0, "job", 90, DEV_XID_ERRORS=48), 60)
    assert (cluster.states, cluster.incidents) == ({"active": 1}, [])
    cluster.run(lambda now: dcgm(now, 0, "job", DEV_XID_ERRORS=79), 60)
    assert (cluster.states, cluster.incidents) == ({"unhealthy": 1}, [("xid_79", ["job"])])
    # The reboot restarts the energy counter, and a separate host engine still gives the old code.
    cluster.run(lambda now: dcgm(now - 1100, 0, "job", 90, DEV_XID_ERRORS=79), 60)
    assert (cluster.states, cluster.incidents) == ({"active": 1}, [])


def test_a_first_xid_counts_where_the_series_is_absent_until_then(scraped):
    cluster = scraped(node(gpus=1)).run(lambda now: dcgm(now, 0, DEV_XID_ERRORS=None))
    assert cluster.cards[0].verdict is None
    assert cluster.run(lambda now: dcgm(now, 0, DEV_XID_ERRORS=48)).incidents == [("xid_48", [])]


def test_a_failed_remap_and_dcgms_own_verdict_are_present_faults(three_cards):
    def scrape(now, status=20):
        watch = lines({"DCGM_EXP_GPU_HEALTH_STATUS": status}, dcgm_labels(1, health_watch="MEM"))
        cards = dcgm(now, 0, "train", 90, DEV_ROW_REMAP_FAILURE=1) + dcgm(now, 1, "notebook")
        return cards + watch

    expected = [("row_remap_failed", ["train"]), ("exporter_failure", ["notebook"])]
    assert three_cards.run(scrape).incidents == expected
    assert three_cards.run(lambda now: scrape(now, status=0)).incidents == expected[:1]


def test_what_is_remembered_goes_with_its_pod_and_its_node(three_cards):
    for number in range(20):
        three_cards.set_objects(node(gpus=3), pod(f"job-{number}"))
        three_cards.run(dcgm(three_cards.now, 0, f"job-{number}"))
    memory = three_cards.memories["n1"]
    assert [len(memory.labels), len(memory.sightings), len(memory.activities)] == [1, 1, 1]
    three_cards.set_objects(node("n2"))
    assert three_cards.run(busy_and_quiet).memories == {}
    assert three_cards.polls.failures == {"n1": "the cluster has no node of this name"}


def test_gpushares_index_names_the_card_and_not_the_label(scraped):
    share = {"IDX": "1", "POD": "20", "DEV": "80"}
    annotations = {f"ALIYUN_COM_GPU_MEM_{key}": value for key, value in share.items()}
    cluster = scraped(
        node(capacity={"aliyun.com/gpu-mem": 160, "aliyun.com/gpu-count": 2}),
        pod("job", requests={"aliyun.com/gpu-mem": 20}, metadata={"annotations": annotations}),
    )
    cluster.run(lambda now: dcgm(now, 0, "job") + dcgm(now, 1, util=70), LONG)
    assert [card.states for card in cluster.cards] == [{"free": 1}, {"active": 0.25, "free": 0.75}]


def test_old_timestamps_are_unmeasured(three_cards):
    three_cards.run(lambda now: busy_and_quiet(now).replace("\n", f" {START}000\n"), LONG)
    assert three_cards.states == {"unmeasured": 2, "free": 1}
    three_cards.restart()
    old = lines({"DEV_GPU_UTIL": 0}, dcgm_labels(0, "notebook"), "DCGM_FI_", stamp=START)
    assert three_cards.run(old, LONG).pods["notebook"] == {"unmeasured": 1}


def test_copies_beside_the_cards_own_series_are_no_sharers_use(sliced):
    sliced.run(lambda now: "".join(dcgm(now, 0, name, 80) for name in ("", "ann", "bob")), 60)
    assert sliced.states == {"unmeasured": 0.5, "free": 0.5}
    assert sliced.holder("ann").memory_used_bytes is None


def test_sharers_show_that_a_node_without_labels_advertises_replicas(scraped):
    cluster = scraped(node(gpus=4), pod("ann"), pod("bob"))
    cluster.run(lambda now: dcgm(now, 0, "ann", 80) + dcgm(now, 0, "bob", 80))
    assert cluster.states == {"unmeasured": 0.5, "free": 0.5}
    cluster.set_objects(node(gpus=4), pod("ann"))
    assert cluster.run(lambda now: dcgm(now, 0, "ann", 80)).states == {"active": 0.25, "free": 0.75}


def test_an_xid_that_follows_a_scrape_of_only_blanks_may_be_stale(scraped):
    cluster = scraped(node(gpus=1))
    cluster.run(lines({"DEV_GPU_UTIL": 2147483634}, dcgm_labels(0), "DCGM_FI_"))
    assert cluster.run(lambda now: dcgm(now, 0, DEV_XID_ERRORS=79), 60).incidents == []


def test_a_step_of_the_clock_changes_no_idle_time_and_a_new_node_has_none(scraped):
    holder = pod("job")
    cluster = scraped(node(gpus=1), holder).run(lambda now: dcgm(now, 0, "job"), 900)
    assert cluster.states == {"idle": 1}
    cluster.now += 86400
    cluster.memories = shifted(cluster.memories, 86400)
    cluster.run(lambda now: dcgm(now, 0, "job"))
    assert 600 < cluster.accounts.idle[0].idle_seconds < 1000
    new = node(gpus=1)
    new["metadata"]["uid"] = "another"
    cluster.set_objects(new, holder)
    assert "idle" not in cluster.run(lambda now: dcgm(now, 0, "job")).states
