"""Physical cards against those that the device plugin advertises and the kubelet can give out."""

from collections.abc import Sequence

from msgspec import Struct

from gputally.model.amounts import ROUNDING_ERROR
from gputally.model.objects import Resources
from gputally.model.report import NodeReport
from gputally.sharing import resources
from gputally.sharing.inventory import PhysicalCard
from gputally.sharing.node_context import NodeContext


class PluginSupply(Struct, frozen=True):
    """In cards. None where no device plugin is expected, as under DRA."""

    advertised: float | None = None
    allocatable: float | None = None
    withheld: float = 0.0
    withheld_cards: frozenset[str] = frozenset()  # those of them that can be named
    outside_instances: float = 0.0  # MIG slices that no instance covers


def supply(
    context: NodeContext, cards: Sequence[PhysicalCard], report: NodeReport | None
) -> PluginSupply:
    node = context.node
    offered = {tally.uuid: tally.offered for tally in report.tallies} if report else {}
    refused = frozenset(uuid for uuid, is_offered in offered.items() if is_offered is False)
    if context.register:
        registered = context.register.cards
        sick = [card.uuid for card in registered.values() if not card.healthy]
        withheld = max(len(sick), _withheld_beside_register(context))
        counts = (len(registered), len(registered) - withheld, withheld)
        return (
            PluginSupply(*counts, frozenset(filter(None, sick))) if registered else PluginSupply()
        )
    # A restarting kubelet deletes the ResourceSlices, while claims still show that DRA has cards.
    dra = context.dra_devices or [pod for pod in context.pods if pod.needs.of_claims]
    if not any(map(context.vendors.owns, node.capacity)):
        unserved = len(refused) == len(cards) and not dra
        return PluginSupply(0, 0, len(cards), refused) if unserved else PluginSupply()
    advertised, allocatable = (
        _in_cards(resources, context) for resources in (node.capacity, node.allocatable)
    )
    # The kubelet keeps a resource that is gone at 0.
    live = [name for name, n in node.capacity.items() if n and context.vendors.owns(name)]
    if advertised > len(cards) and len(live) > 1:
        # The same cards are offered under two names, and one that fails is withheld under either.
        shortfalls = (
            _in_cards({name: node.capacity[name] - node.allocatable.get(name, 0)}, context)
            for name in live
        )
        advertised, allocatable = len(cards), max(0, len(cards) - max(shortfalls))
    partitioned = any(resources.unit_of(name, context).partition_mode for name in live)
    # MIG slices outside every instance, and cards under another name or DRA, are not withheld.
    elsewhere = partitioned or dra or (offered and all(offered.values()))
    expected = min(advertised, len(cards)) if elsewhere else len(cards)
    outside = len(cards) - expected if partitioned and not dra else 0.0
    if (short := expected - allocatable) < ROUNDING_ERROR:
        return PluginSupply(advertised, allocatable, outside_instances=outside)
    named = refused if len(refused) < short + 1 else frozenset()
    return PluginSupply(advertised, allocatable, short, named, outside)


def _withheld_beside_register(context: NodeContext) -> float:
    """The vendor's own device plugin can offer the same cards whole, and judges them itself."""
    node = context.node
    short = {
        name: max(0, count - node.allocatable.get(name, 0))
        for name, count in node.capacity.items()
        if context.vendors.owns(name) and not resources.slicing_mode_of(name, context)
    }
    return min(_in_cards(short, context), len(context.register.cards) if context.register else 0)


def _in_cards(amounts: Resources, context: NodeContext) -> float:
    names = filter(context.vendors.owns, amounts)
    return round(sum(amounts[name] * resources.unit_of(name, context).share for name in names), 9)
