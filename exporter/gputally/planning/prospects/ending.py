"""The cheapest holders whose end would start the work. Idle ones cost least."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain, combinations, islice

from msgspec import Struct

from gputally.analysis.placement.assumptions import EMPTY_CLUSTER, Assumptions
from gputally.analysis.placement.node_sets import members, union
from gputally.analysis.waiting.waits import gpus_of
from gputally.model.amounts import EPSILON
from gputally.model.cluster import QueueId, WorkloadId
from gputally.model.explanation import ChangeAction, OptionRow
from gputally.model.fleet import State
from gputally.model.objects import Key
from gputally.model.prospects import Fix, FixAction
from gputally.model.reasons import Reason
from gputally.model.text import duration, join_names, number, plural
from gputally.planning.edits import ON_EVERY_NODE
from gputally.planning.prospects.searching import fewest
from gputally.planning.prospects.trials import Waiter, removal

_MOST_HOLDERS = 128
_FEWEST_NODES = 8
_MOST_COMBINED = 12
_MOST_CHEAPER_TRIES = 16


class _Holder(Struct, frozen=True):
    workload: WorkloadId
    pods: tuple[Key, ...]
    queues: tuple[QueueId, ...] = ()
    gpus: float = 0
    idle_gpus: float = 0
    active_gpus: float = 0

    @property
    def is_idle(self) -> bool:
        return self.idle_gpus > max(0, self.gpus - EPSILON)


def _cost(holders: Collection[_Holder]) -> tuple[float, ...]:
    """Any set of idle holders is cheaper than any other. Then working GPUs count, and then all."""
    gpus = sum(holder.gpus for holder in holders)
    working = gpus - sum(holder.idle_gpus for holder in holders)
    is_all_idle = all(holder.is_idle for holder in holders)
    return not is_all_idle, round(working, 6), round(gpus, 6), len(holders)


def _cheapest_first(holders: Iterable[_Holder]) -> list[_Holder]:
    return sorted(set(holders), key=lambda holder: (_cost([holder]), holder.workload))


class Ending:
    def __init__(self, waiter: Waiter, options: Sequence[OptionRow]) -> None:
        self._waiter, self._model, self._joined = waiter, waiter.trials.model, waiter.trials.joined
        assert self._joined.fleet.accounts is not None
        self._accounts = self._joined.fleet.accounts
        self._holders = {
            workload: _Holder(
                workload,
                tuple((row.namespace, pod.name) for pod in row.pods),
                row.queues,
                row.allocated_gpus,
                row.states.get(State.IDLE, 0),
                row.states.get(State.ACTIVE, 0),
            )
            for row in self._accounts.workloads
            if (workload := WorkloadId(row.namespace, row.kind, row.name)) != waiter.workload
            and row.pods
            and row.kind not in ON_EVERY_NODE
        }
        self._suggested = [*filter(None, map(self._named_in, options))]
        self._quota_short = self._gpus_short_of_quota()

    def fixes(self) -> Iterator[Fix]:
        """Each is cheaper than the last, so a caller who runs out of time keeps the last."""
        with_quota, by_node = self._with_its_quota(), self._by_node()
        likely = [*self._suggested, *([self._enough_for_quota(with_quota)] if with_quota else [])]
        every = _cheapest_first(chain(*likely, with_quota, *by_node))
        # First the sets that are likely to work, then all holders, and last any cheaper small set.
        best = next(filter(None, (fewest(self._works, some) for some in likely)), None)
        if best:
            yield self._fix(best)
        if (wider := fewest(self._works, every)) and (not best or _cost(wider) < _cost(best)):
            best = wider
            yield self._fix(best)
        # These are tried even if the end of all is no help, since larger work may then go first.
        few = (combinations(every[:_MOST_COMBINED], size) for size in (2, 3))
        sets: list[Sequence[_Holder]] = [*([one] for one in every), *by_node, *chain(*few)]
        cheaper = sorted(
            (some for some in sets if not best or _cost(some) < _cost(best)), key=_cost
        )
        for some in islice(filter(self._may_be_enough, cheaper), _MOST_CHEAPER_TRIES):
            if found := fewest(self._works, some):
                yield self._fix(found)
                return

    def _works(self, holders: Sequence[_Holder]) -> bool:
        changes = removal(holder.workload for holder in holders)
        return self._may_be_enough(holders) and self._waiter.starts_after(changes)

    def _may_be_enough(self, holders: Sequence[_Holder]) -> bool:
        """This is far quicker than a plan, and rules most sets out."""
        if sum(holder.gpus for holder in holders) < self._quota_short - EPSILON:
            return False
        ended = Assumptions(freed={pod: 1.0 for holder in holders for pod in holder.pods})
        blocked = (wait.diagnosis for wait in self._waiter.waits if wait.diagnosis.blockers)
        return all(self._model.fits(own.step, ended) is not False for own in blocked)

    def _gpus_short_of_quota(self) -> float:
        sizer = self._joined.waiting.sizer
        shortages = (
            (gpus_of(wait.submission.demand.step, sizer) or 0)
            * (1 - cause.numbers["available"] / cause.numbers["needed"])
            for wait in self._waiter.waits
            for cause in wait.submission.causes
            if cause.reason is Reason.WAITING_FOR_QUOTA
            and sizer.vendors.of_resource(cause.resource)
            and cause.numbers.get("needed")
            and "available" in cause.numbers
        )
        return min(shortages, default=0)

    def _named_in(self, option: OptionRow) -> list[_Holder]:
        """The pods of an option of `why` can be without GPUs, and then have no row."""
        if [change.action for change in option.changes] != [ChangeAction.END_PODS]:
            return []
        pods: dict[WorkloadId, list[Key]] = {}
        for target in option.changes[0].targets:
            namespace, _, name = target.partition("/")
            workload = self._joined.cluster.workloads[namespace, name]
            pods.setdefault(workload, []).append((namespace, name))
        holders = (self._holders.get(own) or _Holder(own, (*keys,)) for own, keys in pods.items())
        return _cheapest_first(own for own in holders if own.workload != self._waiter.workload)

    def _with_its_quota(self) -> list[_Holder]:
        waiter = self._waiter
        holders = self._holders.values() if waiter.is_held_by_its_queue else ()
        sharing = (h for h in holders if waiter.shares_quota_with(h.workload.namespace, h.queues))
        return _cheapest_first(sharing)[:_MOST_HOLDERS]

    def _enough_for_quota(self, holders: Sequence[_Holder]) -> list[_Holder]:
        own = {wait.submission.queue for wait in self._waiter.waits}
        chosen: list[_Holder] = []
        for holder in holders:
            is_short = not chosen or sum(one.gpus for one in chosen) < self._quota_short
            if is_short and not own.isdisjoint(holder.queues):
                chosen.append(holder)
        return chosen

    def _by_node(self) -> list[list[_Holder]]:
        """The holders of each of the nodes that would cost least to empty."""
        step = [part for wait in self._waiter.waits for part in wait.diagnosis.step]
        nodes = union(f.matching & f.available & f.with_room(EMPTY_CLUSTER) for f, _ in step)
        workloads, ledgers = self._joined.cluster.workloads, self._model.nodes.ledgers
        on_nodes = (
            {workloads[entry.pod] for entry in ledgers[node].entries if entry.pod}
            for node in members(nodes)
        )
        held = ([self._holders[one] for one in own if one in self._holders] for own in on_nodes)
        most = max(_FEWEST_NODES, 2 * sum(count for _, count in step))
        return [*map(_cheapest_first, sorted(filter(None, held), key=_cost)[:most])]

    def _fix(self, holders: Sequence[_Holder]) -> Fix:
        is_all_idle = all(holder.is_idle for holder in holders)
        # The dearest come first, since a long list is cut short.
        names = join_names(map(self._described, reversed(_cheapest_first(holders))), 4)
        action = FixAction.END_IDLE if is_all_idle else FixAction.END_WORK
        return Fix(action, f"End {names}.", removal(holder.workload for holder in holders))

    def _described(self, holder: _Holder) -> str:
        own = holder.workload
        if holder.is_idle:
            rows = (
                r for r in self._accounts.idle if WorkloadId(r.namespace, r.kind, r.name) == own
            )
            times = (f"idle for {duration(row.idle_seconds, row.at_least)}" for row in rows)
            use = next(times, "idle")
        elif holder.active_gpus:
            use = f"{number(holder.active_gpus)} in use"
        else:
            use = "not known to be idle"
        return f"{own.namespace}/{own.name} ({plural(holder.gpus, 'GPU')}, {use})"
