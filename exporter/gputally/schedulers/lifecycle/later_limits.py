"""What can still hold work back once its own queue and the nodes would let it start."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from gputally.model.cluster import Schedule, Scheduler, Submission
from gputally.model.grouping import group_by
from gputally.model.objects import Pod
from gputally.model.placement import DEFAULT_SCHEDULER
from gputally.model.reasons import Reason
from gputally.schedulers import gangs
from gputally.schedulers.lifecycle.refusal_causes import live_quota_causes
from gputally.schedulers.registry import ADAPTERS
from gputally.schedulers.unqueued.resource_quotas import ResourceQuota
from gputally.sharing.known_modes import SCHEDULER_MODES

MODELLED_SCHEDULERS = {DEFAULT_SCHEDULER, *(mode.scheduler_name for mode in SCHEDULER_MODES)}
# A profile of kube-scheduler can have any name, and its refusals begin like this.
_KUBE_SCHEDULERS_WORDS = re.compile(r"0/\d+ nodes are available")
# These put a pod in a gang or a quota of scheduler-plugins or of Koordinator.
_GROUP_LABELS = (
    "scheduling.x-k8s.io/pod-group",
    "pod-group.scheduling.sigs.k8s.io",
    "pod-group.scheduling.sigs.k8s.io/name",
    "quota.scheduling.koordinator.sh/name",
)
_PLACERS = {name for name, adapter in ADAPTERS.items() if not adapter.admits_to_other_schedulers}


def with_later_limits(
    schedules: Sequence[Schedule], quotas: Sequence[ResourceQuota]
) -> list[Schedule]:
    quotas_of = group_by(quotas, lambda quota: quota.key[0])
    placers = [s for s in schedules if any(queue.id.scheduler in _PLACERS for queue in s.queues)]

    def limited(submission: Submission) -> Submission:
        if not submission.waiting:
            return submission
        if submission.queue.scheduler not in _PLACERS:
            submission = _before_its_placer(submission, placers)
        if submission.pending and submission.queue.scheduler != Scheduler.NONE:
            submission = _before_its_pods(submission, quotas_of[submission.workload.namespace])
        return submission

    return [replace(s, submissions=tuple(map(limited, s.submissions))) for s in schedules]


def _before_its_placer(submission: Submission, placers: Sequence[Schedule]) -> Submission:
    """Its own record is not that of the scheduler which will choose its nodes."""
    pods = [pod_set.template for pod_set in submission.demand.step]
    if submission.pending:
        names = {pod.placement.scheduler_name for pod in pods}
        # It may join a second queue, which nothing names until its pods exist.
        has_second_queue = bool(placers) and not names <= MODELLED_SCHEDULERS
        return replace(submission, needs_more_than_room=True) if has_second_queue else submission
    elsewhere = (pod for pod in pods if not any(pod.key in placer.members for placer in placers))
    doubts = [doubt for pod in elsewhere for doubt in unknown_to_us(pod)]
    return gangs.held_back(submission, (), doubts) if doubts else submission


def unknown_to_us(pod: Pod) -> Iterator[str]:
    for label in _GROUP_LABELS:
        if label in pod.labels:
            yield f"the gang or quota that its label {label} names"
    name = pod.placement.scheduler_name
    is_modelled = name in MODELLED_SCHEDULERS or _KUBE_SCHEDULERS_WORDS.match(pod.message)
    if pod.message and not is_modelled:
        yield f"the queues and gangs of its scheduler {name}, in none of which gputally finds it"


def _before_its_pods(submission: Submission, quotas: Sequence[ResourceQuota]) -> Submission:
    """The API server tests the namespace's ResourceQuotas only when the pods are created."""
    if not quotas or submission.uncreated_pods:
        return submission
    uncreated = [pod_set for pod_set in submission.demand.step if not pod_set.template.uid]
    causes = (c for pod_set in uncreated for c in live_quota_causes(pod_set.template, quotas))
    if too_large := next((c for c in causes if c.reason is Reason.EXCEEDS_QUOTA), None):
        return gangs.held_back(submission, [too_large])
    needed: Counter[str] = Counter()
    for pod_set in uncreated:
        needed.update({name: n * pod_set.count for name, n in pod_set.template.requests.items()})
    is_short = any(
        quota.used.get(name, 0) + needed[name] > limit
        for quota in quotas
        for name, limit in quota.hard.items()
        if needed[name]
    )
    return replace(submission, needs_more_than_room=True) if is_short else submission
