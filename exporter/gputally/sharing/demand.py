"""Quotas, and requests that have no node yet, in cards."""

from collections.abc import Mapping, Sequence

from gputally.model.maybe import total
from gputally.model.objects import Key, Node, Pod, ResourceClaim, Resources, effective_requests
from gputally.sharing import kai, resources, xgpu
from gputally.sharing.schedulers import POD_ANNOTATIONS
from gputally.sharing.site import Site
from gputally.sharing.text import UnreadableAnnotationError

_PLAIN = Site(Node(""))


def wants_gpus(pod: Pod, claims: Mapping[Key, ResourceClaim]) -> bool:
    if kai.is_placeholder(*pod.key):
        return False
    used = (claims.get((pod.namespace, u.claim)) for each in pod.containers for u in each.claims)
    return (
        any(
            resources.is_gpu_resource(r) and n
            for c in pod.containers
            for r, n in c.requests.items()
        )
        or not POD_ANNOTATIONS.isdisjoint(pod.annotations)
        or any(
            any(not d.admin_access for d in claim.devices) or claim.requested_gpus
            for claim in used
            if claim
        )
    )


class Scale:
    """Sizes requests by the nodes that could take them; where those differ, by the largest."""

    def __init__(self, sites: Sequence[Site], claims: Mapping[Key, ResourceClaim]) -> None:
        self._sites = sites
        self._claims = claims
        self._has_dra = any(site.dra_devices for site in sites)
        self._kinds: dict[frozenset[tuple[str, str]], list[Site]] = {}

    def quota(self, amounts: Resources, selector: Mapping[str, str]) -> float | None:
        """None if it includes a vGPU resource, whose units are no fixed part of a card."""
        parts: list[float | None] = []
        for resource, amount in amounts.items():
            if resources.is_gpu_resource(resource):
                sites = self._offering([resource], selector)
                fixed = [s for s in sites if not resources.sized_by_memory(resource, s)]
                unit = max((resources.unit_of(resource, s).share for s in fixed), default=None)
                parts.append(amount and (None if unit is None else amount * unit))
        return total(parts)

    def demand(self, pod: Pod) -> float | None:
        return total([self._requested(pod), self._claimed(pod)])

    def _requested(self, pod: Pod) -> float | None:
        requests = effective_requests(pod.containers)
        names = [name for name in requests if resources.is_gpu_resource(name)]
        by_memory = kai.MEMORY in pod.annotations
        if not names and not by_memory and kai.FRACTION not in pod.annotations:
            return 0.0
        sites = self._offering(names or [resources.GPU], pod.node_selector)
        if sites == [_PLAIN] and (
            by_memory or any(resources.sized_by_memory(name, _PLAIN) for name in names)
        ):
            return None
        try:
            return max(_size(pod, site) for site in sites)
        except UnreadableAnnotationError:
            return None

    def _claimed(self, pod: Pod) -> float | None:
        names = {use.claim for each in pod.containers for use in each.claims if self._has_dra}
        claims = [self._claims.get((pod.namespace, name)) for name in names]
        return total(claim.requested_gpus if claim else None for claim in claims)

    def _offering(self, names: Sequence[str], selector: Mapping[str, str]) -> list[Site]:
        """One node of each kind that the selector matches and that has those resources."""
        key = frozenset(selector.items())
        if key not in self._kinds:
            matching = (site for site in self._sites if key <= site.node.labels.items())
            self._kinds[key] = list({_kind(site): site for site in matching}.values())
        offering = [s for s in self._kinds[key] if any(map(s.node.capacity.get, names))]
        if any(name != resources.GPU and resources.sized_by_memory(name, _PLAIN) for name in names):
            sliced = [s for s in offering if s.register or s.node.capacity.get(xgpu.MEMORY)]
            return sliced or [_PLAIN]
        return offering or [_PLAIN]


def _kind(site: Site) -> object:
    offered = [name for name in site.node.capacity if resources.is_gpu_resource(name)]
    units = frozenset(resources.unit_of(name, site) for name in offered if site.node.capacity[name])
    return units, site.card_memory(), site.register and site.register.mode


def _size(pod: Pod, site: Site) -> float:
    for mode in (kai.allocations, xgpu.allocations):
        if (found := mode(pod, site)) is not None:
            return sum(each.share for each in found)
    return sum(piece.count * piece.share for _, piece in resources.pod_pieces(pod, site))
