"""ResourceQuotas, which limit what the pods of a namespace request."""

from collections.abc import Sequence

from msgspec import Struct

from gputally.kube.kinds import Kind, Metadata, Shape, reading
from gputally.kube.quantity import Quantities, parse_resources
from gputally.model.host_quotas import HOST_RESOURCES, HostQuota
from gputally.model.objects import Key, Resources


class ResourceQuota(Struct, frozen=True):
    key: Key
    # These two are about the requests of every pod, so they are empty for a scoped quota.
    hard: Resources
    used: Resources
    scoped: bool = False  # it limits only some of the pods
    # These two have limits and counts of objects too.
    every_limit: Resources = {}
    every_use: Resources = {}


def host_quotas(quotas: Sequence[ResourceQuota]) -> dict[str, HostQuota]:
    """Each of a namespace's quotas counts the same pods, so the lowest holds."""
    found = {}
    for resource in HOST_RESOURCES:
        if limiting := [quota for quota in quotas if resource in quota.hard]:
            lowest = min(limiting, key=lambda quota: quota.hard[resource])
            found[resource] = HostQuota(None, lowest.hard[resource], lowest.used.get(resource))
    return found


class _QuotaAmounts(Shape, frozen=True):
    hard: Quantities | None = None
    used: Quantities | None = None
    scopes: list[str] | None = None
    scope_selector: dict[str, object] | None = None


class _ResourceQuotaShape(Shape, frozen=True):
    metadata: Metadata
    spec: _QuotaAmounts = _QuotaAmounts()
    status: _QuotaAmounts = _QuotaAmounts()


def _on_requests(amounts: Quantities | None) -> Resources:
    return {
        name.removeprefix("requests."): amount
        for name, amount in parse_resources(amounts).items()
        if name.startswith("requests.") or name in ("cpu", "memory")
    }


def _on_anything(amounts: Quantities | None) -> Resources:
    parsed = parse_resources(amounts).items()
    return {name.removeprefix("requests."): amount for name, amount in parsed}


def _to_quota(shape: _ResourceQuotaShape) -> ResourceQuota:
    scoped = bool(shape.spec.scopes or shape.spec.scope_selector)
    return ResourceQuota(
        key=shape.metadata.key,
        hard={} if scoped else _on_requests(shape.spec.hard),
        used={} if scoped else _on_requests(shape.status.used),
        scoped=scoped,
        every_limit=_on_anything(shape.spec.hard),
        every_use=_on_anything(shape.status.used),
    )


RESOURCE_QUOTAS: Kind[ResourceQuota] = Kind(
    "ResourceQuota",
    "",
    ("v1",),
    "resourcequotas",
    reading(_ResourceQuotaShape, _to_quota),
    namespaced=True,
)
