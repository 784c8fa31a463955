"""The ledger by workload, by namespace and by node."""

from collections.abc import Iterator, Sequence

from msgspec.structs import asdict, astuple

from gputally.analysis.ledger import totals
from gputally.analysis.ledger.node_ledger import NodeLedger
from gputally.analysis.ledger.totals import PodLedger
from gputally.analysis.waiting.waits import Wait
from gputally.model.cluster import Cluster
from gputally.model.fleet import NamespaceRow, NodeRow, PodRow, WorkloadRow
from gputally.model.grouping import group_by
from gputally.model.objects import Pod
from gputally.model.polls import Polls
from gputally.model.reasons import RANK


def workload_rows(
    cluster: Cluster, ledger: PodLedger, waits: Sequence[Wait]
) -> Iterator[WorkloadRow]:
    pods_of = group_by(ledger.pods, lambda pod: cluster.workloads[pod.key])
    waits_of = group_by((w for w in waits if w.submission.counted), lambda w: w.submission.workload)
    submissions = (
        submission for schedule in cluster.schedules for submission in schedule.submissions
    )
    holding_quota = group_by(
        (submission for submission in submissions if submission.reserved), lambda s: s.workload
    )
    podless = (
        w
        for w, own in holding_quota.items()
        if not any(submission.placed_pods for submission in own)
    )
    for workload in sorted({*pods_of, *waits_of, *podless}, key=astuple):
        members, own_waits = pods_of.get(workload, ()), waits_of.get(workload, ())
        pods = tuple([_pod(pod, cluster, ledger) for pod in members])
        reserving = holding_quota.get(workload, ())
        own = [*[wait.submission for wait in own_waits], *reserving]
        queues = {queue for pod in pods for queue in pod.queues} | {
            submission.queue for submission in own
        }
        yield WorkloadRow(
            **asdict(ledger.sums([pod.key for pod in members])),
            namespace=workload.namespace,
            name=workload.name,
            kind=workload.kind,
            queues=tuple(sorted(queues)),
            pending=any(submission.pending for submission in own),
            waiting=bool(own_waits),
            reason=min([w.reason for w in own_waits], key=RANK.__getitem__, default=None),
            holds_quota=bool(reserving),
            pods=pods,
            certain=all(wait.certain for wait in own_waits) if own_waits else None,
        )


def _pod(pod: Pod, cluster: Cluster, ledger: PodLedger) -> PodRow:
    cards = {entry.card.uuid for entry in ledger.entries.get(pod.key, ())} - {""}
    queues = [
        member.queue for schedule in cluster.schedules if (member := schedule.members.get(pod.key))
    ]
    return PodRow(pod.name, pod.node, tuple(sorted(cards)), tuple(queues))


def namespace_rows(ledger: PodLedger) -> Iterator[NamespaceRow]:
    for name, pods in group_by((pod.key for pod in ledger.pods), lambda key: key[0]).items():
        yield NamespaceRow(**asdict(ledger.sums(pods)), name=name)


def node_row(ledger: NodeLedger, pool: str, price: float | None, polls: Polls | None) -> NodeRow:
    node, supply = ledger.context.node, ledger.supply
    up, message = None, ""
    if polls is not None:
        up = node.name in polls.reports
        message = "" if up else polls.failures.get(node.name, "no exporter was found on this node")
    return NodeRow(
        **asdict(totals.of_nodes([ledger], price)),
        name=node.name,
        pool=pool,
        models=tuple(sorted({card.model for card in ledger.cards})),
        gpus=len(ledger.cards),
        ready=node.ready,
        cordoned=node.cordoned,
        advertised_gpus=supply.advertised,
        allocatable_gpus=supply.allocatable,
        withheld_gpus=None if supply.advertised is None else totals.rounded(supply.withheld),
        exporter_up=up,
        exporter_message=message,
        other_exporter=ledger.report.other_exporter if ledger.report else "",
    )
