"""Extended resources, counted in physical cards."""

import math
from collections.abc import Mapping
from functools import lru_cache

from gputally.model.allocations import Mode
from gputally.model.devices import MIB
from gputally.model.objects import Pod, Resources, Role
from gputally.sharing import hami, mig, volcano, xgpu
from gputally.sharing.node_context import CardShares, NodeContext
from gputally.sharing.replicas import labelled_replicas
from gputally.sharing.shares import vgpu_share
from gputally.sharing.text import whole_number

GPU = "nvidia.com/gpu"
PRODUCT_LABEL = "nvidia.com/gpu.product"

# Each vGPU resource, and the one that measures the same slices' memory.
VGPU_MEMORY_OF = {
    **dict.fromkeys((hami.CARDS, hami.MEMORY, hami.MEMORY_PERCENT, hami.CORES), hami.MEMORY),
    **dict.fromkeys(
        (volcano.CARDS, volcano.MEMORY, volcano.MEMORY_PERCENT, volcano.CORES), volcano.MEMORY
    ),
    **dict.fromkeys((xgpu.MEMORY, xgpu.CORES), xgpu.MEMORY),
}
VGPU_MEMORY = frozenset(VGPU_MEMORY_OF.values())
_VGPU_RESOURCES = VGPU_MEMORY_OF.keys() - {GPU}


@lru_cache(maxsize=1024)
def is_plugin_resource(name: str) -> bool:
    return name in (GPU, f"{GPU}.shared") or name.startswith("nvidia.com/mig-")


@lru_cache(maxsize=1024)
def is_gpu_resource(name: str) -> bool:
    return is_plugin_resource(name) or name in _VGPU_RESOURCES


def uniform_mig_profile(labels: Mapping[str, str]) -> mig.MigProfileSize | None:
    """The profile that nvidia.com/gpu stands for under the single strategy, and on GKE."""
    return mig.find_profile(labels.get(PRODUCT_LABEL, "")) or mig.find_profile(
        labels.get("cloud.google.com/gke-gpu-partition-size", "")
    )


def profile_of(resource: str, context: NodeContext) -> mig.MigProfileSize | None:
    named = mig.find_profile(resource) or uniform_mig_profile(context.node.labels)
    if named or not context.cards or not all(card.instances for card in context.cards):
        return named
    return mig.find_profile(context.cards[0].instances[0].profile)


def replicas_of(resource: str, context: NodeContext) -> int:
    if labelled := labelled_replicas(context.node, resource):
        return labelled
    cards = len(context.cards) or whole_number(context.node.labels.get(f"{GPU}.count", ""))
    if not cards or profile_of(resource, context):
        return 1
    replicas, rest = divmod(int(context.node.capacity.get(resource, 0)), cards)
    return replicas if replicas and not rest else 1


def unit_of(resource: str, context: NodeContext) -> CardShares:
    """What one unit of a device plugin's resource is on that node."""
    if resource not in context.units:
        context.units[resource] = _unit_of(resource, context)
    return context.units[resource]


def _unit_of(resource: str, context: NodeContext) -> CardShares:
    replicas = replicas_of(resource, context)
    mode, share = Mode.WHOLE, 1.0
    if profile := profile_of(resource, context):
        slices = mig.slices_per_card(context, context.node.labels.get(PRODUCT_LABEL, ""))
        mode, share = Mode.MIG, min(1.0, profile.slices / slices)
    return CardShares(resource, Mode.TIME_SLICING if replicas > 1 else mode, 1, share / replicas)


def sized_by_memory(resource: str, context: NodeContext) -> bool:
    """Whether a unit of it is no fixed part of a card."""
    on_hami = context.register is not None and context.register.mode is Mode.HAMI
    return resource in _VGPU_RESOURCES or (resource == GPU and on_hami)


def slices_by(resource: str, context: NodeContext) -> bool:
    """Whether that node runs the vGPU scheme which this resource belongs to."""
    memory = VGPU_MEMORY_OF.get(resource) if resource != GPU else None
    if memory == hami.MEMORY:
        return context.register is not None and context.register.mode is Mode.HAMI
    return memory is not None and bool(
        context.node.capacity.get(volcano.CARDS if memory == volcano.MEMORY else memory)
    )


def memory_units_per_card(resource: str, context: NodeContext) -> float | None:
    if resource == volcano.MEMORY:
        return volcano.card_units(context)
    size = hami.card_memory(context)
    return size and size / (MIB if resource == hami.MEMORY else xgpu.UNIT_BYTES)


def pod_pieces(pod: Pod, context: NodeContext) -> list[tuple[str, CardShares]]:
    """By container: those that last, or the init container that needs more than they do."""
    if len(pod.containers) == 1:
        [only] = pod.containers
        return [(only.name, piece) for piece in _pieces(only.requests, context)]
    stages = [[each for each in pod.containers if each.role is not Role.INIT]]
    for index, container in enumerate(pod.containers):
        if container.role is Role.INIT:
            sidecars = [each for each in pod.containers[:index] if each.role is Role.SIDECAR]
            stages.append([*sidecars, container])
    return max(
        (
            [(c.name, piece) for c in stage for piece in _pieces(c.requests, context)]
            for stage in stages
        ),
        key=lambda stage: sum(piece.count * piece.share for _, piece in stage),
    )


def _pieces(requests: Resources, context: NodeContext) -> list[CardShares]:
    """What these requests amount to on that node, before any card is chosen."""
    found = []
    if any(map(requests.get, (volcano.CARDS, volcano.MEMORY, volcano.MEMORY_PERCENT))):
        percent = requests.get(volcano.MEMORY_PERCENT)
        size = 100 if percent else volcano.card_units(context)
        memory = percent or requests.get(volcano.MEMORY) or size or 1
        share = vgpu_share(memory, size, requests.get(volcano.CORES, 0) / 100)
        found.append(
            CardShares(volcano.CARDS, Mode.VOLCANO_VGPU, requests.get(volcano.CARDS, 1), share)
        )
    for resource, count in requests.items():
        if not count or not is_plugin_resource(resource):
            continue
        if sized_by_memory(resource, context):
            found.append(CardShares(resource, Mode.HAMI, count, _hami_share(requests, context)))
        else:
            unit = unit_of(resource, context)
            found.append(CardShares(resource, unit.mode, count, unit.share))
    return found


def _hami_share(requests: Resources, context: NodeContext) -> float:
    cores = requests.get(hami.CORES, 0) / 100
    if requests.get(hami.MEMORY):
        return vgpu_share(requests[hami.MEMORY] * MIB, hami.card_memory(context), cores)
    return vgpu_share(requests.get(hami.MEMORY_PERCENT) or 100, 100, cores)


def cards_in_capacity(context: NodeContext) -> int:
    """The physical cards behind what the device plugin advertises."""
    product = context.node.labels.get(PRODUCT_LABEL, "")
    slices = mig.slices_per_card(context, product)
    whole = 0.0
    instances: dict[mig.MigProfileSize, float] = {}
    for resource, count in context.node.capacity.items():
        if count and is_plugin_resource(resource):
            devices = count / replicas_of(resource, context)
            if profile := profile_of(resource, context):
                instances[profile] = instances.get(profile, 0) + devices
            else:
                whole += devices
    if len(instances) == 1:
        [(profile, devices)] = instances.items()
        split = devices / mig.instances_per_card(profile, slices, product)
    else:
        split = sum(profile.slices * devices for profile, devices in instances.items()) / slices
    return math.ceil(whole) + math.ceil(split)
