"""What the kubelet, /proc and the kernel log say, with names masked."""

import time
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from google.protobuf.json_format import MessageToDict

from gputally.model.allocations import Holder
from gputally.node.cgroups import parse_cgroup
from gputally.node.health.log_lines import DriverEvent, EventSource
from gputally.node.owners import MPS_SERVER, LogLinks, OwnerKind, identify, read_proc
from gputally.sharing.known_modes import IGNORED_KUBELET_RESOURCES
from gputally.sim.capture.masks import Masks
from gputally.sim.fixture import FaultKind
from gputally.sim.host import log_link
from gputally.sim.machine import digest, stable_uuid
from gputally.sim.manifests import Object
from gputally.vendors.nvidia import DRA_DRIVER


def kubelet_reply(message: Any, masks: Masks) -> Object:
    """Masks a reply to List or GetAllocatableResources. It has only the fields that we read."""
    reply = MessageToDict(message, preserving_proto_field_name=True)
    _drop_counters(reply)
    for pod in reply.get("pod_resources", ()):
        pod["namespace"], pod["name"] = masks.pod(pod.get("namespace", ""), pod.get("name", ""))
        for container in pod.get("containers", ()):
            container["name"] = masks.name("container", container.get("name", ""))
            _drop_counters(container)
            for claim in container.get("dynamic_resources", ()):
                _mask_claim(claim, masks)
    return reply


def _drop_counters(owner: Object) -> None:
    """Volcano lists an ID for each MiB of memory, and the exporter reads none of them."""
    if listed := owner.get("devices"):
        owner["devices"] = [
            device
            for device in listed
            if device.get("resource_name") not in IGNORED_KUBELET_RESOURCES
        ]


def _mask_claim(claim: Object, masks: Masks) -> None:
    claim["claim_name"] = masks.name("claim", claim.get("claim_name", ""))
    claim["claim_namespace"] = masks.name("namespace", claim.get("claim_namespace", ""))
    claim["claim_resources"] = [
        device | {"pool_name": masks.name("node", device.get("pool_name", ""))}
        for device in claim.get("claim_resources", ())
        if device.get("driver_name") == DRA_DRIVER
    ]


def processes_and_links(
    pids: Iterable[int], proc_root: Path, links: LogLinks, masks: Masks
) -> tuple[dict[str, dict[str, str]], dict[str, str]]:
    files: dict[str, dict[str, str]] = {}
    targets: dict[str, str] = {}
    # Each pod keeps a link: that tells the exporter that a kubelet with no pods is only starting.
    for key in sorted(links.pods_from_api()):
        holder = Holder(*masks.pod(*key), "other")
        targets.update([log_link(holder, digest(holder), stable_uuid(holder))])
    for pid in pids:
        if not (text := read_proc(proc_root, pid, "cgroup")):
            continue
        identity, cgroup = identify(pid, proc_root, links), parse_cgroup(text)
        command = MPS_SERVER if identity.kind is OwnerKind.MPS_SERVER else "process"
        files[str(pid)] = {"comm": command, "cgroup": _without_names(text)}
        if identity.holder:
            holder = masks.holder(identity.holder)
            targets.update([log_link(holder, cgroup.container_id, cgroup.pod_uid or "0")])
    return files, targets


def _without_names(text: str) -> str:
    """A pod's path keeps its form. Any other can name a user or a service."""
    cgroup = parse_cgroup(text)
    if not cgroup.pod_uid:
        return f"0::/{cgroup.container_id}"
    line = next(line for line in text.splitlines() if parse_cgroup(line) == cgroup)
    if not cgroup.container_id:
        return f"0::/pod{cgroup.pod_uid}"
    return line[: line.rindex(cgroup.container_id)] + cgroup.container_id


def log_fault(event: DriverEvent) -> Object:
    """The line is written anew, since the kernel's names a process and can hold a serial number."""
    if event.switch:
        severity = "Fatal" if event.fatal else "Non-fatal"
        text = f"nvidia-nvswitch0: SXid (PCI:{event.device}.0): {event.code}, {severity}"
    elif event.origin is EventSource.LOG_INIT_FAILURE:
        text = f"NVRM: GPU {event.device}.0: RmInitAdapter failed! ({event.init_codes})"
    elif event.origin is EventSource.LOG_BUS_LOSS:
        text = f"NVRM: GPU {event.device}.0: GPU has fallen off the bus."
    else:
        instance = "" if event.gpu_instance is None else f" GPU-I:{event.gpu_instance:02}"
        text = f"NVRM: Xid (PCI:{event.device}{instance}): {event.code},"
        text += "" if event.pid is None else f" pid={event.pid},"
        text += " Fatal error" if event.fatal else ""
        if event.recovery_action is not None:
            text += f" GPU recovery action changed from 0x0 to {event.recovery_action:#x}"
    return {
        "kind": FaultKind.KERNEL_LOG.value,
        "start": round(event.at - time.time(), 3),
        "text": text,
    }
