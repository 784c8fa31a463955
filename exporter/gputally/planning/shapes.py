"""Turns waiting pods into what the search for room works with."""

from collections.abc import Hashable, Iterable, Sequence

from msgspec.structs import replace

from gputally.analysis.placement.node_sets import EVERY_NODE, NodeSet, only
from gputally.model.cluster import PodSet
from gputally.model.grouping import group_by
from gputally.model.objects import Pod
from gputally.model.placement import Toleration
from gputally.planning.changed_cluster import ChangedCluster
from gputally.planning.takers import Taker
from gputally.sharing.request_sizes import shape_of


class Shapes:
    def __init__(self, changed: ChangedCluster, waiting: Iterable[Pod]) -> None:
        self._changed, self._model = changed, changed.facts.model
        placements = {pod.placement for pod in waiting}
        selectors = [rule.selector for one in placements for rule in one.topology_spread]
        selectors += (t.selector for p in placements for t in p.pod_affinity + p.pod_anti_affinity)
        # Only by these labels can a waiting pod's rules tell other waiting pods apart.
        self._telling = sorted({part.key for terms in selectors for term in terms for part in term})

    def with_priority(self, pod: Pod) -> Pod:
        """The API server gives a pod the priority of its class, which its template lacks."""
        if pod.priority or pod.key in self._changed.unplaced:
            return pod
        priority = self._changed.inputs.priorities.of_class(pod.placement.priority_class, 0)
        return replace(pod, priority=priority) if priority else pod

    def merged(self, pod_sets: Sequence[PodSet]) -> list[PodSet]:
        """The pods of an indexed Job each have labels of their own, and are alike all the same."""
        if len(pod_sets) == 1:
            return [PodSet(pod_sets[0].count, self.with_priority(pod_sets[0].template))]

        def likeness(pod_set: PodSet) -> Hashable:
            pod = pod_set.template
            shunned = tuple(self._model.bound.anti_affinities_selecting(pod))
            labels = tuple(map(pod.labels.get, self._telling))
            return shape_of(pod), pod.priority, pod.nominated_node, labels, shunned

        return [
            PodSet(sum(pod_set.count for pod_set in alike), self.with_priority(alike[0].template))
            for alike in group_by(pod_sets, likeness).values()
        ]

    def takers(self, pod_sets: Sequence[PodSet]) -> tuple[Taker, ...]:
        takers = []
        for pod_set in self.merged(pod_sets):
            [(fit, count)] = self._model.parts([pod_set])
            own = pod_set.template
            # A template has no name, and the search tells pods apart by theirs.
            name = own.name or f"template-{id(own)}"
            pod = replace(fit.pod, namespace=own.namespace, name=name, labels=own.labels)
            takers.append(Taker(fit, replace(pod, priority=own.priority), count, EVERY_NODE))
        return tuple(takers)

    def doubts(self, taker: Taker) -> list[str]:
        unknown = self._changed.facts.sizer.not_understood(taker.pod)
        return [
            *taker.fit.unevaluated,
            *(f"how {name} is allocated, which gputally does not understand" for name in unknown),
        ]

    def surely_tolerated(self, taker: Taker) -> NodeSet:
        """A template is read as if the cluster added a toleration for each extended resource."""
        pod, existing = taker.pod, self._changed.unplaced.get(taker.pod.key)
        if existing and existing.placement.runtime_class_applied:
            return EVERY_NODE
        tolerations = list(pod.placement.tolerations)
        for name in pod.requests:
            if (added := Toleration(name, "Exists")) in tolerations:
                tolerations.remove(added)
        return self._model.nodes.tolerated(tuple(tolerations))

    def with_its_nomination(self, taker: Taker) -> Taker:
        """If other pods take its room after all, room is kept for it on its node again."""
        node = self._model.nodes.numbers.get(self._changed.nominees.get(taker.pod.key, ""))
        if node is None or taker.count:
            return taker
        return replace(taker, count=1, nodes=only(node))
