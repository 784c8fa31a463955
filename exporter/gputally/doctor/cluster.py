"""Checks of what an aggregator needs. They list no pods, so they fit in its pod's memory."""

import asyncio
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from http import HTTPStatus
from typing import Any

from msgspec import Struct

from gputally.access.client import Credentials
from gputally.aggregator import discovery
from gputally.aggregator.discovery import ENDPOINT_SLICES, Target
from gputally.aggregator.polling import Poller
from gputally.config.settings import Discovery
from gputally.doctor.checks import Check, CheckStatus
from gputally.kube.client import ApiClient, ApiError
from gputally.kube.dra import SLICES
from gputally.kube.kinds import Kind
from gputally.kube.nodes import NODES
from gputally.kube.views import list_once
from gputally.kube.watch import EVERYWHERE, WatchScope
from gputally.model.grouping import group_by
from gputally.model.polls import Polls
from gputally.model.report import NodeReport
from gputally.model.sources import Source
from gputally.model.text import join_names, plural
from gputally.schedulers.assembly import KINDS
from gputally.schedulers.registry import ADAPTERS
from gputally.sharing.inventory import inventory
from gputally.sharing.node_context import node_contexts

_TIMEOUT_SECONDS = 5

# The keys are parts of a failure's message. One lacks its first letter, which has either case.
_EXPORTER_FIXES = {
    "token": "Give --exporter-token-file the exporters' token.",
    "ertificate": "Give --exporter-ca-file, and the certificate's name in --exporter-server-name.",
    "reports for": "Set each exporter's --node-name to its node's name.",
    "has version": "Run the same release everywhere.",
}
_UNREACHABLE = (
    "Read its log, and check NetworkPolicies. If it serves TLS, give --exporter-ca-file. Pod"
    " addresses seldom answer outside the cluster: run this in the aggregator's pod."
)


class _KindAccess(Struct, frozen=True):
    served: bool
    status: int = HTTPStatus.OK
    message: str = ""


def check_cluster(
    client: ApiClient, settings: Discovery, urls: Sequence[str], credentials: Credentials
) -> Iterator[Check]:
    scopes: dict[Kind[Any], WatchScope] = dict.fromkeys(KINDS, EVERYWHERE)
    if not urls:
        scopes[ENDPOINT_SLICES] = discovery.scope(settings)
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
    wanted = {kind: scopes[kind] for kind in (NODES, SLICES, ENDPOINT_SLICES) if kind in scopes}
    listings = list_once(client, wanted)
    targets = [Target(url) for url in urls]
    if not urls and listings[ENDPOINT_SLICES].problem:
        yield Check("exporters", CheckStatus.SKIPPED, "their EndpointSlices cannot be read")
        return
    if not urls:
        slices = listings[ENDPOINT_SLICES].items
        targets = discovery.targets(slices, settings.port_name, credentials.scheme)
    if not targets:
        fix = (
            "Install the exporters, and see that exporter.gpuNodes matches your nodes. If their"
            " Service has another name or namespace, set `discovery` in the configuration file."
        )
        yield Check("exporters", CheckStatus.FAILED, f"none found by {settings.selector}", fix)
        return
    contexts = node_contexts(listings[NODES].items, (), listings[SLICES].items, {})
    gpu_nodes = [context.node.name for context in contexts if inventory(context)]
    yield from _exporters(targets, gpu_nodes, credentials)


def check_exporters(urls: Sequence[str], credentials: Credentials) -> Iterator[Check]:
    """Checks exporters when there is no cluster whose nodes they could be compared with."""
    return _exporters([Target(url) for url in urls], (), credentials)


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


def _exporters(
    targets: Sequence[Target], gpu_nodes: Sequence[str], credentials: Credentials
) -> Iterator[Check]:
    async def poll() -> Polls:
        async with Poller(_TIMEOUT_SECONDS, credentials) as poller:
            return await poller.poll(targets)

    polls = asyncio.run(poll())
    if polls.reports:
        yield Check("exporters", CheckStatus.OK, f"{len(polls.reports)} of {len(targets)} report")
    for fix, nodes in group_by(polls.failures, lambda node: _fix_for(polls.failures[node])).items():
        yield Check(
            "exporters", CheckStatus.FAILED, f"{join_names(nodes)}: {polls.failures[nodes[0]]}", fix
        )
    if without_exporter := sorted({*gpu_nodes} - polls.reports.keys() - polls.failures.keys()):
        detail = (
            f"none on {plural(len(without_exporter), 'GPU node')}: {join_names(without_exporter)}"
        )
        fix = "Compare exporter.gpuNodes with their labels, and see whether its pod is Pending."
        yield Check("exporters", CheckStatus.FAILED, detail, fix)
    down = [(node, source) for node, report in polls.reports.items() for source in _faults(report)]
    for name, alike in group_by(down, lambda fault: fault[1].name).items():
        detail = (
            f"{name} is down on {join_names([node for node, _ in alike])}: {alike[0][1].message}"
        )
        yield Check(
            "exporters", CheckStatus.FAILED, detail, "Run `gputally doctor node` in its pod."
        )


def _faults(report: NodeReport) -> list[Source]:
    down = {source.name: source for source in report.sources if not source.up}
    excused = {"kernel_log"}  # it is optional
    if "nvml" in down:
        excused.add("processes")  # NVML lists them, so this is the same fault
    if report.nvml_released:
        excused.add("nvml")
    return [source for name, source in down.items() if name not in excused]


def _fix_for(failure: str) -> str:
    return next((fix for sign, fix in _EXPORTER_FIXES.items() if sign in failure), _UNREACHABLE)
