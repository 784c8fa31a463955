"""Checks of one node, from what the exporter's own collector reports there."""

import os
from collections.abc import Iterator
from pathlib import Path

from gputally.doctor.checks import Check, CheckStatus, Diagnosis
from gputally.doctor.hardware import hardware_checks
from gputally.doctor.missing_metrics import missing_metrics
from gputally.model.allocations import Obstacle, Unresolved
from gputally.model.devices import CardState
from gputally.model.grouping import group_by
from gputally.model.report import NodeReport
from gputally.model.sources import Source
from gputally.model.text import join_names, plural
from gputally.node.collector import Paths
from gputally.node.measuring import UnmeasuredReason
from gputally.node.nvml.loading import FOLDERS, LIBRARY
from gputally.node.nvml.messages import PROCESSES, Problem
from gputally.node.owners import NO_LINK, LogLinks, has_host_pids

_RUNTIME = (
    "In a pod, request no GPU: use the preset for your cluster, or set exporter.runtimeClassName"
    " to the NVIDIA runtime's class. Where there is no such runtime, set exporter.driverDirectory."
)
_TOO_EARLY = "If the pod started before the driver, delete it."
_DRIVER_FIXES: dict[str, str] = {
    Problem.NO_DRIVER: "Install or load it on the host, until `nvidia-smi` works there.",
    Problem.VERSION_MISMATCH: (
        "The driver was upgraded. Delete this pod to get the new library. If `nvidia-smi` fails on"
        " the host too, reboot it."
    ),
    Problem.NO_PERMISSION: f"On a host, give this user access to /dev/nvidia*. {_RUNTIME}",
    Problem.UNBINDING: "Ask again in a moment.",
    Problem.UNKNOWN: "Delete this pod: after a systemd reload, only a new container has access.",
}
_SEE_KERNEL_LOG = "Look for NVRM lines in `dmesg`. The node may need a reboot."
_ONLY_SLOW = "If it is only slow, turn persistence mode on, or give a longer --start-timeout."
_MIG_MONITORING = (
    "Under MIG, set exporter.migMonitoring=true. NVIDIA's container toolkit 1.18 to 1.20.0 ignores"
    " it: upgrade the toolkit, or make a management CDI specification and set"
    " exporter.visibleDevices to management.nvidia.com/gpu=all."
)
_NEW_MIG_DEVICE = (
    "A container gets only the MIG devices that exist when it is created. If the layout has changed"
    " since, delete the exporter's pod. If that does not help, restart the device plugin."
)
_STRAY_MEMORY = (
    "A process may have ended without freeing its memory, or belong to a virtual machine. Look at"
    " `nvidia-smi` and `fuser -v /dev/nvidia*` on the host."
)
_HOST_PID = (
    "Set exporter.hostPID=true (hostPID in the pod, or --pid=host), and point --proc-root at the"
    " host's /proc."
)
_OBSTACLE_FIXES: dict[str, str] = {
    Obstacle.NEEDS_API: "Set exporter.apiAccess=true, or give --kubeconfig.",
    Obstacle.UNKNOWN_DEVICE: (
        "Let the exporter see every card (NVIDIA_VISIBLE_DEVICES=all), or restart the device plugin"
        " if the cards or their MIG layout have changed."
    ),
    Obstacle.REPLICAS_UNKNOWN: "Restart the device plugin.",
    Obstacle.LISTED_TWICE: "Delete the pod that has finished, or set exporter.apiAccess=true.",
    Obstacle.CARD_NOT_SEEN: "This clears when the container starts a process on its card.",
}
_REPORT_IT = "Report it, with the file that `gputally capture` writes."


def diagnose_node(report: NodeReport, paths: Paths, in_pod: bool, has_kubelet: bool) -> Diagnosis:
    """Without `has_kubelet`, that is judged by what this machine has."""
    sources = {each.name: each for each in report.sources}
    # os.path.exists, because Path.exists raises where a directory may not be entered.
    signs = (paths.kubelet_socket.parent, paths.container_log_dir)
    in_kubernetes = (
        has_kubelet or in_pod or "api_server" in sources or any(map(os.path.exists, signs))
    )
    checks = [*_driver(report, sources["nvml"], paths), _host_pids(report, sources, paths, in_pod)]
    if in_kubernetes:
        checks += [_socket(sources["kubelet"]), _cgroups(report, sources["processes"], paths)]
        checks += [*_api(sources), *_allocations(report)]
    else:
        checks.append(Check("kubelet socket", CheckStatus.SKIPPED, "this host has no kubelet"))
    checks.append(_kernel_log(sources.get("kernel_log")))
    checks += hardware_checks(report)
    return Diagnosis(
        subject=f"node {report.node}",
        simulated=report.simulated,
        checks=tuple(checks),
        missing_metrics=missing_metrics(report.cards),
    )


def _driver(report: NodeReport, nvml: Source, paths: Paths) -> Iterator[Check]:
    if report.nvml_released:
        yield Check("driver", CheckStatus.WARNING, nvml.message, "Ask again after the maintenance.")
        return
    if nvml.message == Problem.NO_LIBRARY:
        fix = _RUNTIME
        if paths.driver_dir:
            fix = (
                f"It is in none of {', '.join(FOLDERS)} under {paths.driver_dir}: correct"
                " exporter.driverDirectory, or --driver-dir."
            )
        yield Check("library", CheckStatus.FAILED, nvml.message, f"{fix} {_TOO_EARLY}")
        return
    if nvml.message.startswith(f"{LIBRARY} cannot be loaded"):
        fix = "Point exporter.driverDirectory, or --driver-dir, at this machine's own driver."
        yield Check("library", CheckStatus.FAILED, nvml.message, fix)
        return
    yield Check("library", CheckStatus.OK, "libnvidia-ml.so.1 is there")
    if not nvml.up:
        fix = _DRIVER_FIXES.get(nvml.message, f"{_SEE_KERNEL_LOG} {_ONLY_SLOW}")
        yield Check("driver", CheckStatus.FAILED, nvml.message, fix)
        return
    yield Check("driver", CheckStatus.OK, f"version {report.driver.version or 'unknown'}")
    by_state = group_by(report.cards, lambda card: card.state)
    if up := by_state.pop(CardState.UP, []):
        yield Check("cards", CheckStatus.OK, f"{len(up)} of {len(report.cards)} can be read")
    elif not by_state:
        yield Check("cards", CheckStatus.FAILED, "the driver shows no card", _RUNTIME)
    for state, cards in by_state.items():
        fix = _RUNTIME if state == CardState.NO_PERMISSION else _SEE_KERNEL_LOG
        names = join_names([f"GPU {card.index}" for card in cards])
        yield Check("cards", CheckStatus.FAILED, f"{names}: {state.replace('_', ' ')}", fix)


def _host_pids(report: NodeReport, sources: dict[str, Source], paths: Paths, in_pod: bool) -> Check:
    message = sources["processes"].message
    if in_pod and not has_host_pids(paths.proc_root) and _is_own_container(paths.proc_root):
        return Check(
            "host PIDs", CheckStatus.FAILED, "this pod sees only its own processes", _HOST_PID
        )
    if "hostPID" in message:
        return Check("host PIDs", CheckStatus.FAILED, message, _HOST_PID)
    # On a hypervisor the work is that of VMs, which are not processes of the card.
    own = (card for card in report.cards if card.virtualization != "vgpu_host")
    if refusing := [f"GPU {card.index}" for card in own if PROCESSES in card.missing]:
        detail = f"the driver does not list the processes of {join_names(refusing)}"
        fix = f"{_MIG_MONITORING} Otherwise: {_REPORT_IT}"
        return Check("host PIDs", CheckStatus.FAILED, f"{detail}, so use per pod is absent", fix)
    if message.startswith("a GPU process is not in"):
        fix = "Ask again. If it stays, point --proc-root at the host's /proc."
        return Check("host PIDs", CheckStatus.FAILED, message, fix)
    hidden = {
        held.uuid
        for held in report.holdings
        if held.unmeasured == UnmeasuredReason.PROCESSES_HIDDEN
    }
    if in_use := [f"GPU {card.index}" for card in report.cards if card.uuid in hidden]:
        detail = f"{join_names(in_use)}: in use, but the driver lists no process"
        return Check("host PIDs", CheckStatus.WARNING, detail, _STRAY_MEMORY)
    if not report.processes:
        return Check(
            "host PIDs", CheckStatus.SKIPPED, "no GPU process was seen: ask while a job runs"
        )
    pids = {each.pid for each in report.processes}
    return Check("host PIDs", CheckStatus.OK, f"{plural(len(pids), 'GPU PID')} found in /proc")


def _is_own_container(proc_root: Path) -> bool:
    """With the host's PIDs, PID 1 is the host's, and in another cgroup."""
    try:
        return (proc_root / "1/cgroup").read_bytes() == (proc_root / "self/cgroup").read_bytes()
    except OSError:
        return False


def _socket(kubelet: Source) -> Check:
    if kubelet.up:
        return Check("kubelet socket", CheckStatus.OK, "it lists the pods")
    if "Permission denied" in kubelet.message:
        fix = "Run as UID 0. It needs no capability."
    elif "cannot open" in kubelet.message:
        fix = (
            "See that the kubelet runs. If its --root-dir is not /var/lib/kubelet, set"
            " exporter.kubeletDirectory, or give --kubelet-socket."
        )
    else:
        fix = (
            "See that the kubelet runs and reaches the API server. Mount the socket's directory,"
            " not the file: a restart replaces it."
        )
    return Check("kubelet socket", CheckStatus.FAILED, kubelet.message, fix)


def _cgroups(report: NodeReport, processes: Source, paths: Paths) -> Check:
    problem = LogLinks(paths.container_log_dir).problem
    if problem or processes.message == NO_LINK:
        fix = (
            "Mount the kubelet's /var/log/containers: set exporter.containerLogDirectory, or give"
            " --container-log-dir. Its links name each cgroup's container."
        )
        return Check("cgroup mapping", CheckStatus.FAILED, problem or NO_LINK, fix)
    unnamed = {each.uuid for each in report.processes if each.holder is None}
    named = {each.uuid for each in report.processes if each.holder}
    held = {each.uuid for each in report.holdings if each.allocation}
    if odd := [f"GPU {c.index}" for c in report.cards if c.uuid in (held & unnamed) - named]:
        detail = f"{join_names(odd)}: a pod holds it, and all of its processes are the host's"
        fix = f"If they are that pod's, their cgroups are of a form that is not known. {_REPORT_IT}"
        return Check("cgroup mapping", CheckStatus.WARNING, detail, fix)
    holders = {each.holder for each in report.processes} - {None}
    if not holders:
        return Check("cgroup mapping", CheckStatus.SKIPPED, "no container has a GPU process now")
    return Check("cgroup mapping", CheckStatus.OK, f"{plural(len(holders), 'container')} named")


def _api(sources: dict[str, Source]) -> Iterator[Check]:
    if "api_server" not in sources:
        yield Check(
            "RBAC", CheckStatus.SKIPPED, "no API access, which only some sharing modes need"
        )
        return
    down = [sources[name] for name in ("api_server", "dra") if name in sources]
    down = [each for each in down if not each.up]
    if not down:
        yield Check("RBAC", CheckStatus.OK, "it can read its node and that node's pods")
    for source in down:
        if "answered 403" in source.message:
            fix = "Allow list and watch on nodes, pods, resourceclaims and resourceslices."
            yield Check("RBAC", CheckStatus.FAILED, source.message, fix)
        else:
            fix = "Check the node's name, the credentials, and the network path to the API server."
            yield Check("API server", CheckStatus.FAILED, source.message, fix)


def _allocations(report: NodeReport) -> Iterator[Check]:
    if report.unresolved is None or not report.cards:
        return
    if not report.unresolved:
        yield Check("allocations", CheckStatus.OK, "each is on a known card")
    for reason, found in group_by(report.unresolved, lambda each: each.reason).items():
        pods = join_names(sorted({"/".join(each.holder.pod_key) for each in found}))
        status = CheckStatus.WARNING if reason == Obstacle.CARD_NOT_SEEN else CheckStatus.FAILED
        detail = f"{pods}: {reason}: {found[0].detail}"
        fix = _OBSTACLE_FIXES.get(reason, _REPORT_IT)
        unseen_mig = any(map(_is_unseen_mig_device, found))
        yield Check("allocations", status, detail, _NEW_MIG_DEVICE if unseen_mig else fix)


def _is_unseen_mig_device(unresolved: Unresolved) -> bool:
    """The detail is the kubelet's ID, which on GKE is like nvidia0/gi3."""
    is_mig = unresolved.detail.startswith("MIG-") or "/gi" in unresolved.detail
    return unresolved.reason == Obstacle.UNKNOWN_DEVICE and is_mig


def _kernel_log(source: Source | None) -> Check:
    if source is None:
        return Check("kernel log", CheckStatus.SKIPPED, "switched off, so some Xids are missed")
    if source.up:
        return Check("kernel log", CheckStatus.OK, "it can be read")
    fix = "Set exporter.kernelLog=true, or on a host grant CAP_SYSLOG. Else give --kernel-log off."
    return Check(
        "kernel log", CheckStatus.WARNING, f"{source.message}, so some Xids are missed", fix
    )
