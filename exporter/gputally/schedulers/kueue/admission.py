"""Whether a pending Kueue Workload fits its ClusterQueue, by assigning flavors as Kueue does."""

from collections.abc import Callable, Hashable, Sequence
from itertools import islice, product
from math import prod

from msgspec import Struct
from msgspec.structs import replace

from gputally.model.amounts import EPSILON
from gputally.model.objects import Resources
from gputally.model.placement import ANYWHERE
from gputally.model.reasons import Cause, Reason
from gputally.model.text import quantity
from gputally.schedulers import quota_causes
from gputally.schedulers.kueue.charges import Charges
from gputally.schedulers.kueue.cohorts import Cohorts, FlavorResource
from gputally.schedulers.kueue.flavors import FlavorChoices
from gputally.schedulers.kueue.objects import QuotaHolder
from gputally.schedulers.kueue.workloads import Workload, WorkloadPodSet
from gputally.vendors.resource_names import may_be_card

_MOST_ASSIGNMENTS = 512
_SEARCH_CUT = "every way to give flavors to its pod sets, which are too many to try"

_QuotaLookup = Callable[[QuotaHolder, FlavorResource], float]
_Assignment = tuple[str, ...]  # a flavor for each slot
# By the group of a pod set. There is one entry, of flavors' names, for each resource group.
FlavorsByGroup = dict[str, list[tuple[str, ...]]]


class QuotaVerdict(Struct, frozen=True):
    causes: Sequence[Cause] = ()
    possible: FlavorsByGroup = {}  # those that could ever admit it, or else all that suit it
    fitting: FlavorsByGroup = {}  # those that have the quota now
    nearest: FlavorsByGroup = {}  # the one that Kueue would assign, or that lacks the least
    unevaluated: tuple[str, ...] = ()
    charged: dict[FlavorResource, float] = {}  # what it would hold in the nearest flavors


class _Slot(Struct, frozen=True):
    """What one group of pod sets needs from one resource group, all in one flavor."""

    group: str
    needed: Resources
    objections: dict[str, str]  # by flavor, and "" for a flavor that suits

    @property
    def flavors(self) -> tuple[str, ...]:
        return tuple(name for name, objection in self.objections.items() if not objection)


class _Shortfall(Struct, frozen=True):
    flavor: str
    resource: str
    needed: float
    obtainable: float


class Admission:
    def __init__(self, cohorts: Cohorts, flavors: FlavorChoices, charges: Charges) -> None:
        self._cohorts = cohorts
        self._flavors = flavors
        self.charges = charges
        self._verdicts: dict[Hashable, QuotaVerdict] = {}

    def verdict(
        self, workload: Workload, queue: QuotaHolder, running_slice: Workload | None
    ) -> QuotaVerdict:
        """A queue's workloads that ask alike are judged once."""
        charges = [self.charges.of(workload, pod_set, queue) for pod_set in workload.pod_sets]
        running = {old.name: old for old in running_slice.pod_sets} if running_slice else {}
        needs = [
            _needed(pod_set, charge.per_pod, running.get(pod_set.name))
            for pod_set, charge in zip(workload.pod_sets, charges, strict=True)
        ]
        doubts = tuple(dict.fromkeys(text for charge in charges for text in charge.unevaluated))
        asks = (
            (own.group, own.tolerations, own.topology, own.template.placement.terms, *need.items())
            for own, need in zip(workload.pod_sets, needs, strict=True)
        )
        slice_key = running_slice.key if running_slice else None
        key = (queue.name, workload.allowed_flavors, slice_key, doubts, *asks)
        if key not in self._verdicts:
            slots = self._slots(workload, queue, needs, running)
            verdict = self._judge(slots, needs, queue, running)
            names = dict.fromkeys(name for slot in slots for name in slot.flavors)
            doubts += (*self._flavors.unreadable(names), *verdict.unevaluated)
            self._verdicts[key] = replace(verdict, unevaluated=doubts)
        return self._verdicts[key]

    def forget_verdicts(self) -> None:
        """For a plan, in which the queues' usage changes."""
        self._verdicts.clear()

    def lack_of_gpus(self, workload: Workload, queue: QuotaHolder) -> Cause | None:
        """A quick test for a plan, which judges thousands of Workloads against a full queue.

        It finds only a wait for GPUs, by a single pod set, in a queue that has one flavor of them.
        """
        if len(workload.pod_sets) != 1 or queue.namespaces != ANYWHERE:
            return None
        [pod_set] = workload.pod_sets
        charge = self.charges.of(workload, pod_set, queue)
        for name in () if charge.unevaluated else filter(may_be_card, charge.per_pod):
            keys = [key for key in queue.quotas if key[1] == name]
            if len(keys) == 1:
                needed = charge.per_pod[name] * pod_set.min_count
                left = self._cohorts.available(queue, keys[0])
                if max(0.0, left) + EPSILON < needed <= self._cohorts.ceiling(queue, keys[0]):
                    if (key := (queue.name, name, needed)) not in self._verdicts:
                        cause = self._waiting(_Shortfall(*keys[0], needed, left), queue)
                        self._verdicts[key] = QuotaVerdict([cause])
                    return self._verdicts[key].causes[0]
        return None

    def _slots(
        self,
        workload: Workload,
        queue: QuotaHolder,
        needs: Sequence[Resources],
        running: dict[str, WorkloadPodSet],
    ) -> list[_Slot]:
        slots: dict[Hashable, _Slot] = {}
        for (pod_set, need), group in product(
            zip(workload.pod_sets, needs, strict=True), queue.groups
        ):
            if not (names := need.keys() & group.resources):
                continue
            slot = slots.setdefault((pod_set.group, group), _Slot(pod_set.group, {}, {}))
            for name in names:
                slot.needed[name] = slot.needed.get(name, 0) + need[name]
            # A slice stays in the flavor of the one that it replaces.
            held = running[pod_set.name].flavors if pod_set.name in running else {}
            allowed = {held[name] for name in names if name in held} or workload.allowed_flavors
            for flavor in group.flavors:
                if (allowed is None or flavor in allowed) and not slot.objections.get(flavor):
                    slot.objections[flavor] = self._flavors.objection(flavor, pod_set, group, queue)
        return [*slots.values()]

    def _judge(
        self,
        slots: Sequence[_Slot],
        needs: Sequence[Resources],
        queue: QuotaHolder,
        running: dict[str, WorkloadPodSet],
    ) -> QuotaVerdict:
        if unsuited := next((slot for slot in slots if not slot.flavors), None):
            return QuotaVerdict([_no_flavor(queue, unsuited)])
        every = [*islice(product(*(slot.flavors for slot in slots)), _MOST_ASSIGNMENTS)]
        is_cut = prod(len(slot.flavors) for slot in slots) > len(every)
        doubts = (_SEARCH_CUT,) if is_cut else ()
        holder = f"ClusterQueue {queue.name}"
        covered = {resource for _, resource in queue.quotas}
        for need in needs:
            for name in quota_causes.gpus_first(need.keys() - covered):
                cause = quota_causes.exceeds_quota(name, need[name], 0, holder)
                return QuotaVerdict([cause], _by_group(slots, every))

        # The running slice is never given up for the next, so both must fit the limit together.
        held: dict[FlavorResource, float] = {}
        for old in running.values():
            for name, flavor in old.flavors.items():
                held[flavor, name] = held.get((flavor, name), 0) + old.usage.get(name, 0)
        ever = {
            chosen: _shortfalls(slots, chosen, queue, self._cohorts.ceiling, held)
            for chosen in every
        }
        possible = [chosen for chosen in every if not ever[chosen]]
        if not possible:
            never = max(ever.values(), key=_nearness)[0]
            holder += f" in flavor {never.flavor}"
            cause = quota_causes.exceeds_quota(
                never.resource, never.needed, never.obtainable, holder
            )
            return QuotaVerdict([cause], _by_group(slots, every), unevaluated=doubts)
        now = {
            chosen: _shortfalls(slots, chosen, queue, self._cohorts.available, {})
            for chosen in possible
        }
        nearest = max(possible, key=lambda chosen: _nearness(now[chosen]))
        return QuotaVerdict(
            causes=[self._waiting(shortfall, queue) for shortfall in now[nearest]],
            possible=_by_group(slots, possible),
            fitting=_by_group(slots, [chosen for chosen in possible if not now[chosen]]),
            nearest=_by_group(slots, [nearest]),
            unevaluated=doubts if now[nearest] else (),
            charged=_totals(slots, nearest, {}),
        )

    def _waiting(self, shortfall: _Shortfall, queue: QuotaHolder) -> Cause:
        key = (shortfall.flavor, shortfall.resource)
        ceiling, used = self._cohorts.ceiling(queue, key), self._cohorts.used(queue, key)
        holder = f"ClusterQueue {queue.name} in flavor {shortfall.flavor}"
        peers = self._cohorts.peers(queue)
        # At its own limit, only its own work can make room.
        relieved_by = peers if used + shortfall.needed <= ceiling else [queue.name]
        cause = quota_causes.waiting_for_quota(
            shortfall.resource,
            needed=shortfall.needed,
            left=shortfall.obtainable,
            limit=ceiling,
            holder=holder,
            queues=relieved_by,
        )
        message = f"{cause.message} It holds {quantity(shortfall.resource, used)}"
        numbers = cause.numbers | {"used": used}
        others_hold_part = ceiling - used - max(0.0, shortfall.obtainable) > EPSILON
        if others_hold_part:
            others = self._cohorts.used_by_peers(queue, key)
            cohort = self._cohorts.root(queue)
            message += f", and the other queues of cohort {cohort} hold"
            message += f" {quantity(shortfall.resource, others)}"
            numbers["used_by_others"] = others
        return replace(cause, message=f"{message}.", numbers=numbers)


def _needed(
    pod_set: WorkloadPodSet, per_pod: Resources, running: WorkloadPodSet | None
) -> Resources:
    """At its smallest admissible size. A slice is charged what it adds to the running one."""
    held = running.usage if running else {}
    return {
        name: max(0.0, amount * pod_set.min_count - held.get(name, 0))
        for name, amount in per_pod.items()
        if pod_set.min_count
    }


def _totals(
    slots: Sequence[_Slot], chosen: _Assignment, held: dict[FlavorResource, float]
) -> dict[FlavorResource, float]:
    totals = dict(held)
    for slot, flavor in zip(slots, chosen, strict=True):
        for name, amount in slot.needed.items():
            totals[flavor, name] = totals.get((flavor, name), 0) + amount
    return totals


def _shortfalls(
    slots: Sequence[_Slot],
    chosen: _Assignment,
    queue: QuotaHolder,
    obtainable: _QuotaLookup,
    held: dict[FlavorResource, float],
) -> list[_Shortfall]:
    short = [
        _Shortfall(*key, amount, left)
        for key, amount in _totals(slots, chosen, held).items()
        if amount > max(0.0, left := obtainable(queue, key)) + EPSILON
    ]
    return sorted(short, key=lambda one: (not may_be_card(one.resource), one.resource))


def _nearness(shortfalls: Sequence[_Shortfall]) -> float:
    return min((short.obtainable / short.needed for short in shortfalls), default=1.0)


def _by_group(slots: Sequence[_Slot], assignments: Sequence[_Assignment]) -> FlavorsByGroup:
    found: FlavorsByGroup = {}
    for slot, flavors in zip(slots, zip(*assignments, strict=True), strict=False):
        found.setdefault(slot.group, []).append(tuple(dict.fromkeys(flavors)))
    return found


def _no_flavor(queue: QuotaHolder, slot: _Slot) -> Cause:
    sentences = (f"Flavor {name} {objection}." for name, objection in slot.objections.items())
    return Cause(
        Reason.NO_MATCHING_NODE,
        " ".join((f"No flavor of ClusterQueue {queue.name} suits it.", *islice(sentences, 3))),
        "Change its template to agree with a flavor, or use another queue.",
        on_any_nodes=True,
    )
