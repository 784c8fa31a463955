"""Polls the exporters once, ours and other projects', and says what each failure needs."""

import asyncio
from collections.abc import Iterator, Mapping, Sequence

from gputally.access.client import Credentials
from gputally.aggregator.discovery import Target
from gputally.aggregator.other_exporters import node_reports
from gputally.aggregator.other_exporters.discovery import FoundExporter
from gputally.aggregator.other_exporters.known_formats import FORMATS
from gputally.aggregator.polling import Answers, Poller
from gputally.config.settings import Config
from gputally.doctor.checks import Check, CheckStatus
from gputally.model.devices import Card, Reading
from gputally.model.grouping import group_by
from gputally.model.report import NodeReport
from gputally.model.sources import Source
from gputally.model.text import join_names, plural
from gputally.sharing.inventory import inventory
from gputally.sharing.node_context import NodeContext
from gputally.vendors.cluster_vendors import BUILT_IN

_TIMEOUT_SECONDS = 5

# The keys are parts of a failure's message. One lacks its first letter, which has either case.
_EXPORTER_FIXES = {
    "token": "Give --exporter-token-file the exporters' token.",
    "ertificate": "Give --exporter-ca-file, and the certificate's name in --exporter-server-name.",
    "reports for": "Set each exporter's --node-name to its node's name.",
    "has version": "Run the same release everywhere.",
    "not a node report": "If it is a vendor's exporter, name it with --exporter NODE=URL.",
}
_UNREACHABLE = (
    "Read its log, and check NetworkPolicies. If it serves TLS, give --exporter-ca-file. Pod"
    " addresses seldom answer outside the cluster: run this in the aggregator's pod."
)
_FIXES_FOR_OTHERS = {
    "token": "Let it serve /metrics without a token: gputally sends none to others' exporters.",
    "no node of this name": "In --exporter NODE=URL, NODE is the name in `kubectl get nodes`.",
    "no series of a card": "Read its log: it answers even when it cannot read the driver.",
    "early build": "Upgrade it.",
}
_NO_ANSWER = ("cannot be reached", "did not answer")


def check_targets(
    targets: Sequence[Target],
    others: Sequence[FoundExporter],
    contexts: Sequence[NodeContext],
    config: Config,
    credentials: Credentials,
) -> Iterator[Check]:
    async def poll() -> Answers:
        async with Poller(_TIMEOUT_SECONDS, credentials) as poller:
            return await poller.poll(targets)

    answers = asyncio.run(poll())
    _, polls = node_reports.step_nodes({}, answers, contexts, config, _TIMEOUT_SECONDS)
    by_node = {context.node.name: context for context in contexts}
    scraped = {target.node for target in targets if target.is_other}

    def fix_for(node: str) -> str:
        failure = polls.failures[node]
        if node in scraped:
            return _fix_for_other(failure, by_node.get(node))
        return next((fix for sign, fix in _EXPORTER_FIXES.items() if sign in failure), _UNREACHABLE)

    if polls.reports:
        yield Check("exporters", CheckStatus.OK, f"{len(polls.reports)} of {answers.asked} report")
    yield from _found(others)
    yield from _other_exporters(polls.reports)
    for fix, nodes in group_by(sorted(polls.failures), fix_for).items():
        names = join_names(nodes)
        if len({polls.failures[node] for node in nodes}) > 1:
            names += f" fail. {nodes[0]}"
        yield Check("exporters", CheckStatus.FAILED, f"{names}: {polls.failures[nodes[0]]}", fix)
    gpu_nodes = [name for name, context in by_node.items() if inventory(context)]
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


def _found(others: Sequence[FoundExporter]) -> Iterator[Check]:
    by_search = group_by(others, lambda found: (found.search.where, found.namespace))
    for (where, namespace), found in by_search.items():
        what = f"Services with {where.services}" if where.services else f"pods with {where.pods}"
        detail = f"{what} in namespace {namespace} serve {plural(len(found), 'GPU node')}"
        yield Check("exporters", CheckStatus.OK, detail)


def _other_exporters(reports: Mapping[str, NodeReport]) -> Iterator[Check]:
    by_name = group_by(reports.values(), lambda report: report.other_exporter)
    by_name.pop("", None)
    for name, own in by_name.items():
        cards = sum(len(report.cards) for report in own)
        detail = f"it is read on {join_names(report.node for report in own)}"
        yield Check(name, CheckStatus.OK, f"{detail}, with {plural(cards, 'GPU')}")
        if blind := [report.node for report in own if not all(map(_has_activity, report.cards))]:
            detail = f"some cards of {join_names(blind)} have no current utilisation"
            fix = (
                "Their holders stay unmeasured. See that its list of metrics has utilisation, that"
                " its log shows no failed reading, and that the node's clock is right."
            )
            yield Check(name, CheckStatus.WARNING, detail, fix)


def _has_activity(card: Card) -> bool:
    if card.instances:
        return all(Reading.GRAPHICS_ENGINE_ACTIVE in part.readings for part in card.instances)
    return Reading.UTILIZATION in card.readings


def _fix_for_other(failure: str, context: NodeContext | None) -> str:
    if not any(sign in failure for sign in _NO_ANSWER):
        fixes = (fix for sign, fix in _FIXES_FOR_OTHERS.items() if sign in failure)
        return next(fixes, "See that the address and port are those of the exporter's /metrics.")
    # An exporter that does not answer shows no names, so its node's cards say which it is.
    vendor = context.vendor if context and inventory(context) else None
    obstacles = (
        known.usual_obstacle
        for known in FORMATS
        if vendor in (None, BUILT_IN.of_resource(known.card_resource))
    )
    outside = "Pod addresses seldom answer outside the cluster: run this in the aggregator's pod."
    return " ".join((*obstacles, outside))
