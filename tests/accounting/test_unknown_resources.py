"""A resource that looks like an accelerator and is not counted is named, and never reads as 0."""

import pytest

from tests.support.asking import call, nonzero, pick
from tests.support.objects import GPU, make, node, pod

GAUDI = "habana.ai/gaudi"


def warnings(dump, command="pools"):
    result = call(command, *dump.flags)
    assert result.returncode == 0
    return result.stderr


@pytest.mark.parametrize(
    "resource",
    [
        *(GAUDI, "google.com/tpu", "aws.amazon.com/neuroncore", "gpu.intel.com/i915"),
        *("cambricon.com/mlu370", "hygon.com/dcunum", "huawei.com/ascend-1980"),
        *("tencent.com/vcuda-core", "volcano.sh/gpu-memory", "tke.cloud.tencent.com/qgpu-core"),
        *("nvidia.com/training", "example.com/my-npu", "furiosa.ai/warboy"),
    ],
)
def test_it_is_named_with_its_node(saved, resource):
    assert f"{resource} on n1 is left out" in warnings(saved(node(capacity={resource: 4})))


@pytest.mark.parametrize("command", ["pools", "queues", "top"])
def test_each_command_names_it(saved, command):
    dump = saved(node(), node("n2", capacity={GAUDI: 8}))
    assert GAUDI in call(command, *dump.flags, "-o", "json").stderr


@pytest.mark.parametrize(
    "resource",
    [
        *("hugepages-1Gi", "rdma/hca_shared_devices_a", "intel.com/sriov_netdevice"),
        *("nvidia.com/hostdev", "nvidia.com/mlnxnics", "nvidia.com/gpu-rdma", "amd.com/nic"),
        *("github.com/fuse", "smarter-devices/uinput", "vpc.amazonaws.com/efa"),
        *("devices.kubevirt.io/kvm", "nvidia.com/GA102GL_A10", "nvidia.com/NVIDIA_A10-12Q"),
        *("huawei.com/roce", "koordinator.sh/rdma", "sgx.intel.com/epc", "example.com/output"),
    ],
)
def test_other_devices_are_not_named(saved, resource):
    assert warnings(saved(node(capacity={resource: 4}), pod("a", requests={resource: 1}))) == ""


def test_one_that_is_gone_or_declared_is_not_named(saved):
    assert warnings(saved(node(capacity={GPU: 8, GAUDI: 0}), pod("a"))) == ""
    config = f"accelerators: [{{resource: {GAUDI}, vendor: intel, model: Gaudi3}}]"
    assert warnings(saved(node(capacity={GAUDI: 8}), pod("a", requests={}), config=config)) == ""


def test_work_that_asks_for_it_is_uncertain_and_has_no_size(saved):
    dump = saved(
        node(capacity={GAUDI: 8}),
        node("n2"),
        pod("a", requests={GAUDI: 8}),
        pod("job", on="", phase="Pending", requests={GAUDI: 2}),
    )
    why = dump.why()
    assert pick(why, "certain", "waiting_gpus") == (False, None)
    assert GAUDI in " ".join(why["unevaluated"])
    assert [pool["waiting_gpus"] for pool in dump.pools().values()] == [0]


@pytest.mark.parametrize(
    ("resource", "rest"), [("tencent.com/vcuda-core", "unmeasured"), ("gpu.intel.com/i915", "free")]
)
def test_cards_that_an_unknown_allocator_may_have_given_out_are_not_free(saved, resource, rest):
    dump = saved(node(capacity={GPU: 2, resource: 200}), pod("a", requests={resource: 50}))
    [pool] = dump.pools().values()
    assert nonzero(pool["states"]) == {rest: 2}


@pytest.mark.parametrize(
    ("resource", "count", "labels", "reason"),
    [
        ("huawei.com/Ascend310P", 400, {}, "-shareDevCount"),
        ("huawei.com/Ascend310", 800, {}, "-shareDevCount"),
        ("huawei.com/Ascend910-8c", 4, {}, "servertype"),
        ("amd.com/gpu", 16, {"amd.com/gpu.device-id": "74a1"}, "compute-memory-partition"),
    ],
)
def test_devices_of_unknown_size_are_not_taken_for_cards(saved, resource, count, labels, reason):
    dump = saved(
        node(labels=labels, capacity={resource: count}),
        pod("a", requests={resource: count}),
        pod("job", on="", phase="Pending", requests={resource: 1}),
    )
    assert dump.pools() == {}
    assert reason in warnings(dump)
    assert pick(dump.why(), "reason", "waiting_gpus") == ("waiting_for_gpus", None)


def test_a_second_vendor_on_one_node_is_named_and_takes_none_of_the_firsts_cards(saved):
    dump = saved(node(capacity={"amd.com/gpu": 1, GPU: 4}), pod("a", requests={"amd.com/gpu": 1}))
    [pool] = dump.pools().values()
    assert nonzero(pool["states"]) == {"free": 4}
    assert "amd.com/gpu on n1" in warnings(dump)


@pytest.mark.parametrize(
    ("driver", "named"), [("gpu.amd.com", True), ("npu.huawei.com", True), ("dra.net", False)]
)
def test_a_dra_driver_of_accelerators_is_named(saved, driver, named):
    spec = {"driver": driver, "nodeName": "n1", "pool": {"name": "n1"}, "devices": [{"name": "a"}]}
    devices = make("resource.k8s.io/v1", "ResourceSlice", "n1", spec=spec)
    dump = saved(node(capacity={"cpu": 8}), devices, pod("a", requests={}))
    assert (f"{driver} on n1" in warnings(dump)) == named


def test_work_that_asks_for_it_is_not_told_of_another_vendors_cards(saved):
    waiting = pod("job", on="", phase="Pending", requests={GAUDI: 2})
    dump = saved(node(capacity={GAUDI: 8}), node("n2"), pod("a", requests={GAUDI: 8}), waiting)
    message = dump.why()["message"]
    assert message.startswith(f"Needs 2 {GAUDI} on one node.")
    assert ("n1" in message, "n2" in message, "GPU" in message) == (True, False, False)


def test_free_devices_of_unknown_size_are_not_called_0_cards(saved):
    chips = "huawei.com/Ascend310P"
    waiting = pod("job", on="", phase="Pending", requests={chips: 20})
    dump = saved(node(capacity={chips: 400}), pod("a", requests={chips: 390}), waiting)
    assert "10 are free" in dump.why()["message"]


def test_slices_on_a_node_that_lists_no_cards_are_named(saved):
    slices = "huawei.com/Ascend910C"
    assert f"{slices} on n1 is left out" in warnings(saved(node(capacity={slices: 16})))


def test_a_declared_card_that_is_held_under_its_makers_other_name_is_not_free(saved):
    chips, cores = "aws.amazon.com/neuron", "aws.amazon.com/neuroncore"
    config = f"accelerators: [{{resource: {chips}, vendor: aws, model: Trainium}}]"
    dump = saved(node(capacity={chips: 4, cores: 8}), pod("a", requests={cores: 8}), config=config)
    [pool] = dump.pools().values()
    assert nonzero(pool["states"]) == {"unmeasured": 4}
