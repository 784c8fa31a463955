"""Scrapes from other projects' repositories, where they are beside the checkout."""

import pytest
from prometheus_client.parser import text_string_to_metric_families

from gputally.aggregator.other_exporters.parsing import LineFilter, parse
from tests.support.objects import node, pod
from tests.support.other_exporters import LONG
from tests.support.tiers import shared

MIB = 2**20
ASCEND = "huawei.com/Ascend910"


def sample(name):
    return shared(f"data/exporters/{name}.prom").read_text()


@pytest.mark.parametrize(
    "name",
    ["dcgm-a100-mig", "dcgm-t4-placeholder", "npu-910a-excerpt", "npu-910a-synthetic"],
)
def test_each_series_is_what_prometheus_clients_whole_parser_gives(name):
    text, kept = sample(name), LineFilter()
    for start in range(0, len(text), 100):
        kept.take(text[start : start + 100].encode())
    scrape = kept.scrape(0)
    ours = [(one.family, one.labels, one.value, one.timestamp) for one in parse(scrape, {})[1]]
    untyped = "\n".join(line for line in text.splitlines() if not line.startswith("#"))
    theirs = [
        (
            one.name.removeprefix("DCGM_FI_"),
            {key: value for key, value in one.labels.items() if key in scrape.format.labels},
            one.value,
            one.timestamp,
        )
        for family in text_string_to_metric_families(untyped)
        for one in family.samples
    ]
    families = {family for family, *_ in ours}
    assert len(ours) > 8
    assert sorted(ours, key=lambda one: one[0]) == sorted(
        (one for one in theirs if one[0] in families), key=lambda one: one[0]
    )


def test_an_a100_with_three_instances(scraped):
    small = "nvidia.com/mig-1g.5gb"
    cluster = scraped(
        node(capacity={small: 2, "nvidia.com/mig-2g.10gb": 1}), pod("job", requests={small: 1})
    )
    [card] = cluster.run(sample("dcgm-a100-mig")).cards
    assert (card.model, card.power_watts, card.temperature_celsius) == (
        "A100-SXM4-40GB",
        116.163,
        37,
    )
    assert [
        (s.gpu_instance, s.profile, s.activity, s.memory_used_bytes / MIB) for s in card.slices
    ] == [
        (7, "1g.5gb", 0.000062, 98),
        (9, "1g.5gb", 0.999917, 4384),
        (5, "2g.10gb", 0.000036, 153),
    ]
    assert card.utilization == pytest.approx(1 / 7, abs=1e-3)
    assert cluster.states == {"unmeasured": 0.143, "free": 0.429, "stranded": 0.429}


def test_two_t4s_and_a_placeholder_that_is_never_named_as_idle(scraped):
    placeholder = pod("runai-reservation-gpu-node-1-kvltw", namespace="runai-reservation")
    cluster = scraped(node(gpus=2), placeholder).run(sample("dcgm-t4-placeholder"))
    assert [
        (card.model, card.utilization, card.memory_used_bytes / MIB, card.power_watts, card.verdict)
        for card in cluster.cards
    ] == [("Tesla-T4", 0, 128, 28.722, "healthy"), ("Tesla-T4", 0, 5, 17.035, "healthy")]
    assert cluster.polls.reports["n1"].driver.version == "525.60.13"
    text = sample("dcgm-t4-placeholder")
    cluster.run(lambda now: text.replace("9022652", str(now)), LONG)
    assert cluster.accounts.idle == ()


@pytest.mark.parametrize(
    ("name", "model"), [("npu-910a-excerpt", "Ascend910A"), ("npu-910a-synthetic", "Ascend910Awn")]
)
def test_eight_chips_with_no_current_reading(scraped, name, model):
    cluster = scraped(node(capacity={ASCEND: 8}), pod("job", requests={ASCEND: 2}))
    cluster.run(sample(name), LONG)
    assert (cluster.node.exporter_up, cluster.states) == (True, {"unmeasured": 2, "free": 6})
    assert [(card.gpu, card.model, card.utilization, card.verdict) for card in cluster.cards] == [
        (chip, model, None, None) for chip in range(8)
    ]


def test_amds_labels_name_cards_and_measure_nothing(scraped):
    cluster = scraped(node(capacity={"amd.com/gpu": 8})).run(sample("amd-labels-excerpt"))
    named = [card.index for card in cluster.polls.reports["n1"].cards if card.identified]
    assert (named, cluster.states, cluster.node.busy_gpus) == ([0, 3, 5], {"free": 8}, None)


def test_amds_obsolete_names_are_refused_with_the_cause(scraped):
    cluster = scraped(node(capacity={"amd.com/gpu": 1})).run(sample("amd-obsolete-names"))
    assert cluster.node.exporter_up is False
    assert "early build of AMD's device-metrics-exporter, with obsolete names" in (
        cluster.node.exporter_message
    )
