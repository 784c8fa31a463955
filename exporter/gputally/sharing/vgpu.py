"""What the modes that slice a card by memory and cores have in common."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence

from msgspec import Struct
from msgspec.structs import replace

from gputally.model.allocations import Allocation
from gputally.model.devices import MIB, MigInstance
from gputally.model.grouping import group_by
from gputally.model.objects import Container, Pod, Resources, Role
from gputally.sharing.device_ids import DeviceLocation
from gputally.sharing.mode import UNLIMITED, UnreadableAnnotationError
from gputally.sharing.modes import mig
from gputally.sharing.node_context import NodeContext
from gputally.sharing.slices import Slice, SliceNames, SliceRequest
from gputally.vendors.label_values import whole_number

_MOST_CARDS_PER_POD = 64
_NO_DEVICE = ",,0,0"
_DEVICE = re.compile(
    r"(?P<uuid>[^,\[\]]+)(?P<mig>\[[^,\]]*\])?,[^,]*,(?P<memory>[0-9]{1,9}),(?P<cores>[0-9]{1,4})"
)


class AnnotatedSlice(Struct, frozen=True):
    uuid: str
    memory: int  # in the mode's own unit
    core_limit: float | None  # None where the annotation has 0, which means no limit
    is_mig: bool


class ContainerSlices(Struct, frozen=True):
    position: int  # of its entry in the annotation
    container: Container
    slices: tuple[AnnotatedSlice, ...]


def read_entries(pod: Pod, key: str, resources: Collection[str]) -> list[ContainerSlices]:
    """Reads the pod annotation that HAMi and Volcano write, which has an entry per container.

    Releases differ in whether init containers have entries, so both layouts are tried.
    """
    entries = [_read_slices(key, text) for text in pod.annotations[key].strip().split(";")]
    filled = [(position, slices) for position, slices in enumerate(entries) if slices]
    main_containers = [container for container in pod.containers if container.role is Role.MAIN]
    layouts: tuple[Sequence[Container], ...] = (pod.containers, main_containers)
    for containers in layouts:
        asking = [
            container for container in containers if any(map(container.requests.get, resources))
        ]
        if asking and len(asking) == len(filled):
            return [
                ContainerSlices(position, container, slices)
                for (position, slices), container in zip(filled, asking, strict=True)
            ]
    # The site has renamed the resources, so only the positions are left to go by.
    for containers in layouts:
        if len(containers) == len(entries) - 1 and not entries[-1]:
            return [
                ContainerSlices(position, containers[position], slices)
                for position, slices in filled
            ]
    raise UnreadableAnnotationError(key, f"its {len(filled)} entries do not match the containers")


def _read_slices(key: str, text: str) -> tuple[AnnotatedSlice, ...]:
    slices = []
    for device in text.split(":"):
        if device in ("", _NO_DEVICE):
            continue
        match = _DEVICE.fullmatch(device)
        if not match:
            raise UnreadableAnnotationError(key, f"{device[:80]!r} is not uuid,type,memory,cores")
        slices.append(
            AnnotatedSlice(
                uuid=match["uuid"],
                memory=int(match["memory"]),
                core_limit=int(match["cores"]) / 100 or None,
                is_mig=bool(match["mig"]),
            )
        )
    return tuple(slices)


def listed(annotations: Mapping[str, str], key: str) -> set[str]:
    return {part.strip() for part in annotations.get(key, "").split(",")} - {""}


def card_count(metadata: Mapping[str, str], key: str) -> int:
    """Reads the label or annotation in which a pod asks for slices of several cards."""
    count = whole_number(metadata.get(key, "1"))
    if not count or count > _MOST_CARDS_PER_POD:
        raise UnreadableAnnotationError(key, "it is not a number of cards")
    return count


def padded_uuids(known: list[str], count: int) -> list[str]:
    """Gives `count` UUIDs, with "" for each unknown card. If too many are known, none is sure."""
    if len(known) > count:
        return [""] * count
    return known + [""] * (count - len(known))


def card_memory(context: NodeContext, uuid: str = "") -> int | None:
    """Prefers the card's physical size in bytes, since the registered one may be scaled up."""
    card = context.registered_card(uuid)
    return context.card_memory(uuid) or (card.memory * MIB if card else None)


def slice_of(*, cards: float, memory: float, memory_percent: float, cores_percent: float) -> Slice:
    """A container that asks for no memory gets all of the card's."""
    count, cores = int(min(cards, UNLIMITED)) or 1, cores_percent / 100
    if memory and not memory_percent:
        return Slice(count, memory_units=memory, cores=cores)
    return Slice(count, memory=(memory_percent or 100) / 100, cores=cores)


def slice_request(
    pod: Pod,
    context: NodeContext,
    names: SliceNames,
    slice_of_container: Callable[[Resources], Slice | None],
) -> SliceRequest | None:
    asked = [(c.role, found) for c in pod.containers if (found := slice_of_container(c.requests))]
    if not asked:
        return None
    cards = context.register.cards.values() if context.register else ()
    doubts = []
    if not cards:
        doubts.append("the room on nodes whose list of cards cannot be read")
    if any(card.mode == mig.MODE.name for card in cards):
        doubts.append("which MIG instances can still be made for it")
    return SliceRequest(
        names=names,
        slices=tuple(wanted for role, wanted in asked if role is not Role.INIT),
        init_slices=tuple(wanted for role, wanted in asked if role is Role.INIT),
        unevaluated=tuple(doubts),
    )


def as_mig_instance(
    allocation: Allocation, context: NodeContext, instance: MigInstance | None = None
) -> Allocation:
    """Sizes a slice as its MIG instance, if that is given or a process shows it."""
    card = context.cards_by_uuid.get(allocation.uuid)
    if card and not instance:
        instance = mig.observed_instance(allocation.holder, card, context)
    if card is None or instance is None:
        return allocation
    resized = mig.exclusive_allocation(allocation.holder, DeviceLocation(card, instance))
    return replace(resized, mode=allocation.mode)


def held_now(pod: Pod, allocations: list[Allocation]) -> list[Allocation]:
    """On each card a pod holds the larger of its largest init container and all of the others."""
    init_names = {container.name for container in pod.containers if container.role is Role.INIT}
    found = []
    for on_card in group_by(allocations, lambda held: held.uuid).values():
        stages = [[held for held in on_card if held.holder.container not in init_names]]
        if not pod.initialized:
            stages += [[held] for held in on_card if held.holder.container in init_names]
        found += max(stages, key=lambda stage: sum(held.share for held in stage))
    return found
