"""A pool's named conditions, and the status that follows from them."""

from collections.abc import Iterator, Mapping, Sequence

from msgspec import Struct

from gputally.analysis.ledger.node_ledger import NodeLedger
from gputally.analysis.rows.queue_nodes import QueueNodes
from gputally.model.cluster import Queue, Quota, Scheduler
from gputally.model.fleet import ConditionRow, PoolStatus
from gputally.model.grouping import group_by
from gputally.model.hardware import NodeReason
from gputally.model.pool_schedulers import SCHEDULERS_WITHOUT_QUEUES
from gputally.model.text import join_names, number, plural

_NEW_NODE_SECONDS = 900


class PoolCondition(Struct, frozen=True):
    name: str
    ok: bool | None  # None where it cannot be told
    message: str
    culprits: tuple[NodeLedger, ...] = ()
    changed_at: float | None = None  # where the objects say


class PoolConditionInputs(Struct, frozen=True):
    """Of the whole cluster."""

    queues: Sequence[Queue]
    every_scheduler_read: bool
    queue_nodes: QueueNodes
    healthy_cards: Mapping[str, float]  # by pool
    exporters_asked: bool
    node_pool_labels: Mapping[str, str]  # by scheduler


def checks(
    pool: str, members: Sequence[NodeLedger], schedulers: Sequence[str], facts: PoolConditionInputs
) -> Iterator[PoolCondition]:
    if not members:
        yield PoolCondition("HasNodes", False, "No GPU node matches its selector.")
        return
    nodes = [member.context.node for member in members]
    first_joined = min(filter(None, (node.created for node in nodes)), default=None)
    yield PoolCondition(
        "HasNodes", True, f"It has {plural(len(nodes), 'GPU node')}.", (), first_joined
    )
    down = [member for member in members if not member.context.node.ready]
    moments = [t for member in down or members if (t := member.context.node.ready_changed_at)]
    check = _of_nodes("NodesReady", down, "Every node is ready.", "Not ready")
    yield PoolCondition(
        check.name,
        check.ok,
        check.message,
        check.culprits,
        (min if down else max)(moments, default=None),
    )
    yield _advertised(members)
    yield _gpus_usable(members)
    silent = [ledger for ledger in members if not _reports_cards(ledger)]
    if facts.exporters_asked:
        yield _of_nodes(
            "ExportersReporting", silent, "Every node reports.", "No cards are reported by"
        )
    else:
        yield PoolCondition("ExportersReporting", None, "No exporter is asked.")
    yield _drivers(members)
    yield _labels(members, schedulers, facts)
    yield _guarantees(pool, facts)


def _of_nodes(name: str, culprits: Sequence[NodeLedger], well: str, ill: str) -> PoolCondition:
    names = join_names(member.context.node.name for member in culprits)
    return PoolCondition(
        name, not culprits, f"{ill}: {names}." if culprits else well, tuple(culprits)
    )


def _reports_cards(ledger: NodeLedger) -> bool:
    """A failed driver is another condition's concern, and maintenance is no fault."""
    report = ledger.report
    if report is None:
        return False
    return report.reads_cards or report.driver_failed or report.nvml_released


def _lent_out(ledger: NodeLedger) -> bool:
    """A node whose cards have all gone to virtual machines lists none, and is not broken."""
    count = ledger.report.card_count if ledger.report else None
    return count is not None and count.all_lent_out


def _gpus_usable(members: Sequence[NodeLedger]) -> PoolCondition:
    name = "GpusUsable"
    if dead := [ledger for ledger in members if not (ledger.has_usable_card or _lent_out(ledger))]:
        return _of_nodes(name, dead, "", "The driver or every card has failed on")
    if not all(ledger.report and ledger.report.reads_cards for ledger in members):
        return PoolCondition(name, None, "The driver of some node is not being read.")
    return PoolCondition(name, True, "Every node has a driver that answers and a card in service.")


def _advertised(members: Sequence[NodeLedger]) -> PoolCondition:
    short = [
        member
        for member in members
        if member.supply.withheld
        or _misses_a_card(member)
        or (member.supply.advertised is None and not member.context.dra_devices)
    ]
    return _of_nodes(
        "CardsAdvertised", short, "Every card is advertised.", "Cards are not advertised on"
    )


def _misses_a_card(ledger: NodeLedger) -> bool:
    """The driver does not list such a card, so the device plugin does not know of it either."""
    findings = ledger.report.node_findings if ledger.report else ()
    return any(finding.reason == NodeReason.GPU_MISSING for finding in findings)


def _drivers(members: Sequence[NodeLedger]) -> PoolCondition:
    def version(ledger: NodeLedger) -> str:
        context = ledger.context
        labelled = context.node.labels.get(context.vendor.driver_version_label, "")
        return (ledger.report.driver.version if ledger.report else "") or labelled

    groups = group_by(filter(version, members), version)
    if len(groups) <= 1:
        message = (
            f"The driver is {join_names(groups)}." if groups else "No driver version is known."
        )
        return PoolCondition("DriverVersionsAgree", bool(groups) or None, message)
    ranked = sorted(groups.items(), key=lambda pair: (-len(pair[1]), pair[0]))
    parts = (
        f"{name} on {join_names(n.context.node.name for n in nodes)}" for name, nodes in ranked
    )
    odd = tuple(node for _, nodes in ranked[1:] for node in nodes)
    return PoolCondition("DriverVersionsAgree", False, f"Drivers differ: {'; '.join(parts)}.", odd)


def _labels(
    members: Sequence[NodeLedger], schedulers: Sequence[str], facts: PoolConditionInputs
) -> PoolCondition:
    name = "SchedulerLabelsMatch"
    for owner, label in facts.node_pool_labels.items():
        values = {member.context.node.labels.get(label) for member in members}
        if len(values) > 1 and (not schedulers or owner in schedulers):
            shown = join_names(sorted(value or "unset" for value in values))
            return PoolCondition(name, False, f"Its nodes disagree on {label}: {shown}.")
    named = [scheduler for scheduler in schedulers if scheduler != Scheduler.NONE]
    reaches = [_reach(name, members, scheduler, facts) for scheduler in named]
    if not_holding := [reach for reach in reaches if not reach.ok]:
        return min(not_holding, key=lambda reach: reach.ok is None)
    message = " ".join(reach.message for reach in reaches)
    return PoolCondition(name, True, message or "Its nodes' scheduler labels agree.")


def _reach(
    name: str, members: Sequence[NodeLedger], scheduler: str, facts: PoolConditionInputs
) -> PoolCondition:
    """Says whether that scheduler can use every node."""
    if scheduler in SCHEDULERS_WITHOUT_QUEUES:
        registers = ((member, member.context.register) for member in members)
        return _of_nodes(
            name,
            [
                member
                for member, register in registers
                if not register or register.mode != scheduler
            ],
            f"Every node's cards are registered with {scheduler}.",
            f"No card is registered with {scheduler} on",
        )
    if not facts.every_scheduler_read:
        return PoolCondition(name, None, "Not every scheduler can be read.")
    quotas = (q for queue in facts.queues if queue.id.scheduler == scheduler for q in queue.quotas)
    reached = {node for nodes in {facts.queue_nodes.nodes(q) for q in quotas} for node in nodes}
    outside = [member for member in members if member.context.node.name not in reached]
    return _of_nodes(
        name,
        outside,
        f"Queues of {scheduler} can use every node.",
        f"No queue of {scheduler} can use",
    )


def _guarantees(pool: str, facts: PoolConditionInputs) -> PoolCondition:
    """A quota that spans several pools is held against them together."""
    name = "GuaranteesFit"
    parents = {(queue.id.scheduler, queue.parent) for queue in facts.queues}
    leaves = (queue for queue in facts.queues if (queue.id.scheduler, queue.id.name) not in parents)
    for scheduler, queues in group_by(leaves, lambda queue: queue.id.scheduler).items():
        quotas: list[Quota] = [q for queue in queues for q in queue.quotas if q.guarantee]
        spans = group_by(quotas, facts.queue_nodes.pools)
        for span in sorted((span for span in spans if pool in span), key=sorted):
            promised = sum(
                q.guarantee or 0 for s, own in spans.items() if s and s <= span for q in own
            )
            healthy = sum(facts.healthy_cards[name] for name in span)
            if promised > healthy + 1e-6:
                return PoolCondition(
                    name,
                    False,
                    f"Queues of {scheduler} are guaranteed {plural(promised, 'GPU')} in"
                    f" {join_names(sorted(span))}, where {number(healthy)} are healthy.",
                )
    if not facts.every_scheduler_read:
        return PoolCondition(name, None, "Not every scheduler can be read.")
    return PoolCondition(name, True, "Its queues' guarantees fit its healthy cards.")


def stamped(check: PoolCondition, before: ConditionRow | None, now: float) -> ConditionRow:
    if before and before.ok == check.ok:
        return ConditionRow(
            check.name, check.ok, check.message, before.changed_at, before.or_earlier
        )
    at_first_look = before is None and check.changed_at is None
    changed_at = check.changed_at if before is None and check.changed_at else now
    return ConditionRow(check.name, check.ok, check.message, changed_at, at_first_look)


def status(found: Sequence[PoolCondition], now: float) -> PoolStatus:
    """It is preparing while it has no nodes, or all that is wrong is with nodes that are new."""

    def is_new(ledger: NodeLedger) -> bool:
        created = ledger.context.node.created
        return created is not None and now - created < _NEW_NODE_SECONDS

    failing = [condition for condition in found if condition.ok is False]
    if not failing:
        return PoolStatus.READY
    settling = all(
        c.name == "HasNodes" or (c.culprits and all(map(is_new, c.culprits))) for c in failing
    )
    return PoolStatus.PREPARING if settling else PoolStatus.DEGRADED
