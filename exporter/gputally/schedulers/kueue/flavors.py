"""Which ResourceFlavors a pod set can be given, and the nodes to which they hold it."""

from collections.abc import Hashable, Mapping

from msgspec.structs import replace

from gputally.model.objects import Pod
from gputally.model.placement import Placement, term_of, untolerated
from gputally.schedulers import gangs
from gputally.schedulers.kueue.objects import Flavor, QuotaHolder, ResourceGroup
from gputally.schedulers.kueue.workloads import WorkloadPodSet


def _suits(flavor: Flavor, pod: Pod) -> bool:
    """Only the parts of the pod's selector that speak of the flavor's own labels count."""
    placement, labels = pod.placement, flavor.node_labels
    agrees = any(
        all(requirement.holds(labels) for requirement in term if requirement.key in labels)
        for term in placement.terms
    )
    return agrees and not untolerated(flavor.taints, placement.tolerations + flavor.tolerations)


class FlavorChoices:
    """Pod sets that ask alike share their answers, since a queue can hold thousands of them."""

    def __init__(self, flavors: Mapping[str, Flavor]) -> None:
        self._flavors = flavors
        self._suited: dict[tuple[tuple[str, ...], Placement], list[Flavor]] = {}
        self._placements: dict[Hashable, Placement] = {}

    def _named(self, name: str) -> Flavor:
        return self._flavors.get(name, Flavor(name))

    def candidates(self, group: ResourceGroup, pod_set: WorkloadPodSet) -> list[Flavor]:
        if (key := (group.flavors, pod_set.template.placement)) not in self._suited:
            flavors = map(self._named, group.flavors)
            self._suited[key] = [flavor for flavor in flavors if _suits(flavor, pod_set.template)]
        return self._suited[key]

    def narrowed_template(self, pod_set: WorkloadPodSet, queue: QuotaHolder | None) -> Pod:
        """Holds its template to the nodes of the flavors that it has or could be given."""
        choices = [[self._named(name)] for name in {*pod_set.flavors.values()}]
        if not choices and queue:
            wanted = (group for group in queue.groups if pod_set.needed.keys() & group.resources)
            choices = [self.candidates(group, pod_set) for group in wanted]
        template = pod_set.template
        key = (
            template.placement,
            *(tuple(flavor.name for flavor in flavors) for flavors in choices),
        )
        if key not in self._placements:
            placement = template.placement
            for flavors in filter(None, choices):
                terms = tuple(term_of(flavor.node_labels) for flavor in flavors)
                added = tuple(toleration for flavor in flavors for toleration in flavor.tolerations)
                placement = gangs.narrow_placement(placement, terms, added)
            self._placements[key] = placement
        return replace(template, placement=self._placements[key])
