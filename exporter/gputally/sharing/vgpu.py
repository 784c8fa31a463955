"""The pod annotation that HAMi and Volcano vGPU have in common."""

import re
from collections.abc import Collection, Sequence

from msgspec import Struct
from msgspec.structs import replace

from gputally.model.allocations import Allocation
from gputally.model.devices import MigInstance
from gputally.model.grouping import group_by
from gputally.model.objects import Container, Pod, Role
from gputally.sharing import mig
from gputally.sharing.device_ids import DeviceLocation
from gputally.sharing.node_context import NodeContext
from gputally.sharing.text import UnreadableAnnotationError

_FILLER = ",,0,0"
_DEVICE = re.compile(
    r"(?P<uuid>[^,\[\]]+)(?P<mig>\[[^,\]]*\])?,[^,]*,(?P<memory>[0-9]{1,9}),(?P<cores>[0-9]{1,4})"
)


class Slice(Struct, frozen=True):
    uuid: str
    memory: int
    core_limit: float | None  # the annotation's 0 is no cap
    mig: bool


class ContainerSlices(Struct, frozen=True):
    position: int
    container: Container
    slices: tuple[Slice, ...]


def read_entries(pod: Pod, key: str, resources: Collection[str]) -> list[ContainerSlices]:
    """Pairs the annotation's entries with containers, in whichever layout it has."""
    by_position = [_slices(key, text) for text in pod.annotations[key].strip().split(";")]
    filled = [(position, slices) for position, slices in enumerate(by_position) if slices]
    regular = [each for each in pod.containers if each.role is Role.MAIN]
    layouts: tuple[Sequence[Container], ...] = (pod.containers, regular)
    for containers in layouts:
        asking = [each for each in containers if any(map(each.requests.get, resources))]
        if len(asking) == len(filled) and asking:
            return [
                ContainerSlices(at, c, slices)
                for (at, slices), c in zip(filled, asking, strict=True)
            ]
    for containers in layouts:  # the resources were renamed: only positions are left to go by
        if len(containers) == len(by_position) - 1 and not by_position[-1]:
            return [ContainerSlices(at, containers[at], slices) for at, slices in filled]
    raise UnreadableAnnotationError(key, f"its {len(filled)} entries do not match the containers")


def _slices(key: str, text: str) -> tuple[Slice, ...]:
    slices = []
    for device in text.split(":"):
        if device in ("", _FILLER):
            continue
        match = _DEVICE.fullmatch(device)
        if not match:
            raise UnreadableAnnotationError(key, f"{device[:80]!r} is not uuid,type,memory,cores")
        cores = int(match["cores"]) / 100
        slices.append(Slice(match["uuid"], int(match["memory"]), cores or None, bool(match["mig"])))
    return tuple(slices)


def in_instance(
    slice_: Allocation, context: NodeContext, instance: MigInstance | None = None
) -> Allocation:
    """A MIG slice, by the MIG rule if its instance is given or can be seen."""
    card = context.cards_by_uuid.get(slice_.uuid)
    if card and not instance:
        instance = mig.observed_instance(slice_.holder, card, context)
    if card is None or instance is None:
        return slice_
    return replace(mig.exclusive(slice_.holder, DeviceLocation(card, instance)), mode=slice_.mode)


def held_now(pod: Pod, allocations: list[Allocation]) -> list[Allocation]:
    """Per card, the larger of its biggest init container and the sum of the other containers."""
    init = {each.name for each in pod.containers if each.role is Role.INIT}
    held = []
    for on_card in group_by(allocations, lambda each: each.uuid).values():
        lasting = [each for each in on_card if each.holder.container not in init]
        passing = [[each] for each in on_card if each.holder.container in init]
        stages = [lasting] if pod.initialized else [lasting, *passing]
        held += max(stages, key=lambda stage: sum(each.share for each in stage))
    return held
