"""Finds other projects' exporters by the labels of their Services or of their pods."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any

from msgspec import Struct, field
from msgspec.structs import replace

from gputally.aggregator import discovery
from gputally.aggregator.discovery import ENDPOINT_SLICES, EndpointSlice, Target
from gputally.aggregator.other_exporters.known_formats import FORMATS
from gputally.config.accelerators import Accelerator
from gputally.config.settings import Discovery, OtherExporter
from gputally.kube.card_lists import CARD_LISTS, with_listed_cards
from gputally.kube.dra import SLICES
from gputally.kube.kinds import Condition, Kind, Metadata, Shape, holds, reading
from gputally.kube.nodes import NODES
from gputally.kube.views import ApiView
from gputally.kube.watch import WatchScope
from gputally.sharing.inventory import inventory
from gputally.sharing.node_context import NodeContext, node_contexts
from gputally.vendors.cluster_vendors import cluster_vendors

_USUAL_NAMESPACES = {"kube-system", *(name for known in FORMATS for name in known.usual_namespaces)}
_PORT_NAMES = ("metrics", "gpu-metrics")


class _ExporterPodSpec(Shape, frozen=True):
    node_name: str = ""


class _ExporterPodStatus(Shape, frozen=True):
    phase: str = ""
    address: str = field(name="podIP", default="")
    conditions: list[Condition] | None = None


class _ExporterPod(Shape, frozen=True):
    metadata: Metadata = field(default_factory=Metadata)
    spec: _ExporterPodSpec = _ExporterPodSpec()
    status: _ExporterPodStatus = _ExporterPodStatus()


_EXPORTER_PODS: Kind[_ExporterPod] = Kind(
    "Pod", "", ("v1",), "pods", reading(_ExporterPod, lambda pod: pod)
)


class Search(Struct, frozen=True):
    """One selector, which is watched apart so that the API server does the matching."""

    where: OtherExporter
    kind: Kind[Any]

    @property
    def scope(self) -> WatchScope:
        return WatchScope(self.where.namespace, labels=self.where.services or self.where.pods)


class FoundExporter(Struct, frozen=True):
    target: Target
    namespace: str
    search: Search
    leaving: bool
    ready: bool


def searches(settings: Discovery) -> list[Search]:
    usual = [where for known in FORMATS for where in known.usually_found_by]
    # A view has one listing for each Kind, so each search gets a copy of its own.
    return [
        Search(where, replace(ENDPOINT_SLICES) if where.services else replace(_EXPORTER_PODS))
        for where in (usual if settings.other_exporters is None else settings.other_exporters)
    ]


def find(
    view: ApiView,
    every_search: Collection[Search],
    with_ours: Collection[str],
    declared: Sequence[Accelerator],
) -> list[FoundExporter]:
    """Returns one exporter for each GPU node that is not among `with_ours`."""
    candidates = [
        found
        for search in every_search
        for found in _candidates(view, search)
        if found.target.node not in with_ours
    ]
    # Anyone can use these labels, so a usual namespace comes first. The sort keeps the searches'
    # order among equals.
    candidates.sort(key=lambda f: (f.namespace not in _USUAL_NAMESPACES, f.leaving, not f.ready))
    best = {found.target.node: found for found in reversed(candidates)}
    nodes = [node for node in view.items(NODES) if node.name in best]
    vendors = cluster_vendors(nodes, declared)
    contexts = node_contexts(
        with_listed_cards(nodes, view.items(CARD_LISTS)), (), view.items(SLICES), {}, vendors
    )
    return [best[context.node.name] for context in contexts if _has_cards(context)]


def _has_cards(context: NodeContext) -> bool:
    """Where a node's capacity counts replicas or partitions, only its exporter can list cards."""
    offered = (name for name, count in context.node.capacity.items() if count)
    return any(map(context.vendors.owns, offered)) or bool(inventory(context))


def _candidates(view: ApiView, search: Search) -> Iterator[FoundExporter]:
    for item in view.items(search.kind):
        if isinstance(item, EndpointSlice):
            yield from _of_slice(item, search)
        elif item.status.address and item.status.phase not in ("Succeeded", "Failed"):
            url = discovery.url_of("http", item.status.address, search.where.port or 0)
            yield FoundExporter(
                target=Target(url, item.spec.node_name, is_other=True),
                namespace=item.metadata.namespace,
                search=search,
                leaving=item.metadata.deletion_timestamp is not None,
                ready=holds(item.status.conditions, "Ready"),
            )


def _of_slice(endpoint_slice: EndpointSlice, search: Search) -> Iterator[FoundExporter]:
    port = search.where.port or endpoint_slice.port_named(_PORT_NAMES)
    for endpoint in endpoint_slice.endpoints or ():
        if port and endpoint.addresses:
            url = discovery.url_of("http", endpoint.addresses[0], port)
            yield FoundExporter(
                target=Target(url, endpoint.node_name, is_other=True),
                namespace=endpoint_slice.metadata.namespace,
                search=search,
                leaving=bool(endpoint.conditions.terminating),
                ready=endpoint.conditions.ready is not False,
            )
