import re

import pytest

from gputally.node.cgroups import Cgroup, parse_cgroup
from tests.support.tiers import DATA

UID = "237bda49-ccf1-4850-abf8-f43a8f9341f4"
U_ID = UID.replace("-", "_")
CID = "4b" * 32
SLICE = f"kubepods-burstable-pod{U_ID}.slice"


@pytest.mark.parametrize(
    "path",
    [
        f"/kubepods/burstable/pod{UID}/{CID}",
        f"/kubepods.slice/kubepods-burstable.slice/{SLICE}/cri-containerd-{CID}.scope",
        f"/kubepods.slice/kubepods-pod{U_ID}.slice/crio-{CID}.scope/container",
        f"/system.slice/containerd.service/{SLICE}:cri-containerd:{CID}",
        f"/kubelet.slice/kubelet-kubepods.slice/kubelet-kubepods-pod{U_ID}.slice/docker-{CID}.scope",
        f"/docker/{'ab' * 32}/kubepods/besteffort/pod{UID}/{CID}",
        f"/../../pod{UID}/{CID}",
    ],
)
def test_forms(path):
    assert parse_cgroup(f"0::{path}\n") == Cgroup(UID, CID)
    assert parse_cgroup(f"9:rdma:/\n4:cpu,cpuacct:{path}\n0::/\n") == Cgroup(UID, CID)


def test_paths_with_no_ordinary_pod():
    assert parse_cgroup(f"0::/../crio-{CID}.scope") == Cgroup("", CID)
    assert parse_cgroup(f"0::/kubepods/pod{'a' * 32}/{CID}") == Cgroup("a" * 32, CID)
    assert parse_cgroup("0::/user.slice/user-1000.slice") == Cgroup()


@pytest.mark.parametrize("name", ["v1-cgroupfs", "v1-systemd", "v2-systemd"])
def test_paths_recorded_from_a_real_kubelet(name):
    text = (DATA / f"kubelet/cgroup-{name}.txt").read_text()
    lines = re.findall(r"\d+:\S*pod[0-9a-f]{8}\S*[0-9a-f]{64}\S*", text)
    assert lines
    for line in lines:
        found = parse_cgroup(line)
        assert line.removesuffix(".scope")[-64:] == found.container_id
        assert len(found.pod_uid) == 36
