"""Where the exporters are, from their Service's EndpointSlices."""

from collections.abc import Iterable

from msgspec import Struct

from gputally.config.settings import Discovery
from gputally.kube.client import SERVICE_ACCOUNT, in_pod
from gputally.kube.kinds import Kind, Shape, reading
from gputally.kube.watch import WatchScope


class Target(Struct, frozen=True):
    url: str
    node: str = ""  # the only node that it may report for; empty when the user named the URL


class _Conditions(Shape, frozen=True):
    ready: bool | None = None
    terminating: bool | None = None


class _Endpoint(Shape, frozen=True):
    addresses: tuple[str, ...] = ()
    node_name: str = ""
    conditions: _Conditions = _Conditions()


class _Port(Shape, frozen=True):
    name: str = ""
    port: int | None = None


class EndpointSlice(Shape, frozen=True):
    address_type: str = ""
    endpoints: tuple[_Endpoint, ...] | None = None
    ports: tuple[_Port, ...] | None = None


ENDPOINT_SLICES: Kind[EndpointSlice] = Kind(
    "EndpointSlice",
    "discovery.k8s.io",
    ("v1",),
    "endpointslices",
    reading(EndpointSlice, lambda each: each),
)


def scope(settings: Discovery) -> WatchScope:
    """In a pod, only its own namespace unless told otherwise: anyone can name a Service."""
    own = (SERVICE_ACCOUNT / "namespace").read_text().strip() if in_pod() else ""
    return WatchScope(settings.namespace or own, labels=settings.selector)


def targets(slices: Iterable[EndpointSlice], port_name: str, scheme: str) -> list[Target]:
    """One for each node. During a rollout, that is the pod that stays."""
    ranked = []
    for each in slices:
        ports = each.ports or ()
        port = next((p.port for p in ports if p.name == port_name or len(ports) == 1), None)
        for endpoint in each.endpoints or ():
            if port and endpoint.addresses and endpoint.node_name:
                address, state = endpoint.addresses[0], endpoint.conditions
                host = f"[{address}]" if ":" in address else address
                rank = (
                    not state.terminating,
                    state.ready is not False,
                    each.address_type == "IPv4",
                )
                ranked.append((rank, endpoint.node_name, f"{scheme}://{host}:{port}"))
    return list({node: Target(url, node) for _, node, url in sorted(ranked)}.values())
