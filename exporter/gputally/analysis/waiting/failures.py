"""What to say of work that has failed, or that has a node and does not run."""

from collections.abc import Sequence

from msgspec.structs import replace

from gputally.analysis.waiting.own_objects import OwnObjects
from gputally.model.cluster import Cluster
from gputally.model.objects import Pod
from gputally.model.pod_life import PodFault, StuckState
from gputally.model.reasons import Cause, Reason
from gputally.model.text import plural

_IMAGE = "Check the image's name and tag, its pull secret, and that the node reaches the registry."
_VOLUME = "Check that its Secrets, ConfigMaps and volumes exist, and that the node can mount them."
_ADVICE = {
    "ImagePullBackOff": _IMAGE,
    "ErrImagePull": _IMAGE,
    "ErrImageNeverPull": "Put the image on the node, or change its imagePullPolicy.",
    "InvalidImageName": "Correct the image's name.",
    "CreateContainerConfigError": "Create the Secret or ConfigMap that it lacks, or correct it.",
    "CrashLoopBackOff": "Read the container's log with `kubectl logs --previous`.",
    "Error": "Read the container's log with `kubectl logs`.",
    "FailedMount": _VOLUME,
    "FailedMapVolume": _VOLUME,
    "FailedAttachVolume": "See whether another node has the volume, and read its driver's log.",
    "FailedPrepareDynamicResources": "Read the log of the DRA driver on its node.",
    "NodeNotReady": "Repair the node, or delete the pod so that it is placed again.",
}
_DESCRIBE = "See `kubectl describe pod`."
_KUBELET_REFUSALS = ("UnexpectedAdmissionError", "TopologyAffinityError", "NodeAffinity", "OutOf")


def cannot_start(cluster: Cluster, own: OwnObjects) -> Cause | None:
    stuck = ((pod, cluster.stuck_pods.get(pod.key)) for pod in own.live_pods)
    faults = [(pod, s.fault) for pod, s in stuck if s and s.state is StuckState.CANNOT_START]
    if not faults:
        return None
    pod, fault = faults[0]
    placed = sum(bool(pod.node) for pod in own.live_pods)
    count = f"{len(faults)} of its {placed} placed pods cannot run. " if placed > 1 else ""
    restarts = (
        f" It has restarted {plural(pod.life.restarts, 'time')}." if pod.life.restarts else ""
    )
    return Cause(
        Reason.CANNOT_START,
        f"{count}Pod {pod.name} keeps its place on {pod.node} and does not run: {fault}.{restarts}",
        _ADVICE.get(fault.reason, _DESCRIBE),
        numbers={"pods": len(faults), "restarts": sum(pod.life.restarts for pod, _ in faults)},
    )


def failed(own: OwnObjects) -> Cause | None:
    """It is asked only of work that waits for nothing."""
    if own.is_one_pod:
        return _failure(None, own.failed_pods) if own.failed_pods else None
    if verdict := own.verdict:
        return _failure(verdict, own.failed_pods)
    if declared := own.outcome_in_queue:
        if declared.reason is not Reason.FAILED:
            return None
        return replace(declared, message=f"{declared.message}{_last_failure(own.failed_pods)}")
    if own.live_pods or not own.failed_pods or own.jobs or own.controller:
        return None  # It goes on, or its controller has the last word.
    last_failure = max(pod.created or 0 for pod in own.failed_pods)
    was_retried = any((pod.created or 0) > last_failure for pod in own.pods)
    return None if was_retried else _failure(None, own.failed_pods)


def between_retries(own: OwnObjects) -> Cause | None:
    """A controller waits longer after each failed pod before it makes the next."""
    counted = sum(job.failed_pods for job in own.unfinished_jobs)
    failures = max(counted, len(own.failed_pods))
    if own.live_pods or not own.wanted_pods or not failures:
        return None
    return Cause(
        Reason.CANNOT_START,
        f"It has had {plural(failures, 'failed pod')}, and its controller has yet to make the next."
        f"{_last_failure(own.failed_pods)}",
        _advice(own.failed_pods),
        numbers={"failed_pods": failures},
    )


def _failure(verdict: PodFault | None, pods: Sequence[Pod]) -> Cause:
    opening = f"It has failed: {verdict}." if verdict else "It has failed."
    numbers: dict[str, float] = {"failed_pods": len(pods)} if pods else {}
    remedy = f"{_advice(pods)} To try again, submit it again."
    return Cause(Reason.FAILED, f"{opening}{_last_failure(pods)}", remedy, numbers=numbers)


def _newest(pods: Sequence[Pod]) -> Pod | None:
    return max(pods, key=lambda pod: pod.created or 0, default=None)


def _was_refused(pod: Pod) -> bool:
    return pod.life.fault is not None and pod.life.fault.reason.startswith(_KUBELET_REFUSALS)


def _last_failure(pods: Sequence[Pod]) -> str:
    if (pod := _newest(pods)) is None:
        return ""
    if _was_refused(pod):
        return f" The kubelet of {pod.node} refused pod {pod.name}: {pod.life.fault}."
    return f" Pod {pod.name} ended{f' on {pod.node}' if pod.node else ''}: {pod.life.fault}."


def _advice(pods: Sequence[Pod]) -> str:
    if (pod := _newest(pods)) is None or pod.life.fault is None:
        return "See its events."
    if _was_refused(pod):
        return f"See whether {pod.node} and its device plugin are well."
    return _ADVICE.get(pod.life.fault.reason, _DESCRIBE)
