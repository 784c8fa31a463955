"""Which waiting work could start if some pods gave up their GPUs."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from msgspec import Struct
from msgspec.structs import astuple

from gputally.analysis.ledger.totals import rounded
from gputally.analysis.placement.assumptions import AS_NOW, Assumptions
from gputally.analysis.placement.model import PlacementModel
from gputally.analysis.placement.node_sets import NodeSet, has, only, union
from gputally.analysis.waiting.diagnosis import PlacementDiagnosis
from gputally.analysis.waiting.waits import Wait
from gputally.model.cluster import QueueId, WorkloadId
from gputally.model.grouping import group_by
from gputally.model.objects import Key, Resources
from gputally.model.reasons import Reason
from gputally.sharing.known_modes import slicing_mode_of_node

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


class _QuotaShortage(Struct, frozen=True):
    resource: str
    amount: float
    relieved_by: frozenset[str]  # queues


class _AlikeWaits(Struct, frozen=True):
    """Waits of one scheduler that need the same room on nodes."""

    diagnosis: PlacementDiagnosis
    queue_scheduler: str
    quota_follows_nodes: bool
    nodes: NodeSet  # those that any of its pods may go to
    places: Mapping[tuple[_QuotaShortage, ...], list[int]]  # in the line, by what quota they lack


class WaitingLine:
    """The work that room or quota would let start, the longest waiting first."""

    def __init__(self, model: PlacementModel, waits: Sequence[Wait]) -> None:
        self._model = model
        curable = sorted(filter(_is_curable, waits), key=_longest_first)
        self._workloads = [wait.submission.workload for wait in curable]
        groups = group_by(
            enumerate(curable),
            lambda pair: (pair[1].with_quota, pair[1].submission.queue.scheduler),
        )
        self._groups = [_alike_waits(group) for group in groups.values()]

    def would_start(
        self, freed: Mapping[int, Mapping[Key, float]], queues: Sequence[QueueId]
    ) -> list[WorkloadId]:
        """Each of these could start, though not all at once.

        `freed` has, by node, the part of its GPUs that each pod gives up. Those pods are in
        `queues`, to which their quota returns.
        """
        parts = {pod: part for on_node in freed.values() for pod, part in on_node.items()}
        assumed, freed_nodes = Assumptions(freed=parts), union(map(only, freed))
        released = {node: self._released(node, pods) for node, pods in freed.items()}
        places: list[int] = []
        for group in self._groups:
            step, scheduler = group.diagnosis.step, group.queue_scheduler
            if group.nodes & freed_nodes or any(fit.has_rules for fit, _ in step):
                has_room = self._model.fits(step, assumed)
            else:
                has_room = not group.diagnosis.blockers
            if not has_room:
                continue
            useful = [
                amounts
                for node, amounts in released.items()
                if not group.quota_follows_nodes or has(group.diagnosis.matching_nodes, node)
            ]
            own = {queue.name for queue in queues if queue.scheduler == scheduler}
            for shortages, found in group.places.items():
                if all(_is_relieved(shortage, own, useful) for shortage in shortages):
                    places += found
        return list(dict.fromkeys([self._workloads[place] for place in sorted(places)]))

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


def _alike_waits(group: Sequence[tuple[int, Wait]]) -> _AlikeWaits:
    example, places = group[0][1], defaultdict(list)
    for place, wait in group:
        places[_quota_shortages(wait)].append(place)
    return _AlikeWaits(
        diagnosis=example.with_quota,
        queue_scheduler=example.submission.queue.scheduler,
        quota_follows_nodes=example.submission.quota_follows_nodes,
        nodes=union(fit.eligible(AS_NOW) for fit, _ in example.with_quota.step),
        places=places,
    )


def _is_curable(wait: Wait) -> bool:
    is_short = Reason.WAITING_FOR_QUOTA in wait.reasons or bool(wait.diagnosis.blockers)
    has_its_turn = not wait.submission.behind_head
    is_judged = wait.certain and wait.diagnosis.in_model
    return is_judged and is_short and has_its_turn and _CURABLE.issuperset(wait.reasons)


def _longest_first(wait: Wait) -> tuple[object, ...]:
    return -(wait.seconds or 0), *astuple(wait.submission.workload)


def _quota_shortages(wait: Wait) -> tuple[_QuotaShortage, ...]:
    causes = (cause for cause in wait.submission.causes if cause.reason is Reason.WAITING_FOR_QUOTA)
    return tuple(
        _QuotaShortage(
            cause.resource,
            rounded(cause.numbers["needed"] - cause.numbers["available"] + cause.deficit),
            cause.relieved_by,
        )
        for cause in causes
    )


def _is_relieved(shortage: _QuotaShortage, queues: set[str], released: list[Resources]) -> bool:
    given_back = sum(amounts.get(shortage.resource, 0) for amounts in released)
    return not queues.isdisjoint(shortage.relieved_by) and rounded(given_back) >= shortage.amount
