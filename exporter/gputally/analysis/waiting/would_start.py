"""Which waiting work could start if some pods gave up their GPUs."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from msgspec import Struct
from msgspec.structs import astuple

from gputally.analysis.placement import shared_domains
from gputally.analysis.placement.assumptions import AS_NOW, Assumptions
from gputally.analysis.placement.gang_packing import Part
from gputally.analysis.placement.model import PlacementModel
from gputally.analysis.placement.node_sets import members, nodes_by_value, only, union
from gputally.analysis.placement.room_index import (
    RoomIndex,
    WaiterSet,
    pods_without_room,
    waiters_where,
)
from gputally.analysis.waiting.diagnosis import PlacementDiagnosis
from gputally.analysis.waiting.quota_relief import QuotaRelief
from gputally.analysis.waiting.waits import Wait
from gputally.model.cluster import QueueId, WorkloadId
from gputally.model.objects import Key, Resources
from gputally.model.reasons import Reason
from gputally.sharing.known_modes import slicing_mode_of_node

_MOST_NAMED = 10
# So many pods are placed one by one in a cycle, for the waiters that the index cannot judge.
_MOST_PODS_TRIED = 20_000

_CURABLE = frozenset(
    {
        Reason.PLACEMENT_RULES,
        Reason.NODES_UNAVAILABLE,
        Reason.HOST_RESOURCES,
        Reason.FRAGMENTED,
        Reason.WAITING_FOR_GPUS,
        Reason.WAITING_FOR_QUOTA,
        Reason.PREEMPTED,
    }
)


class Starters(Struct, frozen=True):
    """Each of them could start, though not all at once."""

    first: tuple[WorkloadId, ...]  # the longest waiting
    count: int | None  # None if some were not tried


class WaitingLine:
    """The work that room or quota would let start, the longest waiting first."""

    def __init__(self, model: PlacementModel, waits: Sequence[Wait]) -> None:
        self._model = model
        self._waits = sorted(filter(_is_curable, waits), key=_longest_first)
        diagnoses = [wait.with_quota for wait in self._waits]
        scarcest = {diagnosis: _scarcest_part(diagnosis) for diagnosis in set(diagnoses)}
        self._room = RoomIndex(model, [scarcest[diagnosis] for diagnosis in diagnoses])
        self._quota = QuotaRelief(self._waits, model.nodes.all)
        self._to_confirm = waiters_where([not _is_plain(d, scarcest[d]) for d in diagnoses])
        fits = [fit for diagnosis in scarcest for fit, _ in diagnosis.step]
        self._nominated_nodes = {node for fit in fits for node in fit.nominated}
        workloads = [wait.submission.workload for wait in self._waits]
        repeated = {workload for workload, n in Counter(workloads).items() if n > 1}
        self._of_repeated = nodes_by_value(w if w in repeated else None for w in workloads)
        self._single = self._of_repeated.pop(None, 0)
        self._pods_left = _MOST_PODS_TRIED

    def would_start(
        self, freed: Mapping[int, Mapping[Key, float]], queues: Sequence[QueueId]
    ) -> Starters:
        """`freed` has, by node, the part of its GPUs that each pod gives up.

        Those pods are in `queues`, to which their quota returns.
        """
        if not self._waits:
            return Starters((), 0)
        released = {node: self._released(node, pods) for node, pods in freed.items()}
        with_quota = only(len(self._waits)) - 1 & ~self._quota.still_short(released, queues)
        if self._nominated_nodes.isdisjoint(freed):
            candidates = with_quota & self._room.with_room(freed)
            doubtful = candidates & self._to_confirm
        else:
            candidates = doubtful = with_quota
        confirmed, all_tried = self._confirmed(doubtful, freed)
        starters = candidates & ~doubtful | confirmed
        count = (starters & self._single).bit_count()
        count += sum(bool(starters & waits) for waits in self._of_repeated.values())
        return Starters(tuple(self._first(starters)), count if all_tried else None)

    def _first(self, starters: WaiterSet) -> Iterator[WorkloadId]:
        for _ in range(_MOST_NAMED):
            if (number := next(members(starters), None)) is None:
                return
            yield (workload := self._waits[number].submission.workload)
            starters &= ~self._of_repeated.get(workload, only(number))

    def _confirmed(
        self, waiters: WaiterSet, freed: Mapping[int, Mapping[Key, float]]
    ) -> tuple[WaiterSet, bool]:
        """Asks the placement model about each. Also says whether there was time for all."""
        parts = {pod: part for on_node in freed.values() for pod, part in on_node.items()}
        assumed, freed_nodes = Assumptions(freed=parts), union(map(only, freed))
        has_room: dict[PlacementDiagnosis, bool] = {}
        confirmed = 0
        for number in members(waiters):
            if (diagnosis := self._waits[number].with_quota) not in has_room:
                if self._pods_left <= 0:
                    return confirmed, False
                step = diagnosis.step
                self._pods_left -= 1
                has_room[diagnosis] = not diagnosis.blockers
                if any(fit.has_rules or fit.eligible(AS_NOW) & freed_nodes for fit, _ in step):
                    self._pods_left -= sum(pods for _, pods in step) + len(freed)
                    has_room[diagnosis] = bool(self._model.fits(step, assumed))
            if has_room[diagnosis]:
                confirmed |= only(number)
        return confirmed, True

    def _released(self, node: int, freed: Mapping[Key, float]) -> Resources:
        before, after = (self._model.resources.room(node, AS_NOW, pods) for pods in ({}, freed))
        now = before.gpus.resources
        released = {name: n - now.get(name, 0) for name, n in after.gpus.resources.items()}
        # A slicing scheduler's quota counts memory and cores, which are no resources of a node.
        context = self._model.nodes.ledgers[node].context
        of_slices: Counter[str] = Counter()
        for pod in context.pods:
            if freed.get(pod.key, 0) >= 1:
                of_slices.update(slicing_mode_of_node(context).quota_use(pod, context))
        return released | dict(of_slices)


def _scarcest_part(diagnosis: PlacementDiagnosis) -> tuple[Part, int] | None:
    """The part with the most pods that have no room now, and their number."""
    parts = diagnosis.step if diagnosis.blockers else ()
    lacking = ((part, pods_without_room(part)) for part in parts)
    return max((pair for pair in lacking if pair[1]), key=lambda pair: pair[1], default=None)


def _is_plain(diagnosis: PlacementDiagnosis, scarcest: tuple[Part, int] | None) -> bool:
    """Whether room for that part is all that it needs of the nodes."""
    step = diagnosis.step
    if any(fit.has_rules for fit, _ in step):
        return False
    if not diagnosis.blockers:
        return not diagnosis.unevaluated
    return scarcest is not None and len(step) == 1 and not shared_domains.any_in(step)


def _is_curable(wait: Wait) -> bool:
    is_short = Reason.WAITING_FOR_QUOTA in wait.reasons or bool(wait.diagnosis.blockers)
    has_its_turn = not wait.submission.needs_more_than_room
    is_judged = wait.certain and wait.diagnosis.in_model
    return is_judged and is_short and has_its_turn and _CURABLE.issuperset(wait.reasons)


def _longest_first(wait: Wait) -> tuple[object, ...]:
    return -(wait.seconds or 0), *astuple(wait.submission.workload)
