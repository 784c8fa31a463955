"""What a Workload needs of this cluster's nodes, held to the nodes of its flavors."""

from collections.abc import Hashable, Sequence

from msgspec.structs import replace

from gputally.model.cluster import Demand, PodSet
from gputally.model.objects import Pod
from gputally.model.placement import Placement, SharedDomain
from gputally.schedulers import gangs
from gputally.schedulers.kueue.admission import FlavorsByGroup
from gputally.schedulers.kueue.flavors import FlavorChoices
from gputally.schedulers.kueue.objects import GROUP, QuotaHolder
from gputally.schedulers.kueue.workloads import Workload, WorkloadPodSet


def own_gates(pod: Pod) -> list[str]:
    return [gate for gate in pod.placement.gates if gate.startswith(f"{GROUP}/")]


def without_own_gates(pod: Pod) -> Pod:
    """Kueue lifts its own gates once nothing else holds the pod, so they are no cause."""
    if not (own := own_gates(pod)):
        return pod
    gates = tuple(gate for gate in pod.placement.gates if gate not in own)
    return replace(pod, placement=replace(pod.placement, gates=gates))


def assigned_flavors(workload: Workload) -> FlavorsByGroup:
    return {
        pod_set.group: [(name,) for name in sorted({*pod_set.flavors.values()})]
        for pod_set in workload.pod_sets
    }


def flavor_names(flavors: FlavorsByGroup) -> set[str]:
    return {name for choices in flavors.values() for names in choices for name in names}


def after_admission(missing: Sequence[Pod], running: Sequence[Pod]) -> Demand:
    pod_sets = [
        PodSet(pod_set.count, _with_fixed_selector(pod_set.template))
        for pod_set in gangs.as_pod_sets(map(without_own_gates, missing))
    ]
    return gangs.demand_of(pod_sets, running, len(running) + len(missing))


class Demands:
    def __init__(self, flavors: FlavorChoices) -> None:
        self._flavors = flavors
        self._placements: dict[Hashable, Placement] = {}

    def before_admission(
        self,
        workload: Workload,
        queue: QuotaHolder | None,
        flavors: FlavorsByGroup,
        running_slice: Workload | None,
    ) -> Demand:
        running = {old.name: old.count for old in running_slice.pod_sets} if running_slice else {}
        wanted, smallest = [], []
        for pod_set in workload.pod_sets:
            template = self._narrowed(pod_set, queue, flavors.get(pod_set.group, []))
            placed = running.get(pod_set.name, 0)
            if pod_set.count > placed:
                wanted.append(PodSet(pod_set.count - placed, template))
            if pod_set.min_count > placed:
                smallest.append(PodSet(pod_set.min_count - placed, template))
        step = tuple(smallest)
        return Demand(wanted=tuple(wanted), step=step, gang=step)

    def _narrowed(
        self, pod_set: WorkloadPodSet, queue: QuotaHolder | None, choices: list[tuple[str, ...]]
    ) -> Pod:
        template = without_own_gates(pod_set.template)
        asks = (template.placement, pod_set.tolerations, pod_set.topology, pod_set.group)
        has_choice = queue is not None and any(len(group.flavors) > 1 for group in queue.groups)
        if (key := (has_choice, *asks, *choices)) not in self._placements:
            placement = self._in_flavors(template.placement, pod_set, choices)
            # Without its selector it could get another flavor, so dropping that promises nothing.
            if has_choice:
                placement = replace(placement, queue_terms=placement.terms)
            self._placements[key] = placement
        return replace(template, placement=self._placements[key])

    def _in_flavors(
        self, placement: Placement, pod_set: WorkloadPodSet, choices: list[tuple[str, ...]]
    ) -> Placement:
        options = [[self._flavors.named(name) for name in names] for names in choices]
        if any(all(flavor.topology for flavor in flavors) for flavors in options):
            # Kueue chooses the nodes itself, from the template, before any pod exists.
            required = pod_set.topology.required if pod_set.topology else ""
            domain = SharedDomain(required, pod_set.group) if required else None
            placement = replace(placement, tolerations=pod_set.tolerations, shared_domain=domain)
        for flavors in options:
            terms = tuple(map(self._flavors.nodes_of, flavors))
            added = tuple(toleration for flavor in flavors for toleration in flavor.tolerations)
            placement = gangs.narrow_placement(placement, terms, added)
        return placement


def _with_fixed_selector(pod: Pod) -> Pod:
    """Kueue has written its flavor and topology into the selector, which its owner cannot drop."""
    return replace(pod, placement=replace(pod.placement, queue_terms=pod.placement.terms))
