"""Finds the exporters from their Service's EndpointSlices."""

from collections.abc import Collection, Iterable

from msgspec import Struct, field

from gputally.config.settings import Discovery
from gputally.kube.credentials import SERVICE_ACCOUNT, in_pod
from gputally.kube.kinds import Kind, Metadata, Shape, reading
from gputally.kube.watch import WatchScope


class Target(Struct, frozen=True, cache_hash=True):
    url: str
    # The exporter may report only for this node. It is empty when the user named the URL.
    node: str = ""
    is_other: bool = False  # It is another project's exporter, so it gets none of our credentials.


class _EndpointConditions(Shape, frozen=True):
    ready: bool | None = None
    terminating: bool | None = None


class _Endpoint(Shape, frozen=True):
    addresses: tuple[str, ...] = ()
    node_name: str = ""
    conditions: _EndpointConditions = _EndpointConditions()


class _EndpointPort(Shape, frozen=True):
    name: str = ""
    port: int | None = None


class EndpointSlice(Shape, frozen=True):
    metadata: Metadata = field(default_factory=Metadata)
    address_type: str = ""
    endpoints: tuple[_Endpoint, ...] | None = None
    ports: tuple[_EndpointPort, ...] | None = None

    def port_named(self, names: Collection[str]) -> int | None:
        """An only port is taken whatever its name."""
        ports = self.ports or ()
        return next((named.port for named in ports if named.name in names or len(ports) == 1), None)


ENDPOINT_SLICES: Kind[EndpointSlice] = Kind(
    "EndpointSlice",
    "discovery.k8s.io",
    ("v1",),
    "endpointslices",
    reading(EndpointSlice, lambda endpoint_slice: endpoint_slice),
)


def scope(settings: Discovery) -> WatchScope:
    """In a pod the default is its own namespace, since anyone can give a Service that name."""
    own = (SERVICE_ACCOUNT / "namespace").read_text().strip() if in_pod() else ""
    return WatchScope(settings.namespace or own, labels=settings.selector)


def url_of(scheme: str, address: str, port: int) -> str:
    host = f"[{address}]" if ":" in address else address
    return f"{scheme}://{host}:{port}"


def targets(slices: Iterable[EndpointSlice], port_name: str, scheme: str) -> list[Target]:
    """Returns one target for each node. During a rollout, that is the pod that will stay."""
    ranked = []
    for endpoint_slice in slices:
        port = endpoint_slice.port_named([port_name])
        for endpoint in endpoint_slice.endpoints or ():
            if port and endpoint.addresses and endpoint.node_name:
                state = endpoint.conditions
                rank = (
                    not state.terminating,
                    state.ready is not False,
                    endpoint_slice.address_type == "IPv4",
                )
                ranked.append(
                    (rank, endpoint.node_name, url_of(scheme, endpoint.addresses[0], port))
                )
    return list({node: Target(url, node) for _, node, url in sorted(ranked)}.values())
