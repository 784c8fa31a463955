"""Watches this node's Node, pods and DRA objects on the API server."""

import math
import time
from typing import Any

from gputally.kube.client import ApiClient
from gputally.kube.dra import CLAIMS, SLICES
from gputally.kube.kinds import Kind, Value
from gputally.kube.nodes import NODES
from gputally.kube.pods import PODS
from gputally.kube.views import ApiView
from gputally.kube.watch import Watcher, WatchScope
from gputally.model.objects import Key, Node, Pod, ResourceClaim, ResourceSlice
from gputally.model.sources import Source
from gputally.sharing.node_context import NodeContext, current_devices

_RECHECK_SECONDS = 60
_FIRST_LIST_SECONDS = 2


class NodeApi:
    def __init__(self, client: ApiClient, node: str) -> None:
        self._client = client
        self._node = node
        self._max_age = 0.0
        self._on_node = WatchScope(fields=f"spec.nodeName={node}")
        self._watchers: dict[Kind[Any], Watcher[Any]] = {
            NODES: self._watch(NODES, WatchScope(fields=f"metadata.name={node}")),
            PODS: self._watch(PODS, self._on_node),
        }
        self._claims: dict[Key, Watcher[ResourceClaim]] = {}
        self._slices: Watcher[ResourceSlice] | None = None
        for watcher in self._watchers.values():
            watcher.attempted.wait(_FIRST_LIST_SECONDS)

    def node(self) -> Node:
        """Returns the Node as last seen, since maintenance does not end when the API server is
        away.
        """
        return next(iter(self._watchers[NODES].listing().items), Node(self._node))

    def read(self, max_age: float) -> tuple[NodeContext, list[Source]]:
        self._max_age = max_age
        listings = {kind: watcher.listing() for kind, watcher in self._watchers.items()}
        view = ApiView(time.time(), listings).without_stale(max_age)
        problem = view.problem(PODS, NODES)
        if not view.usable(max_age, PODS):
            return NodeContext(Node(self._node)), [Source("api_server", False, problem)]
        nodes = view.items(NODES)
        if not nodes and not problem:
            problem = f"the cluster has no node {self._node!r}: set --node-name"
        sources = [Source("api_server", not problem, problem)]
        pods = view.items(PODS)
        self._follow_claims(pods)
        claims = [watcher.listing().unless_stale(max_age) for watcher in self._claims.values()]
        slices = self._slices.listing().unless_stale(max_age) if self._slices else None
        if slices is not None:
            failed = slices.problem or next(
                (listing.problem for listing in claims if listing.problem), ""
            )
            sources.append(Source("dra", not failed, failed))
        context = NodeContext(
            node=nodes[0] if nodes else Node(self._node),
            pods=pods,
            dra_devices=current_devices(slices.items if slices else ()),
            claims={
                (claim.namespace, claim.name): claim
                for listing in claims
                for claim in listing.items
            },
        )
        return context, sources

    def read_settled(self) -> tuple[NodeContext, list[Source]]:
        """Waits for the DRA objects that the pods need, for a command that reads only once."""
        self.read(math.inf)
        for watcher in filter(None, (*self._claims.values(), self._slices)):
            watcher.attempted.wait(_FIRST_LIST_SECONDS)
        return self.read(math.inf)

    def _watch(self, kind: Kind[Value], scope: WatchScope) -> Watcher[Value]:
        return Watcher(self._client, kind, scope, _RECHECK_SECONDS, lambda: self._max_age).start()

    def _follow_claims(self, pods: tuple[Pod, ...]) -> None:
        """Claims cannot be selected by node, so each one that a pod here uses has its own watch."""
        wanted = {
            (pod.namespace, use.claim)
            for pod in pods
            for container in pod.containers
            for use in container.claims
            if use.claim and not pod.finished
        }
        for key in self._claims.keys() - wanted:
            self._claims.pop(key).stop()
        for namespace, name in wanted - self._claims.keys():
            scope = WatchScope(namespace, fields=f"metadata.name={name}")
            self._claims[namespace, name] = self._watch(CLAIMS, scope)
        if wanted and self._slices is None:
            self._slices = self._watch(SLICES, self._on_node)
