"""Each card in trouble, and each suspicion, with the pods, workloads and queues that it hurts."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from gputally.analysis.incidents import suspicions
from gputally.analysis.incidents.suspicions import Rank, Suspected, WorkloadHistory
from gputally.analysis.ledger.node_ledger import NodeLedger
from gputally.config.settings import Suspicion as Settings
from gputally.model.cluster import WorkloadId
from gputally.model.fleet import HANG, CardRef, HurtPod, Incident, WorkloadRow
from gputally.model.grouping import group_by
from gputally.model.health import Action, CardHealth, Fault, Finding, Verdict
from gputally.model.objects import Key
from gputally.sharing.known_modes import is_whole_card

Watches = Mapping[WorkloadId, WorkloadHistory]

_UNSEEN = "The card was out of service when it was last read, and cannot be read now"
_WITHHELD = "withheld"
_WITHHELD_MESSAGE = "The device plugin does not offer this card: restart it once the card is well"


class WorkloadsByPod:
    def __init__(self, workloads: Iterable[WorkloadRow]) -> None:
        self._by_pod = {(row.namespace, pod.name): row for row in workloads for pod in row.pods}
        self._ids = {
            pod: WorkloadId(r.namespace, r.kind, r.name) for pod, r in self._by_pod.items()
        }
        self.workloads = set(self._ids.values())

    def workload_id(self, pod: Key) -> WorkloadId | None:
        return self._ids.get(pod)

    def of(self, pods: Iterable[Key]) -> tuple[tuple[HurtPod, ...], tuple[WorkloadRow, ...]]:
        rows = {pod: self._by_pod[pod] for pod in sorted(set(pods)) if pod in self._by_pod}
        hurt = tuple(HurtPod(*pod, row.name, row.kind) for pod, row in rows.items())
        return hurt, tuple({self.workload_id(pod): row for pod, row in rows.items()}.values())


def card_incidents(ledger: NodeLedger, workloads_by_pod: WorkloadsByPod) -> Iterator[Incident]:
    report, node = ledger.report, ledger.context.node.name
    health = {card_health.uuid: card_health for card_health in report.health} if report else {}
    troubled = {uuid for uuid, card_health in health.items() if card_health.findings}
    troubled |= ledger.memory.out_of_service | ledger.supply.withheld_cards
    for card in (card for card in ledger.cards if card.uuid in troubled):
        own = health.get(card.uuid, CardHealth(card.uuid, None))
        findings = [
            f for f in own.findings if (f.verdict, f.action) != (Verdict.HEALTHY, Action.NONE)
        ]
        evidence = [f"{finding.reason}: {finding.message}" for finding in own.findings]
        if own.verdict is None and card.uuid in ledger.memory.out_of_service:
            findings.append(
                Finding("last_seen_failed", Verdict.FAILED, Fault.NONE, Action.NONE, _UNSEEN, 0)
            )
        withheld = card.uuid in ledger.supply.withheld_cards
        if withheld:
            evidence.append("the device plugin withholds it")
            latest = sorted(own.xids, key=lambda xid: -xid.last_seen)[:3]
            evidence += [f"it has had Xid {xid.code}" for xid in latest]
            if not findings or findings[0].verdict == Verdict.HEALTHY:
                judgement = (Verdict.DEGRADED, Fault.DRIVER, Action.NONE, _WITHHELD_MESSAGE)
                findings.insert(
                    0, Finding(_WITHHELD, *judgement, max(0, ledger.memory.short_since or 0))
                )
        if not findings:
            continue
        worst = findings[0]
        on_card = [e.pod for e in ledger.entries if e.pod and e.card.uuid == card.uuid]
        on_card += (
            [h.holder.pod_key for h in report.holdings if h.uuid == card.uuid] if report else []
        )
        if worst.fault == Fault.APPLICATION and all(finding.holder for finding in findings):
            on_card = [finding.holder.pod_key for finding in findings if finding.holder]
        # A pod of the same name may have started on another node since.
        on_card = [pod.key for pod in ledger.context.pods if pod.key in on_card]
        seen = ledger.context.cards_by_uuid.get(card.uuid)
        yield Incident(
            f"{node}/{card.uuid}",
            False,
            worst.reason,
            worst.verdict,
            worst.fault,
            worst.action,
            worst.message,
            worst.since or None,
            tuple(dict.fromkeys(evidence)),
            (CardRef(node, seen.index if seen else None, card.uuid),),
            *workloads_by_pod.of(on_card),
        )


def suspicions_step(
    watches: Watches,
    ledgers: Sequence[NodeLedger],
    workloads_by_pod: WorkloadsByPod,
    settings: Settings,
    now: float,
) -> tuple[Watches, list[Incident]]:
    held = (rank for ledger in ledgers for rank in _ranks(ledger))
    # A workload that cannot be read now keeps its power levels, and loses its clocks.
    after = {
        w: WorkloadHistory(watch.peak_watts)
        for w, watch in watches.items()
        if w in workloads_by_pod.workloads
    }
    incidents = []
    for workload, members in group_by(
        held, lambda pair: workloads_by_pod.workload_id(pair[0])
    ).items():
        ranks = list({rank.card.uuid: rank for _, rank in members}.values())
        # A Deployment's replicas do not wait for one another.
        if workload is None or workload.kind == "Deployment" or len(ranks) < 2:
            continue
        after[workload], found = suspicions.step(
            watches.get(workload, WorkloadHistory()), ranks, settings, now
        )
        for suspect in found:
            pods = [p for p, rank in members if suspect.reason == HANG or rank in suspect.suspects]
            incidents.append(_suspected(suspect, workload, pods, workloads_by_pod))
    return after, incidents


def _ranks(ledger: NodeLedger) -> Iterator[tuple[Key, Rank]]:
    report = ledger.report
    if report is None:
        return
    findings = {
        card_health.uuid: tuple(f.reason for f in card_health.findings)
        for card_health in report.health
        if card_health.findings
    }
    for holding in ledger.holdings:
        given, card = holding.allocation, ledger.read_cards.get(holding.uuid)
        if card and given and is_whole_card(given):
            yield holding.holder.pod_key, Rank(report.node, card, findings.get(card.uuid, ()))


def _suspected(
    suspect: Suspected, workload: WorkloadId, pods: list[Key], workloads_by_pod: WorkloadsByPod
) -> Incident:
    cards = tuple(CardRef(rank.node, rank.card.index, rank.card.uuid) for rank in suspect.suspects)
    hang = suspect.reason == HANG
    name = [suspect.reason, workload.namespace, workload.kind, workload.name]
    return Incident(
        "/".join(name if hang else [*name, cards[0].uuid]),
        True,
        suspect.reason,
        None,
        None,
        Action.NONE,
        "The workload may be hung" if hang else "One GPU may be holding the workload back",
        suspect.since,
        suspect.evidence,
        cards,
        *workloads_by_pod.of(pods),
    )
