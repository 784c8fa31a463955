"""The plugins that can limit Volcano's queues, and the real limit that each gives a queue.

Only the scheduler's ConfigMap says which one runs. We do not read it, since the right to list
ConfigMaps would show us every application's configuration.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping
from enum import StrEnum
from math import inf

from msgspec import Struct

from gputally.model.objects import Resources
from gputally.schedulers.volcano.objects import ROOT, VolcanoQueue, path_to_root


class QuotaPlugin(StrEnum):
    PROPORTION = "the proportion plugin"
    CAPACITY = "the capacity plugin without a hierarchy"
    HIERARCHY = "the capacity plugin with a hierarchy"


class RealLimit(Struct, frozen=True):
    amount: float
    capability: float  # the queue's own, which is infinite if it declares none
    withheld: float = 0.0  # others' guarantees, if they and not the capability set the amount


Limits = dict[str, RealLimit]  # by resource


def plausible_plugins(queues: Mapping[str, VolcanoQueue]) -> tuple[QuotaPlugin, ...]:
    """Those for which the queues seem to be written, the most likely first."""
    # A guarantee is refused without as large a share under any plugin, so only more is a sign.
    has_shares = any(
        amount > queue.guarantee.get(resource, 0)
        for queue in queues.values()
        for resource, amount in queue.deserved.items()
    )
    if any(queue.parent not in ("", ROOT) for queue in queues.values()):
        return QuotaPlugin.HIERARCHY, QuotaPlugin.CAPACITY if has_shares else QuotaPlugin.PROPORTION
    if has_shares:
        return QuotaPlugin.CAPACITY, QuotaPlugin.PROPORTION, QuotaPlugin.HIERARCHY
    if any(any(queue.deserved.values()) for queue in queues.values()):
        return QuotaPlugin.PROPORTION, QuotaPlugin.CAPACITY
    return (QuotaPlugin.PROPORTION,)


def real_limits(
    plugin: QuotaPlugin, queues: Mapping[str, VolcanoQueue], total: Resources
) -> dict[str, Limits]:
    """Leaves out a limit that only repeats the cluster's size or the parent's limit."""
    is_tree = plugin is QuotaPlugin.HIERARCHY
    guaranteed: defaultdict[str, Counter[str]] = defaultdict(Counter)  # by parent
    for queue in queues.values():
        if queue.name != ROOT:
            guaranteed[(queue.parent or ROOT) if is_tree else ROOT].update(queue.guarantee)
    if not is_tree:
        return {name: _within(total, queue, guaranteed[ROOT]) for name, queue in queues.items()}
    found: dict[str, Limits] = {}
    for name in queues:
        above: Resources = {}
        for queue in reversed(path_to_root(name, queues)):
            found[name] = _within(above, queue, guaranteed[queue.parent or ROOT])
            above = above | {resource: limit.amount for resource, limit in found[name].items()}
    # Some releases write the cluster's size into the root's capability.
    found[ROOT] = {
        resource: limit
        for resource, limit in found.get(ROOT, {}).items()
        if limit.amount < total.get(resource, inf)
    }
    return found


def _within(whole: Resources, queue: VolcanoQueue, guaranteed: Mapping[str, float]) -> Limits:
    """A guarantee is never lent, even while its queue is idle."""
    limits = {name: RealLimit(amount, amount) for name, amount in queue.capability.items()}
    for name in guaranteed.keys() & whole.keys():
        room = max(0, whole[name] - guaranteed[name]) + queue.guarantee.get(name, 0)
        capability = queue.capability.get(name, inf)
        if room < min(whole[name], capability):
            limits[name] = RealLimit(room, capability, withheld=whole[name] - room)
    return limits
