"""KAI fractions: a placeholder pod holds the card, and annotated pods share it."""

import re
from collections.abc import Iterable

from msgspec.structs import replace

from gputally.model.allocations import Allocation, Holder
from gputally.model.devices import MAX_CARDS_PER_NODE, MIB
from gputally.model.grouping import group_by
from gputally.model.objects import Key, Pod, Resources, Role
from gputally.sharing import vgpu
from gputally.sharing.mode import (
    UNLIMITED,
    NameMask,
    SchedulerMode,
    UnreadableAnnotationError,
)
from gputally.sharing.node_context import NodeContext
from gputally.sharing.shares import vgpu_share
from gputally.sharing.slices import CardMismatch, CardRoom, Slice, SliceNames, SliceRequest
from gputally.vendors import nvidia
from gputally.vendors.label_values import decimal, whole_number

FRACTION = "gpu-fraction"
MEMORY = "gpu-memory"
DEVICES = "gpu-fraction-num-devices"
CONTAINER = "gpu-fraction-container-name"
RECEIVED = "received-resource-type"
RESERVED_CARD = "run.ai/reserve_for_gpu_index"
GROUP_LABEL = "runai-gpu-group"

_PLACEHOLDER_NAMESPACES = ("kai-resource-reservation", "runai-reservation")
_PLACEHOLDER_NAME = "gpu-reservation-"
_SIZE_LABEL = "nvidia.com/gpu.memory"
_NO_SIZE = CardMismatch(
    f"It asks by {MEMORY}, which KAI allows only on a node with the label {_SIZE_LABEL}."
    " No matching node has that label.",
    f"Label the nodes with the MiB of memory of one card, or ask by {FRACTION}.",
)


class KaiFractionMode(SchedulerMode):
    def allocations(self, pod: Pod, context: NodeContext) -> list[Allocation] | None:
        if _is_placeholder(pod):
            return []
        if FRACTION not in pod.annotations and MEMORY not in pod.annotations:
            return None
        # These annotation names have no prefix, so a bound pod needs KAI's own marks as well.
        if pod.node and not _groups(pod) and pod.annotations.get(RECEIVED) != "Fraction":
            return None
        holder = Holder(pod.namespace, pod.name, _container_name(pod))
        count = vgpu.card_count(pod.annotations, DEVICES)
        known_cards = _reserved_cards(pod, context) or context.cards_used_by(holder)
        uuids = vgpu.padded_uuids(known_cards, count)
        return [_allocation(pod, holder, uuid, context) for uuid in uuids]

    def slice_request(self, pod: Pod, context: NodeContext) -> SliceRequest | None:
        if FRACTION not in pod.annotations and MEMORY not in pod.annotations:
            return None
        cards = whole_number(pod.annotations.get(DEVICES, "")) or 1
        if fraction := decimal(pod.annotations.get(FRACTION, "")):
            return SliceRequest(names=SliceNames(FRACTION), slices=(Slice(cards, fraction),))
        if not (mib := whole_number(pod.annotations.get(MEMORY, ""))):
            return None
        return SliceRequest(
            names=SliceNames(MEMORY),
            slices=(Slice(cards, memory_units=mib),),
            mismatch=None if _card_mib(context) else _NO_SIZE,
        )

    def free_cards(
        self, context: NodeContext, allocations: Iterable[Allocation], free: Resources
    ) -> list[CardRoom]:
        """KAI takes a whole free card for a fraction, unless one that it has taken has room."""
        size = _card_mib(context)
        empty = CardRoom(memory=1, cores=1, slots=UNLIMITED, size=size)
        whole_cards = [empty] * int(min(free.get(nvidia.GPU, 0), MAX_CARDS_PER_NODE))
        fractions = [held for held in allocations if held.mode == self.name and held.uuid]
        if not fractions:
            return whole_cards
        by_memory = {pod.key for pod in context.pods if FRACTION not in pod.annotations}

        def part(held: Allocation) -> float:
            if size and held.memory_limit_bytes and held.holder.pod_key in by_memory:
                return held.memory_limit_bytes / MIB / size
            return held.share

        return [
            replace(empty, memory=1 - sum(map(part, on_card)), uuid=uuid, holders=len(on_card))
            for uuid, on_card in group_by(fractions, lambda held: held.uuid).items()
        ] + whole_cards

    def reservations(self, context: NodeContext) -> dict[Key, list[Key]]:
        return {
            placeholder.key: [
                pod.key
                for pod in context.pods
                if pod is not placeholder and _groups(pod) & _groups(placeholder)
            ]
            for placeholder in filter(_is_placeholder, context.pods)
        }

    def captured_labels(self, pod: Pod, mask: NameMask) -> dict[str, str]:
        groups = (mask("group", group) for group in sorted(_groups(pod)))
        return {f"{GROUP_LABEL}/{group}": group for group in groups}

    def masked_annotations(self, pod: Pod, mask: NameMask) -> dict[str, str]:
        if CONTAINER not in pod.annotations:
            return {}
        return {CONTAINER: mask("container", pod.annotations[CONTAINER])}


MODE = KaiFractionMode(
    name="kai",
    spelling="KAI",
    pod_annotations=(FRACTION, MEMORY, DEVICES, CONTAINER, RECEIVED, RESERVED_CARD),
    sizing_annotations=(FRACTION, MEMORY, DEVICES),
    request_annotations={FRACTION: nvidia.GPU, MEMORY: nvidia.GPU},
    memory_annotations=(MEMORY,),
    sizes_waiting_pods=True,
    placeholder_pods=dict.fromkeys(_PLACEHOLDER_NAMESPACES, _PLACEHOLDER_NAME),
)


def _is_placeholder(pod: Pod) -> bool:
    return pod.namespace in _PLACEHOLDER_NAMESPACES and _PLACEHOLDER_NAME in pod.name


def _card_mib(context: NodeContext) -> int:
    """KAI goes by the node's label alone, rounded down to 100 MiB. It is 0 without one."""
    label = context.node.labels.get(_SIZE_LABEL, "")
    amount = int(label) if re.fullmatch("[0-9]{1,18}", label) else 0
    mib = amount // MIB if amount >= MIB else amount  # some releases label nodes in bytes
    return mib - mib % 100


def _groups(pod: Pod) -> set[str]:
    """KAI labels a placeholder, and the pods that share its card, with the same group."""
    return {value for key, value in pod.labels.items() if key.partition("/")[0] == GROUP_LABEL}


def _reserved_cards(pod: Pod, context: NodeContext) -> list[str]:
    groups = _groups(pod)
    return sorted(
        {
            other.annotations[RESERVED_CARD]
            for other in context.pods
            if RESERVED_CARD in other.annotations
            and _is_placeholder(other)
            and groups & _groups(other)
        }
    )


def _container_name(pod: Pod) -> str:
    main_names = (container.name for container in pod.containers if container.role is Role.MAIN)
    name = pod.annotations.get(CONTAINER, next(main_names, ""))
    if all(container.name != name for container in pod.containers):
        raise UnreadableAnnotationError(CONTAINER, "the pod has no such container")
    return name


def _allocation(pod: Pod, holder: Holder, uuid: str, context: NodeContext) -> Allocation:
    card_memory = context.card_memory(uuid)
    if FRACTION in pod.annotations:
        share = decimal(pod.annotations[FRACTION])
        if not share or share > 1:
            raise UnreadableAnnotationError(FRACTION, "it is not a fraction above 0 and up to 1")
        limit = int(card_memory * share) if card_memory else None
    else:
        mib = whole_number(pod.annotations[MEMORY])
        if not mib:
            raise UnreadableAnnotationError(MEMORY, "it is not a number of MiB")
        limit = mib * MIB
        share = vgpu_share(limit, card_memory, core_limit=None)
    return Allocation(holder, uuid, MODE.name, share=share, memory_limit_bytes=limit)
