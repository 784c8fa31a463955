"""A pod as it would be after its owner had edited it."""

from collections.abc import Collection, Iterable

from msgspec.structs import replace

from gputally.analysis.placement.pod_rules import PodRule
from gputally.model.objects import Pod, Resources
from gputally.model.placement import Taint, Toleration
from gputally.vendors.resource_names import may_be_card


def without_gates(pod: Pod) -> Pod:
    return replace(pod, placement=replace(pod.placement, gates=()))


def without_claims(pod: Pod, names: Collection[str]) -> Pod:
    kept = tuple(name for name in pod.placement.volume_claims if name not in names)
    devices = pod.placement.devices
    limiting = tuple(claim for claim in devices.limiting if claim.name not in names)
    devices = replace(devices, limiting=limiting)
    return replace(pod, placement=replace(pod.placement, volume_claims=kept, devices=devices))


def without_node_selector(pod: Pod) -> Pod:
    """Its RuntimeClass will give the new pod the class's own selector again."""
    placement = replace(pod.placement, terms=pod.placement.queue_terms, runtime_class_applied=False)
    return replace(pod, placement=placement)


def without_rules(pod: Pod, rules: Iterable[PodRule]) -> Pod:
    return replace(pod, placement=replace(pod.placement, **{rule.value: () for rule in rules}))


def tolerating(pod: Pod, taints: Iterable[Taint]) -> Pod:
    added = tuple(Toleration(taint.key, "Equal", taint.value, taint.effect) for taint in taints)
    placement = replace(pod.placement, tolerations=pod.placement.tolerations + added)
    return replace(pod, placement=placement)


def requesting(pod: Pod, totals: Resources) -> Pod:
    """With those totals, overhead included. No container then asks for more GPUs than the total."""
    gpus = {name: amount for name, amount in totals.items() if may_be_card(name)}
    host = {n: amount - pod.overhead.get(n, 0) for n, amount in totals.items() if n not in gpus}
    containers = tuple(
        replace(c, requests={name: min(n, gpus.get(name, n)) for name, n in c.requests.items()})
        for c in pod.containers
    )
    return replace(pod, containers=containers, pod_requests=pod.pod_requests | host)
