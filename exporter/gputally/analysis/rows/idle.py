"""Who holds GPUs without using them, what that costs, and what would start in their place."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from msgspec import Struct
from msgspec.structs import astuple

from gputally.analysis.ledger.node_ledger import LedgerEntry
from gputally.analysis.ledger.totals import rounded
from gputally.analysis.placement import node_capacity
from gputally.analysis.placement.fit import Case, Fitter, Host
from gputally.analysis.placement.node_capacity import Room
from gputally.analysis.waiting.waiting_work import WaitingWork
from gputally.analysis.waiting.waits import Wait
from gputally.model.cluster import QueueId, WorkloadId
from gputally.model.fleet import IdleRow, WorkloadRow
from gputally.model.grouping import group_by
from gputally.model.maybe import times, total
from gputally.model.objects import Key
from gputally.model.reasons import Reason

_LACK_OF_ROOM = (
    Reason.NODES_UNAVAILABLE,
    Reason.HOST_RESOURCES,
    Reason.FRAGMENTED,
    Reason.WAITING_FOR_GPUS,
)
_CURABLE = frozenset({*_LACK_OF_ROOM, Reason.WAITING_FOR_QUOTA, Reason.PREEMPTED})
_MOST_NAMED = 10

Held = tuple[Host, LedgerEntry]


def idle_rows(
    waiting: WaitingWork,
    workloads: Sequence[WorkloadRow],
    pools: Mapping[str, str],
    prices: Mapping[str, float | None],
    currency: str,
) -> list[IdleRow]:
    fitter, waits = waiting.fitter, waiting.waits
    rows = {(row.namespace, pod.name): row for row in workloads for pod in row.pods}
    idle = ((h, e) for h in fitter.hosts for e in h.ledger.entries if e.idle and e.pod in rows)
    line = _Line(fitter, waits)
    found = []
    for held in group_by(idle, lambda each: id(rows[each[1].pod or ("", "")])).values():
        row = rows[held[0][1].pod or ("", "")]
        idle_for = min(entry.idle for _, entry in held if entry.idle)
        rates = [(times(prices.get(pools[h.name]), e.gpus), e.idle) for h, e in held]
        spent = total(times(rate, idle.seconds / 3600) for rate, idle in rates if idle)
        starters = line.would_start(held, row.queues)
        found.append(
            IdleRow(
                namespace=row.namespace,
                name=row.name,
                kind=row.kind,
                queues=row.queues,
                pools=tuple(sorted({pools[host.name] for host, _ in held})),
                idle_gpus=rounded(sum(entry.gpus for _, entry in held)),
                allocated_gpus=row.allocated_gpus,
                idle_seconds=idle_for.seconds,
                at_least=idle_for.at_least,
                cost_per_hour=total(rate for rate, _ in rates),
                cost=spent,
                currency=currency,
                would_start=tuple(starters[:_MOST_NAMED]),
                would_start_count=len(starters),
            )
        )
    return sorted(found, key=lambda each: (-each.idle_gpus * each.idle_seconds, each.name))


class _Lack(Struct, frozen=True):
    """Of a queue's quota."""

    resource: str
    amount: float
    relieved_by: frozenset[str]


class _Kin(Struct, frozen=True):
    """Waits of one scheduler that need the same room on nodes."""

    example: Wait
    hosts: frozenset[Host]
    fits_now: bool
    places: Mapping[tuple[_Lack, ...], list[int]]  # in the line, by what quota they lack


class _Line:
    """The work that room or quota would let start, the longest waiting first."""

    def __init__(self, fitter: Fitter, waits: Sequence[Wait]) -> None:
        self._fitter = fitter
        curable = sorted(filter(_is_curable, waits), key=_longest_first)
        self._workloads = [each.submission.workload for each in curable]
        alike = group_by(
            enumerate(curable), lambda e: (e[1].nodes, e[1].submission.queue.scheduler)
        )
        self._kins = [self._kin(each) for each in alike.values()]

    def _kin(self, members: Sequence[tuple[int, Wait]]) -> _Kin:
        example, places = members[0][1], defaultdict(list)
        for place, wait in members:
            places[_lacks(wait)].append(place)
        step = example.submission.demand.step
        hosts = frozenset().union(*(self._fitter.candidates(e.template).needs for e in step))
        return _Kin(example, hosts, bool(self._fitter.fits(step, Case.NOW)), places)

    def would_start(self, held: Sequence[Held], queues: Sequence[QueueId]) -> list[WorkloadId]:
        """Each of these could start if the idle GPUs were given up, though not all at once."""
        rooms_after = {
            host: node_capacity.free_room(
                host.ledger, _parts_idle(host, [entry for _, entry in own])
            )
            for host, own in group_by(held, lambda each: each[0]).items()
        }
        changed = {host: room for host, room in rooms_after.items() if host.usable}
        places: list[int] = []
        for kin in self._kins:
            submission, touched = kin.example.submission, not kin.hosts.isdisjoint(rooms_after)
            anywhere = not submission.quota_follows_nodes
            if touched:
                if not self._fitter.fits(submission.demand.step, Case.NOW, changed):
                    continue
            elif not (kin.fits_now and anywhere):
                continue
            useful = {
                h: r
                for h, r in rooms_after.items()
                if anywhere or h.name in kin.example.nodes.hosts
            }
            own = {each.name for each in queues if each.scheduler == submission.queue.scheduler}
            for lacks, found in kin.places.items():
                if all(_relieves(each, own, useful) for each in lacks):
                    places += found
        return list(dict.fromkeys([self._workloads[place] for place in sorted(places)]))


def _is_curable(wait: Wait) -> bool:
    reasons = [cause.reason for cause in wait.causes]
    short = Reason.WAITING_FOR_QUOTA in reasons or bool(wait.nodes.causes)
    return short and _CURABLE.issuperset(reasons) and not wait.submission.behind_head


def _longest_first(wait: Wait) -> tuple[object, ...]:
    return -(wait.seconds or 0), *astuple(wait.submission.workload)


def _lacks(wait: Wait) -> tuple[_Lack, ...]:
    return tuple(
        _Lack(c.resource, rounded(c.numbers["needed"] - c.numbers["available"]), c.relieved_by)
        for c in wait.submission.causes
        if c.reason is Reason.WAITING_FOR_QUOTA
    )


def _parts_idle(host: Host, idle: Sequence[LedgerEntry]) -> dict[Key, float]:
    held = group_by(host.ledger.entries, lambda each: each.pod)
    return {
        pod: rounded(sum(e.gpus for e in own) / sum(e.gpus for e in held[pod]))
        for pod, own in group_by(idle, lambda each: each.pod).items()
        if pod
    }


def _relieves(lack: _Lack, queues: set[str], rooms_after: Mapping[Host, Room]) -> bool:
    if queues.isdisjoint(lack.relieved_by):
        return False
    given_up = sum(
        room.resources.get(lack.resource, 0) - host.free.resources.get(lack.resource, 0)
        for host, room in rooms_after.items()
    )
    return rounded(given_up) >= lack.amount
