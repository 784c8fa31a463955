"""Counts quotas, and requests that have no node yet, in physical cards."""

from collections.abc import Hashable, Mapping, Sequence
from functools import cached_property

from gputally.model.grouping import group_by
from gputally.model.host_quotas import HOST_RESOURCES
from gputally.model.maybe import total
from gputally.model.objects import ClaimUse, Node, Pod, ResourceClaim, Resources
from gputally.model.placement import ANYWHERE, Terms, selects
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
    gpus_in,
    is_gpu_resource,
    requested_shares,
    slicing_mode_of,
    unit_of,
)
from gputally.sharing.unknown_resources import unknown_on_node, unknown_requests
from gputally.vendors.cluster_vendors import Vendors

# A request that no node could take is sized as on a node of which nothing is known.
_UNKNOWN_NODE = NodeContext(Node(""))

_SIZING_LABELS = tuple(key for mode in SCHEDULER_MODES for key in mode.sizing_labels)
_RESOURCE_OF_ANNOTATION = {
    key: resource for mode in SCHEDULER_MODES for key, resource in mode.request_annotations.items()
}


def shape_of(pod: Pod) -> Hashable:
    """Pods of one shape need the same room on the same nodes."""
    return pod.needs.sizes, pod.placement, _sizing_metadata(pod), _claims_asked(pod)


def device_shape_of(pod: Pod) -> Hashable:
    """Pods of one device shape ask for the same GPUs, whatever their CPU, memory and placement."""
    sizes: list[object] = [*pod.overhead.items(), *pod.pod_requests.items()]
    for container in pod.containers:
        sizes.append(container.role)
        sizes += [pair for pair in container.requests.items() if pair[0] not in HOST_RESOURCES]
    return tuple(sizes), _sizing_metadata(pod), _claims_asked(pod)


def _sizing_metadata(pod: Pod) -> Hashable:
    has_labels = not pod.labels.keys().isdisjoint(_SIZING_LABELS)
    labels = tuple(map(pod.labels.get, _SIZING_LABELS)) if has_labels else ()
    annotations = tuple(map(pod.annotations.get, SIZING_ANNOTATIONS)) if pod.annotations else ()
    return labels, annotations if any(annotations) else ()


def _claims_asked(pod: Pod) -> Hashable:
    return (pod.namespace, *claim_uses(pod)) if pod.needs.of_claims else ()


def claim_uses(pod: Pod) -> list[ClaimUse]:
    """One for each claim, however many containers name it."""
    uses = (use for container in pod.containers for use in container.claims)
    return list({use.claim or use.entry: use for use in uses}.values())


class RequestSizer:
    """Sizes a request on the nodes that could take it. Where they differ, the largest counts."""

    def __init__(
        self, contexts: Sequence[NodeContext], devices: DeviceObjects, vendors: Vendors
    ) -> None:
        self.vendors = vendors
        self._contexts = contexts
        self._devices = devices
        self._has_dra = any(context.dra_devices for context in contexts)
        self._sample_nodes: dict[Terms, list[NodeContext]] = {}
        self._by_label: dict[tuple[int, str], Mapping[str | None, list[NodeContext]]] = {}
        self._demands: dict[Hashable, float | None] = {}

    def cards_on(self, nodes: Terms, vendors: Sequence[str]) -> int:
        of_vendors = (context for context in self._contexts if context.vendor.name in vendors)
        selected = (context for context in of_vendors if selects(nodes, context.labels))
        return sum(len(inventory(context)) for context in selected)

    @cached_property
    def _unknown_on_nodes(self) -> set[str]:
        return {name for context in self._contexts for name in unknown_on_node(context)}

    def not_understood(self, pod: Pod) -> list[str]:
        """What it asks for that looks like an accelerator, and is not counted."""
        return unknown_requests(pod, self.vendors, self._unknown_on_nodes)

    def vendor_of(self, resource: str) -> str:
        """The vendor whose cards a GPU resource gives. A sharing mode may serve several."""
        if vendor := self.vendors.of_resource(resource):
            return vendor.name
        fixed = MODE_OF_SLICE_RESOURCE[resource].vendor
        return fixed or self._nodes_offering([resource], ANYWHERE)[0].vendor.name

    def vendors_asked(self, pod: Pod) -> set[str]:
        """Annotations and claims ask for the cards of the vendor that a bare node is read as."""
        named = set(map(self.vendor_of, gpus_in(pod.requests, self.vendors)))
        return named if named or self.not_understood(pod) else {_UNKNOWN_NODE.vendor.name}

    def by_vendor(self, *quotas: Resources) -> dict[str, list[Resources]]:
        """Each quota's part for each vendor that one of them names, or that a node has."""
        gpus = [gpus_in(amounts, self.vendors) for amounts in quotas]
        vendors = {self.vendor_of(name) for amounts in gpus for name in amounts}
        return {
            vendor: [
                {name: amount for name, amount in amounts.items() if self.vendor_of(name) == vendor}
                for amounts in gpus
            ]
            for vendor in sorted(vendors | self._vendors_of_nodes) or [_UNKNOWN_NODE.vendor.name]
        }

    @cached_property
    def _vendors_of_nodes(self) -> set[str]:
        return {alike[0].vendor.name for alike in self._nodes_by_kind if any(map(inventory, alike))}

    def wants_gpus(self, pod: Pod) -> bool:
        if placeholder_mode(pod.namespace, pod.name):
            return False
        return (
            any(is_gpu_resource(name, self.vendors) for name in pod.requests)
            or not SLICE_ANNOTATIONS.isdisjoint(pod.annotations)
            or any(
                claim.requested_gpus or any(not device.admin_access for device in claim.devices)
                for claim in filter(None, self._claims_of(pod))
            )
        )

    def quota(self, amounts: Resources, nodes: Terms) -> float | None:
        """A quota of slices goes by their memory, since their number says nothing of their size."""
        parts: list[float | None] = []
        for resource, amount in gpus_in(amounts, self.vendors).items():
            modes = (mode for mode in SCHEDULER_MODES if resource in mode.resources)
            if all(mode.quota_resource(resource, amounts) == resource for mode in modes):
                contexts = self._nodes_offering([resource], nodes)
                sizes = (_units_per_card(resource, context) for context in contexts)
                units = min(filter(None, sizes), default=None)
                parts.append(amount and units and amount / units)
        return total(parts)

    def demand(self, pod: Pod) -> float | None:
        if (shape := (device_shape_of(pod), pod.placement)) not in self._demands:
            self._demands[shape] = total([self._requested(pod), self._claimed(pod)])
        return self._demands[shape]

    def quota_use(self, pod: Pod) -> Resources:
        """What it counts against `ENFORCED_QUOTAS`. Where nodes differ, the least counts."""
        contexts = [_UNKNOWN_NODE] if pod.node else self._one_node_of_each_kind(pod.placement.terms)
        uses = (mode.quota_use(pod, context) for mode in SCHEDULER_MODES for context in contexts)
        return min(filter(None, uses), key=lambda use: [*use.values()], default={})

    def _requested(self, pod: Pod) -> float | None:
        if pod.needs.of_devices and self.not_understood(pod):
            return None
        resources = list(gpus_in(pod.requests, self.vendors)) or [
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
        # Fifty units are half a chip on one node, and more cards than another has.
        contexts = [context for context in contexts if _has_enough(context, pod)] or contexts
        if any(_has_unknown_size(name, context) for name in resources for context in contexts):
            return None
        try:
            size = max(_size_on(pod, context) for context in contexts)
        except UnreadableAnnotationError:
            return None
        return size or None  # It asks for something, which none of those nodes can size.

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
            firsts = (self._first_selected(kind, terms) for kind in range(len(self._nodes_by_kind)))
            self._sample_nodes[terms] = [context for context in firsts if context]
        return self._sample_nodes[terms]

    def _first_selected(self, kind: int, terms: Terms) -> NodeContext | None:
        """Thousands of selectors can differ, so each meets only the nodes with a label it needs."""
        needed = (part for part in terms[0] if part.operator == "In") if len(terms) == 1 else ()
        labelled = [
            self._with_label(kind, p.key)[p.values[0]] for p in needed if len(p.values) == 1
        ]
        candidates = min(labelled, key=len, default=self._nodes_by_kind[kind])
        return next((context for context in candidates if selects(terms, context.labels)), None)

    def _with_label(self, kind: int, key: str) -> Mapping[str | None, list[NodeContext]]:
        if (kind, key) not in self._by_label:
            alike = self._nodes_by_kind[kind]
            self._by_label[kind, key] = group_by(alike, lambda context: context.labels.get(key))
        return self._by_label[kind, key]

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
        (unit_of(resource, context), count)
        for resource, count in context.node.capacity.items()
        if count and is_gpu_resource(resource, context.vendors)
    )
    card = context.registered_card()
    slicing_mode = context.register.mode if context.register else None
    return (
        context.vendor.name,
        units,
        context.card_memory(),
        slicing_mode,
        card.memory if card else None,
    )


def _units_per_card(resource: str, context: NodeContext) -> float | None:
    if mode := slicing_mode_of(resource, context):
        return mode.units_per_card(resource, context)
    share = unit_of(resource, context).share
    return 1 / share if share else None


def _has_enough(context: NodeContext, pod: Pod) -> bool:
    asked = ((name, amount) for name, amount in pod.requests.items() if context.vendors.owns(name))
    return all(context.node.capacity.get(name, 0) >= amount for name, amount in asked)


def _has_unknown_size(resource: str, context: NodeContext) -> bool:
    is_sliced = slicing_mode_of(resource, context) is not None
    return not is_sliced and bool(unit_of(resource, context).unknown_because)


def _size_on(pod: Pod, context: NodeContext) -> float:
    for mode in SCHEDULER_MODES:
        if mode.sizes_waiting_pods and (allocations := mode.allocations(pod, context)) is not None:
            return sum(allocation.share for allocation in allocations)
    return sum(shares.count * shares.share for _, shares in requested_shares(pod, context))
