"""Annotation layouts, and properties that hold for any input."""

import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gputally.model.allocations import Allocation, Holder
from gputally.model.devices import MIB, Card, Process, Use
from gputally.model.objects import Container, Node, Pod, Role
from gputally.node import reporting
from gputally.node.cgroups import parse_cgroup
from gputally.node.nvml.messages import CardSample, DriverSample
from gputally.node.owners import OwnerKind, ProcessOwner
from gputally.sharing.device_ids import parse_device_id
from gputally.sharing.inventory import inventory
from gputally.sharing.known_modes import (
    NODE_ANNOTATIONS,
    POD_ANNOTATIONS,
    read_register,
    scheduled_allocations,
)
from gputally.sharing.mode import UnreadableAnnotationError
from gputally.sharing.node_context import NodeContext
from gputally.sharing.shares import merge_and_cap

GPU = {"nvidia.com/gpu": 1.0}
A, B = "GPU-a,NVIDIA,1000,0:", "GPU-a,NVIDIA,4000,0:"
SITE = NodeContext(Node("n", {"nvidia.com/gpu.memory": "10000"}))


@pytest.mark.parametrize(
    ("key", "text"),
    [
        ("4pd.io", "GPU-a,10,24576,100,NVIDIA-NVIDIA A10,0,true:"),
        ("hami.io", "GPU-a,10,24576,100,NVIDIA-NVIDIA A10,0,true,0,hami-core:"),
        (
            "hami.io",
            '[{"id":"GPU-a","count":10,"devmem":24576,"devcore":100,"type":"NVIDIA A10",'
            '"health":true,"migProfiles":[]}]',
        ),
    ],
)
def test_hami_node_encodings(key, text):
    context = NodeContext(Node("n", annotations={f"{key}/node-nvidia-register": text}))
    card = context.register.cards["GPU-a"]
    assert (card.slots, card.memory, card.cores, card.healthy) == (10, 24576, 100, True)
    assert [card.model for card in inventory(context)] == ["A10"]


def test_hami_json_with_no_health_is_unhealthy():
    register = read_register(
        Node("n", annotations={"hami.io/node-nvidia-register": '[{"id":"GPU-a"}]'})
    )
    assert register.cards["GPU-a"].healthy is False


def hami_limits(text, *containers, initialized=True):
    annotations = {"hami.io/vgpu-devices-allocated": text}
    pod = Pod("ml", "p", initialized=initialized, annotations=annotations, containers=containers)
    found = scheduled_allocations(pod, SITE)
    return {
        allocation.holder.container: allocation.memory_limit_bytes // MIB for allocation in found
    }


@pytest.mark.parametrize("text", [f";;{A};", f";{A};", f"{A};", f",,0,0:;{A};"])
def test_hami_pod_layouts(text):
    containers = (
        Container("setup", Role.INIT),
        Container("proxy"),
        Container("main", requests=GPU),
    )
    assert hami_limits(text, *containers) == {"main": 1000}


def test_hami_init_containers():
    containers = (Container("warm", Role.INIT, GPU), Container("main", requests=GPU))
    assert hami_limits(f"{B};{A};", *containers, initialized=False) == {"warm": 4000}
    assert hami_limits(f"{A};{B};", *containers, initialized=False) == {"main": 4000}
    assert hami_limits(f"{B};{A};", *containers) == {"main": 1000}
    assert hami_limits(f"{A};", *containers) == {"main": 1000}  # before 2.9


def test_hami_with_renamed_resources_goes_by_position():
    assert hami_limits(f";{A};", Container("proxy"), Container("main")) == {"main": 1000}


PIECES = [
    *"0,:;[]-./{}٣²\ud800",
    *("GPU-a", "NVIDIA", "true", "100", "9" * 5000, "nan", "inf", "1e9", "0.5", "::", "MIG-"),
    *("nvidia", "/gi", "/vgpu", A, '[{"id":', '"x"', "}]", '[{"profile":"9g.0gb"}]'),
]
texts = st.text() | st.lists(st.sampled_from(PIECES), max_size=14).map("".join)


@given(texts)
def test_id_and_cgroup_parsers_never_raise(text):
    parsed = parse_device_id(text)
    assert parsed is None or text.startswith(parsed.device)
    assert parse_cgroup(text).container_id in text


@given(
    st.dictionaries(st.sampled_from(sorted(NODE_ANNOTATIONS)), texts),
    st.dictionaries(st.sampled_from(sorted(POD_ANNOTATIONS)), texts),
    texts,
)
def test_annotations_are_read_or_called_unreadable(on_node, on_pod, label):
    labels = {f"nvidia.com/gpu.{key}": label for key in ("memory", "count", "product", "replicas")}
    context = NodeContext(Node("n", labels, on_node, GPU))
    assert len(inventory(context)) <= 256
    pod = Pod("ml", "p", annotations=on_pod, containers=(Container("main", requests=GPU),))
    with contextlib.suppress(UnreadableAnnotationError):
        assert all(
            0 <= allocation.share <= 1 for allocation in scheduled_allocations(pod, context) or ()
        )


holders = st.builds(Holder, st.just("ml"), st.sampled_from("abcd"), st.sampled_from("xy"))
ratios = st.integers(0, 100).map(lambda percent: percent / 100)


@given(st.lists(st.builds(Allocation, holders, st.sampled_from("AB"), st.just("hami"), ratios)))
def test_a_cards_shares_never_sum_above_one(allocations):
    settled = merge_and_cap(allocations)
    assert len({(allocation.holder, allocation.uuid) for allocation in settled}) == len(settled)
    for uuid in "AB":
        before = sum(allocation.share for allocation in allocations if allocation.uuid == uuid)
        after = sum(allocation.share for allocation in settled if allocation.uuid == uuid)
        assert after == pytest.approx(min(1, before))


@given(ratios, st.lists(st.tuples(holders | st.none(), st.integers(1, 20)), min_size=1, max_size=5))
def test_the_remainder_is_the_cards_use_less_its_containers(card_use, owners):
    processes = tuple(Process(n, Use(MIB, sm / 100, 0, 0, 0)) for n, (_, sm) in enumerate(owners))
    identities = {
        n: ProcessOwner(OwnerKind.CONTAINER if holder else OwnerKind.HOST, holder)
        for n, (holder, _) in enumerate(owners)
    }
    card = Card(0, "GPU-a", "up", readings={"utilization": card_use})
    inputs = reporting.Inputs(
        DriverSample(cards=(CardSample(card, processes),)), identities, None, SITE, ()
    )
    _, report = reporting.step(
        reporting.ReportMemory(), inputs, reporting.Settings("n", 10, 0.05), 1.0
    )
    for holding in report.holdings:  # never rescaled to fit the card's figure
        own = sum(sm for holder, sm in owners if holder == holding.holder)
        assert holding.use.compute == pytest.approx(own / 100)
    in_containers = sum(sm for holder, sm in owners if holder) / 100
    assert report.tallies[0].unattributed.compute == pytest.approx(max(0, card_use - in_containers))
