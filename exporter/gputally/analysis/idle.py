"""Who holds GPUs without using them, what that costs, and what would start in their place."""

from collections.abc import Iterator, Mapping, Sequence

from gputally.analysis import rooms
from gputally.analysis.fit import Case, Fitter, Host
from gputally.analysis.ledger import Entry
from gputally.analysis.node_causes import signature
from gputally.analysis.sums import tidy
from gputally.analysis.waiting import Wait
from gputally.model.cluster import QueueId, Scheduler, WorkloadId
from gputally.model.fleet import IdleRow, WorkloadRow
from gputally.model.grouping import group_by
from gputally.model.maybe import times, total
from gputally.model.objects import Key, Resources
from gputally.model.reasons import Cause, Reason

_LACK_OF_ROOM = (
    Reason.NODES_UNAVAILABLE,
    Reason.HOST_RESOURCES,
    Reason.FRAGMENTED,
    Reason.WAITING_FOR_GPUS,
)
_CURABLE = (*_LACK_OF_ROOM, Reason.WAITING_FOR_QUOTA, Reason.PREEMPTED)
_MOST_NAMED = 10

Held = tuple[Host, Entry]


def idle_rows(
    fitter: Fitter,
    workloads: Sequence[WorkloadRow],
    waits: Sequence[Wait],
    pools: Mapping[str, str],
    prices: Mapping[str, float | None],
    currency: str,
) -> list[IdleRow]:
    rows = {(row.namespace, pod.name): row for row in workloads for pod in row.pods}
    idle = ((h, e) for h in fitter.hosts for e in h.ledger.entries if e.idle and e.pod in rows)
    in_turn = (each for each in waits if not each.submission.behind_head)
    curable = [w for w in in_turn if all(cause.reason in _CURABLE for cause in w.causes)]
    # Workloads that wait alike are tried once.
    classes = list(group_by(curable, _likeness).values())
    found = []
    for held in group_by(idle, lambda each: id(rows[each[1].pod or ("", "")])).values():
        row = rows[held[0][1].pod or ("", "")]
        spell = min(entry.idle for _, entry in held if entry.idle)
        rates = [(times(prices.get(pools[h.name]), e.gpus), e.idle) for h, e in held]
        spent = total(times(rate, idle.seconds / 3600) for rate, idle in rates if idle)
        able = sorted(_would_start(fitter, held, row.queues, classes), key=_longest_first)
        starters = tuple(dict.fromkeys(each.submission.workload for each in able))
        found.append(
            IdleRow(
                namespace=row.namespace,
                name=row.name,
                kind=row.kind,
                queues=row.queues,
                pools=tuple(sorted({pools[host.name] for host, _ in held})),
                idle_gpus=tidy(sum(entry.gpus for _, entry in held)),
                allocated_gpus=row.allocated_gpus,
                idle_seconds=spell.seconds,
                at_least=spell.at_least,
                cost_per_hour=total(rate for rate, _ in rates),
                cost=spent,
                currency=currency,
                would_start=starters[:_MOST_NAMED],
                would_start_count=len(starters),
            )
        )
    return sorted(found, key=lambda each: (-each.idle_gpus * each.idle_seconds, each.name))


def _longest_first(wait: Wait) -> tuple[float, WorkloadId]:
    return -(wait.seconds or 0), wait.submission.workload


def _likeness(wait: Wait) -> object:
    quota = tuple(each.message for each in wait.submission.causes)
    return signature(wait.submission.demand), wait.submission.queue, quota


def _would_start(
    fitter: Fitter, held: Sequence[Held], queues: Sequence[QueueId], classes: Sequence[list[Wait]]
) -> Iterator[Wait]:
    """Each of these could start if the idle GPUs were given up, though not all of them at once."""
    changed = {}
    released: dict[str, Resources] = {}  # by node
    for host, own in group_by(held, lambda each: each[0]).items():
        freed = _parts_idle(host, [entry for _, entry in own])
        room = rooms.free_room(host.ledger, freed)
        released[host.name] = {r: n - host.free.resources[r] for r, n in room.resources.items()}
        if host.usable:
            changed[host] = room
    for alike in classes:
        submission = alike[0].submission
        own_queues = {each.name for each in queues if each.scheduler == submission.queue.scheduler}
        quota = [each for each in submission.causes if each.reason is Reason.WAITING_FOR_QUOTA]
        if not (quota or alike[0].nodes.causes):
            continue
        # Kueue's quota is by flavor, so only what is given up on its own nodes is of use.
        anywhere = submission.queue.scheduler != Scheduler.KUEUE
        useful = [r for node, r in released.items() if anywhere or node in alike[0].nodes.hosts]
        if all(_relieves(each, own_queues, useful) for each in quota) and fitter.fits(
            submission.demand.step, Case.NOW, changed
        ):
            yield from alike


def _parts_idle(host: Host, idle: Sequence[Entry]) -> dict[Key, float]:
    held = group_by(host.ledger.entries, lambda each: each.pod)
    return {
        pod: tidy(sum(e.gpus for e in own) / sum(e.gpus for e in held[pod]))
        for pod, own in group_by(idle, lambda each: each.pod).items()
        if pod
    }


def _relieves(cause: Cause, queues: set[str], released: Sequence[Resources]) -> bool:
    lack = cause.numbers["needed"] - cause.numbers["available"]
    given_up = sum(each.get(cause.resource, 0) for each in released)
    return not queues.isdisjoint(cause.relieved_by) and tidy(given_up) >= tidy(lack)
