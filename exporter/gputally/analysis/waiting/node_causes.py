"""The causes that lie with the nodes, each with its numbers and what would change it."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence

from msgspec import Struct

from gputally.analysis.ledger.node_ledger import LedgerEntry
from gputally.analysis.ledger.totals import rounded
from gputally.analysis.placement import node_capacity
from gputally.analysis.placement.fit import Candidates, Case, Fitter, Host
from gputally.model.amounts import EPSILON
from gputally.model.cluster import Demand, PodSet, WorkloadId
from gputally.model.grouping import group_by
from gputally.model.objects import Key, Pod
from gputally.model.placement import Placement, describe, selects, untolerated
from gputally.model.reasons import Cause, Reason
from gputally.model.text import duration, join_names, number, plural, quantity
from gputally.sharing.request_sizes import RequestSizer, shape_of
from gputally.sharing.resources import is_gpu_resource, is_plugin_resource

_NO_NODES = "whether it fits a node, since none is known"
_SEARCH_CUT = "every way to pack its pods, which differ in shape"
# These stand for resources where the need is a slice of a card, and are counted in cards.
_MEMORY, _CORES = _SLICED = ("GPU memory", "GPU cores")

_GpuRoom = tuple[dict[str, float], Mapping[str, dict[Host, float]]]


class PlacementVerdict(Struct, frozen=True, eq=False):
    """Demands of one signature share one."""

    causes: tuple[Cause, ...] = ()
    hosts: frozenset[str] = frozenset()  # the matching nodes
    pools: frozenset[str] = frozenset()  # of those that could hold one of its GPU pods
    unevaluated: tuple[str, ...] = ()


def _signature(demand: Demand) -> Hashable:
    sets = (*demand.step, *demand.gang)
    return len(demand.step), *[(shape_of(each.template), each.count) for each in sets]


class PlacementExplainer:
    def __init__(
        self,
        fitter: Fitter,
        sizer: RequestSizer,
        pools: Mapping[str, str],
        workloads: Mapping[Key, WorkloadId],
    ) -> None:
        self._fitter = fitter
        self._sizer = sizer
        self._pools = pools
        self._workloads = workloads
        self._gpu_rooms: dict[Candidates, _GpuRoom] = {}
        self._names: dict[frozenset[Placement], frozenset[str]] = {}
        self._judged: dict[Hashable, PlacementVerdict] = {}

    def judge(self, demand: Demand) -> PlacementVerdict:
        if (key := _signature(demand)) not in self._judged:
            self._judged[key] = self._judge(demand)
        return self._judged[key]

    def _judge(self, demand: Demand) -> PlacementVerdict:
        fitter, pods = self._fitter, [each.template for each in demand.step]
        unevaluated = list(
            dict.fromkeys(name for pod in pods for name in node_capacity.unjudged(pod))
        )
        if not pods or not fitter.hosts:
            return PlacementVerdict(unevaluated=(*unevaluated, *[_NO_NODES] * bool(pods)))
        with_gpus = [pod for pod in pods if self._sizer.demand(pod) != 0]
        hosts = self._matching(frozenset(pod.placement for pod in with_gpus))
        able = (h.name for pod in with_gpus for h in fitter.candidates(pod).counts(Case.EMPTY))
        pools = {self._pools[name] for name in {*able} or hosts if name in self._pools}
        causes = list(self._causes(demand, unevaluated))
        return PlacementVerdict(tuple(causes), hosts, frozenset(pools), tuple(unevaluated))

    def _matching(self, placements: frozenset[Placement]) -> frozenset[str]:
        if placements not in self._names:
            hosts = (host for each in placements for host in self._fitter.matching(each))
            self._names[placements] = frozenset(host.name for host in hosts)
        return self._names[placements]

    def _causes(self, demand: Demand, unevaluated: list[str]) -> Iterator[Cause]:
        fitter, step = self._fitter, demand.step
        if excluded := next(filter(None, (self._excluded(each.template) for each in step)), None):
            yield excluded
            return
        if fitter.fits(demand.gang, Case.EMPTY) is False:
            yield self._too_large(demand.gang)
            return
        now = fitter.fits(step, Case.NOW)
        if now is None:
            unevaluated.append(_SEARCH_CUT)
        if now:
            return
        would_fit = fitter.fits(step, Case.WITH_UNAVAILABLE)
        if would_fit:
            yield self._unavailable(step, Case.WITH_UNAVAILABLE)
        if fitter.fits(step, Case.GPUS_ALONE):
            yield self._host_resources(step)
        elif short := self._gpus_short(step):
            yield short
        elif not would_fit:  # it needs no GPU, and its nodes are both unavailable and full
            yield self._unavailable(step, Case.EMPTY)

    def _excluded(self, pod: Pod) -> Cause | None:
        fitter, placement = self._fitter, pod.placement
        if fitter.candidates(pod).total(Case.EMPTY):
            return None
        able = [
            h
            for h in fitter.hosts
            if node_capacity.how_many(h.empty, node_capacity.need_of(pod, h.context))
        ]
        if not able and fitter.matching(placement):
            return None  # no node at all is large enough
        selected = [h for h in able or fitter.hosts if selects(placement.terms, h.context.labels)]
        taints = {str(t) for h in selected for t in untolerated(h.taints, placement.tolerations)}
        if selected:
            names = join_names(sorted(taints))
            message = (
                f"Every node that it could use has a taint that it does not tolerate: {names}."
            )
            remedy = "Add a toleration, or remove the taint."
        else:
            wanted = describe(placement.terms)
            message = f"It must run on {wanted}, and no node that could hold it matches."
            remedy = "Correct its selector, affinity or flavor, or label a node to match."
        return Cause(
            Reason.NO_MATCHING_NODE, message, remedy, numbers={"nodes_large_enough": len(able)}
        )

    def _too_large(self, gang: Sequence[PodSet]) -> Cause:
        remedy = "Waiting will not help: ask for less, or add larger or more nodes."
        held, numbers = "not hold them all", {}
        for each in gang:
            candidates = self._fitter.candidates(each.template)
            if (most := candidates.total(Case.EMPTY)) >= each.count:
                continue
            held = f"hold {plural(most, 'such pod')}"
            numbers = {"pods_needed": float(each.count), "pods_that_fit": float(most)}
            for resource, amount in each.template.requests.items():
                if any(resource not in need.resources for need in candidates.needs.values()):
                    continue  # on some node it is a slice of a card, not an amount
                largest = max(host.empty.resources.get(resource, 0) for host in candidates.needs)
                if amount > largest:
                    message = (
                        f"A pod asks for {quantity(resource, amount)}, and no matching node has"
                        f" more than {quantity(resource, largest)}."
                    )
                    numbers = {"needed": amount, "most_on_one_node": largest}
                    return Cause(Reason.EXCEEDS_CAPACITY, message, remedy, resource, numbers)
        message = f"{self._needs(gang)} Even empty, the matching nodes would {held}."
        return Cause(Reason.EXCEEDS_CAPACITY, message, remedy, "", numbers)

    def _unavailable(self, step: Sequence[PodSet], case: Case) -> Cause:
        fitting = (self._fitter.candidates(e.template).counts(case) for e in step)
        down = {
            host.name: host.context.node for counts in fitting for host in counts if not host.usable
        }
        names = [
            f"{name} ({'cordoned' if n.cordoned else 'not ready'})" for name, n in down.items()
        ]
        once = ", once other work there ends" * (case is Case.EMPTY)
        message = f"{self._needs(step)} It would fit with {join_names(names)}{once}."
        numbers = {"unavailable_nodes": float(len(down))}
        return Cause(Reason.NODES_UNAVAILABLE, message, "Uncordon or repair them.", "", numbers)

    def _host_resources(self, step: Sequence[PodSet]) -> Cause:
        parts = ((e.count, self._fitter.candidates(e.template)) for e in step)
        _, tightest = min(parts, key=lambda each: each[1].total(Case.NOW) / each[0])
        now = tightest.counts(Case.NOW)
        held_back = [h for h, n in tightest.counts(Case.GPUS_ALONE).items() if n > now.get(h, 0)]

        def scarcest(host: Host) -> tuple[float, str]:
            asked = tightest.needs[host].resources
            others = (name for name in asked if not is_gpu_resource(name))
            free = {"pods": float("inf")} | host.free.resources
            return min((free.get(name, 0) / asked[name], name) for name in others)

        host = max(held_back or tightest.counts(Case.GPUS_ALONE), key=scarcest)
        resource = scarcest(host)[1]
        needed, free = (
            tightest.needs[host].resources[resource],
            host.free.resources.get(resource, 0),
        )
        gpus = any(self._sizer.demand(each.template) != 0 for each in step)
        where = f"{host.name} has GPUs free but" if gpus else f"The roomiest node, {host.name}, has"
        lack = f"A pod asks for {quantity(resource, needed)}. {where} only"
        lack += f" {quantity(resource, free)} free."
        if resource == "pods":
            lack = f"{where} room for only {plural(free, 'more pod')}."
        return Cause(
            Reason.HOST_RESOURCES,
            f"{self._needs(step)} {lack}",
            f"Ask for less, or move work that needs no GPU off {host.name}.",
            resource,
            {"needed": needed, "available": free},
        )

    def _gpu_room(self, candidates: Candidates) -> _GpuRoom:
        """What one such pod needs of each GPU resource, and how much of it each node has free."""
        if candidates not in self._gpu_rooms:
            own: dict[str, float] = {}
            free: defaultdict[str, dict[Host, float]] = defaultdict(dict)
            able = candidates.counts(Case.EMPTY)
            for host, need in candidates.needs.items():
                amounts, left = need.of_gpus_alone.resources, host.free.resources
                names = amounts.keys()
                if need.cards and host.empty.cards:
                    amounts = {_MEMORY: need.cards * need.memory, _CORES: need.cards * need.cores}
                    usable = [c for c in host.free.cards if c.slots >= 1 and c.cores > EPSILON]
                    names, left = (
                        amounts.keys(),
                        {
                            _MEMORY: sum(max(0, card.memory) for card in usable),
                            _CORES: sum(card.cores for card in usable),
                        },
                    )
                elif need.cards or not (
                    host in able or node_capacity.how_many(host.empty, need.of_gpus_alone)
                ):
                    amounts = {}  # too small for a pod, though what is free there still counts
                own |= amounts
                for name in names:
                    free[name][host] = left.get(name, 0) if host.usable else 0
            self._gpu_rooms[candidates] = own, free
        return self._gpu_rooms[candidates]

    def _gpus_short(self, step: Sequence[PodSet]) -> Cause | None:
        needed: dict[str, float] = {}
        free: dict[str, dict[Host, float]] = {}
        for each in step:
            own, left = self._gpu_room(self._fitter.candidates(each.template))
            for name, by_host in left.items():
                free[name] = free.get(name, {}) | by_host
            for name, amount in own.items():
                needed[name] = needed.get(name, 0) + amount * each.count
        lacking = {name: needed[name] - sum(free[name].values()) for name in needed}
        if not lacking:
            return None
        if sliced := lacking.keys() & _SLICED:
            spare = _MEMORY if lacking[_CORES] > max(EPSILON, lacking[_MEMORY]) else _CORES
            del lacking[spare]
        # A pod that can take either a whole card or a slice is short only if both are.
        resource = (min if sliced and len(step) == 1 else max)(lacking, key=lacking.__getitem__)
        return self._short_of(resource, needed[resource], free[resource], step)

    def _short_of(
        self, resource: str, needed: float, free: Mapping[Host, float], step: Sequence[PodSet]
    ) -> Cause:
        def promise(host: Host) -> tuple[float, float]:
            return free[host], host.idle_gpus

        total, best, sliced = (
            rounded(sum(free.values())),
            max(free, key=promise),
            resource in _SLICED,
        )
        pools = sorted(
            {self._pools[h.name] for h in free if h.name in self._pools and h.ledger.cards}
        )
        where = (
            f"in pool{'s' * (len(pools) > 1)} {join_names(pools)}" if pools else "on matching nodes"
        )
        numbers = {
            "needed": rounded(needed),
            "available": total,
            "most_on_one_node": rounded(free[best]),
        }
        amount = f"{plural(total, 'card')} of {resource}" if sliced else number(total)
        have = f"{self._needs(step)} {amount} {_is(total)} free {where}"
        name = "" if sliced else resource
        if total < needed - EPSILON:
            idle = sum(host.idle_gpus for host in free if host.usable)
            held = f" {plural(idle, 'GPU')} there {_is(idle)} held idle." if idle else ""
            remedy = "It can start when other work ends" + ": see `gputally idle`" * bool(idle)
            return Cause(Reason.WAITING_FOR_GPUS, f"{have}.{held}", f"{remedy}.", name, numbers)
        spread = f"at most {number(free[best])} on one node ({best.name}).{self._holders(best)}"
        if sliced:
            spread = "but not with enough memory and cores on the same cards."
        # Work that leaves a node helps only if the node is large enough.
        able = {h for e in step for h in self._fitter.candidates(e.template).counts(Case.EMPTY)}
        busy = [h for h in free if h in able and h.usable and h.ledger.allocations]
        ending = f"when work on {max(busy, key=promise).name} ends or moves, or " if busy else ""
        remedy = f"It can start {ending}if it asks for smaller pods."
        return Cause(Reason.FRAGMENTED, f"{have}, {spread}", remedy, name, numbers)

    def _holders(self, host: Host) -> str:
        entries = [each for each in host.ledger.entries if each.pod]
        if not entries:
            return ""
        held = group_by(entries, lambda each: self._workloads[each.pod or ("", "")])
        # The idlest come first, so that a long list does not cut them off.
        ranked = sorted(held, key=lambda w: (-sum(e.gpus for e in held[w] if e.idle), w))
        form = "{}, {}" if len(held) == 1 else "{} ({})"
        notes = ((f"{w.namespace}/{w.name}", _idleness(held[w])) for w in ranked)
        names = [form.format(name, note) if note else name for name, note in notes]
        amount = rounded(sum(each.gpus for each in entries))
        free = host.free.resources.get(host.ledger.context.vendor.card_resource, 0)
        rest = rounded(amount + free) == len(host.ledger.cards)
        subject = f"The other {number(amount)}" if rest else plural(amount, "GPU")
        return f" {subject} there {_is(amount)} held by {join_names(names)}."

    def _needs(self, gang: Sequence[PodSet]) -> str:
        parts = []
        for each in gang:
            requests = each.template.requests
            gpus = {name: n for name, n in requests.items() if is_gpu_resource(name)}
            cards = self._sizer.demand(each.template)
            if cards and not (gpus and all(map(is_plugin_resource, gpus))):
                size = f"{plural(cards, 'GPU')} in slices"
            else:
                asked = gpus or {n: requests[n] for n in ("cpu", "memory") if n in requests}
                size = join_names(quantity(*pair) for pair in asked.items()) or "any size"
            alone = len(gang) == 1 and each.count == 1
            parts.append(
                f"{size} on one node" if alone else f"{plural(each.count, 'pod')} of {size}"
            )
        together = " at once" if sum(each.count for each in gang) > 1 else ""
        return f"Needs {join_names(parts)}{together}."


def _is(amount: float) -> str:
    return "is" if amount == 1 else "are"


def _idleness(held: Sequence[LedgerEntry]) -> str:
    idle_times = [each.idle for each in held if each.idle]
    if not idle_times:
        return ""
    idle = sum(each.gpus for each in held if each.idle)
    part = f"{plural(idle, 'GPU')} of them " if len(idle_times) < len(held) else ""
    return f"{part}idle for {duration(min(idle_times).seconds, min(idle_times).at_least)}"
