"""Resources that look like accelerators and are not counted, so that answers can name them."""

from collections.abc import Iterable

from gputally.model.grouping import group_by
from gputally.model.objects import Key, Pod
from gputally.model.unknown_resources import UnknownResource
from gputally.sharing.inventory import inventory
from gputally.sharing.node_context import NodeContext
from gputally.sharing.resources import is_gpu_resource, slicing_mode_of, unit_of
from gputally.vendors.cluster_vendors import Vendors
from gputally.vendors.resource_names import (
    domain_of,
    is_in_accelerator_domain,
    is_of_another_maker,
    names_an_accelerator,
)

_NO_MODEL = (
    "gputally has no model of it. If each unit is a whole card, declare it under `accelerators`"
    " in the configuration file"
)
_UNKNOWN_DRIVER = "gputally does not read the devices of this DRA driver"
_MOST_NODES_NAMED = 100


def unknown_on_node(context: NodeContext) -> dict[str, str]:
    """Why each of them is not counted. One that an extender hands out is only in pods' requests."""
    live = [name for name, count in context.node.capacity.items() if count and "/" in name]
    known = [name for name in live if is_gpu_resource(name, context.vendors)]
    found = {name: why for name in known if (why := _why_unsized(name, context))}
    for name in (*live, *context.requested):
        # Beside cards that are counted, a maker's other resources are usually its network's.
        suspect = names_an_accelerator(name) or (not known and is_in_accelerator_domain(name))
        if suspect and not is_gpu_resource(name, context.vendors):
            found[name] = _NO_MODEL
    return found | dict.fromkeys(context.unknown_drivers, _UNKNOWN_DRIVER)


def _why_unsized(resource: str, context: NodeContext) -> str:
    mode = slicing_mode_of(resource, context)
    if mode is None:
        return unit_of(resource, context).unknown_because
    has_empty_register = context.register and not context.register.cards and not context.cards
    if has_empty_register or not inventory(context):
        return f"the node does not say which cards {mode.title} shares"
    return ""


def unknown_resources(contexts: Iterable[NodeContext]) -> tuple[UnknownResource, ...]:
    found = (
        (pair, context.node.name)
        for context in contexts
        for pair in unknown_on_node(context).items()
    )
    return tuple(
        UnknownResource(
            resource=resource,
            reason=reason,
            nodes=len(places),
            node_names=tuple(node for _, node in places[:_MOST_NODES_NAMED]),
        )
        for (resource, reason), places in sorted(group_by(found, lambda place: place[0]).items())
    )


def unknown_requests(pod: Pod, vendors: Vendors, on_nodes: Iterable[str]) -> list[str]:
    """Those that the pod asks for. `on_nodes` are those that `unknown_resources` has found."""
    return [
        name
        for name in pod.requests
        if not is_gpu_resource(name, vendors) and (names_an_accelerator(name) or name in on_nodes)
    ]


def pods_of_unknown_allocators(context: NodeContext) -> list[Key]:
    """The pods that may hold some of the node's cards, under a name that we do not know."""
    own_domains = set(map(domain_of, context.vendor.resources))
    names = [
        name
        for name in filter(names_an_accelerator, context.requested)
        if not is_gpu_resource(name, context.vendors)
        if domain_of(name) in own_domains or not is_of_another_maker(name)
    ]
    if not names and not context.unknown_drivers:
        return []
    by_claim = any(not is_of_another_maker(driver) for driver in context.unknown_drivers)
    return [
        pod.key
        for pod in context.pods
        if any(map(pod.requests.get, names)) or (by_claim and pod.needs.of_claims)
    ]
