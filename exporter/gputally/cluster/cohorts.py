"""The most that a Kueue ClusterQueue could hold, if the rest of its cohort tree held nothing."""

from collections.abc import Sequence

from gputally.cluster.kueue_objects import QuotaHolder, Terms
from gputally.model.grouping import group_by

FlavorResource = tuple[str, str]


class Cohorts:
    def __init__(self, queues: Sequence[QuotaHolder], cohorts: Sequence[QuotaHolder]) -> None:
        self._cohorts = {cohort.name: cohort for cohort in cohorts}
        self._queues_in = group_by(queues, lambda each: each.cohort)
        self._cohorts_in = group_by(cohorts, lambda each: each.cohort)
        self._totals: dict[tuple[str, FlavorResource], float] = {}

    def ceiling(self, queue: QuotaHolder, key: FlavorResource) -> float | None:
        """None in a tree with a cycle, where Kueue admits nothing."""
        ancestors: dict[str, QuotaHolder] = {}
        name = queue.cohort
        while name:
            if name in ancestors:
                return None
            ancestors[name] = self._cohorts.get(name, QuotaHolder(name))  # it may be only a name
            name = ancestors[name].cohort
        path = [(queue, _terms(queue, key).nominal)]
        path += [(each, self._total(each, key)) for each in ancestors.values()]
        *below, (_, reach) = path
        for holder, own in reversed(below):
            terms = _terms(holder, key)
            reach += own - _lendable(terms, own)
            if terms.borrowing_limit is not None:
                reach = min(reach, own + terms.borrowing_limit)
        return reach

    def _total(self, cohort: QuotaHolder, key: FlavorResource) -> float:
        """Its own quota and all that its members lend."""
        if (cohort.name, key) not in self._totals:
            members = [(each, _terms(each, key).nominal) for each in self._queues_in[cohort.name]]
            members += [(each, self._total(each, key)) for each in self._cohorts_in[cohort.name]]
            lent = sum(_lendable(_terms(member, key), own) for member, own in members)
            self._totals[cohort.name, key] = _terms(cohort, key).nominal + lent
        return self._totals[cohort.name, key]


def _terms(holder: QuotaHolder, key: FlavorResource) -> Terms:
    return holder.terms.get(key, Terms())


def _lendable(terms: Terms, own: float) -> float:
    return own if terms.lending_limit is None else min(own, terms.lending_limit)
