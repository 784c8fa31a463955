"""A ClusterQueue's quotas, in cards."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence

from gputally.model.cluster import Queue, QueueId, Quota, QuotaGroup, Scheduler
from gputally.model.grouping import group_by
from gputally.model.host_quotas import HOST_RESOURCES, HostQuota
from gputally.model.placement import term_of
from gputally.schedulers.kueue.cohorts import Cohorts, FlavorResource, lendable
from gputally.schedulers.kueue.objects import Flavor, QuotaHolder
from gputally.sharing.known_modes import QUOTA_ALIASES
from gputally.sharing.request_sizes import RequestSizer
from gputally.sharing.resources import is_gpu_resource


def _resource(key: FlavorResource) -> str:
    return QUOTA_ALIASES.get(key[1], key[1])


class KueueQuotas:
    def __init__(
        self, cohorts: Cohorts, flavors: Mapping[str, Flavor], sizer: RequestSizer
    ) -> None:
        self._cohorts = cohorts
        self._flavors = flavors
        self._sizer = sizer

    def queue(self, queue: QuotaHolder, local_queues: Sequence[str]) -> Queue:
        path = self._cohorts.path(queue)
        return Queue(
            id=QueueId(Scheduler.KUEUE, queue.name),
            state="inactive" if path is None else queue.state,
            cohort=queue.cohort,
            quotas=tuple(self._quotas(queue, skip_limit=path is None)),
            uid=queue.uid,
            labels=queue.labels,
            lending_group=self._cohorts.root(queue),
            cohort_path=tuple(cohort.name for cohort in path or ()),
            local_queues=tuple(local_queues),
            strategy=queue.strategy,
            weight=queue.weight,
            host_quotas=self._host_quotas(queue, skip_limit=path is None),
        )

    def _host_quotas(self, queue: QuotaHolder, skip_limit: bool) -> dict[str, HostQuota]:
        host_keys = (key for key in queue.quotas if key[1] in HOST_RESOURCES)
        cohorts = self._cohorts
        return {
            resource: HostQuota(
                guaranteed=sum(queue.quotas[key].nominal for key in keys),
                limit=None if skip_limit else sum(cohorts.ceiling(queue, key) for key in keys),
                allocated=sum(cohorts.used(queue, key) for key in keys),
            )
            for resource, keys in group_by(host_keys, lambda key: key[1]).items()
        }

    def common_gpus(self, cohorts: Sequence[QuotaHolder]) -> dict[QuotaGroup, float]:
        common: defaultdict[QuotaGroup, float] = defaultdict(float)
        for cohort in cohorts:
            root = self._cohorts.root(cohort) or cohort.name
            for quota in self._quotas(cohort, skip_limit=True):
                common[QuotaGroup(root, quota.flavor, quota.vendors)] += quota.guarantee or 0
        return dict(common)

    def _quotas(self, holder: QuotaHolder, skip_limit: bool) -> list[Quota]:
        gpu_keys = (
            key for key in holder.quotas if is_gpu_resource(_resource(key), self._sizer.vendors)
        )
        groups = group_by(gpu_keys, lambda key: (key[0], self._sizer.vendor_of(_resource(key))))
        return [self._quota(holder, *group, keys, skip_limit) for group, keys in groups.items()]

    def _quota(
        self,
        holder: QuotaHolder,
        flavor: str,
        vendor: str,
        keys: list[FlavorResource],
        skip_limit: bool,
    ) -> Quota:
        nodes = (term_of(self._flavors.get(flavor, Flavor(flavor)).node_labels),)
        quotas = holder.quotas

        def in_cards(amount: Callable[[FlavorResource], float | None]) -> float | None:
            amounts = {_resource(key): known for key in keys if (known := amount(key)) is not None}
            return self._sizer.quota(amounts, nodes) if len(amounts) == len(keys) else None

        def lendable_to_cohort(key: FlavorResource) -> float:
            return lendable(quotas[key], quotas[key].nominal) if holder.cohort else 0.0

        return Quota(
            flavor=flavor,
            guarantee=in_cards(lambda key: quotas[key].nominal),
            limit=None if skip_limit else in_cards(lambda key: self._cohorts.ceiling(holder, key)),
            nodes=nodes,
            lendable=in_cards(lendable_to_cohort),
            borrowing_limit=in_cards(lambda key: quotas[key].borrowing_limit),
            vendors=(vendor,),
        )
