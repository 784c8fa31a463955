"""Keys of a ResourceQuota that a slicing scheduler enforces, and Kubernetes keeps no count of."""

from collections import Counter
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from gputally.model.cluster import PodSet, Schedule, Scheduler, Submission
from gputally.model.grouping import group_by
from gputally.model.objects import Pod, Resources
from gputally.model.reasons import Cause, Reason
from gputally.model.text import join_names
from gputally.schedulers import quota_causes
from gputally.schedulers.inputs import SchedulerInputs
from gputally.schedulers.unqueued.resource_quotas import RESOURCE_QUOTAS, ResourceQuota
from gputally.schedulers.workloads import workload_id
from gputally.sharing.known_modes import ENFORCED_QUOTAS, SCHEDULER_MODES


def slice_limits(quota: ResourceQuota) -> Resources:
    """They hold for every pod of the namespace, whatever the quota's scopes are."""
    limits = quota.every_limit
    return {resource: limits[key] for key, resource in ENFORCED_QUOTAS.items() if key in limits}


def is_slice_quota_refusal(words: str) -> bool:
    return any(mode.quota_refusal and mode.quota_refusal in words for mode in SCHEDULER_MODES)


class SliceQuotas:
    def __init__(self, inputs: SchedulerInputs) -> None:
        limiting = filter(slice_limits, inputs.view.items(RESOURCE_QUOTAS))
        self._quotas = dict(group_by(limiting, lambda quota: quota.key[0]))
        self._sizer = inputs.sizer
        self._used: dict[str, Counter[str]] = {namespace: Counter() for namespace in self._quotas}
        self._holders: dict[str, dict[str, None]] = {namespace: {} for namespace in self._quotas}
        for pod in inputs.pods if self._quotas else ():
            if pod.node and pod.namespace in self._quotas and (use := self._sizer.quota_use(pod)):
                self._used[pod.namespace].update(use)
                owners = inputs.ancestry.of_pod(pod)
                name = workload_id(pod.namespace, owners).name
                self._holders[pod.namespace][f"{pod.namespace}/{name}"] = None

    def of_one_more(self, template: Pod) -> Iterator[Cause]:
        return self._causes(template.namespace, [PodSet(1, template)])

    def _causes(self, namespace: str, step: Sequence[PodSet]) -> Iterator[Cause]:
        for quota in self._quotas.get(namespace, ()):
            asked: Resources = {}
            for part in step:
                for resource, amount in self._sizer.quota_use(part.template).items():
                    asked[resource] = asked.get(resource, 0) + amount * part.count
            for cause in quota_causes.against_limit(
                whole=asked,
                step=asked,
                limits=slice_limits(quota),
                used=self._used[namespace],
                holder=f"ResourceQuota {quota.key[1]}",
                queues=[namespace],
            ):
                if cause.reason is Reason.WAITING_FOR_QUOTA:
                    holders = f" The rest is held by {join_names(self._holders[namespace])}."
                    yield replace(cause, message=cause.message + holders)
                else:
                    yield cause

    def added_to(self, schedule: Schedule) -> Schedule:
        if not self._quotas:
            return schedule
        return replace(schedule, submissions=tuple(map(self._completed, schedule.submissions)))

    def _completed(self, submission: Submission) -> Submission:
        stated = {(cause.reason, cause.resource) for cause in submission.causes}
        step = submission.demand.step if submission.waiting else ()
        found = self._causes(submission.workload.namespace, step)
        causes = [cause for cause in found if (cause.reason, cause.resource) not in stated]
        if submission.queue.scheduler != Scheduler.NONE:
            # A queue that happens to have the namespace's name gives no ResourceQuota back.
            causes = [replace(cause, relieved_by=frozenset()) for cause in causes]
        return replace(submission, causes=(*submission.causes, *causes)) if causes else submission
