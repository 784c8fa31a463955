"""What each workload waits for, where it runs and how much memory it takes there."""

from collections.abc import Iterator, Mapping, Sequence

from gputally.analysis.ledger.cluster_ledger import ClusterLedger
from gputally.analysis.ledger.node_ledger import NodeLedger
from gputally.analysis.ledger.totals import rounded
from gputally.analysis.rows import admissions
from gputally.analysis.rows.admissions import Admissions
from gputally.analysis.waiting.waiting_work import WaitingWork
from gputally.analysis.waiting.waits import Wait
from gputally.model.activity import Activity, CardMemory, CurrentWait, FaultyCard, NodeShare
from gputally.model.cluster import Cluster, WorkloadId
from gputally.model.fleet import Incident, WorkloadRow
from gputally.model.grouping import group_by
from gputally.model.objects import Key, Pod
from gputally.model.reasons import RANK


def step(
    before: Admissions,
    cluster: Cluster,
    ledger: ClusterLedger,
    waiting: WaitingWork,
    workloads: Sequence[WorkloadRow],
    incidents: Sequence[Incident],
) -> tuple[Admissions, Activity]:
    after = admissions.step(before, cluster, waiting, workloads)
    uids = _WorkloadUids(cluster)
    of_pod: dict[Key, WorkloadId] = {}
    for row in workloads:
        workload = WorkloadId(row.namespace, row.kind, row.name)
        for pod in row.pods:
            of_pod[row.namespace, pod.name] = workload
    nodes = ledger.every_node
    return after, Activity(
        waits=tuple(_waits(waiting.waits, after, uids)),
        shares=tuple(
            share
            for node in nodes
            for share in _shares(node, ledger.pools.get(node.name, ""), of_pod, uids)
        ),
        memory=_card_memory(nodes, of_pod),
        admissions=after.recent,
        faulty_cards=tuple(_faulty_cards(incidents, ledger)),
    )


class _WorkloadUids:
    """Finds a workload's UID on its own object if we watch that, and else on what it owns."""

    def __init__(self, cluster: Cluster) -> None:
        self._known = {
            submission.workload: owner.uid
            for schedule in cluster.schedules
            for submission in schedule.submissions
            if (owner := submission.owner)
            and (owner.name, owner.kind) == (submission.workload.name, submission.workload.kind)
        }
        # The finished Jobs of a workload that was deleted can outlast it.
        self._known |= {j.workload: j.workload_uid for j in cluster.jobs.values() if not j.finished}
        self._controllers = cluster.controllers

    def of(self, workload: WorkloadId, pod: Pod | None) -> str:
        if uid := self._known.get(workload):
            return uid
        if controller := self._controllers.get(workload):
            return controller.uid
        if pod and workload.kind == "Pod":
            return pod.uid
        owner = pod.owner if pod else None
        is_it = owner and (owner.name, owner.kind) == (workload.name, workload.kind)
        return owner.uid if owner and is_it else ""


def _waits(waits: Sequence[Wait], seen: Admissions, uids: _WorkloadUids) -> Iterator[CurrentWait]:
    """A workload that stands in line more than once gets the reason that `why` gives."""
    for_gpus = (wait for wait in waits if wait.submission.counted and wait.gpus != 0)
    for workload, own in group_by(for_gpus, lambda wait: wait.submission.workload).items():
        wait = own[0] if len(own) == 1 else min(own, key=lambda wait: RANK[wait.reason])
        submission = wait.submission
        unadmitted = seen.unadmitted.get(admissions.id_of(submission))
        wanted = submission.demand.wanted
        yield CurrentWait(
            workload,
            uids.of(workload, wanted[0].template if wanted else None),
            submission.queue,
            wait.reason,
            wait.certain,
            unadmitted.since if unadmitted else submission.since,
        )


def _shares(
    node: NodeLedger, pool: str, of_pod: Mapping[Key, WorkloadId], uids: _WorkloadUids
) -> Iterator[NodeShare]:
    cards = node.context.cards_by_uuid
    held = [(entry.pod, entry) for entry in node.entries if entry.pod]
    by_holder = group_by(held, lambda pair: (of_pod[pair[0]], pair[1].card.model))
    for (workload, model), pairs in by_holder.items():
        numbers = {cards[entry.card.uuid].index for _, entry in pairs if entry.card.uuid in cards}
        yield NodeShare(
            workload,
            uids.of(workload, node.pods[pairs[0][0]]),
            node.name,
            pool,
            model,
            ",".join(map(str, sorted(numbers))),
            rounded(sum([entry.gpus for _, entry in pairs])),
        )


def _card_memory(
    nodes: Sequence[NodeLedger], of_pod: Mapping[Key, WorkloadId]
) -> tuple[CardMemory, ...]:
    most: dict[tuple[WorkloadId, str, int | None, int | None], float] = {}
    for node in nodes:
        if not node.holdings:
            continue
        used: dict[tuple[WorkloadId, str], float] = {}
        limits: dict[tuple[WorkloadId, str], int] = {}
        for holding in node.holdings:
            place = (of_pod[holding.holder.pod_key], holding.uuid)
            if holding.use.memory_bytes is not None:
                used[place] = used.get(place, 0) + holding.use.memory_bytes
            if holding.allocation and holding.allocation.memory_limit_bytes:
                limits[place] = limits.get(place, 0) + holding.allocation.memory_limit_bytes
        models = {card.uuid: card.model for card in node.cards}
        for (workload, uuid), amount in used.items():
            card = node.read_cards.get(uuid)
            size, limit = card.memory_bytes if card else None, limits.get((workload, uuid))
            part = limit if limit and limit < (size or limit + 1) else None
            kind = (workload, models.get(uuid, ""), size, part)
            if amount > most.get(kind, -1):
                most[kind] = amount
    return tuple([CardMemory(*kind, amount) for kind, amount in most.items()])


def _faulty_cards(incidents: Sequence[Incident], ledger: ClusterLedger) -> Iterator[FaultyCard]:
    for place in (i.cards[0] for i in incidents if i.cards and not i.suspected):
        node = ledger.gpu_nodes[place.node]
        model = next((card.model for card in node.cards if card.uuid == place.uuid), "")
        read = node.context.cards_by_uuid.get(place.uuid)
        board = (read.serial_number, read.board_part_number) if read else ("", "")
        yield FaultyCard(place.node, place.gpu, place.uuid, model, *board)
