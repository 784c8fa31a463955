"""What a pod asks of GPUs, which can come to something else on each node."""

from functools import cached_property

from msgspec.structs import replace

from gputally.analysis.ledger.node_ledger import NodeAllocation
from gputally.analysis.placement import node_capacity
from gputally.analysis.placement.device_claims import ClaimResolver
from gputally.analysis.placement.device_fit import device_need
from gputally.analysis.placement.node_capacity import Need
from gputally.analysis.placement.node_index import NodeIndex
from gputally.analysis.placement.node_sets import NO_NODES, NodeSet, members, only, union
from gputally.model.objects import Pod
from gputally.model.placement import DeviceRequest
from gputally.sharing.known_modes import slicing_mode_of_node
from gputally.sharing.node_context import NodeContext
from gputally.sharing.request_sizes import shape_of
from gputally.sharing.resources import gpus_in
from gputally.sharing.slices import CardMismatch

_CARDS_UNKNOWN = "the room on nodes where the card of some running slice is not known"


class GpuRequest:
    """Pods that differ only in other requests share one."""

    def __init__(self, pod: Pod, nodes: NodeIndex, claims: ClaimResolver) -> None:
        self.pod = pod
        self._nodes, self._claims = nodes, claims
        self._mismatches: dict[NodeSet, CardMismatch | None] = {}

    @cached_property
    def needs(self) -> list[Need]:
        """By node."""
        nodes = self._nodes
        needs = nodes.for_each(_need_on, self.pod, variant=shape_of(self.pod))
        has_claims = bool(self.pod.placement.devices.requests)
        for node in range(len(needs)) if has_claims else nodes.with_dra_devices:
            needs[node] = self._with_devices(needs[node], nodes.ledgers[node].context)
        return needs

    def on(self, node: int) -> Need:
        return self.needs[node]

    def _with_devices(self, need: Need, context: NodeContext) -> Need:
        requests = [(asked.device_class, asked) for asked in self.pod.placement.devices.requests]
        resources, doubts = dict(need.resources), list(need.unevaluated)
        if not self._claims.classes_known:
            doubts += (
                f"whether a DeviceClass serves {name}, since deviceclasses cannot be read"
                for name in filter(self._nodes.vendors.owns, resources)
                if context.dra_devices and not context.node.allocatable.get(name)
            )
        for name, one_device in self._claims.extended_resources.items():
            if name in resources and not context.node.allocatable.get(name):
                requests.append((name, replace(one_device, count=int(resources.pop(name)))))
                doubts += self._claims.unevaluated
        devices, mismatch = [], need.mismatch
        for name, request in requests:
            device, unjudged = device_need(request, name, context)
            devices.append(device)
            doubts += unjudged
            if context.dra_devices and not device.selected:
                mismatch = _no_such_device(request)
        return replace(
            need,
            resources=resources,
            devices=tuple(devices),
            mismatch=mismatch,
            unevaluated=tuple(dict.fromkeys(doubts)),
        )

    @cached_property
    def _doubts(self) -> dict[str, NodeSet]:
        doubts: dict[str, NodeSet] = {}
        for node, need in enumerate(self.needs):
            for text in need.unevaluated:
                doubts[text] = doubts.get(text, NO_NODES) | only(node)
        return doubts

    def unevaluated_on(self, nodes: NodeSet) -> list[str]:
        return [text for text, where in self._doubts.items() if where & nodes]

    @cached_property
    def may_be_refused_on(self) -> NodeSet:
        """The nodes on which a vendor's scheduler plugin has rules for a group of that size."""
        contexts = (ledger.context for ledger in self._nodes.ledgers)
        return union(
            only(node)
            for node, (context, need) in enumerate(zip(contexts, self.needs, strict=True))
            if context.vendor.may_refuse_group(
                need.resources.get(context.vendor.card_resource, 0), context.node
            )
        )

    def mismatch_on(self, nodes: NodeSet) -> CardMismatch | None:
        """What rules out the cards of those nodes, if every one that it could ask is ruled out."""
        if nodes not in self._mismatches:
            found = [self.on(node).mismatch for node in members(nodes & self.offering)]
            self._mismatches[nodes] = found[0] if found and all(found) else None
        return self._mismatches[nodes]

    @cached_property
    def offering(self) -> NodeSet:
        """The nodes that have the kind of card that it asks for, however few of them."""
        nodes = range(len(self._nodes.ledgers))
        return union(only(node) for node in nodes if self._is_asked(node))

    def _is_asked(self, node: int) -> bool:
        """Whether the node has cards, and offers them in the form in which the pod asks."""
        ledger, need = self._nodes.ledgers[node], self.on(node)
        offers_all = all(map(ledger.context.node.capacity.get, need.resources))
        has_cards = ledger.context.dra_devices if need.devices else ledger.cards or need.resources
        return offers_all and bool(has_cards)


def _need_on(node: NodeAllocation, pod: Pod) -> Need:
    need = node_capacity.need_of(pod, node.context)
    need = replace(need, resources=gpus_in(need.resources, node.context.vendors))
    if need.slices and node.cards and not _knows_cards(node):
        return replace(need, unevaluated=(*need.unevaluated, _CARDS_UNKNOWN))
    return need


def _knows_cards(ledger: NodeAllocation) -> bool:
    mode = slicing_mode_of_node(ledger.context)
    return mode.knows_card_of_each_slice(ledger.context, ledger.allocations)


def _no_such_device(request: DeviceRequest) -> CardMismatch:
    selectors = " and ".join(f"`{text}`" for text in request.selectors)
    return CardMismatch(
        f"Its devices must match {selectors}, and no matching node has one that does.",
        "Correct the class or the selectors of its claim.",
    )
