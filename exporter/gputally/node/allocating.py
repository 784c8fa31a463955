"""Pure: what the kubelet and the sharing schedulers say each container holds."""

from collections import Counter
from collections.abc import Collection, Iterator

from msgspec import Struct

from gputally.model.allocations import Allocation, Holder, Mode, Obstacle, Offer, Unresolved
from gputally.model.devices import MIB, Card
from gputally.model.grouping import group_by
from gputally.model.objects import Key, Pod
from gputally.model.report import Standing
from gputally.node.kubelet import Assignment, KubeletListing
from gputally.sharing import dra, kai, mig, replicas, volcano, xgpu
from gputally.sharing.device_ids import DeviceId, is_token, locate, parse_device_id
from gputally.sharing.node_context import NodeContext, ProcessLocation
from gputally.sharing.resources import is_gpu_resource
from gputally.sharing.schedulers import scheduled_allocations
from gputally.sharing.shares import settle
from gputally.sharing.text import UnreadableAnnotationError

_XGPU_SLOTS = 20

Outcome = Allocation | Unresolved


class Allocated(Struct, frozen=True):
    allocations: tuple[Allocation, ...]
    unresolved: tuple[Unresolved, ...]
    judged: frozenset[Holder]  # containers whose allocations are all known
    shared_blindly: frozenset[str]  # cards that KAI shares among pods that we cannot see

    def standing_without(self, holder: Holder) -> Standing:
        """Of a container that uses a card on which it has no allocation."""
        if holder not in self.judged:
            return Standing.UNKNOWN
        elsewhere = any(each.holder == holder for each in self.allocations)
        return Standing.OTHER_CARD if elsewhere else Standing.NO_ALLOCATION


def allocate(
    context: NodeContext, listing: KubeletListing | None, mps_cards: Collection[str]
) -> Allocated:
    outcomes: list[Outcome] = []
    decided: set[Key] = set()  # pods for which the kubelet's IDs do not count
    for pod in context.pods:
        scheduled = [] if pod.finished else _scheduled(pod, context)
        if scheduled is not None:
            outcomes += scheduled
            decided.add(pod.key)
    outcomes += dra.allocations(_grants(context, listing), context)
    reserved: set[str] = set()
    if listing:
        wanted = []
        for each in listing.assignments:
            if kai.is_placeholder(*each.holder.pod_key):
                device_id = parse_device_id(each.device_id)
                place = locate(device_id, context.cards) if device_id else None
                reserved.update([place.card.uuid] if place else [])
            elif each.holder.pod_key not in decided:
                wanted.append(each)
        outcomes += _from_plugin(wanted, listing, context, mps_cards)
    blind = frozenset(() if context.pods else reserved)
    outcomes += [
        Unresolved(holder, Obstacle.NEEDS_API, "its KAI fraction", (uuid,))
        for holder in context.process_locations
        for uuid in blind.intersection(context.seen_on(holder))
    ]
    outcomes = [
        _on_a_card(each, context) if isinstance(each, Allocation) else each for each in outcomes
    ]
    allocations = settle(each for each in outcomes if isinstance(each, Allocation))
    unresolved = tuple(each for each in outcomes if isinstance(each, Unresolved))
    judged = _judged(context, listing) - {each.holder for each in unresolved}
    return Allocated(tuple(allocations), unresolved, judged, blind)


def _scheduled(pod: Pod, context: NodeContext) -> list[Outcome] | None:
    try:
        found = scheduled_allocations(pod, context)
    except UnreadableAnnotationError as error:
        holders = [Holder(*pod.key, container.name) for container in pod.containers]
        text = " ".join(pod.annotations.values())
        cards = {card.uuid for card in context.cards if card.uuid in text}
        cards.update(uuid for holder in holders for uuid in context.seen_on(holder))
        reason = Obstacle.UNREADABLE_ANNOTATION
        return [Unresolved(holder, reason, str(error), tuple(sorted(cards))) for holder in holders]
    return None if found is None else list(found)


def _grants(context: NodeContext, listing: KubeletListing | None) -> list[dra.Grant]:
    """The API's are exact, and are there on kubelets that list no claims."""
    from_api = [
        each for pod in context.pods if not pod.finished for each in dra.grants(pod, context)
    ]
    covered = {(each.holder.pod_key, each.claim) for each in from_api}
    finished = {pod.key for pod in context.pods if pod.finished}
    return from_api + [
        each
        for each in (listing.grants if listing else ())
        if (each.holder.pod_key, each.claim) not in covered and each.holder.pod_key not in finished
    ]


def _judged(context: NodeContext, listing: KubeletListing | None) -> frozenset[Holder]:
    """The kubelet omits init containers, and one that knows of no GPU may be omitting claims."""
    if listing is None:
        return frozenset()
    ids = {*(listing.advertised or ()), *(each.device_id for each in listing.assignments)}
    knows_gpus = listing.grants or any(is_token(each) or parse_device_id(each) for each in ids)
    awaited = {
        pod.key
        for pod in context.pods
        for container in pod.containers
        if any((pod.namespace, use.claim) not in context.claims for use in container.claims)
    }
    pods = {pod.key for pod in context.pods}
    return frozenset(
        holder
        for holder in listing.containers
        if holder.pod_key not in awaited and (holder.pod_key in pods if pods else knows_gpus)
    )


def _on_a_card(allocation: Allocation, context: NodeContext) -> Outcome:
    if allocation.uuid in context.cards_by_uuid:
        return allocation
    if allocation.uuid:
        return Unresolved(allocation.holder, Obstacle.UNKNOWN_DEVICE, allocation.uuid, ())
    needs_api = allocation.mode == Mode.DRA and not context.pods
    reason = Obstacle.NEEDS_API if needs_api else Obstacle.CARD_NOT_SEEN
    return Unresolved(allocation.holder, reason, f"the card of its {allocation.mode} allocation")


def _from_plugin(
    assignments: list[Assignment],
    listing: KubeletListing,
    context: NodeContext,
    mps_cards: Collection[str],
) -> Iterator[Outcome]:
    held: list[tuple[Assignment, DeviceId]] = []
    for rivals in group_by(assignments, lambda each: each.device_id).values():
        text, resource = rivals[0].device_id, rivals[0].resource
        device_id = parse_device_id(text)
        if is_token(text) or resource in (xgpu.MEMORY, xgpu.CORES):
            yield from (Unresolved(each.holder, Obstacle.NEEDS_API, resource) for each in rivals)
        elif device_id is None:
            if is_gpu_resource(resource) or resource.startswith("volcano.sh/gpu-"):
                yield from (Unresolved(r.holder, Obstacle.UNKNOWN_ID_FORM, text) for r in rivals)
        elif (place := locate(device_id, context.cards)) is None:
            # A MIG device that we cannot find may be on any card.
            cards = () if device_id.uuid and device_id.gpu_instance is None else None
            yield from (Unresolved(r.holder, Obstacle.UNKNOWN_DEVICE, text, cards) for r in rivals)
        else:
            here = ProcessLocation(place.card.uuid, place.instance.id if place.instance else None)
            if winners := _rightful(rivals, here, context):
                held += [(each, device_id) for each in winners]
            else:
                card = (place.card.uuid,)
                yield from (Unresolved(r.holder, Obstacle.LISTED_TWICE, text, card) for r in rivals)
    advertised = _replicas_per_device(listing)
    for (holder, _), parts in group_by(held, lambda x: (x[0].holder, x[1].device)).items():
        assignment, device_id = parts[0]
        place = locate(device_id, context.cards)
        assert place is not None
        whole = mig.exclusive(holder, place)
        count = advertised.get(device_id.device) or replicas.labelled_replicas(
            context.node, assignment.resource
        )
        if not device_id.replicated:
            yield whole
        elif count:
            yield replicas.portion(whole, len(parts), count, context.node, whole.uuid in mps_cards)
        else:
            yield Unresolved(holder, Obstacle.REPLICAS_UNKNOWN, assignment.device_id, (whole.uuid,))


def _rightful(
    rivals: list[Assignment], place: ProcessLocation, context: NodeContext
) -> list[Assignment]:
    """Before 1.34 a finished pod stays listed beside the pod that has its device now."""
    if len({each.holder.pod_key for each in rivals}) == 1:
        return rivals
    live = [each for each in rivals if place in context.process_locations.get(each.holder, ())]
    return live if len({each.holder.pod_key for each in live}) == 1 else []


def _replicas_per_device(listing: KubeletListing) -> Counter[str]:
    """Only for devices still advertised: those held alone would give too low a count."""
    held = {each.device_id for each in listing.assignments}
    advertised = {each.device for each in map(parse_device_id, listing.advertised or ()) if each}
    known = filter(None, map(parse_device_id, held | (listing.advertised or set())))
    return Counter(each.device for each in known if each.device in advertised)


def offers(context: NodeContext, listing: KubeletListing | None) -> dict[str, Offer]:
    advertised = (listing and listing.advertised) or frozenset()
    places = (locate(each, context.cards) for each in map(parse_device_id, advertised) if each)
    slots = Counter(place.card.uuid for place in places if place)
    tokens = Counter(each.rpartition("-")[0] for each in advertised if is_token(each))
    return {
        card.uuid: _offer(card, context, slots[card.uuid], tokens[card.uuid])
        for card in context.cards
    }


def _offer(card: Card, context: NodeContext, slots: int, tokens: int) -> Offer:
    register = context.register
    if register and (entry := register.cards.get(card.uuid)):
        unit = MIB if register.mode is Mode.HAMI else volcano.unit_bytes(context, card.uuid)
        return Offer(entry.slots, entry.memory * unit if unit else None, entry.cores / 100)
    if tokens:
        return Offer(tokens)
    if context.node.capacity.get(xgpu.MEMORY):
        slots = _XGPU_SLOTS
    return Offer(slots, card.memory_bytes, 1.0) if slots else Offer()
