"""Counts quotas, and requests that have no node yet, in physical cards."""

from collections.abc import Hashable, Sequence
from functools import cached_property

from gputally.model.grouping import group_by
from gputally.model.maybe import total
from gputally.model.objects import ClaimUse, Node, Pod, ResourceClaim, Resources
from gputally.model.placement import Terms, selects
from gputally.model.placement_objects import DeviceObjects
from gputally.sharing.inventory import inventory
from gputally.sharing.known_modes import (
    MEMORY_ANNOTATIONS,
    SCHEDULER_MODES,
    SIZING_ANNOTATIONS,
    SLICE_ANNOTATIONS,
    placeholder_mode,
)
from gputally.sharing.mode import UnreadableAnnotationError
from gputally.sharing.node_context import NodeContext
from gputally.sharing.resources import (
    MODE_OF_SLICE_RESOURCE,
    is_gpu_resource,
    requested_shares,
    slicing_mode_of,
    unit_of,
)

# A request that no node could take is sized as on a node of which nothing is known.
_UNKNOWN_NODE = NodeContext(Node(""))

_SIZING_LABELS = tuple(key for mode in SCHEDULER_MODES for key in mode.sizing_labels)
_RESOURCE_OF_ANNOTATION = {
    key: resource for mode in SCHEDULER_MODES for key, resource in mode.request_annotations.items()
}
_MEMORY_RESOURCE_OF = {
    resource: mode.memory_resource for mode in SCHEDULER_MODES for resource in mode.resources
}


def shape_of(pod: Pod) -> Hashable:
    """Pods of one shape need the same room on the same nodes."""
    labels = tuple(map(pod.labels.get, _SIZING_LABELS))
    annotations = tuple(map(pod.annotations.get, SIZING_ANNOTATIONS)) if pod.annotations else ()
    claims = (pod.namespace, *claim_uses(pod)) if pod.needs.of_claims else ()
    return pod.needs.sizes, pod.placement, labels, annotations if any(annotations) else (), claims


def claim_uses(pod: Pod) -> list[ClaimUse]:
    """One for each claim, however many containers name it."""
    uses = (use for container in pod.containers for use in container.claims)
    return list({use.claim or use.entry: use for use in uses}.values())


class RequestSizer:
    """Sizes a request on the nodes that could take it. Where they differ, the largest counts."""

    def __init__(self, contexts: Sequence[NodeContext], devices: DeviceObjects) -> None:
        self._contexts = contexts
        self._devices = devices
        self._has_dra = any(context.dra_devices for context in contexts)
        self._sample_nodes: dict[Terms, list[NodeContext]] = {}
        self._demands: dict[Hashable, float | None] = {}

    def cards_on(self, nodes: Terms) -> int:
        selected = (context for context in self._contexts if selects(nodes, context.labels))
        return sum(len(inventory(context)) for context in selected)

    def wants_gpus(self, pod: Pod) -> bool:
        if placeholder_mode(pod.namespace, pod.name):
            return False
        return (
            any(map(is_gpu_resource, pod.requests))
            or not SLICE_ANNOTATIONS.isdisjoint(pod.annotations)
            or any(
                claim.requested_gpus or any(not device.admin_access for device in claim.devices)
                for claim in filter(None, self._claims_of(pod))
            )
        )

    def quota(self, amounts: Resources, nodes: Terms) -> float | None:
        """A quota of slices goes by their memory, since their number says nothing of their size."""
        parts: list[float | None] = []
        for resource, amount in amounts.items():
            if not is_gpu_resource(resource):
                continue
            contexts = self._nodes_offering([resource], nodes)
            memory_resource = _MEMORY_RESOURCE_OF.get(resource)
            if resource == memory_resource:
                sizes = map(MODE_OF_SLICE_RESOURCE[resource].memory_units_per_card, contexts)
                card_size = min(filter(None, sizes), default=None)
                parts.append(amount and card_size and amount / card_size)
            elif memory_resource not in amounts:
                shares = (
                    unit_of(resource, context).share
                    for context in contexts
                    if not slicing_mode_of(resource, context)
                )
                share = max(shares, default=None)
                parts.append(amount and share and amount * share)
        return total(parts)

    def demand(self, pod: Pod) -> float | None:
        if (shape := shape_of(pod)) not in self._demands:
            self._demands[shape] = total([self._requested(pod), self._claimed(pod)])
        return self._demands[shape]

    def quota_use(self, pod: Pod) -> Resources:
        """What it counts against `ENFORCED_QUOTAS`. Where nodes differ, the least counts."""
        contexts = [_UNKNOWN_NODE] if pod.node else self._one_node_of_each_kind(pod.placement.terms)
        uses = (mode.quota_use(pod, context) for mode in SCHEDULER_MODES for context in contexts)
        return min(filter(None, uses), key=lambda use: [*use.values()], default={})

    def _requested(self, pod: Pod) -> float | None:
        resources = [name for name in pod.requests if is_gpu_resource(name)] or [
            resource for key, resource in _RESOURCE_OF_ANNOTATION.items() if key in pod.annotations
        ]
        if not resources:
            return 0.0
        contexts = self._nodes_offering(resources, pod.placement.terms)
        if contexts == [_UNKNOWN_NODE] and (
            not MEMORY_ANNOTATIONS.isdisjoint(pod.annotations)
            or any(resource in MODE_OF_SLICE_RESOURCE for resource in resources)
        ):
            return None  # Memory is no share of a card until the card's size is known.
        try:
            return max(_size_on(pod, context) for context in contexts)
        except UnreadableAnnotationError:
            return None

    def _claimed(self, pod: Pod) -> float | None:
        if not self._has_dra:
            return 0
        claimed = (claim.requested_gpus if claim else None for claim in self._claims_of(pod))
        return total((*claimed, pod.placement.devices.gpus))

    def _claims_of(self, pod: Pod) -> list[ResourceClaim | None]:
        uses = claim_uses(pod) if pod.needs.of_claims else ()
        return [self._devices.claim_of(pod.namespace, use) for use in uses]

    @cached_property
    def _nodes_by_kind(self) -> list[list[NodeContext]]:
        return list(group_by(self._contexts, _kind_of_node).values())

    def _one_node_of_each_kind(self, terms: Terms) -> list[NodeContext]:
        if terms not in self._sample_nodes:
            firsts = (
                next((context for context in alike if selects(terms, context.labels)), None)
                for alike in self._nodes_by_kind
            )
            self._sample_nodes[terms] = [context for context in firsts if context]
        return self._sample_nodes[terms]

    def _nodes_offering(self, resources: Sequence[str], terms: Terms) -> list[NodeContext]:
        contexts = self._one_node_of_each_kind(terms)
        modes = [
            MODE_OF_SLICE_RESOURCE[name] for name in resources if name in MODE_OF_SLICE_RESOURCE
        ]
        if modes:
            offering = [
                context for context in contexts if any(mode.runs_on(context) for mode in modes)
            ]
        else:
            offering = [
                context for context in contexts if any(map(context.node.capacity.get, resources))
            ]
        return offering or [_UNKNOWN_NODE]


def _kind_of_node(context: NodeContext) -> Hashable:
    """Any request has the same size on all nodes of one kind."""
    units = frozenset(
        unit_of(resource, context)
        for resource, count in context.node.capacity.items()
        if count and is_gpu_resource(resource)
    )
    card = context.registered_card()
    slicing_mode = context.register.mode if context.register else None
    return units, context.card_memory(), slicing_mode, card.memory if card else None


def _size_on(pod: Pod, context: NodeContext) -> float:
    for mode in SCHEDULER_MODES:
        if mode.sizes_waiting_pods and (allocations := mode.allocations(pod, context)) is not None:
            return sum(allocation.share for allocation in allocations)
    return sum(shares.count * shares.share for _, shares in requested_shares(pod, context))
