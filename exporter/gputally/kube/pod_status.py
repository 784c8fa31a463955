"""Reads a pod's status: the states of its containers, and the kubelet's verdict on it."""

from collections.abc import Collection, Iterator

from gputally.kube.kinds import Condition, Metadata, Shape, holds
from gputally.model.placement import DEFAULT_SCHEDULER
from gputally.model.pod_life import UNEVENTFUL, PodFault, PodLife
from gputally.model.time_limits import TimeLimit

_ORDINARY_WAITS = ("", "ContainerCreating", "PodInitializing")
_CRASH_LOOP = "CrashLoopBackOff"
_LONGEST_MESSAGE = 500


class _Waiting(Shape, frozen=True):
    reason: str = ""
    message: str = ""


class _Terminated(Shape, frozen=True):
    exit_code: int = 0
    reason: str = ""
    message: str = ""


class _ContainerState(Shape, frozen=True):
    waiting: _Waiting | None = None
    running: Shape | None = None
    terminated: _Terminated | None = None


class _ContainerStatus(Shape, frozen=True):
    name: str = ""
    state: _ContainerState = _ContainerState()
    last_state: _ContainerState = _ContainerState()
    restart_count: int = 0


class PodStatus(Shape, frozen=True):
    phase: str = ""
    reason: str = ""
    message: str = ""
    start_time: str | None = None  # It is parsed only for the few pods that have a deadline.
    qos_class: str = ""
    nominated_node_name: str = ""
    conditions: list[Condition] | None = None
    init_container_statuses: tuple[_ContainerStatus, ...] | None = None
    container_statuses: tuple[_ContainerStatus, ...] | None = None


def shortened(message: str) -> str:
    """A cluster's messages have no limit on their length, and many are kept."""
    return message if len(message) <= _LONGEST_MESSAGE else f"{message[:_LONGEST_MESSAGE]}…"


def pod_life(
    metadata: Metadata,
    status: PodStatus,
    *,
    node: str,
    scheduler: str | None,
    restart_policy: str,
    with_devices: Collection[str],
    time_limit: TimeLimit | None,
) -> PodLife:
    """`with_devices` names the main containers that ask for a device."""
    containers = (*(status.init_container_statuses or ()), *(status.container_statuses or ()))
    restarts = sum(container.restart_count for container in containers)
    if status.phase == "Succeeded":
        return UNEVENTFUL
    if status.phase == "Failed":
        return PodLife(restarts, failed=True, fault=_why_failed(status, containers))
    fault = next(_container_faults(status, restart_policy, with_devices), None)
    running = {container.name for container in containers if container.state.running is not None}
    work_runs = bool(with_devices) and running.issuperset(with_devices)
    has_sandbox = holds(status.conditions, "PodReadyToStartContainers") or any(
        container.restart_count or container.state.waiting is None for container in containers
    )
    awaits_sandbox = bool(node) and status.phase == "Pending" and not has_sandbox
    bindings = (found for found in status.conditions or () if found.type == "PodScheduled")
    deleted = metadata.deletion_timestamp
    life = PodLife(
        restarts=restarts,
        fault=None if work_runs else fault,
        side_fault=fault if work_runs else None,
        awaits_sandbox=awaits_sandbox,
        bound_at=next((found.changed_at for found in bindings), None) if awaits_sandbox else None,
        unseen=not node and _is_unseen(status, scheduler),
        grace_ends_at=deleted.timestamp() if deleted else None,
        time_limit=time_limit,
    )
    return UNEVENTFUL if life == UNEVENTFUL else life


def _is_unseen(status: PodStatus, scheduler: str | None) -> bool:
    # An API server gives every pod a QoS class. Without one, the status was written by hand or cut
    # down, and its lack of conditions is no evidence that kube-scheduler has stopped.
    has_evidence = bool(status.qos_class) or scheduler not in (None, "", DEFAULT_SCHEDULER)
    has_verdict = any(condition.type == "PodScheduled" for condition in status.conditions or ())
    return has_evidence and not has_verdict and not status.nominated_node_name


def _exit(container: _ContainerStatus, end: _Terminated) -> str:
    how = "" if end.reason in ("", "Error", "Completed") else f", {end.reason}"
    # Other messages are the program's own last words, which can hold anything.
    runtime_says = f": {shortened(end.message)}" if end.reason == "StartError" else ""
    return f"container {container.name} exited with code {end.exit_code}{how}{runtime_says}"


def _why_failed(status: PodStatus, containers: tuple[_ContainerStatus, ...]) -> PodFault:
    if status.reason:  # The kubelet refused or evicted it, or its deadline passed.
        return PodFault(status.reason, shortened(status.message))
    for condition in status.conditions or ():
        if (condition.type, condition.status) == ("DisruptionTarget", "True"):
            return PodFault(condition.reason or condition.type, shortened(condition.message))
    for container in containers:
        if (end := container.state.terminated) and end.exit_code:
            return PodFault("Error", _exit(container, end))
    return PodFault("Failed", shortened(status.message))


def _container_faults(
    status: PodStatus, restart_policy: str, with_devices: Collection[str]
) -> Iterator[PodFault]:
    main = status.container_statuses or ()
    for container in (*(status.init_container_statuses or ()), *main):
        waiting, end = container.state.waiting, container.state.terminated
        last_end = container.last_state.terminated
        if waiting and waiting.reason == _CRASH_LOOP and last_end:
            yield PodFault(_CRASH_LOOP, _exit(container, last_end))
        elif waiting and waiting.reason not in _ORDINARY_WAITS:
            detail = filter(None, (f"container {container.name}", shortened(waiting.message)))
            yield PodFault(waiting.reason, ": ".join(detail))
        elif end and restart_policy == "Never":
            # Another container keeps the pod, and so its devices, although its work has died.
            if end.exit_code and container.name in with_devices:
                yield PodFault("Error", _exit(container, end))
        # For part of each back-off, a crash loop shows only as a container that has ended again.
        elif end and container.restart_count:
            restarts_after_success = restart_policy == "Always" and container in main
            if end.exit_code or restarts_after_success:
                yield PodFault(_CRASH_LOOP, _exit(container, end))
