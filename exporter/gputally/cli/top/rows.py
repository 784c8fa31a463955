"""What `top` shows. Its cards are the aggregator's, with room for what only a node knows."""

from collections.abc import Mapping, Sequence

import msgspec
from msgspec import Struct

from gputally.analysis.ledger import usage
from gputally.analysis.rows.cards import slice_row
from gputally.model.cards import CardRow, SliceRow
from gputally.model.devices import Card, Reading
from gputally.model.fleet import NodeRow
from gputally.model.grouping import group_by
from gputally.model.health import CardHealth, Finding
from gputally.model.maybe import total
from gputally.model.report import Holding, NodeReport, ProcessUse, Standing
from gputally.model.sources import Source
from gputally.model.text import join_names
from gputally.model.unknown_resources import UnknownResource
from gputally.vendors.known_vendors import model_name

MOST_NODES = 32  # Cards are listed for up to this many nodes. More nodes get one line container.


class PodUse(Struct, frozen=True):
    namespace: str
    pod: str
    allocated_gpus: float | None
    utilization: float | None  # This is a part of the whole card.
    memory_used_bytes: float | None
    workload: str | None = None
    idle_seconds: float | None = None
    at_least: bool = False


class ProcessRow(Struct, frozen=True):
    pid: int
    command: str
    namespace: str | None
    pod: str | None
    utilization: float | None
    memory_used_bytes: float | None


class TopCard(Struct, frozen=True):
    node: str
    pool: str | None
    gpu: int | None
    uuid: str
    model: str
    states: dict[str, float] | None  # This is None for a node alone, which keeps no ledger.
    certain: bool
    verdict: str | None
    findings: tuple[Finding, ...]
    utilization: float | None
    memory_used_bytes: float | None
    memory_total_bytes: float | None
    power_watts: float | None
    temperature_celsius: float | None
    slices: tuple[SliceRow, ...]
    holders: tuple[PodUse, ...]
    processes: tuple[ProcessRow, ...] | None = None  # This is None where they are not listed.


class Frame(Struct, frozen=True):
    """A frame is one reading. It has cards, or else nodes."""

    taken_at: float  # This is on this machine's clock.
    simulated: bool
    sources: tuple[Source, ...]
    cards: Sequence[TopCard] = ()
    nodes: Sequence[NodeRow] = ()
    summed_nodes: Sequence[NodeRow] = ()  # The bar at the top adds these up.
    workloads_by_node: Mapping[str, Sequence[str]] | None = None
    unknown_resources: Sequence[UnknownResource] = ()
    remark: str = ""
    node_faults: Sequence[str] = ()  # These tell of missing cards, and of RDMA ports in trouble.


def node_fault(node: str, message: str, jobs: Sequence[str]) -> str:
    return f"{node}: {message}." + (f" On its GPUs: {join_names(jobs)}." if jobs else "")


def faults_of_report(report: NodeReport) -> list[str]:
    pods = sorted({"/".join(held.holder.pod_key) for held in report.holdings if held.allocation})
    return [
        node_fault(report.node, finding.message, pods if finding.device else ())
        for finding in report.node_findings
    ]


def of_ledger(rows: Sequence[CardRow]) -> list[TopCard]:
    return msgspec.convert(rows, list[TopCard], from_attributes=True)


def of_report(report: NodeReport, with_processes: bool) -> list[TopCard]:
    return [_card(card, report, with_processes) for card in report.cards]


def _card(card: Card, report: NodeReport, with_processes: bool) -> TopCard:
    judged = next(
        (health for health in report.health if health.uuid == card.uuid),
        CardHealth(card.uuid, None),
    )
    holdings = (holding for holding in report.holdings if holding.uuid == card.uuid)
    pods = group_by(holdings, lambda holding: holding.holder.pod_key)
    processes = tuple(
        _process(process) for process in report.processes if process.uuid == card.uuid
    )
    # The host's part is measured only if the list of processes is there, and can be trusted.
    trusted = any(
        tally.uuid == card.uuid and tally.host.memory_bytes is not None for tally in report.tallies
    )
    used = usage.of_card(card)
    return TopCard(
        node=report.node,
        pool=None,
        gpu=card.index,
        uuid=card.uuid,
        model=model_name(card.name),
        states=None,
        certain=True,
        verdict=judged.verdict,
        findings=judged.findings,
        utilization=used.busy,
        memory_used_bytes=used.memory_bytes,
        memory_total_bytes=card.memory_bytes,
        power_watts=used.watts,
        temperature_celsius=card.readings.get(Reading.TEMPERATURE),
        slices=tuple(map(slice_row, card.instances)),
        holders=tuple(_pod(containers) for containers in pods.values()),
        processes=processes if processes or (with_processes and trusted) else None,
    )


def _pod(containers: Sequence[Holding]) -> PodUse:
    def share(holding: Holding) -> float | None:
        if holding.allocation:
            return holding.allocation.share
        return None if holding.standing == Standing.UNKNOWN else 0.0

    return PodUse(
        *containers[0].holder.pod_key,
        allocated_gpus=total(map(share, containers)),
        utilization=total(container.use.compute for container in containers),
        memory_used_bytes=total(container.use.memory_bytes for container in containers),
    )


def _process(process: ProcessUse) -> ProcessRow:
    namespace, pod = process.holder.pod_key if process.holder else (None, None)
    use = process.use
    return ProcessRow(process.pid, process.command, namespace, pod, use.compute, use.memory_bytes)
