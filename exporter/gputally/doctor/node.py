"""Checks one node, using what the exporter's own collector reports there."""

import os
from pathlib import Path

from gputally.doctor.checks import REPORT_IT, Check, CheckStatus, Diagnosis
from gputally.doctor.driver import driver_checks
from gputally.doctor.hardware import hardware_checks
from gputally.doctor.kubelet import allocation_checks, api_checks, socket_check
from gputally.doctor.missing_metrics import missing_metrics
from gputally.model.report import NodeReport
from gputally.model.sources import Source
from gputally.model.text import join_names, plural
from gputally.node.collector import Paths
from gputally.node.measuring import UnmeasuredReason
from gputally.node.nvml.messages import PROCESSES
from gputally.node.owners import NO_LINK, LogLinks, has_host_pids

_MIG_MONITORING = (
    "Under MIG, set exporter.migMonitoring=true. NVIDIA's container toolkit 1.18 to 1.20.0 ignores"
    " it: upgrade the toolkit, or make a management CDI specification and set"
    " exporter.visibleDevices to management.nvidia.com/gpu=all."
)
_STRAY_MEMORY = (
    "A process may have ended without freeing its memory, or belong to a virtual machine. Look at"
    " `nvidia-smi` and `fuser -v /dev/nvidia*` on the host."
)
_HOST_PID = (
    "Set exporter.hostPID=true (hostPID in the pod, or --pid=host), and point --proc-root at the"
    " host's /proc."
)


def diagnose_node(report: NodeReport, paths: Paths, in_pod: bool, has_kubelet: bool) -> Diagnosis:
    """If `has_kubelet` is false, the machine's files decide whether it is a Kubernetes node."""
    sources = {source.name: source for source in report.sources}
    # os.path.exists, because Path.exists raises where a directory may not be entered.
    signs = (paths.kubelet_socket.parent, paths.container_log_dir)
    in_kubernetes = (
        has_kubelet or in_pod or "api_server" in sources or any(map(os.path.exists, signs))
    )
    checks = [
        *driver_checks(report, sources["nvml"], paths),
        _host_pids_check(report, sources, paths, in_pod),
    ]
    if in_kubernetes:
        checks += [
            socket_check(sources["kubelet"]),
            _cgroups_check(report, sources["processes"], paths),
        ]
        checks += [*api_checks(sources), *allocation_checks(report)]
    else:
        checks.append(Check("kubelet socket", CheckStatus.SKIPPED, "this host has no kubelet"))
    checks.append(_kernel_log_check(sources.get("kernel_log")))
    checks += hardware_checks(report)
    return Diagnosis(
        subject=f"node {report.node}",
        simulated=report.simulated,
        checks=tuple(checks),
        missing_metrics=missing_metrics(report.cards),
    )


def _host_pids_check(
    report: NodeReport, sources: dict[str, Source], paths: Paths, in_pod: bool
) -> Check:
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
        fix = f"{_MIG_MONITORING} Otherwise: {REPORT_IT}"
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
    pids = {process.pid for process in report.processes}
    return Check("host PIDs", CheckStatus.OK, f"{plural(len(pids), 'GPU PID')} found in /proc")


def _is_own_container(proc_root: Path) -> bool:
    """With the host's PIDs, PID 1 is the host's, and in another cgroup."""
    try:
        return (proc_root / "1/cgroup").read_bytes() == (proc_root / "self/cgroup").read_bytes()
    except OSError:
        return False


def _cgroups_check(report: NodeReport, processes: Source, paths: Paths) -> Check:
    problem = LogLinks(paths.container_log_dir).problem
    if problem or processes.message == NO_LINK:
        fix = (
            "Mount the kubelet's /var/log/containers: set exporter.containerLogDirectory, or give"
            " --container-log-dir. Its links name each cgroup's container."
        )
        return Check("cgroup mapping", CheckStatus.FAILED, problem or NO_LINK, fix)
    unnamed = {process.uuid for process in report.processes if process.holder is None}
    named = {process.uuid for process in report.processes if process.holder}
    held = {holding.uuid for holding in report.holdings if holding.allocation}
    if odd := [
        f"GPU {card.index}" for card in report.cards if card.uuid in (held & unnamed) - named
    ]:
        detail = f"{join_names(odd)}: a pod holds it, and all of its processes are the host's"
        fix = f"If they are that pod's, their cgroups are of a form that is not known. {REPORT_IT}"
        return Check("cgroup mapping", CheckStatus.WARNING, detail, fix)
    holders = {process.holder for process in report.processes} - {None}
    if not holders:
        return Check("cgroup mapping", CheckStatus.SKIPPED, "no container has a GPU process now")
    return Check("cgroup mapping", CheckStatus.OK, f"{plural(len(holders), 'container')} named")


def _kernel_log_check(source: Source | None) -> Check:
    if source is None:
        return Check("kernel log", CheckStatus.SKIPPED, "switched off, so some Xids are missed")
    if source.up:
        return Check("kernel log", CheckStatus.OK, "it can be read")
    fix = "Set exporter.kernelLog=true, or on a host grant CAP_SYSLOG. Else give --kernel-log off."
    return Check(
        "kernel log", CheckStatus.WARNING, f"{source.message}, so some Xids are missed", fix
    )
