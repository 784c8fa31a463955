"""What keeps a Workload out of its queue's line, whatever quota is free."""

from collections.abc import Iterator, Mapping

from gputally.kube.kinds import Condition
from gputally.model.placement import ANYWHERE, describe, selects
from gputally.model.placement_objects import Namespace
from gputally.model.reasons import Cause, Reason
from gputally.model.text import duration, join_names
from gputally.schedulers.kueue.objects import QuotaHolder
from gputally.schedulers.kueue.workloads import Workload

_NAMESPACE_NAME = "kubernetes.io/metadata.name"
_REACTIVATE = "set spec.active to true on its Workload."
# By the end of a condition's reason, since releases of Kueue begin it differently.
_DEACTIVATED_BY_KUEUE = {
    "RequeuingLimitExceeded": (
        "it used up its retries after evictions",
        "Find out why its pods were not ready in time",
    ),
    "AdmissionCheck": ("an admission check rejected it", "See that check's controller"),
    "MaximumExecutionTimeExceeded": (
        "it ran past its maximum execution time",
        "Raise that limit if it needs longer",
    ),
}


class Holds:
    def __init__(self, namespaces: Mapping[str, Namespace] | None, now: float) -> None:
        self._namespaces = namespaces or {}
        self._now = now

    def is_set_aside(self, workload: Workload, queue: QuotaHolder) -> bool:
        return bool(workload.not_requeued) or any(self.causes(workload, queue))

    def causes(self, workload: Workload, queue: QuotaHolder) -> Iterator[Cause]:
        if workload.admission_gates:
            gates = join_names(workload.admission_gates)
            message = f"Kueue does not queue it while it has the admission gate {gates}."
            yield Cause(Reason.GATED, message, "See the controller that is to lift that gate.")
        if workload.lacks_replacement_pods:
            message = "Its pod group has lost pods, and Kueue holds it until they are replaced."
            yield Cause(Reason.SUSPENDED, message, "Create the missing pods, or delete the group.")
        yield from self._back_off(workload)
        yield from self._namespace_refusal(workload, queue)

    def unevaluated(self, workload: Workload, queue: QuotaHolder) -> tuple[str, ...]:
        if self._is_selected(workload, queue) is None:
            return ("the ClusterQueue's namespace selector, since namespaces cannot be read",)
        return ()

    def _back_off(self, workload: Workload) -> Iterator[Cause]:
        eviction = workload.not_requeued or Condition()
        left = (workload.requeue_at or self._now) - self._now
        # A queue that is stopped is a cause of its own.
        if left <= 0 and (not eviction.type or eviction.reason.endswith("QueueStopped")):
            return
        reason, what = Reason.SUSPENDED, "It was evicted"
        if eviction.reason == "PodsReadyTimeout":
            what = "Its pods were not ready in time"
        elif eviction.reason == "AdmissionCheck":
            reason, what = Reason.ADMISSION_CHECK, "An admission check asked for a retry"
        outcome = "Kueue has not put it back in line yet"
        numbers = {"back_off_seconds": left} if left > 0 else {}
        if numbers:
            outcome = f"it sits out a back-off for another {duration(left)}"
        message = f"{what}, and {outcome}.{kueue_says(eviction.message)}"
        yield Cause(reason, message, "Mend what caused the eviction.", numbers=numbers)

    def _is_selected(self, workload: Workload, queue: QuotaHolder) -> bool | None:
        if queue.namespaces == ANYWHERE:
            return True
        name = workload.key[0]
        namespace = self._namespaces.get(name)
        keys = {requirement.key for term in queue.namespaces for requirement in term}
        if namespace is None and keys - {_NAMESPACE_NAME}:
            # Kueue's code for this is shared with other faults, so only its message tells.
            return False if "doesn't match ClusterQueue selector" in workload.message else None
        labels = namespace.labels if namespace else {}
        return selects(queue.namespaces, labels | {_NAMESPACE_NAME: name})

    def _namespace_refusal(self, workload: Workload, queue: QuotaHolder) -> Iterator[Cause]:
        if self._is_selected(workload, queue) is not False:
            return
        if not queue.namespaces:
            message = f"ClusterQueue {queue.name} has no namespaceSelector, so it admits nothing."
            yield Cause(Reason.REFUSED, message, "Give it one: {} selects every namespace.")
            return
        yield Cause(
            Reason.REFUSED,
            f"ClusterQueue {queue.name} admits only namespaces with"
            f" {describe(queue.namespaces)}, and {workload.key[0]} is not one.",
            "Label the namespace, widen the namespaceSelector, or use another queue.",
        )


def suspension(workload: Workload) -> Cause:
    """Says who took it out of its queue."""
    if workload.deactivation is None:
        message = "Kueue has put it on hold and released its quota, as after a scale to zero."
        return Cause(Reason.SUSPENDED, message, "Scale it up again.")
    for ending, (why, advice) in _DEACTIVATED_BY_KUEUE.items():
        # Plain AdmissionCheck is the reason of an earlier eviction for a retry.
        condition = workload.deactivation
        is_deactivation = condition.type == "DeactivationTarget" or condition.reason != ending
        if condition.reason.endswith(ending) and is_deactivation:
            message = f"Kueue deactivated it, since {why}.{kueue_says(condition.message)}"
            return Cause(Reason.SUSPENDED, message, f"{advice}, then {_REACTIVATE}")
    message = "Its owner or an administrator has deactivated it."
    return Cause(Reason.SUSPENDED, message, f"To resume it, {_REACTIVATE}")


def kueue_says(message: str) -> str:
    return f" Kueue says: {message}" if message else ""
