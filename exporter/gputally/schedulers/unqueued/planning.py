"""A count of the namespaces' ResourceQuotas, which the API server tests as it creates each pod."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from typing import cast

from msgspec.structs import replace

from gputally.model.cluster import PodSet, Submission
from gputally.model.grouping import group_by
from gputally.model.objects import Pod, Resources
from gputally.model.reasons import Cause
from gputally.schedulers import gangs, quota_causes
from gputally.schedulers.planning import QuotaAmounts, QuotaStanding
from gputally.schedulers.slice_quotas import slice_limits
from gputally.schedulers.unqueued.resource_quotas import ResourceQuota

_POD_COUNTS = ("pods", "count/pods")


def _charged(pod_sets: Sequence[PodSet]) -> Resources:
    return gangs.requests_of(pod_sets) | dict.fromkeys(_POD_COUNTS, gangs.size_of(pod_sets))


def after_ending(quota: ResourceQuota, pods: Sequence[Pod]) -> ResourceQuota:
    """Which pods a scoped quota counts is not known, so it gets nothing back."""
    if quota.scoped:
        return quota
    freed = _charged([PodSet(1, pod) for pod in pods])
    used, every_use = (
        {name: max(0.0, amount - freed.get(name, 0)) for name, amount in amounts.items()}
        for amounts in (quota.used, quota.every_use)
    )
    return replace(quota, used=used, every_use=every_use)


class NamespaceCount:
    def __init__(self, quotas: Sequence[ResourceQuota]) -> None:
        self._quotas = group_by(quotas, lambda quota: quota.key[0])
        self._added: defaultdict[str, Counter[str]] = defaultdict(Counter)

    def add(self, amounts: QuotaAmounts, sign: int) -> None:
        for key, amount in amounts.items():
            namespace, resource = cast(tuple[str, str], key)
            self._added[namespace].update({resource: amount * sign})

    def standing(self, submission: Submission, resized: bool) -> QuotaStanding:
        namespace, step = submission.workload.namespace, submission.demand.step
        asked, causes = _charged(step), list[Cause]()
        for quota in (quota for quota in self._quotas[namespace] if not quota.scoped):
            used = Counter(quota.every_use)
            used.update(self._added[namespace])
            causes += quota_causes.against_limit(
                whole=asked,
                step=asked,
                limits=quota.every_limit,
                used=used,
                holder=f"ResourceQuota {quota.key[1]}",
                queues=[namespace],
            )
        doubts = () if causes else tuple(self._doubts(namespace, step))
        takes: dict[Hashable, float] = {(namespace, name): n for name, n in asked.items()}
        return QuotaStanding(causes=tuple(causes), unevaluated=doubts, takes=takes)

    def _doubts(self, namespace: str, step: Sequence[PodSet]) -> Iterator[str]:
        for quota in self._quotas[namespace]:
            name = f"ResourceQuota {quota.key[1]}"
            required = quota.hard.keys() & {"cpu", "memory"}
            if quota.scoped:
                yield f"whether the scopes of {name} take in its pods"
            elif slice_limits(quota) or any(key.startswith("limits.") for key in quota.every_limit):
                yield f"what {name} leaves of its limits"
            elif any(required - pods.template.requests.keys() for pods in step):
                yield f"whether a LimitRange gives it the requests that {name} demands"
