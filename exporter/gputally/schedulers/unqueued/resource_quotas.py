"""ResourceQuotas, which limit what the pods of a namespace request."""

from msgspec import Struct

from gputally.kube.kinds import Kind, Metadata, Shape, reading
from gputally.kube.quantity import Quantities, parse_resources
from gputally.model.objects import Key, Resources


class ResourceQuota(Struct, frozen=True):
    key: Key
    hard: Resources
    used: Resources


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


def _to_quota(shape: _ResourceQuotaShape) -> ResourceQuota | None:
    if shape.spec.scopes or shape.spec.scope_selector:  # it limits only some of the pods
        return None
    hard, used = _on_requests(shape.spec.hard), _on_requests(shape.status.used)
    return ResourceQuota(shape.metadata.key, hard, used)


RESOURCE_QUOTAS: Kind[ResourceQuota] = Kind(
    "ResourceQuota", "", ("v1",), "resourcequotas", reading(_ResourceQuotaShape, _to_quota)
)
