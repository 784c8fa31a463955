"""Names the resource that keeps a slice off the card that comes closest to taking it."""

from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from gputally.analysis.placement import card_slices
from gputally.analysis.placement.assumptions import Assumptions
from gputally.analysis.placement.card_slices import Bottleneck, Lack
from gputally.analysis.placement.gang_packing import Part
from gputally.analysis.placement.node_sets import NodeSet, members
from gputally.model.text import number, plural
from gputally.sharing.slices import SliceNames


class ClosestCard(Struct, frozen=True):
    node: int
    bottleneck: Bottleneck
    names: SliceNames
    after_own: bool  # the work's other pods or containers would take some of it

    @property
    def resource(self) -> str:
        by_lack = {Lack.MEMORY: self.names.memory, Lack.SLOTS: self.names.slots}
        return by_lack.get(self.bottleneck.lack, self.names.cores)

    def sentence(self, node_name: str) -> str:
        once = " with its other slices placed," if self.after_own else ""
        return f"The closest fit, a card of {node_name},{once} {self._lack()}."

    def _lack(self) -> str:
        card, wanted = self.bottleneck.card, self.bottleneck.wanted
        match self.bottleneck.lack:
            case Lack.SLOTS:
                return f"has all of its {plural(card.holders + card.slots, 'slot')} taken"
            case Lack.EMPTY_CARD:
                return "has a holder, and the request is for a card to itself"
            case Lack.CORES:
                left = f"has {_percent(card.cores)} of its cores left"
                return f"{left}, for a slice of {_percent(wanted.cores)}" if wanted.cores else left
        if not wanted.memory_units:
            asked = _percent(wanted.memory)
            return f"has {_percent(card.memory)} of its memory left, for a slice of {asked}"
        left = f"{round(max(0, card.memory) * card.size)} {self.names.memory_unit}"
        return f"has {left} of memory left, for a slice of {number(wanted.memory_units)}"


def closest_card(step: Sequence[Part], nodes: NodeSet, assumed: Assumptions) -> ClosestCard | None:
    found = []
    for node in members(nodes):
        before = cards = step[0][0].room(node, assumed).gpus.cards
        for fit, count in step:
            if (request := fit.request.gpus.on(node).slices) is None:
                continue
            fitting = min(count, card_slices.how_many(cards, request))
            cards = card_slices.after(cards, request, fitting)
            if fitting < count:
                found += [
                    ClosestCard(
                        node,
                        _as_requested(lack, request.names),
                        request.names,
                        lack.after_own or lack.card not in before,
                    )
                    for lack in card_slices.bottlenecks(cards, request)
                ]
                break
    return max(found, key=lambda card: card.bottleneck.closeness, default=None)


def _as_requested(bottleneck: Bottleneck, names: SliceNames) -> Bottleneck:
    """Where a pod asks only for cores and memory comes with them, it is cores that are short."""
    lacks_cores_too = bottleneck.card.cores < bottleneck.wanted.cores
    if bottleneck.lack is Lack.MEMORY and lacks_cores_too and names.memory == names.cores:
        return replace(bottleneck, lack=Lack.CORES)
    return bottleneck


def _percent(fraction: float) -> str:
    return f"{number(max(0, fraction) * 100)}%"
