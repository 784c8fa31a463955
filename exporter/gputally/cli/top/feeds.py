"""Frames from a cluster or from one exporter. A read that fails raises UserError."""

import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from email.utils import parsedate_to_datetime
from http import HTTPStatus
from typing import Any, Protocol

import urllib3
from msgspec.structs import replace

from gputally.analysis.join import Joined
from gputally.cli.server_client import NotAnAggregatorError, ServerClient
from gputally.cli.top import rows
from gputally.cli.top.rows import MOST_NODES, Frame
from gputally.model.cards import CardRow
from gputally.model.errors import UserError
from gputally.model.fleet import COLLECTIONS, Incident, NodeRow, Page, PoolRow, WorkloadRow, page_of
from gputally.model.report import BadReportError, NodeReport, decode_report
from gputally.presentation import cards as card_columns
from gputally.presentation.filters import RowSelection
from gputally.presentation.ledger import present_states
from gputally.presentation.names import workload_name

FrameFeed = Callable[[], Frame]

_CLOCK_TOLERANCE_SECONDS = 5


class _RowReader(Protocol):
    def collection(self, name: str) -> Page[Any]: ...

    def cards(self, nodes: Sequence[NodeRow], everywhere: bool) -> Sequence[CardRow]: ...


class _ServerRows:
    def __init__(self, server: ServerClient) -> None:
        self._server = server

    def collection(self, name: str) -> Page[Any]:
        return self._server.page(name, COLLECTIONS[name])

    def cards(self, nodes: Sequence[NodeRow], everywhere: bool) -> Sequence[CardRow]:
        queries = [{"node": node.name} for node in nodes]
        if everywhere:
            queries = [{}]
        elif len(nodes) > MOST_NODES:
            queries = [{"pool": pool} for pool in sorted({node.pool for node in nodes})]
        pages = (self._server.page("cards", CardRow, **query) for query in queries)
        names = {node.name for node in nodes}
        return [card for page in pages for card in page.items if card.node in names]


class _JoinedRows:
    def __init__(self, joined: Joined) -> None:
        self._joined = joined

    def collection(self, name: str) -> Page[Any]:
        return page_of(self._joined.fleet, getattr(self._joined.fleet.accounts, name))

    def cards(self, nodes: Sequence[NodeRow], everywhere: bool) -> Sequence[CardRow]:
        return [card for node in nodes for card in self._joined.cards(node)]


def of_cluster(joined: Joined, selection: RowSelection, every_card: bool) -> Frame:
    return _frame(_JoinedRows(joined), selection, every_card)


def _frame(reader: _RowReader, selection: RowSelection, every_card: bool) -> Frame:
    """The filters narrow the nodes first, so that only the cards of a few are ever asked for."""
    page: Page[NodeRow] = reader.collection("nodes")
    scope = [
        node
        for node in page.items
        if selection.allows("node", [node.name]) and selection.allows("pool", [node.pool])
    ]
    nodes = [node for node in scope if selection.allows("state", present_states(node.states))]
    workloads = None
    if selection.filters_by("namespace") or not page.use_measured:
        workloads = _workloads_by_node(reader.collection("workloads").items, selection)
        nodes = [
            node
            for node in nodes
            if node.name in workloads or not selection.filters_by("namespace")
        ]
    taken_at = page.taken_at - (page.view_age_seconds or 0)
    frame = Frame(
        taken_at,
        page.simulated,
        page.sources,
        summed_nodes=scope,
        workloads_by_node=workloads,
        unknown_resources=page.unknown_resources,
    )
    if page.use_measured:
        frame = replace(
            frame, node_faults=_node_faults(reader.collection("incidents").items, nodes)
        )
    if not every_card and not page.use_measured:
        remark = "Use is unmeasured: no exporter was read. An aggregator (--server) has it."
        return replace(frame, nodes=nodes, remark=remark)
    if not every_card and len(nodes) > MOST_NODES:
        remark = f"For cards, narrow to {MOST_NODES} nodes with --node, --pool, --state or -n."
        return replace(frame, nodes=nodes, remark=remark)
    cards = rows.of_ledger(reader.cards(nodes, everywhere=len(nodes) == len(page.items)))
    return replace(frame, cards=selection.matching(cards, card_columns.FILTERS))


def _node_faults(incidents: Sequence[Incident], nodes: Sequence[NodeRow]) -> list[str]:
    shown = {node.name for node in nodes}
    return [
        rows.node_fault(
            incident.part.node,
            incident.message,
            [workload_name(workload) for workload in incident.workloads],
        )
        for incident in incidents
        if incident.part and incident.part.node in shown
    ]


def _workloads_by_node(
    workloads: Sequence[WorkloadRow], selection: RowSelection
) -> dict[str, list[str]]:
    found = defaultdict(list)
    for workload in workloads:
        if selection.allows("namespace", [workload.namespace]):
            for node in {pod.node for pod in workload.pods}:
                found[node].append(workload_name(workload))
    return dict(found)


def of_node(report: NodeReport, selection: RowSelection, with_processes: bool) -> Frame:
    if flag := next(filter(selection.filters_by, ("pool", "state")), None):
        raise UserError(f"--{flag} needs a cluster or an aggregator: one node keeps no ledger")
    cards = selection.matching(rows.of_report(report, with_processes), card_columns.FILTERS)
    faults = rows.faults_of_report(report) if selection.allows("node", [report.node]) else []
    return Frame(report.taken_at, report.simulated, report.sources, cards, node_faults=faults)


def of_server(server: ServerClient, selection: RowSelection, every_card: bool) -> FrameFeed:
    """The server may be an aggregator or an exporter."""
    reply = server.get("node")
    if reply.status in (HTTPStatus.OK, HTTPStatus.SERVICE_UNAVAILABLE):
        return lambda: _of_exporter(server, selection)
    return _AggregatorFeed(server, selection, every_card).read


def _of_exporter(server: ServerClient, selection: RowSelection) -> Frame:
    reply = server.get("node")
    if reply.status != HTTPStatus.OK:
        raise UserError(f"{server.url} has no current reading (status {reply.status})")
    try:
        report = decode_report(reply.data)
    except BadReportError as error:
        raise UserError(f"cannot use {server.url}: {error}") from None
    return _on_our_clock(of_node(report, selection, with_processes=bool(report.processes)), reply)


class _AggregatorFeed:
    def __init__(self, server: ServerClient, selection: RowSelection, every_card: bool) -> None:
        self._server, self._wanted, self._every_card = server, selection, every_card
        self._last: tuple[float, Frame] | None = None

    def read(self) -> Frame:
        """The pools are small, and tell whether there has been a cycle since the last read."""
        reply = self._server.get("pools")
        try:
            cycle = self._server.decode(reply, PoolRow).taken_at
        except NotAnAggregatorError:
            raise UserError(
                f"{self._server.url} does not answer as a gputally aggregator or exporter does"
                f" (status {reply.status})"
            ) from None
        if self._last is None or self._last[0] != cycle:
            frame = _frame(_ServerRows(self._server), self._wanted, self._every_card)
            self._last = cycle, _on_our_clock(frame, reply)
        return self._last[1]


def _on_our_clock(frame: Frame, reply: urllib3.BaseHTTPResponse) -> Frame:
    """A server whose clock is ahead would otherwise make old data look new."""
    try:
        skew = time.time() - parsedate_to_datetime(reply.headers.get("Date", "")).timestamp()
    except ValueError:
        return frame
    wrong = abs(skew) > _CLOCK_TOLERANCE_SECONDS
    return replace(frame, taken_at=frame.taken_at + skew) if wrong else frame
