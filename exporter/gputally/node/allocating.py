"""Works out what each container holds, from the kubelet and the sharing schedulers."""

from collections import Counter
from collections.abc import Collection, Iterator

from msgspec import Struct

from gputally.model.allocations import Allocation, Holder, Obstacle, Offer, Unresolved
from gputally.model.devices import Card
from gputally.model.grouping import group_by
from gputally.model.objects import Key, Pod
from gputally.model.report import Standing
from gputally.node.kubelet import Assignment, KubeletListing
from gputally.sharing.device_ids import (
    DeviceId,
    DeviceLocation,
    is_slot_id,
    locate,
    parse_device_id,
)
from gputally.sharing.known_modes import (
    SCHEDULER_MODES,
    placeholder_mode,
    scheduled_allocations,
    slicing_mode_of_node,
)
from gputally.sharing.mode import SchedulerMode, UnreadableAnnotationError
from gputally.sharing.modes import dra, mig, replicas
from gputally.sharing.node_context import NodeContext, ProcessLocation
from gputally.sharing.resources import is_gpu_resource
from gputally.sharing.shares import merge_and_cap
from gputally.vendors.nvidia import labelled_replicas

_CARDLESS_RESOURCES = {name for mode in SCHEDULER_MODES for name in mode.cardless_kubelet_resources}
_RESOURCE_PREFIXES = tuple(prefix for mode in SCHEDULER_MODES for prefix in mode.resource_prefixes)

Outcome = Allocation | Unresolved


class NodeAllocations(Struct, frozen=True):
    allocations: tuple[Allocation, ...]
    unresolved: tuple[Unresolved, ...]
    fully_known: frozenset[Holder]  # containers whose allocations are all known
    cards_with_unseen_sharers: frozenset[str]  # reserved for pods that only the API would show

    def standing_without(self, holder: Holder) -> Standing:
        """The standing of a container that uses a card on which it has no allocation."""
        if holder not in self.fully_known:
            return Standing.UNKNOWN
        has_another = any(allocation.holder == holder for allocation in self.allocations)
        return Standing.OTHER_CARD if has_another else Standing.NO_ALLOCATION


class _HeldDevice(Struct, frozen=True):
    assignment: Assignment
    device_id: DeviceId
    location: DeviceLocation


def allocate(
    context: NodeContext, listing: KubeletListing | None, mps_cards: Collection[str]
) -> NodeAllocations:
    outcomes: list[Outcome] = []
    decided: set[Key] = set()  # pods for which the kubelet's IDs do not count
    for pod in context.pods:
        scheduled = [] if pod.finished else _from_scheduler(pod, context)
        if scheduled is not None:
            outcomes += scheduled
            decided.add(pod.key)
    outcomes += dra.allocations(_dra_grants(context, listing), context)
    if listing:
        assignments = [
            assignment
            for assignment in listing.assignments
            if assignment.holder.pod_key not in decided
            and not placeholder_mode(*assignment.holder.pod_key)
        ]
        outcomes += _from_plugin(assignments, listing, context, mps_cards)
    # Without the API, a placeholder shows that a card is shared, but not among whom.
    reserved = _reserved_cards(listing, context) if listing and not context.pods else {}
    outcomes += [
        Unresolved(holder, Obstacle.NEEDS_API, f"its {mode.title} fraction", (uuid,))
        for holder in context.process_locations
        for uuid in context.cards_used_by(holder)
        if (mode := reserved.get(uuid))
    ]
    outcomes = [_require_known_card(outcome, context) for outcome in outcomes]
    allocations = [outcome for outcome in outcomes if isinstance(outcome, Allocation)]
    unresolved = tuple(outcome for outcome in outcomes if isinstance(outcome, Unresolved))
    return NodeAllocations(
        allocations=tuple(merge_and_cap(allocations)),
        unresolved=unresolved,
        fully_known=_fully_listed(context, listing) - {problem.holder for problem in unresolved},
        cards_with_unseen_sharers=frozenset(reserved),
    )


def _locate(text: str, context: NodeContext) -> DeviceLocation | None:
    device_id = parse_device_id(text)
    return locate(device_id, context.cards) if device_id else None


def _reserved_cards(listing: KubeletListing, context: NodeContext) -> dict[str, SchedulerMode]:
    return {
        location.card.uuid: mode
        for assignment in listing.assignments
        if (mode := placeholder_mode(*assignment.holder.pod_key))
        and (location := _locate(assignment.device_id, context))
    }


def _from_scheduler(pod: Pod, context: NodeContext) -> list[Outcome] | None:
    try:
        allocations = scheduled_allocations(pod, context)
    except UnreadableAnnotationError as error:
        holders = [Holder(*pod.key, container.name) for container in pod.containers]
        text = " ".join(pod.annotations.values())
        cards = {card.uuid for card in context.cards if card.uuid in text}
        cards.update(uuid for holder in holders for uuid in context.cards_used_by(holder))
        reason = Obstacle.UNREADABLE_ANNOTATION
        return [Unresolved(holder, reason, str(error), tuple(sorted(cards))) for holder in holders]
    return None if allocations is None else list(allocations)


def _dra_grants(context: NodeContext, listing: KubeletListing | None) -> list[dra.Grant]:
    """Prefers the API's grants, which are exact, and exist even if the kubelet lists no claims."""
    from_api = [
        grant for pod in context.pods if not pod.finished for grant in dra.grants(pod, context)
    ]
    covered = {(grant.holder.pod_key, grant.claim) for grant in from_api}
    finished = {pod.key for pod in context.pods if pod.finished}
    return from_api + [
        grant
        for grant in (listing.grants if listing else ())
        if (grant.holder.pod_key, grant.claim) not in covered
        and grant.holder.pod_key not in finished
    ]


def _fully_listed(context: NodeContext, listing: KubeletListing | None) -> frozenset[Holder]:
    """The containers of which our sources would show every allocation.

    The kubelet omits init containers, and one that knows of no GPU may be omitting claims.
    """
    if listing is None:
        return frozenset()
    if not context.pods:
        ids = {*(listing.advertised or ()), *(held.device_id for held in listing.assignments)}
        knows_gpus = listing.grants or any(
            is_slot_id(text) or parse_device_id(text) for text in ids
        )
        return frozenset(listing.containers if knows_gpus else ())
    with_all_claims_read = {
        pod.key
        for pod in context.pods
        if all(
            (pod.namespace, use.claim) in context.claims
            for container in pod.containers
            for use in container.claims
        )
    }
    return frozenset(
        holder for holder in listing.containers if holder.pod_key in with_all_claims_read
    )


def _require_known_card(outcome: Outcome, context: NodeContext) -> Outcome:
    if isinstance(outcome, Unresolved) or outcome.uuid in context.cards_by_uuid:
        return outcome
    if outcome.uuid:
        return Unresolved(outcome.holder, Obstacle.UNKNOWN_DEVICE, outcome.uuid, ())
    reason = Obstacle.CARD_NOT_SEEN if context.pods else Obstacle.NEEDS_API
    return Unresolved(outcome.holder, reason, f"the card of its {outcome.mode} allocation")


def _from_plugin(
    assignments: list[Assignment],
    listing: KubeletListing,
    context: NodeContext,
    mps_cards: Collection[str],
) -> Iterator[Outcome]:
    devices: list[_HeldDevice] = []
    for of_one_id in group_by(assignments, lambda assignment: assignment.device_id).values():
        for found in _resolve_id(of_one_id, context):
            if isinstance(found, Unresolved):
                yield found
            else:
                devices.append(found)
    advertised = _replicas_per_device(listing)
    by_device = group_by(devices, lambda held: (held.assignment.holder, held.device_id.device))
    for (holder, device), held_replicas in by_device.items():
        first = held_replicas[0]
        allocation = mig.exclusive_allocation(holder, first.location)
        count = advertised.get(device) or labelled_replicas(context.node, first.assignment.resource)
        if not first.device_id.replicated:
            yield allocation
        elif count:
            yield replicas.part_of_device(
                allocation,
                held=len(held_replicas),
                advertised=count,
                node=context.node,
                mps_server_seen=allocation.uuid in mps_cards,
            )
        else:
            text = first.assignment.device_id
            yield Unresolved(holder, Obstacle.REPLICAS_UNKNOWN, text, (allocation.uuid,))


def _resolve_id(
    assignments: list[Assignment], context: NodeContext
) -> list[_HeldDevice] | list[Unresolved]:
    """Finds the device and its holders, for assignments that all have the same device ID."""

    def unresolved(
        reason: Obstacle, detail: str, cards: tuple[str, ...] | None = None
    ) -> list[Unresolved]:
        return [Unresolved(assignment.holder, reason, detail, cards) for assignment in assignments]

    text, resource = assignments[0].device_id, assignments[0].resource
    if is_slot_id(text) or resource in _CARDLESS_RESOURCES:
        return unresolved(Obstacle.NEEDS_API, resource)
    device_id = parse_device_id(text)
    if device_id is None:
        is_gpu = is_gpu_resource(resource, context.vendors) or resource.startswith(
            _RESOURCE_PREFIXES
        )
        return unresolved(Obstacle.UNKNOWN_ID_FORM, text) if is_gpu else []
    location = locate(device_id, context.cards)
    if location is None:
        # A MIG device that we cannot find may be on any card.
        is_whole_card = device_id.uuid and device_id.gpu_instance is None
        return unresolved(Obstacle.UNKNOWN_DEVICE, text, cards=() if is_whole_card else None)
    if current := _current_assignments(assignments, location, context):
        return [_HeldDevice(assignment, device_id, location) for assignment in current]
    return unresolved(Obstacle.LISTED_TWICE, text, cards=(location.card.uuid,))


def _current_assignments(
    assignments: list[Assignment], location: DeviceLocation, context: NodeContext
) -> list[Assignment]:
    """Before Kubernetes 1.34, a finished pod stays listed beside the pod that has its device."""
    if len({assignment.holder.pod_key for assignment in assignments}) == 1:
        return assignments
    here = ProcessLocation(location.card.uuid, location.instance.id if location.instance else None)
    running = [
        assignment
        for assignment in assignments
        if here in context.process_locations.get(assignment.holder, ())
    ]
    return running if len({assignment.holder.pod_key for assignment in running}) == 1 else []


def _replicas_per_device(listing: KubeletListing) -> Counter[str]:
    """Leaves out devices that are no longer advertised, whose held replicas are too few."""
    advertised_ids = listing.advertised or frozenset()
    held_ids = {assignment.device_id for assignment in listing.assignments}
    advertised = {parsed.device for parsed in map(parse_device_id, advertised_ids) if parsed}
    all_ids = filter(None, map(parse_device_id, held_ids | advertised_ids))
    return Counter(parsed.device for parsed in all_ids if parsed.device in advertised)


def offers(context: NodeContext, listing: KubeletListing | None) -> dict[str, Offer]:
    """What each card offers to the scheduler, by UUID."""
    advertised = (listing and listing.advertised) or frozenset()
    locations = (_locate(text, context) for text in advertised)
    devices = Counter(location.card.uuid for location in locations if location)
    slot_ids = Counter(text.rpartition("-")[0] for text in advertised if is_slot_id(text))
    return {
        card.uuid: _offer(card, context, devices=devices[card.uuid], slot_ids=slot_ids[card.uuid])
        for card in context.cards
    }


def _offer(card: Card, context: NodeContext, *, devices: int, slot_ids: int) -> Offer:
    if context.register and (entry := context.register.cards.get(card.uuid)):
        unit = slicing_mode_of_node(context).memory_unit_bytes(context, card.uuid)
        memory = entry.memory * unit if unit else None
        return Offer(slots=entry.slots, memory_bytes=memory, cores=entry.cores / 100)
    if slot_ids:
        return Offer(slots=slot_ids)
    fixed_slots = (mode.slots_per_card for mode in SCHEDULER_MODES if mode.runs_on(context))
    slots = next(filter(None, fixed_slots), devices)
    return Offer(slots=slots, memory_bytes=card.memory_bytes, cores=1.0) if slots else Offer()
