"""A simulated node's kubelet socket, /proc, /sys and container log links, in one directory."""

import shutil
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import grpc

from gputally.model.allocations import Holder
from gputally.node.collector import Paths
from gputally.node.owners import HOST_PID_NAMESPACE
from gputally.node.podresources import SERVICE, AllocatableResponse, ListResponse
from gputally.sim.fixture import ContainerSpec, FaultKind
from gputally.sim.machine import SimMachine, SimProcess
from gputally.sim.recording import SysFiles
from gputally.sim.script import Script
from gputally.sim.sysfs import sys_files, write_changes
from gputally.vendors.nvidia import DRA_DRIVER


class SimulatedHost:
    def __init__(self, script: Script, node: str, directory: Path) -> None:
        self._script = script
        self._node = node
        self.paths = Paths(
            kubelet_socket=directory / "kubelet.sock",
            proc_root=directory / "proc",
            container_log_dir=directory / "containers",
            kernel_log=directory / "kmsg",
            sys_root=directory / "sys",
        )
        self.paths.proc_root.mkdir(parents=True)
        recording = self._machine.spec.recording
        if recording is None or recording.kernel_log:
            self.paths.kernel_log.touch()
        self._logged = 0
        self._sys_files = SysFiles()
        self._sys_written_for: object = None
        self._written: SimMachine | None = None
        self._kubelet: grpc.Server | None = None
        self.requests = 0

    @property
    def _machine(self) -> SimMachine:
        return self._script.scene.machines[self._node]

    def sync(self) -> None:
        machine = self._machine
        if machine is not self._written:
            self._write_links(machine)
            self._write_proc(machine)
            self._written = machine
        self._write_kernel_log()
        self._write_sys(machine)
        down = self._script.faults(self._node, FaultKind.KUBELET_DOWN)
        recording = machine.spec.recording
        if down or not machine.spec.kubernetes or (recording and recording.pod_resources is None):
            self.close()
        elif self._kubelet is None:
            self._kubelet = self._serve()

    def close(self) -> None:
        if self._kubelet:
            self._kubelet.stop(0).wait()
        self._kubelet = None

    def _serve(self) -> grpc.Server:
        def method(answer: Callable[[], Any]) -> Any:
            return grpc.unary_unary_rpc_method_handler(lambda *_: answer().SerializeToString())

        methods = {"List": method(self._list)}
        if not (recording := self._machine.spec.recording) or recording.allocatable is not None:
            methods["GetAllocatableResources"] = method(self._allocatable)
        handler = grpc.method_handlers_generic_handler(SERVICE, methods)
        server = grpc.server(ThreadPoolExecutor(2), [handler])
        server.add_insecure_port(f"unix:{self.paths.kubelet_socket}")
        server.start()
        return server

    def _list(self) -> Any:
        """As before Kubernetes 1.34, finished pods are listed. Init containers never are."""
        self.requests += 1
        machine = self._machine
        if self._script.faults(self._node, FaultKind.KUBELET_EMPTY):
            return ListResponse()
        if recording := machine.spec.recording:
            return ListResponse(**recording.pod_resources or {})
        pods = [
            {
                "name": pod.name,
                "namespace": pod.namespace,
                "containers": [
                    _container(container, machine)
                    for container in pod.containers
                    if container.role != "init"
                ],
            }
            for pod in machine.spec.pods
        ]
        return ListResponse(pod_resources=pods)

    def _allocatable(self) -> Any:
        withheld = {fault.card for fault in self._script.faults(self._node, FaultKind.WITHHELD)}
        if self._script.faults(self._node, FaultKind.KUBELET_EMPTY) or None in withheld:
            return AllocatableResponse()
        if recording := self._machine.spec.recording:
            return AllocatableResponse(**recording.allocatable or {})
        devices = [
            {"resource_name": resource, "device_ids": [device_id]}
            for device_id, (resource, card) in self._machine.devices.items()
            if card not in withheld
        ]
        return AllocatableResponse(devices=devices)

    def _write_kernel_log(self) -> None:
        """Writes as /dev/kmsg does. A fault with a negative start is from before the run."""
        faults = self._script.faults(self._node, FaultKind.KERNEL_LOG, include_ended=True)
        for fault in sorted(faults, key=lambda fault: fault.start)[self._logged :]:
            self._logged += 1
            usec = max(0, int((time.monotonic() + min(0, fault.start)) * 1e6))
            text = fault.text.strip().replace("\n", "\\x0a")
            with self.paths.kernel_log.open("a", encoding="utf-8") as log:
                log.write(f"4,{self._logged},{usec},-;{text}\n SUBSYSTEM=pci\n")

    def _write_sys(self, machine: SimMachine) -> None:
        faults = [
            self._script.faults(self._node, kind, include_ended)
            for kind in (FaultKind.VANISHED, FaultKind.PORT_DOWN)
            for include_ended in (False, True)
        ]
        if (machine, faults) != self._sys_written_for:
            files = sys_files(self._script, self._node)
            write_changes(self.paths.sys_root, self._sys_files, files)
            self._sys_files, self._sys_written_for = files, (machine, faults)

    def _write_links(self, machine: SimMachine) -> None:
        recording = machine.spec.recording
        links = recording.log_links if recording else _log_links(machine)
        if links is None:
            return
        self.paths.container_log_dir.mkdir(exist_ok=True)
        for name, target in links.items():
            link = self.paths.container_log_dir / name
            if not link.is_symlink():  # The links of exited containers remain.
                link.symlink_to(target)

    def _write_proc(self, machine: SimMachine) -> None:
        recording = machine.spec.recording
        live = recording.proc if recording else _proc_files(machine)
        for directory in self.paths.proc_root.iterdir():
            if directory.name not in (*live, "self"):
                shutil.rmtree(directory)
        self._write_pid_namespace(machine)
        for pid, files in live.items():
            directory = self.paths.proc_root / pid
            directory.mkdir(exist_ok=True)
            for name, text in files.items():
                (directory / "new").write_text(f"{text}\n", encoding="utf-8")
                (directory / "new").replace(directory / name)

    def _write_pid_namespace(self, machine: SimMachine) -> None:
        """A process is hidden from the exporter only where it has a PID namespace of its own."""
        recording = machine.spec.recording
        all_visible = all(process.spec.visible == "yes" for process in machine.processes)
        host_pids = recording.host_pids if recording else all_visible
        if host_pids is not None:
            folder = self.paths.proc_root / "self/ns"
            folder.mkdir(parents=True, exist_ok=True)
            (folder / "new").symlink_to(HOST_PID_NAMESPACE if host_pids else "pid:[4026532500]")
            (folder / "new").replace(folder / "pid")


def log_link(holder: Holder, container_id: str, pod_uid: str) -> tuple[str, str]:
    """Returns the name and the target of a container's log link, as the kubelet makes them."""
    name = f"{holder.pod}_{holder.namespace}_{holder.container}-{container_id}".replace("/", "")
    pod = f"{holder.namespace}_{holder.pod}_{pod_uid}"
    return f"{name[:251]}.log", f"/var/log/pods/{pod}/{holder.container}/0.log"


def _log_links(machine: SimMachine) -> dict[str, str] | None:
    links = (
        log_link(
            Holder(pod.namespace, pod.name, container.name),
            machine.container_id(pod, container),
            machine.pod_uid(pod),
        )
        for pod in machine.spec.pods
        for container in pod.containers
    )
    return dict(links) if machine.spec.kubernetes else None


def _proc_files(machine: SimMachine) -> dict[str, dict[str, str]]:
    return {
        str(process.pid): {"comm": process.spec.command[:15], "cgroup": _cgroup(process, machine)}
        for process in machine.processes
        if process.spec.visible != "not_in_proc"
    }


def _container(container: ContainerSpec, machine: SimMachine) -> dict[str, Any]:
    ids = [machine.fill(device) for device in container.devices]
    # The kubelet lists a device once for each NUMA node. The first device here spans two.
    devices = [
        {"resource_name": machine.resource_of(device_id), "device_ids": [device_id]}
        for device_id in ids + ids[:1]
    ]
    claims = [
        {
            "claim_name": claim.name,
            "claim_resources": [
                {"driver_name": DRA_DRIVER, "pool_name": machine.spec.name, "device_name": name}
                for name in claim.devices
            ],
        }
        for claim in container.claims
    ]
    return {"name": container.name, "devices": devices, "dynamic_resources": claims}


def _cgroup(process: SimProcess, machine: SimMachine) -> str:
    if process.pod is None or process.container is None:
        return "0::/system.slice/work.service"
    uid, identity = (
        machine.pod_uid(process.pod),
        machine.container_id(process.pod, process.container),
    )
    if machine.spec.cgroups == "cgroupfs":
        return f"4:memory:/kubepods/burstable/pod{uid}/{identity}\n0::/"
    pod_slice = f"kubepods-burstable-pod{uid.replace('-', '_')}.slice"
    return f"0::/../../{pod_slice}/cri-containerd-{identity}.scope"
