"""The one answer to "do these pods fit?". `why`, `idle` and `stranded` all ask it."""

from collections.abc import Hashable, Sequence

from msgspec.structs import replace

from gputally.analysis.ledger.node_ledger import NodeLedger
from gputally.analysis.placement import shared_domains
from gputally.analysis.placement.assumptions import Assumptions, HostRoom
from gputally.analysis.placement.bound_pods import BoundPods
from gputally.analysis.placement.device_claims import ClaimResolver, with_shared_claims_in_doubt
from gputally.analysis.placement.gang_packing import GangPacker, Part, Placed
from gputally.analysis.placement.node_index import NodeIndex
from gputally.analysis.placement.node_sets import union
from gputally.analysis.placement.pod_fit import Filters, Nominations, PodFit
from gputally.analysis.placement.pod_rules import own_rules
from gputally.analysis.placement.resource_fit import ResourceFit
from gputally.analysis.placement.volumes import VolumeChecker
from gputally.model.cluster import PodSet
from gputally.model.grouping import group_by
from gputally.model.objects import Pod
from gputally.model.placement import both
from gputally.model.placement_objects import PlacementObjects
from gputally.model.reuse import Reuse
from gputally.sharing.request_sizes import device_shape_of


class PlacementModel:
    def __init__(
        self,
        ledgers: Sequence[NodeLedger],
        unplaced: Sequence[Pod],
        objects: PlacementObjects,
        reuse: Reuse,
    ) -> None:
        self.nodes = NodeIndex(ledgers, reuse)
        self.bound = BoundPods(self.nodes, objects.namespaces)
        self._claims = ClaimResolver(objects.devices, unplaced)
        self.resources = ResourceFit(self.nodes, self._claims, objects.devices.claims)
        volumes = VolumeChecker(objects, self.nodes, self.bound)
        self._filters = Filters(self.nodes, self.bound, self.resources, volumes)
        self._runtime_classes = objects.runtime_classes
        self._nominations = Nominations(unplaced, self.nodes)
        self._fits: dict[Hashable, dict[str, PodFit]] = {}

    def fit_of(self, pod: Pod) -> PodFit:
        """Pods that no filter can tell apart share one, so they meet the nodes only once."""
        pod = self._claims.resolved(self._with_runtime_class(pod))
        nominees = self._nominations.against(pod)
        labels_matter = own_rules(pod) or nominees or self.bound.anti_affinities_selecting(pod)
        identity = (pod.namespace, *pod.labels.items()) if labels_matter else ()
        claims = (pod.namespace, pod.message) if pod.placement.volume_claims else ()
        key = (device_shape_of(pod), pod.placement, identity, claims, *nominees)
        sizes = self._fits.setdefault(key, {})
        if (size := pod.needs.sizes) not in sizes:
            if similar := next(iter(sizes.values()), None):
                sizes[size] = similar.resized(pod)
            else:
                sizes[size] = PodFit(pod, self._filters, self._nominations.by_node(nominees))
        return sizes[size]

    def parts(self, gang: Sequence[PodSet]) -> list[Part]:
        counts: dict[PodFit, int] = {}
        for pod_set in gang:
            fit = self.fit_of(pod_set.template)
            if fit.pod.placement.devices.shared and (len(gang) > 1 or pod_set.count > 1):
                fit = self.fit_of(with_shared_claims_in_doubt(fit.pod))
            counts[fit] = counts.get(fit, 0) + pod_set.count
        return list(counts.items())

    def fits(self, parts: Sequence[Part], assumed: Assumptions) -> bool | None:
        """None where there are too many ways to pack the pods, and no easy one was found."""
        if len(parts) == 1 and parts[0][1] == 1:
            return bool(parts[0][0].feasible(assumed))
        for fit, count in parts:
            if fit.how_many(fit.eligible(assumed), assumed, count) < count:
                return False
        if len(parts) > 1 and _are_short_of_gpus(parts, assumed):
            return False
        if shared_domains.any_in(parts):
            return shared_domains.choose(self, parts, assumed).fits
        if len(parts) == 1 and (assumed.rules_ignored or not parts[0][0].has_rules):
            return True
        packer = GangPacker(parts, self.nodes, assumed)
        if packer.pack() is not None:
            return True
        return False if packer.searched_fully else None

    def pack(
        self, parts: Sequence[Part], assumed: Assumptions, preferred: Sequence[int] = ()
    ) -> list[Placed] | None:
        if shared_domains.any_in(parts):
            choice = shared_domains.choose(self, parts, assumed, preferred)
            return self.pack(choice.parts, assumed, preferred) if choice.fits else None
        return GangPacker(parts, self.nodes, assumed, preferred).pack()

    def _with_runtime_class(self, template: Pod) -> Pod:
        """The API server adds a class's selector, tolerations and overhead to each new pod."""
        placement = template.placement
        if placement.runtime_class_applied or not (name := placement.runtime_class):
            return template
        runtime_class = (self._runtime_classes or {}).get(name)
        if runtime_class is None:
            why = "cannot be read" if self._runtime_classes is None else "do not include it"
            unevaluated = (*placement.unevaluated, f"its RuntimeClass {name}: runtimeclasses {why}")
            return replace(
                template,
                placement=replace(placement, runtime_class_applied=True, unevaluated=unevaluated),
            )
        placement = replace(
            placement,
            runtime_class_applied=True,
            terms=both(placement.terms, runtime_class.nodes),
            tolerations=placement.tolerations + runtime_class.tolerations,
        )
        return replace(template, placement=placement, overhead=runtime_class.overhead)


def _are_short_of_gpus(parts: Sequence[Part], assumed: Assumptions) -> bool:
    """Pods that ask for the same GPUs can be counted together, which spares a search."""
    gpus_alone = replace(assumed, host_room=HostRoom.UNLIMITED)
    for alike in group_by(parts, lambda part: part[0].request.gpus).values():
        first, pods = alike[0][0], sum(count for _, count in alike)
        if len(alike) > 1 and all(fit.nominated == first.nominated for fit, _ in alike):
            nodes = union(fit.eligible(assumed) for fit, _ in alike)
            if first.how_many(nodes, gpus_alone, pods) < pods:
                return True
    return False
