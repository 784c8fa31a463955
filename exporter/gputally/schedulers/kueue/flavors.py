"""Which ResourceFlavors a pod set can be given, and what a flavor means for its pods."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from gputally.model.placement import Requirement, Term, term_of, untolerated
from gputally.model.text import join_names
from gputally.schedulers.kueue.objects import Flavor, QuotaHolder, ResourceGroup, Topology
from gputally.schedulers.kueue.workloads import WorkloadPodSet


class FlavorChoices:
    def __init__(self, flavors: Mapping[str, Flavor], topologies: Sequence[Topology]) -> None:
        self._flavors = flavors
        self._levels = {topology.name: topology.levels for topology in topologies}

    def named(self, name: str) -> Flavor:
        return self._flavors.get(name) or Flavor(name)

    def objection(
        self, name: str, pod_set: WorkloadPodSet, group: ResourceGroup, queue: QuotaHolder
    ) -> str:
        """Says why the pod set cannot have that flavor, or gives "" if it can."""
        flavor = self.named(name)
        if objection := self._topology_objection(flavor, pod_set, group, queue):
            return objection
        if taints := untolerated(flavor.taints, pod_set.tolerations + flavor.tolerations):
            return f"has the taint {taints[0]}, which its template does not tolerate"
        # Only the parts of the pod's selector that speak of the flavor's own labels count.
        labels = flavor.node_labels
        agrees = any(
            all(requirement.holds(labels) for requirement in term if requirement.key in labels)
            for term in pod_set.template.placement.terms
        )
        return "" if agrees else "has node labels that its selector or affinity rules out"

    def _topology_objection(
        self, flavor: Flavor, pod_set: WorkloadPodSet, group: ResourceGroup, queue: QuotaHolder
    ) -> str:
        if pod_set.topology is None:
            if flavor.topology and not all(self.named(name).topology for name, _ in queue.quotas):
                return "is only for work that asks for a topology"
            return ""
        if not flavor.topology:
            is_on_nodes = not group.resources.isdisjoint(pod_set.template.requests)
            is_known = flavor.name in self._flavors
            return "has no topology, which it asks for" if is_on_nodes and is_known else ""
        levels = self._levels.get(flavor.topology, pod_set.topology.levels)
        missing = sorted(pod_set.topology.levels.difference(levels))
        return f"has no topology level {join_names(missing)}" if missing else ""

    def nodes_of(self, flavor: Flavor) -> Term:
        """Topology-aware scheduling leaves out a node that lacks the label of any level."""
        levels = (Requirement(level, "Exists") for level in self._levels.get(flavor.topology, ()))
        return (*term_of(flavor.node_labels), *levels)

    def unreadable(self, names: Iterable[str]) -> Iterator[str]:
        for flavor in map(self.named, names):
            if flavor.name not in self._flavors:
                yield f"the ResourceFlavor {flavor.name}, which was not found"
            elif flavor.topology and flavor.topology not in self._levels:
                yield f"the Topology {flavor.topology}, since topologies cannot be read"
