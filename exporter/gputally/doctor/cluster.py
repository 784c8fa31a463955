"""Checks of what an aggregator needs. They list few pods, so they fit in its pod's memory."""

import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from http import HTTPStatus
from typing import Any

from msgspec import Struct

from gputally.access.client import Credentials
from gputally.aggregator import discovery
from gputally.aggregator.discovery import ENDPOINT_SLICES, Target
from gputally.aggregator.other_exporters.discovery import find, searches
from gputally.config.settings import Config
from gputally.doctor.accelerators import check_accelerators
from gputally.doctor.checks import Check, CheckStatus
from gputally.doctor.exporters import check_targets
from gputally.kube.card_lists import CARD_LISTS, with_listed_cards
from gputally.kube.client import ApiClient, ApiError
from gputally.kube.dra import SLICES
from gputally.kube.kinds import Kind
from gputally.kube.nodes import NODES
from gputally.kube.views import ApiView, list_once
from gputally.kube.watch import EVERYWHERE, WatchScope
from gputally.model.grouping import group_by
from gputally.model.objects import Node
from gputally.schedulers.assembly import KINDS
from gputally.schedulers.registry import ADAPTERS
from gputally.sharing.node_context import NodeContext, node_contexts
from gputally.vendors.cluster_vendors import cluster_vendors

_TIMEOUT_SECONDS = 5


class _KindAccess(Struct, frozen=True):
    served: bool
    status: int = HTTPStatus.OK
    message: str = ""


def check_cluster(
    client: ApiClient, config: Config, named: Sequence[Target], credentials: Credentials
) -> Iterator[Check]:
    scopes: dict[Kind[Any], WatchScope] = dict.fromkeys(KINDS, EVERYWHERE)
    if not named:
        scopes[ENDPOINT_SLICES] = discovery.scope(config.discovery)
    with ThreadPoolExecutor(len(scopes)) as pool:
        probed = pool.map(lambda kind: _probe(client, kind, scopes[kind]), scopes)
        access = dict(zip(scopes, probed, strict=True))
    if access[NODES].status not in (HTTPStatus.OK, HTTPStatus.FORBIDDEN):
        fix = "Check the address and the credentials: `kubectl get nodes` must work with them."
        yield Check("API server", CheckStatus.FAILED, access[NODES].message, fix)
        return
    yield Check("API server", CheckStatus.OK, "it answers")
    yield from _permissions(access)
    yield from _definitions(access)
    searched = [] if named else searches(config.discovery)
    wanted = {
        kind: scopes[kind]
        for kind in (NODES, SLICES, CARD_LISTS, ENDPOINT_SLICES)
        if kind in scopes
    }
    wanted |= {search.kind: search.scope for search in searched}
    view = ApiView(time.time(), list_once(client, wanted))
    nodes = with_listed_cards(view.items(NODES), view.items(CARD_LISTS))
    vendors = cluster_vendors(nodes, config.accelerators)
    contexts = node_contexts(nodes, (), view.items(SLICES), {}, vendors)
    yield from check_accelerators(contexts)
    if not named and view.listing(ENDPOINT_SLICES).problem:
        yield Check("exporters", CheckStatus.SKIPPED, "their EndpointSlices cannot be read")
        return
    ours = discovery.targets(
        view.items(ENDPOINT_SLICES), config.discovery.port_name, credentials.scheme
    )
    others = find(view, searched, {target.node for target in ours}, config.accelerators)
    targets = [*named, *ours, *(other.target for other in others)]
    if not ours and (problem := view.problem(*(search.kind for search in searched))):
        fix = "Allow it in the ClusterRole, or correct `discovery.other_exporters`."
        yield Check("exporters", CheckStatus.FAILED, f"cannot look for others: {problem}", fix)
    if not targets:
        fix = (
            "Install the exporters, and see that exporter.gpuNodes matches your nodes. If their"
            " Service has another name or namespace, or you use a vendor's exporter with unusual"
            " labels, set `discovery` in the configuration file."
        )
        detail = f"none found by {config.discovery.selector}"
        yield Check("exporters", CheckStatus.FAILED, detail, fix)
        return
    yield from check_targets(targets, others, contexts, config, credentials)


def check_exporters(
    named: Sequence[Target], config: Config, credentials: Credentials
) -> Iterator[Check]:
    """Checks exporters when there is no cluster whose nodes they could be compared with."""
    contexts = [NodeContext(Node(target.node)) for target in named if target.node]
    return check_targets(named, (), contexts, config, credentials)


def _probe(client: ApiClient, kind: Kind[Any], scope: WatchScope) -> _KindAccess:
    """Lists one object and opens a watch, since each verb is granted apart."""
    for version in kind.versions:
        path = kind.path(version, scope.namespace)
        try:
            client.get(path, {"limit": "1"}, _TIMEOUT_SECONDS)
            nothing = {"watch": "true", "fieldSelector": "metadata.name=-"}
            with client.stream(path, nothing, _TIMEOUT_SECONDS):
                return _KindAccess(served=True)
        except ApiError as error:
            if not (kind.optional and client.lacks(kind.api_path(version), error)):
                return _KindAccess(served=True, status=error.status, message=str(error))
    return _KindAccess(served=False)


def _permissions(access: dict[Kind[Any], _KindAccess]) -> Iterator[Check]:
    lacking = [k for k in access if k.supplementary and access[k].status != HTTPStatus.OK]
    needed = (kind for kind in access if kind not in lacking)
    by_status = group_by(needed, lambda kind: access[kind].status)
    allowed = [kind for kind in by_status.pop(HTTPStatus.OK, []) if access[kind].served]
    if not by_status and not lacking:
        yield Check("RBAC", CheckStatus.OK, f"it can list and watch all {len(allowed)} kinds here")
    for status, kinds in by_status.items():
        names, message = ", ".join(kind.resource for kind in kinds), access[kinds[0]].message
        if status == HTTPStatus.FORBIDDEN:
            fix = f"In a ClusterRole of this account, allow list and watch on {names}."
            yield Check("RBAC", CheckStatus.FAILED, message, fix)
        else:
            fix = "See `kubectl get apiservices`, and the scheduler's conversion webhook."
            yield Check("API server", CheckStatus.FAILED, f"{names}: {message}", fix)
    for status, kinds in group_by(lacking, lambda kind: access[kind].status).items():
        names = ", ".join(dict.fromkeys(kind.resource for kind in kinds))
        detail = f"answers that need {names} are not certain: {access[kinds[0]].message}"
        if status == HTTPStatus.FORBIDDEN:
            fix = f"Upgrade the chart, or in this account's role allow list and watch on {names}."
            yield Check("RBAC", CheckStatus.WARNING, detail, fix)
        else:
            yield Check("API server", CheckStatus.WARNING, detail, "Read the API server's log.")


def _definitions(access: dict[Kind[Any], _KindAccess]) -> Iterator[Check]:
    found = [
        adapter
        for adapter in ADAPTERS.values()
        if any(access[kind].served for kind in adapter.kinds)
    ]
    if not found:
        *others, last = (adapter.title for adapter in ADAPTERS.values())
        detail = f"none of {', '.join(others)} or {last} is served, so pods count by namespace"
        fix = "If you run one, install or upgrade its CRDs: see docs/reference/aggregator.md."
        yield Check("CRDs", CheckStatus.WARNING, detail, fix)
    for adapter in found:
        name = adapter.title
        absent = [
            f"{kind.resource} ({' or '.join(kind.versions)})"
            for kind in adapter.kinds
            if not access[kind].served and kind not in adapter.newer_kinds
        ]
        if absent:
            fix = f"Apply all of {name}'s CRDs, from the release that you run."
            yield Check("CRDs", CheckStatus.FAILED, f"{name} lacks {', '.join(absent)}", fix)
        else:
            yield Check("CRDs", CheckStatus.OK, f"{name}'s are installed")
