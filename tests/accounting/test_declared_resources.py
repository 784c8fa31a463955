"""Resources that NVIDIA's device plugin has renamed, and those that the configuration declares."""

import os

import pytest

from tests.support.asking import call, nonzero, pick
from tests.support.objects import (
    in_group,
    kueue_queue,
    node,
    pod,
    pod_group,
    quota,
    volcano_queue,
)
from tests.support.pools import only_pool

A100 = {"nvidia.com/gpu.product": "NVIDIA-A100-SXM4-80GB", "nvidia.com/gpu.count": "8"}
GAUDI = "habana.ai/gaudi"
DECLARED = f"""
accelerators:
  - {{resource: {GAUDI}, vendor: Intel, model: Gaudi 3}}
  - {{resource: example.com/chip, vendor: intel, model: Other}}
"""


@pytest.mark.parametrize(
    ("resource", "labels", "advertised"),
    [
        ("nvidia.com/a100", {}, 8),
        ("nvidia.com/H100-80GB", {}, 8),
        ("nvidia.com/gpu-l40s", {}, 8),
        ("nvidia.com/rtx-4090", {}, 8),
        ("nvidia.com/training", A100, 8),
        ("nvidia.com/training", {"nvidia.com/training.product": "NVIDIA-L4"}, 8),
        ("nvidia.com/a100.shared", A100, 32),
        ("nvidia.com/slice", A100 | {"nvidia.com/slice.replicas": "4"}, 32),
        ("nvidia.com/a100-1g.10gb", A100, 56),
        ("nvidia.com/small", A100 | {"nvidia.com/small.product": "A100-MIG-3g.40gb"}, 16),
    ],
)
def test_a_renamed_resource_is_counted_in_cards(saved, resource, labels, advertised):
    dump = saved(
        node(labels=labels, capacity={resource: advertised}), pod("a", requests={resource: 1})
    )
    share = 3 / 7 if resource == "nvidia.com/small" else 8 / advertised
    pool = only_pool(dump)
    assert pool["gpus"] == 8
    assert pool["allocated_gpus"] == pytest.approx(share)
    assert set(pool["vendors"].values()) == {"nvidia"}


@pytest.mark.parametrize(
    "resource",
    ["nvidia.com/hostdev", "nvidia.com/rail0", "nvidia.com/resibp24s0", "nvidia.com/GA100_A100"],
)
def test_nvidias_other_devices_are_no_cards(saved, resource):
    dump = saved(
        node(labels=A100, capacity={"nvidia.com/gpu": 8, resource: 8}),
        pod("a", requests={"nvidia.com/gpu": 2, resource: 2}),
    )
    assert nonzero(only_pool(dump)["states"]) == {"unmeasured": 2, "free": 6}


def test_a_declared_resource_is_whole_cards_of_its_vendor_and_model(saved):
    dump = saved(
        node(capacity={GAUDI: 8}),
        node("n2", capacity={"example.com/chip": 2}),
        pod("a", requests={GAUDI: 6}),
        pod("job", on="", phase="Pending", requests={GAUDI: 4}),
        config=DECLARED,
    )
    pools = dump.pools()
    assert pick(pools["Gaudi-3"], "gpus", "allocated_gpus", "waiting_gpus") == (8, 6, 4)
    assert pools["Gaudi-3"]["vendors"] == {"Gaudi-3": "intel"}
    assert pick(pools["Other"], "gpus", "waiting_gpus") == (2, 0)
    assert pick(dump.why(), "reason", "waiting_gpus", "certain") == ("waiting_for_gpus", 4, True)


def test_quotas_of_a_declared_resource_are_counted(saved):
    dump = saved(
        node(capacity={GAUDI: 8}),
        *kueue_queue("by-kueue", quota(6, resource=GAUDI)),
        volcano_queue("by-volcano", capability={GAUDI: 3}),
        pod_group("group", "by-volcano", "Running", minMember=1),
        pod("a", requests={GAUDI: 2}, metadata=in_group("group")),
        config=DECLARED,
    )
    assert dump.queues()["by-kueue"]["guaranteed_gpus"] == 6
    assert pick(dump.queues()["by-volcano"], "allocated_gpus", "limit_gpus") == (2, 3)


def test_a_declaration_does_not_outlast_its_configuration(saved):
    assert saved(node(capacity={GAUDI: 8}), config=DECLARED).pools()
    assert saved(node(capacity={GAUDI: 8})).pools() == {}


def test_a_built_in_vendors_resource_can_be_declared_under_a_new_name(saved):
    config = "accelerators: [{resource: example.com/npu, vendor: ascend, model: Ascend910B3}]"
    labels = {"mind-cluster/npu-chip-memory": "64G"}
    pool = only_pool(saved(node(labels=labels, capacity={"example.com/npu": 8}), config=config))
    assert pool["vendors"] == {"Ascend910B3": "ascend"}
    assert pool["gpu_memory_bytes"]["total"] == 8 * 64 * 2**30


@pytest.mark.parametrize(
    ("entries", "complaint"),
    [
        ("{resource: gaudi, vendor: a, model: b}", "resource"),
        ("{resource: a.b/c, vendor: a}", "model"),
        ("{resource: a.b/c, vendor: '', model: b}", "vendor"),
        ("{resource: a.b/c, vendor: a, model: b}, {resource: a.b/c, vendor: a, model: c}", "twice"),
    ],
)
def test_a_bad_declaration_is_refused_with_its_line(saved, entries, complaint):
    result = call("pools", *saved(node(), config=f"accelerators: [{entries}]").flags)
    assert result.returncode != 0
    assert complaint in result.stderr
    assert "config.yaml:2" in result.stderr or "line 2" in result.stderr


def test_a_bad_declaration_from_a_pipe_is_refused_without_its_line(saved):
    reading, writing = os.pipe()
    os.write(writing, b"version: 1\naccelerators: [{resource: gaudi, vendor: a, model: b}]")
    os.close(writing)
    result = call("pools", *saved(node()).flags, "--config", f"/dev/fd/{reading}")
    os.close(reading)
    assert "`gaudi` is not an extended resource" in result.stderr


@pytest.mark.parametrize(("others", "cards"), [(8, 8), (2, 10)])
def test_two_declared_names_of_equal_capacity_are_the_same_cards(saved, others, cards):
    dump = saved(node(capacity={GAUDI: 8, "example.com/chip": others}), config=DECLARED)
    assert pick(only_pool(dump), "gpus", "largest_fit_gpus") == (cards, cards)


def test_work_that_asks_for_the_old_name_is_told_that_name(saved):
    dump = saved(node(capacity={"nvidia.com/a100": 8}), pod("job", on="", phase="Pending"))
    assert "1 GPU (nvidia.com/gpu), and no matching node has any" in dump.why()["message"]
