"""The other names by which people look for a workload or a node: pods, records, UIDs and labels.

They are gathered only when someone searches.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache

from msgspec import Struct

from gputally.analysis.join import Joined
from gputally.console.links import LinkedWorkload
from gputally.console.search import Identifiers, Labels, Searched
from gputally.console.view import ConsoleView
from gputally.model.cluster import Cluster, WorkloadId
from gputally.model.objects import Key, ObjectMeta, unpacked


class _Terms(Struct):
    names: set[str] = set()
    pods: set[str] = set()
    identifiers: set[str] = set()
    labels: set[str] = set()

    def add(self, uid: str, labels: Mapping[str, str]) -> None:
        self.identifiers.add(uid)
        self.labels.update(map("=".join, labels.items()))


def of_workloads(view: ConsoleView, rows: Iterable[LinkedWorkload]) -> Sequence[Searched]:
    @cache
    def every() -> Mapping[WorkloadId, _Terms]:
        wanted = set(map(_id, rows))
        return view.joined.derive(lambda joined: _of_workloads(joined.cluster, wanted))

    return (
        Searched("Pod", lambda row: sorted(every()[_id(row)].pods)),
        Searched("Also named", lambda row: sorted(every()[_id(row)].names)),
        Identifiers("UID", lambda row: every()[_id(row)].identifiers),
        Labels("Label", lambda row: sorted(every()[_id(row)].labels)),
    )


def _id(row: LinkedWorkload) -> WorkloadId:
    return WorkloadId(row.namespace, row.kind, row.name)


def _of_workloads(cluster: Cluster, wanted: set[WorkloadId]) -> dict[WorkloadId, _Terms]:
    terms = {workload: _Terms() for workload in wanted}

    def add_object(own: _Terms, tables: Iterable[Mapping[Key, ObjectMeta]], key: Key) -> None:
        for meta in filter(None, (table.get(key) for table in tables)):
            own.add(meta.uid, unpacked(meta.packed_labels))

    for workload, own in terms.items():
        tables = cluster.owner_metadata.get(workload.kind, ())
        add_object(own, tables, (workload.namespace, workload.name))
    for namespace in {workload.namespace for workload in wanted}:
        for pod in cluster.pods_in(namespace):
            if found := terms.get(cluster.workloads[pod.key]):
                found.pods.add(f"{namespace}/{pod.name}")
                found.add(pod.uid, pod.labels)
                if pod.owner:
                    found.names.add(pod.owner.name)
                    found.identifiers.add(pod.owner.uid)
    for work in (work for schedule in cluster.schedules for work in schedule.submissions):
        if found := terms.get(work.workload):
            found.names.update(f"{work.key[0]}/{name}" for name in (work.key[1], *work.other_names))
            add_object(found, cluster.record_metadata.get(work.queue.scheduler, ()), work.key)
            for pods in (*work.demand.wanted, *work.reserved):
                found.add(work.owner.uid if work.owner else "", pods.template.labels)
    return terms


def of_nodes(view: ConsoleView) -> Sequence[Searched]:
    @cache
    def every() -> Mapping[str, _Terms]:
        # A node's labels often name the team that has it.
        return view.joined.derive(lambda joined: _of_nodes(joined, view.viewer.sees_everything))

    @cache
    def pods() -> Mapping[str, list[str]]:
        found = defaultdict(list)
        for workload in view.accounts.workloads:
            for pod in workload.pods:
                found[pod.node].append(f"{workload.namespace}/{pod.name}")
        return found

    return (
        Searched("Pod", lambda node: pods().get(node.name)),
        Identifiers("Its or a card's ID", lambda node: every()[node.name].identifiers),
        Labels("Label", lambda node: sorted(every()[node.name].labels)),
    )


def _of_nodes(joined: Joined, with_labels: bool) -> dict[str, _Terms]:
    terms = {}
    for name, ledger in joined.ledger.gpu_nodes.items():
        node, cards = ledger.context.node, ledger.read_cards.values()
        terms[name] = _Terms(identifiers={n for c in cards for n in (c.uuid, c.serial_number)})
        terms[name].add(node.uid, node.labels if with_labels else {})
    return terms
