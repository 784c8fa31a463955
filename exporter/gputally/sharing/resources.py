"""Counts extended resources in physical cards."""

from collections.abc import Iterable

from gputally.model.allocations import Allocation
from gputally.model.objects import Container, Pod, Resources, Role
from gputally.sharing.known_modes import SCHEDULER_MODES, mode_named, slicing_mode_of_node
from gputally.sharing.mode import SchedulerMode
from gputally.sharing.modes import mig, replicas, whole
from gputally.sharing.node_context import CardShares, NodeContext
from gputally.vendors.cluster_vendors import BUILT_IN, Vendors
from gputally.vendors.vendor import unit_of_unknown_size

# A slicing mode may reuse a vendor's resource, as HAMi does. These are the ones that it adds.
MODE_OF_SLICE_RESOURCE = {
    resource: mode
    for mode in SCHEDULER_MODES
    for resource in mode.resources
    if not BUILT_IN.owns(resource)
}
_MODES_WITHOUT_REGISTER = {mode.name: mode for mode in SCHEDULER_MODES if not mode.node_annotations}


def is_gpu_resource(name: str, vendors: Vendors) -> bool:
    return name in MODE_OF_SLICE_RESOURCE or vendors.owns(name)


def gpus_in(amounts: Resources, vendors: Vendors) -> Resources:
    return {name: amount for name, amount in amounts.items() if is_gpu_resource(name, vendors)}


def unit_of(resource: str, context: NodeContext) -> CardShares:
    """What one unit of a device plugin's resource is on that node."""
    if resource not in context.unit_cache:
        context.unit_cache[resource] = _unit_of(resource, context)
    return context.unit_cache[resource]


def _unit_of(resource: str, context: NodeContext) -> CardShares:
    vendor = context.vendors.of_resource(resource) or context.vendor
    if vendor.name != context.vendor.name and context.node.capacity.get(resource):
        because = f"a node is counted under one vendor, and these have {context.vendor.name} cards"
        unit = unit_of_unknown_size(because)
    else:
        unit = vendor.unit(resource, context.node, context.cards)
    device_mode = unit.partition_mode or whole.MODE.name
    return CardShares(
        resource,
        replicas.TIME_SLICING.name if unit.replicas > 1 else device_mode,
        count=1,
        share=unit.device_share / unit.replicas,
        partition_mode=unit.partition_mode,
        unknown_because=unit.unknown_because,
    )


def slicing_mode_of(resource: str, context: NodeContext) -> SchedulerMode | None:
    """The mode that sizes requests for it there, or None if a unit is a fixed part of a card."""
    if resource in MODE_OF_SLICE_RESOURCE:
        return MODE_OF_SLICE_RESOURCE[resource]
    if context.register and resource in (mode := slicing_mode_of_node(context)).resources:
        return mode
    return None


def requested_shares(pod: Pod, context: NodeContext) -> list[tuple[str, CardShares]]:
    """What each container asks for, by name, at the stage of the pod's life that needs most."""
    if len(pod.containers) == 1:
        return _shares_by_container(pod.containers, context)
    stages = [[container for container in pod.containers if container.role is not Role.INIT]]
    started_sidecars = []
    for container in pod.containers:
        if container.role is Role.SIDECAR:
            started_sidecars.append(container)
        elif container.role is Role.INIT:
            stages.append([*started_sidecars, container])
    return max(
        (_shares_by_container(stage, context) for stage in stages),
        key=lambda stage: sum(shares.count * shares.share for _, shares in stage),
    )


def _shares_by_container(
    containers: Iterable[Container], context: NodeContext
) -> list[tuple[str, CardShares]]:
    return [
        (container.name, shares)
        for container in containers
        for shares in _shares_of(container.requests, context)
    ]


def _shares_of(requests: Resources, context: NodeContext) -> list[CardShares]:
    slices: dict[str, list[CardShares]] = {}
    devices = []
    for resource, count in requests.items():
        if not count or not is_gpu_resource(resource, context.vendors):
            continue
        mode = slicing_mode_of(resource, context)
        if mode is None:
            unit = unit_of(resource, context)
            devices.append(CardShares(resource, unit.mode, count=count, share=unit.share))
        elif mode.name not in slices:
            slices[mode.name] = mode.requested_shares(requests, context)
    if not slices:
        return devices
    return [shares for of_mode in slices.values() for shares in of_mode] + devices


def compute_modes(context: NodeContext, allocations: Iterable[Allocation]) -> set[str]:
    """The forms in which a node offers its cards, in the words of a pool's row."""
    if context.register:
        return {slicing_mode_of_node(context).compute_mode}
    for mode in _MODES_WITHOUT_REGISTER.values():
        if mode.runs_on(context):
            return {mode.compute_mode}
    names = {held.mode for held in allocations if held.mode in _MODES_WITHOUT_REGISTER}
    for resource, count in context.node.capacity.items():
        if count and context.vendors.owns(resource):
            unit = unit_of(resource, context)
            names.update(filter(None, (unit.mode, unit.partition_mode)))
    if any(card.mig_slices for card in context.cards):
        names.add(mig.MODE.name)
    return {mode_named(name).compute_mode for name in names} or {whole.MODE.compute_mode}
