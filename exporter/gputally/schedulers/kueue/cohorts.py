"""Quota in a tree of Kueue cohorts: what a ClusterQueue could hold, and what it can take now."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from math import fsum

from gputally.model.grouping import group_by
from gputally.schedulers.kueue.objects import FlavorQuota, QuotaHolder

FlavorResource = tuple[str, str]
Usage = Mapping[tuple[str, FlavorResource], float]  # by ClusterQueue
_QuotaAndUsage = tuple[float, float]  # of a queue, or of a cohort with its members


class Cohorts:
    def __init__(
        self, queues: Sequence[QuotaHolder], cohorts: Sequence[QuotaHolder], usage: Usage
    ) -> None:
        self._cohorts = {cohort.name: cohort for cohort in cohorts}
        self._queues_in = group_by(queues, lambda queue: queue.cohort)
        self._cohorts_in = group_by(cohorts, lambda cohort: cohort.cohort)
        self._usage = dict(usage)
        self._paths: dict[str, list[QuotaHolder] | None] = {}
        self._cohort_totals: dict[tuple[str, FlavorResource], _QuotaAndUsage] = {}
        self._obtainable_cache: dict[bool, dict[tuple[str, FlavorResource], float]]
        self._obtainable_cache = {False: {}, True: {}}  # by whether usage counts
        self._by_tree: dict[tuple[str, FlavorResource], float] = {}
        trees: defaultdict[str, set[str]] = defaultdict(set)
        for queue in queues:
            trees[self.root(queue)].add(queue.name)
        self._trees = {root: frozenset(names) for root, names in trees.items()}

    def path(self, holder: QuotaHolder) -> list[QuotaHolder] | None:
        """Lists its cohort and those above. In a cycle, where nothing is admitted, it is None."""
        if holder.cohort not in self._paths:
            self._paths[holder.cohort] = self._path_from(holder.cohort)
        return self._paths[holder.cohort]

    def _path_from(self, name: str) -> list[QuotaHolder] | None:
        found: dict[str, QuotaHolder] = {}
        while name:
            if name in found:
                return None
            found[name] = self._cohorts.get(name) or QuotaHolder(name)  # it may be only a name
            name = found[name].cohort
        return list(found.values())

    def root(self, holder: QuotaHolder) -> str:
        path = self.path(holder)
        return path[-1].name if path else ""

    def peers(self, queue: QuotaHolder) -> frozenset[str]:
        return self._trees[root] if (root := self.root(queue)) else frozenset([queue.name])

    def used(self, queue: QuotaHolder, key: FlavorResource) -> float:
        return self._usage.get((queue.name, key), 0.0)

    def charge(self, queue: QuotaHolder, key: FlavorResource, amount: float) -> None:
        """Adds to what a queue holds, as when a plan admits work to it."""
        totals = [self._of_cohort(cohort, key) for cohort in self.path(queue) or ()]
        holder, (own, used) = queue, self._of_queue(queue, key)
        self._usage[queue.name, key] = used + amount
        if (self.root(queue), key) in self._by_tree:
            self._by_tree[self.root(queue), key] += amount
        for cohort, above in zip(self.path(queue) or (), totals, strict=True):
            kept = own - lendable(_quota_of(holder, key), own)
            amount = max(0, used + amount - kept) - max(0, used - kept)
            holder, (own, used) = cohort, above
            self._cohort_totals[cohort.name, key] = (own, used + amount)
        self._obtainable_cache[True].clear()

    def used_by_peers(self, queue: QuotaHolder, key: FlavorResource) -> float:
        if not (root := self.root(queue)):
            return 0.0
        if (root, key) not in self._by_tree:
            held = (self._usage.get((name, key), 0.0) for name in self._trees[root])
            self._by_tree[root, key] = fsum(held)
        return round(self._by_tree[root, key] - self.used(queue, key), 9)

    def ceiling(self, queue: QuotaHolder, key: FlavorResource) -> float:
        """Gives the most that it could hold if the rest of its tree held nothing."""
        return self._obtainable(queue, key, count_usage=False)

    def available(self, queue: QuotaHolder, key: FlavorResource) -> float:
        """It is negative where more is held than the quota now allows."""
        return self._obtainable(queue, key, count_usage=True)

    def _obtainable(self, queue: QuotaHolder, key: FlavorResource, count_usage: bool) -> float:
        known = self._obtainable_cache[count_usage]
        if (queue.name, key) not in known:
            known[queue.name, key] = self._walk_down(queue, key, count_usage)
        return known[queue.name, key]

    def _walk_down(self, queue: QuotaHolder, key: FlavorResource, count_usage: bool) -> float:
        """Starts from what is free at the root, and applies each level's limits on the way down."""
        chain = [(queue, self._of_queue(queue, key))]
        chain += [(cohort, self._of_cohort(cohort, key)) for cohort in self.path(queue) or ()]
        if not count_usage:
            chain = [(holder, (own, 0.0)) for holder, (own, _) in chain]
        *below_root, (_, (root_quota, root_used)) = chain
        obtainable = root_quota - root_used
        for holder, (own, used) in reversed(below_root):
            quota = _quota_of(holder, key)
            kept = own - lendable(quota, own)
            if quota.borrowing_limit is not None:
                lent_and_unused = own - kept - max(0, used - kept)
                obtainable = min(obtainable, lent_and_unused + quota.borrowing_limit)
            obtainable += max(0, kept - used)
        return obtainable

    def _of_queue(self, queue: QuotaHolder, key: FlavorResource) -> _QuotaAndUsage:
        return _quota_of(queue, key).nominal, self.used(queue, key)

    def _of_cohort(self, cohort: QuotaHolder, key: FlavorResource) -> _QuotaAndUsage:
        totals = self._cohort_totals
        # A tree can be deeper than Python's stack, so this lists it and sums from the bottom.
        unknown = [] if (cohort.name, key) in totals else [cohort]
        for parent in unknown:
            unknown += [
                own for own in self._cohorts_in[parent.name] if (own.name, key) not in totals
            ]
        for parent in reversed(unknown):
            totals[parent.name, key] = self._with_members(parent, key)
        return totals[cohort.name, key]

    def _with_members(self, cohort: QuotaHolder, key: FlavorResource) -> _QuotaAndUsage:
        """Adds what members lend to its own quota. Its usage is theirs beyond what they keep."""
        members = [(member, self._of_queue(member, key)) for member in self._queues_in[cohort.name]]
        members += [
            (member, self._cohort_totals[member.name, key])
            for member in self._cohorts_in[cohort.name]
        ]
        quota, usage = _quota_of(cohort, key).nominal, 0.0
        for member, (own, used) in members:
            lent = lendable(_quota_of(member, key), own)
            quota, usage = quota + lent, usage + max(0, used - (own - lent))
        return quota, usage


def _quota_of(holder: QuotaHolder, key: FlavorResource) -> FlavorQuota:
    return holder.quotas.get(key, FlavorQuota())


def lendable(quota: FlavorQuota, own: float) -> float:
    return own if quota.lending_limit is None else min(own, quota.lending_limit)
