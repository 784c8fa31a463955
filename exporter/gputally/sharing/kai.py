"""KAI fractions: a placeholder pod holds the card, and annotated pods share it."""

from gputally.model.allocations import Allocation, Holder, Mode
from gputally.model.devices import MIB
from gputally.model.objects import Pod, Role
from gputally.sharing.node_context import NodeContext
from gputally.sharing.shares import vgpu_share
from gputally.sharing.text import UnreadableAnnotationError, decimal, whole_number

FRACTION = "gpu-fraction"
MEMORY = "gpu-memory"
DEVICES = "gpu-fraction-num-devices"
CONTAINER = "gpu-fraction-container-name"
RECEIVED = "received-resource-type"
RESERVED_CARD = "run.ai/reserve_for_gpu_index"
GROUP_LABEL = "runai-gpu-group"

_PLACEHOLDER_NAMESPACES = ("kai-resource-reservation", "runai-reservation")
_MAX_DEVICES = 64


def is_placeholder(namespace: str, name: str) -> bool:
    return namespace in _PLACEHOLDER_NAMESPACES and "gpu-reservation-" in name


def allocations(pod: Pod, context: NodeContext) -> list[Allocation] | None:
    if is_placeholder(pod.namespace, pod.name):
        return []
    asks = FRACTION in pod.annotations or MEMORY in pod.annotations
    # These annotation names have no prefix: on a bound pod they need KAI's own marks as well.
    if not asks or (pod.node and not groups(pod) and pod.annotations.get(RECEIVED) != "Fraction"):
        return None
    holder = Holder(pod.namespace, pod.name, _container(pod))
    count = whole_number(pod.annotations.get(DEVICES, "1"))
    if not count or count > _MAX_DEVICES:
        raise UnreadableAnnotationError(DEVICES, "it is not a number of cards")
    cards = _reserved_cards(pod, context) or context.seen_on(holder)
    if len(cards) > count:
        cards = []
    return [_fraction(pod, holder, uuid, context) for uuid in cards + [""] * (count - len(cards))]


def groups(pod: Pod) -> set[str]:
    return {value for key, value in pod.labels.items() if key.partition("/")[0] == GROUP_LABEL}


def _reserved_cards(pod: Pod, context: NodeContext) -> list[str]:
    own = groups(pod)
    return sorted(
        {
            other.annotations[RESERVED_CARD]
            for other in context.pods
            if RESERVED_CARD in other.annotations
            and is_placeholder(other.namespace, other.name)
            and own & groups(other)
        }
    )


def _container(pod: Pod) -> str:
    first = next((each.name for each in pod.containers if each.role is Role.MAIN), "")
    name = pod.annotations.get(CONTAINER, first)
    if all(each.name != name for each in pod.containers):
        raise UnreadableAnnotationError(CONTAINER, "the pod has no such container")
    return name


def _fraction(pod: Pod, holder: Holder, uuid: str, context: NodeContext) -> Allocation:
    size = context.card_memory(uuid)
    if FRACTION in pod.annotations:
        share = decimal(pod.annotations[FRACTION])
        if not share or share > 1:
            raise UnreadableAnnotationError(FRACTION, "it is not a fraction above 0 and up to 1")
        return Allocation(holder, uuid, Mode.KAI, share, int(size * share) if size else None)
    mib = whole_number(pod.annotations[MEMORY])
    if not mib:
        raise UnreadableAnnotationError(MEMORY, "it is not a number of MiB")
    return Allocation(holder, uuid, Mode.KAI, vgpu_share(mib * MIB, size, None), mib * MIB)
