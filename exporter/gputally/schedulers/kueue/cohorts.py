"""Quota in a tree of Kueue cohorts: what a ClusterQueue could hold, and what it can take now."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from gputally.model.grouping import group_by
from gputally.schedulers.kueue.objects import QuotaHolder, Terms

FlavorResource = tuple[str, str]
Usage = Mapping[tuple[str, FlavorResource], float]  # by ClusterQueue
_Standing = tuple[float, float]  # all the quota that a queue or a cohort commands, and its use


class Cohorts:
    def __init__(
        self, queues: Sequence[QuotaHolder], cohorts: Sequence[QuotaHolder], usage: Usage
    ) -> None:
        self._cohorts = {cohort.name: cohort for cohort in cohorts}
        self._queues_in = group_by(queues, lambda each: each.cohort)
        self._cohorts_in = group_by(cohorts, lambda each: each.cohort)
        self._usage = usage
        self._standings: dict[tuple[str, FlavorResource], _Standing] = {}
        self._reaches: dict[tuple[str, FlavorResource, bool], float] = {}
        self._by_peers: dict[tuple[str, FlavorResource], float] = {}
        trees: defaultdict[str, set[str]] = defaultdict(set)
        for queue in queues:
            trees[self.root(queue)].add(queue.name)
        self._trees = {root: frozenset(names) for root, names in trees.items()}

    def path(self, holder: QuotaHolder) -> list[QuotaHolder] | None:
        """Its cohort and those above. None in a cycle, where Kueue admits nothing."""
        found: dict[str, QuotaHolder] = {}
        name = holder.cohort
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

    def used_by_peers(self, queue: QuotaHolder, key: FlavorResource) -> float:
        if (queue.name, key) not in self._by_peers:
            others = self.peers(queue) - {queue.name}
            self._by_peers[queue.name, key] = sum(self._usage.get((n, key), 0.0) for n in others)
        return self._by_peers[queue.name, key]

    def ceiling(self, queue: QuotaHolder, key: FlavorResource) -> float:
        """The most it could hold, if the rest of its tree held nothing."""
        return self._reach(queue, key, now=False)

    def available(self, queue: QuotaHolder, key: FlavorResource) -> float:
        return max(0.0, self._reach(queue, key, now=True))

    def _reach(self, queue: QuotaHolder, key: FlavorResource, now: bool) -> float:
        if (queue.name, key, now) not in self._reaches:
            self._reaches[queue.name, key, now] = self._walk_down(queue, key, now)
        return self._reaches[queue.name, key, now]

    def _walk_down(self, queue: QuotaHolder, key: FlavorResource, now: bool) -> float:
        chain = [(queue, self._of_queue(queue, key))]
        chain += [(each, self._of_cohort(each, key)) for each in self.path(queue) or ()]
        *below, (_, (own, used)) = chain
        queue_nodes = own - used * now
        for holder, (own, used) in reversed(below):
            terms, used = _terms(holder, key), used * now
            kept = own - lendable(terms, own)
            if terms.borrowing_limit is not None:
                queue_nodes = min(
                    queue_nodes, own - kept - max(0, used - kept) + terms.borrowing_limit
                )
            queue_nodes += max(0, kept - used)
        return queue_nodes

    def _of_queue(self, queue: QuotaHolder, key: FlavorResource) -> _Standing:
        return _terms(queue, key).nominal, self.used(queue, key)

    def _of_cohort(self, cohort: QuotaHolder, key: FlavorResource) -> _Standing:
        """Its own quota and what its members lend; what they use beyond what they keep."""
        if (cohort.name, key) not in self._standings:
            members = [(each, self._of_queue(each, key)) for each in self._queues_in[cohort.name]]
            members += [
                (each, self._of_cohort(each, key)) for each in self._cohorts_in[cohort.name]
            ]
            quota, usage = _terms(cohort, key).nominal, 0.0
            for member, (own, used) in members:
                lent = lendable(_terms(member, key), own)
                quota, usage = quota + lent, usage + max(0, used - (own - lent))
            self._standings[cohort.name, key] = (quota, usage)
        return self._standings[cohort.name, key]


def _terms(holder: QuotaHolder, key: FlavorResource) -> Terms:
    return holder.terms.get(key, Terms())


def lendable(terms: Terms, own: float) -> float:
    return own if terms.lending_limit is None else min(own, terms.lending_limit)
