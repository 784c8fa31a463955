"""Quotas, and requests that have no node yet, in cards."""

from collections.abc import Hashable, Mapping, Sequence
from functools import cached_property

from gputally.model.grouping import group_by
from gputally.model.maybe import total
from gputally.model.objects import Key, Node, Pod, ResourceClaim, Resources
from gputally.model.placement import Terms, selects
from gputally.sharing import kai, resources, volcano, xgpu
from gputally.sharing.inventory import inventory
from gputally.sharing.node_context import NodeContext
from gputally.sharing.schedulers import POD_ANNOTATIONS
from gputally.sharing.text import UnreadableAnnotationError

_PLAIN = NodeContext(Node(""))
_SIZING_ANNOTATIONS = (kai.FRACTION, kai.MEMORY, kai.DEVICES)


def shape_of(pod: Pod) -> Hashable:
    """Pods of one shape need the same room on the same nodes."""
    by_label = pod.labels.get(xgpu.CARDS_LABEL)
    by_annotation = tuple(map(pod.annotations.get, _SIZING_ANNOTATIONS)) if pod.annotations else ()
    claims = pod.needs.of_claims and tuple(
        (pod.namespace, use.claim) for each in pod.containers for use in each.claims
    )
    return pod.needs.sizes, pod.placement, by_label, any(by_annotation) and by_annotation, claims


class RequestSizer:
    """Sizes requests by the nodes that could take them; where those differ, by the largest."""

    def __init__(
        self, contexts: Sequence[NodeContext], claims: Mapping[Key, ResourceClaim]
    ) -> None:
        self._contexts = contexts
        self._claims = claims
        self._has_dra = any(context.dra_devices for context in contexts)
        self._kinds: dict[Terms, list[NodeContext]] = {}
        self._demands: dict[Hashable, float | None] = {}

    @cached_property
    def cards(self) -> int:
        return sum(len(inventory(context)) for context in self._contexts)

    def wants_gpus(self, pod: Pod) -> bool:
        if kai.is_placeholder(*pod.key):
            return False
        uses = (use for each in pod.containers for use in each.claims)
        claims = filter(None, (self._claims.get((pod.namespace, use.claim)) for use in uses))
        return (
            any(map(resources.is_gpu_resource, pod.requests))
            or not POD_ANNOTATIONS.isdisjoint(pod.annotations)
            or any(c.requested_gpus or any(not d.admin_access for d in c.devices) for c in claims)
        )

    def quota(self, amounts: Resources, nodes: Terms) -> float | None:
        """A quota of vGPUs goes by their memory, since their number is no part of a card."""
        parts: list[float | None] = []
        for resource, amount in amounts.items():
            if not resources.is_gpu_resource(resource):
                continue
            contexts = self._offering([resource], nodes)
            if resource in resources.VGPU_MEMORY:
                sizes = (resources.memory_units_per_card(resource, context) for context in contexts)
                size = min(filter(None, sizes), default=None)
                parts.append(amount and size and amount / size)
            elif resources.VGPU_MEMORY_OF.get(resource) not in amounts:
                fixed = [s for s in contexts if not resources.sized_by_memory(resource, s)]
                unit = max((resources.unit_of(resource, s).share for s in fixed), default=None)
                parts.append(amount and unit and amount * unit)
        return total(parts)

    def demand(self, pod: Pod) -> float | None:
        if (shape := shape_of(pod)) not in self._demands:
            self._demands[shape] = total([self._requested(pod), self._claimed(pod)])
        return self._demands[shape]

    def _requested(self, pod: Pod) -> float | None:
        names = [name for name in pod.requests if resources.is_gpu_resource(name)]
        by_memory = kai.MEMORY in pod.annotations
        if not names and not by_memory and kai.FRACTION not in pod.annotations:
            return 0.0
        contexts = self._offering(names or [resources.GPU], pod.placement.terms)
        if contexts == [_PLAIN] and (
            by_memory or any(resources.sized_by_memory(name, _PLAIN) for name in names)
        ):
            return None
        try:
            return max(_size(pod, context) for context in contexts)
        except UnreadableAnnotationError:
            return None

    def _claimed(self, pod: Pod) -> float | None:
        names = {use.claim for each in pod.containers for use in each.claims if self._has_dra}
        claims = [self._claims.get((pod.namespace, name)) for name in names]
        return total(claim.requested_gpus if claim else None for claim in claims)

    @cached_property
    def _by_kind(self) -> list[list[NodeContext]]:
        return list(group_by(self._contexts, _kind).values())

    def _offering(self, names: Sequence[str], nodes: Terms) -> list[NodeContext]:
        """One node of each kind that the terms match and that has those resources."""
        if nodes not in self._kinds:
            found = ((s for s in alike if selects(nodes, s.labels)) for alike in self._by_kind)
            self._kinds[nodes] = [context for each in found if (context := next(each, None))]
        contexts = self._kinds[nodes]
        if any(name != resources.GPU and resources.sized_by_memory(name, _PLAIN) for name in names):
            return [s for s in contexts if any(resources.slices_by(n, s) for n in names)] or [
                _PLAIN
            ]
        return [s for s in contexts if any(map(s.node.capacity.get, names))] or [_PLAIN]


def _kind(context: NodeContext) -> object:
    offered = [name for name in context.node.capacity if resources.is_gpu_resource(name)]
    units = frozenset(
        resources.unit_of(name, context) for name in offered if context.node.capacity[name]
    )
    return (
        units,
        context.card_memory(),
        context.register and context.register.mode,
        volcano.card_units(context),
    )


def _size(pod: Pod, context: NodeContext) -> float:
    for mode in (kai.allocations, xgpu.allocations):
        if (found := mode(pod, context)) is not None:
            return sum(each.share for each in found)
    return sum(piece.count * piece.share for _, piece in resources.pod_pieces(pod, context))
