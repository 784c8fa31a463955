"""HAMi: the pod's annotation is the allocation, in MiB and percent of cores."""

import re
from collections.abc import Iterator

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from gputally.model.allocations import Allocation, Holder
from gputally.model.devices import MIB, MigInstance, Reading
from gputally.model.objects import Container, Node, Pod, Resources, Role
from gputally.sharing import vgpu
from gputally.sharing.mode import SchedulerMode, UnreadableAnnotationError
from gputally.sharing.node_context import CardShares, NodeContext
from gputally.sharing.registers import RegisteredCard, read_rows
from gputally.sharing.shares import vgpu_share
from gputally.sharing.slices import CardMismatch, Slice, SliceNames, SliceRequest
from gputally.vendors import nvidia

ANNOTATION = "hami.io/vgpu-devices-allocated"
MIG_ANNOTATION = "hami.io/vgpu-mig-allocations"
CARDS = nvidia.GPU
MEMORY = "nvidia.com/gpumem"
MEMORY_PERCENT = "nvidia.com/gpumem-percentage"
CORES = "nvidia.com/gpucores"
REGISTER_ANNOTATIONS = ("hami.io/node-nvidia-register", "4pd.io/node-nvidia-register")
CORDON = "hami.io/device-cordon"
USE_TYPE, NO_TYPE = "nvidia.com/use-gputype", "nvidia.com/nouse-gputype"
USE_UUID, NO_UUID = "nvidia.com/use-gpuuuid", "nvidia.com/nouse-gpuuuid"
CARD_MODE = "nvidia.com/vgpu-mode"
NUMA_BIND = "nvidia.com/numa-bind"
POLICY = "hami.io/gpu-scheduler-policy"

_CARD_FILTERS = (USE_TYPE, NO_TYPE, USE_UUID, NO_UUID, CARD_MODE)
_REGISTER_ROW = re.compile(
    r"(?P<id>[^,]+),(?P<count>\d+),(?P<devmem>\d+),(?P<devcore>\d+),(?P<type>[^,]*),-?\d+,"
    r"(?P<health>true|false)(,\d+,(?P<mode>[^,]*))?"
)
# A 1g.10gb instance is listed as 10240 MiB and has 9984.
_SIZE_TOLERANCE = 0.1


class _MigPlacement(Struct):
    start: int = 0


class _MigEntry(Struct, rename="camel"):
    container_index: int = 0
    device_index: int = 0
    profile: str = ""
    placement: _MigPlacement | None = None
    mig_uuid: str = msgspec.field(name="migUUID", default="")


class HamiMode(SchedulerMode):
    def allocations(self, pod: Pod, context: NodeContext) -> list[Allocation] | None:
        if ANNOTATION not in pod.annotations:
            return None
        mig_entries = _mig_entries(pod)
        found = []
        for entry in vgpu.read_entries(pod, ANNOTATION, self.resources):
            holder = Holder(pod.namespace, pod.name, entry.container.name)
            for index, device in enumerate(entry.slices):
                memory = device.memory * MIB
                card_memory = vgpu.card_memory(context, device.uuid)
                allocation = Allocation(
                    holder,
                    device.uuid,
                    self.name,
                    share=vgpu_share(memory, card_memory, device.core_limit),
                    memory_limit_bytes=memory or None,
                    core_limit=device.core_limit,
                )
                if mig_entry := mig_entries.get((entry.position, index)):
                    allocation = _sized_by_mig_entry(allocation, mig_entry, context)
                elif device.is_mig:
                    allocation = _sized_by_instance_memory(allocation, context)
                found.append(allocation)
        return vgpu.held_now(pod, found)

    def registered_cards(self, node: Node) -> list[RegisteredCard] | None:
        for key in REGISTER_ANNOTATIONS:
            if text := node.annotations.get(key):
                cordoned = vgpu.listed(node.annotations, CORDON)
                cards = _read_register(text)
                return [replace(card, cordoned=card.uuid in cordoned) for card in cards]
        return None

    def memory_units_per_card(self, context: NodeContext) -> float | None:
        size = vgpu.card_memory(context)
        return size and size / MIB

    def requested_shares(self, requests: Resources, context: NodeContext) -> list[CardShares]:
        if not requests.get(CARDS) or not self.runs_on(context):
            return []
        cores = requests.get(CORES, 0) / 100
        if requests.get(MEMORY):
            share = vgpu_share(requests[MEMORY] * MIB, vgpu.card_memory(context), cores)
        else:
            share = vgpu_share(requests.get(MEMORY_PERCENT) or 100, 100, cores)
        return [CardShares(CARDS, self.name, count=requests[CARDS], share=share)]

    def slice_request(self, pod: Pod, context: NodeContext) -> SliceRequest | None:
        request = vgpu.slice_request(pod, context, SliceNames(MEMORY, CORES, CARDS), _slice_of)
        if request is None or not pod.annotations:
            return request
        cards = context.register.cards.values() if context.register else ()
        barred = frozenset(card.uuid for card in cards if not _may_use(pod, card))
        policies = vgpu.listed(pod.annotations, POLICY)
        doubts = request.unevaluated
        is_numa_bound = pod.annotations.get(NUMA_BIND, "").lower() in ("true", "t", "1")
        if is_numa_bound and any(s.cards > 1 for s in (*request.slices, *request.init_slices)):
            doubts += (f"its annotation {NUMA_BIND}",)
        return replace(
            request,
            barred_cards=barred,
            exclusive="mutex" in policies,
            fullest_first="binpack" in policies,
            mismatch=_no_such_card(pod) if barred and len(barred) == len(cards) else None,
            unevaluated=doubts,
        )

    def quota_use(self, pod: Pod, context: NodeContext) -> Resources:
        """HAMi sums memory and cores over every card. An init container counts if it is larger."""
        stages: dict[str, Resources] = {}
        for container, memory, cores in _assigned(pod) if pod.node else _asked(pod, context):
            if container.role is Role.INIT and pod.initialized:
                continue
            name = container.name if container.role is Role.INIT else ""
            stage = stages.setdefault(name, {MEMORY: 0, CORES: 0})
            stage[MEMORY] += memory
            stage[CORES] += cores
        resources = (MEMORY, CORES) if stages else ()
        return {name: max(stage[name] for stage in stages.values()) for name in resources}


MODE = HamiMode(
    name="hami",
    spelling="HAMi",
    scheduler_name="hami-scheduler",
    is_vgpu=True,
    resources=(CARDS, MEMORY, MEMORY_PERCENT, CORES),
    memory_resource=MEMORY,
    # Kueue is set up to multiply a slice's size by its number of cards, under these names.
    quota_aliases={"nvidia.com/total-gpumem": MEMORY, "nvidia.com/total-gpucores": CORES},
    enforced_quotas={f"limits.{MEMORY}": MEMORY, f"limits.{CORES}": CORES},
    quota_refusal="denied the request: exceeding resource quota",
    node_annotations=(*REGISTER_ANNOTATIONS, CORDON),
    sizing_annotations=(*_CARD_FILTERS, NUMA_BIND, POLICY),
    pod_annotations=(ANNOTATION, MIG_ANNOTATION),
)


def _slice_of(requests: Resources) -> Slice | None:
    # The webhook gives one card to a container that asks for memory or cores alone.
    if not requests.get(CARDS, any(name in requests for name in MODE.resources)):
        return None
    memory, percent = requests.get(MEMORY, 0), min(100, requests.get(MEMORY_PERCENT, 0))
    return vgpu.slice_of(
        cards=requests.get(CARDS, 0),
        memory=memory,
        memory_percent=0 if memory else percent,  # an amount wins over a percentage
        cores_percent=min(100, requests.get(CORES, 0)),
    )


def _may_use(pod: Pod, card: RegisteredCard) -> bool:
    """A type is a part of the registered one, in any letter case. An empty list bars nothing."""
    types, no_types, uuids, no_uuids = (
        vgpu.listed(pod.annotations, key) for key in (USE_TYPE, NO_TYPE, USE_UUID, NO_UUID)
    )
    matching = {name for name in types | no_types if name.upper() in card.product.upper()}
    by_type = (not types or bool(matching & types)) and not matching & no_types
    by_uuid = (not uuids or card.uuid in uuids) and card.uuid not in no_uuids
    return by_type and by_uuid and card.mode in pod.annotations.get(CARD_MODE, card.mode)


def _no_such_card(pod: Pod) -> CardMismatch:
    filters = (f"{key}={pod.annotations[key]}" for key in _CARD_FILTERS if key in pod.annotations)
    return CardMismatch(
        f"No card of a matching node passes its annotation {' and '.join(filters)}.",
        "Correct that annotation.",
    )


def _assigned(pod: Pod) -> Iterator[tuple[Container, float, float]]:
    """Each container's MiB and percent of cores, once for each of its cards."""
    try:
        is_assigned = ANNOTATION in pod.annotations
        entries = vgpu.read_entries(pod, ANNOTATION, MODE.resources) if is_assigned else []
    except UnreadableAnnotationError:
        entries = []  # HAMi does not count such a pod either
    for entry in entries:
        for device in entry.slices:
            yield entry.container, device.memory, round((device.core_limit or 0) * 100)


def _asked(pod: Pod, context: NodeContext) -> Iterator[tuple[Container, float, float]]:
    """Each container's MiB and percent of cores, over all of its cards."""
    card = context.registered_card() if MODE.runs_on(context) else None
    for container in pod.containers:
        if card and (wanted := _slice_of(container.requests)):
            memory = wanted.memory_units or card.memory * round(wanted.memory * 100) // 100
            cores = round(wanted.cores * 100)
            if wanted.memory == 1 and CORES not in container.requests and not pod.uid:
                cores = 100  # the webhook adds this to a new pod
            yield container, wanted.cards * memory, wanted.cards * cores


def _read_register(text: str) -> list[RegisteredCard]:
    if not text.lstrip().startswith("["):
        return read_rows(text, _REGISTER_ROW)
    try:
        return msgspec.json.decode(text, type=list[RegisteredCard])
    except (ValueError, RecursionError):
        return []


def _mig_entries(pod: Pod) -> dict[tuple[int, int], _MigEntry]:
    try:
        text = pod.annotations.get(MIG_ANNOTATION) or "[]"
        entries = msgspec.json.decode(text, type=list[_MigEntry])
    except (ValueError, RecursionError) as error:
        raise UnreadableAnnotationError(MIG_ANNOTATION, str(error)) from None
    return {(entry.container_index, entry.device_index): entry for entry in entries}


def _instances(context: NodeContext, uuid: str) -> tuple[MigInstance, ...]:
    return context.cards_by_uuid[uuid].instances if uuid in context.cards_by_uuid else ()


def _sized_by_mig_entry(held: Allocation, entry: _MigEntry, context: NodeContext) -> Allocation:
    for instance in _instances(context, held.uuid):
        same_start = entry.placement is not None and instance.placement == entry.placement.start
        if any(device.uuid == entry.mig_uuid for device in instance.devices) or (
            same_start and instance.profile == entry.profile
        ):
            return vgpu.as_mig_instance(held, context, instance)
    if profile := nvidia.find_mig_profile(entry.profile):
        card = context.register.cards.get(held.uuid) if context.register else None
        slices = nvidia.mig_slices_per_card(context.cards, card.product if card else "")
        held = replace(held, share=min(1.0, profile.slices / slices))
    return vgpu.as_mig_instance(held, context)


def _sized_by_instance_memory(held: Allocation, context: NodeContext) -> Allocation:
    """Before HAMi 2.10 the annotation gives only the instance's memory."""
    size = held.memory_limit_bytes or 0
    slices = {
        instance.slices
        for instance in _instances(context, held.uuid)
        if abs(instance.readings.get(Reading.MEMORY_TOTAL, 0) - size) < size * _SIZE_TOLERANCE
    }
    if len(slices) == 1:
        held = replace(held, share=slices.pop() / nvidia.mig_slices_per_card(context.cards))
    return vgpu.as_mig_instance(held, context)
