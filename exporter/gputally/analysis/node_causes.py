"""The causes that lie with the nodes, each with its numbers and what would change it."""

from collections.abc import Hashable, Iterator, Mapping, Sequence

from msgspec import Struct

from gputally.analysis import rooms
from gputally.analysis.fit import Case, Fitter, Host
from gputally.model.cluster import Demand, PodSet, WorkloadId
from gputally.model.fleet import State
from gputally.model.grouping import group_by
from gputally.model.objects import Key, Pod
from gputally.model.placement import describe, selects, untolerated
from gputally.model.reasons import Cause, Reason
from gputally.model.text import counted, duration, listed, number, quantity
from gputally.sharing.demand import Scale, shape_of
from gputally.sharing.resources import is_gpu_resource, is_plugin_resource

_NO_NODES = "whether it fits a node, since none is known"
_SEARCH_CUT = "every way to pack its pods, which differ in shape"
_SLICES = "slices"  # stands for a resource where the need is memory on a card


class Judgement(Struct, frozen=True):
    causes: tuple[Cause, ...] = ()
    hosts: frozenset[str] = frozenset()  # the matching nodes
    pools: frozenset[str] = frozenset()  # of those that could hold one of its GPU pods
    unevaluated: tuple[str, ...] = ()


def signature(demand: Demand) -> Hashable:
    return tuple(
        tuple((shape_of(e.template), e.count) for e in s) for s in (demand.step, demand.gang)
    )


class Judge:
    def __init__(
        self,
        fitter: Fitter,
        scale: Scale,
        pools: Mapping[str, str],
        workloads: Mapping[Key, WorkloadId],
    ) -> None:
        self._fitter = fitter
        self._scale = scale
        self._pools = pools
        self._workloads = workloads
        self._judged: dict[Hashable, Judgement] = {}

    def judge(self, demand: Demand) -> Judgement:
        if (key := signature(demand)) not in self._judged:
            self._judged[key] = self._judge(demand)
        return self._judged[key]

    def _judge(self, demand: Demand) -> Judgement:
        fitter, pods = self._fitter, [each.template for each in demand.step]
        unevaluated = list(dict.fromkeys(name for pod in pods for name in rooms.unjudged(pod)))
        if not pods or not fitter.hosts:
            return Judgement(unevaluated=(*unevaluated, *[_NO_NODES] * bool(pods)))
        with_gpus = [pod for pod in pods if self._scale.demand(pod) != 0]
        hosts = {h.name for pod in with_gpus for h in fitter.matching(pod.placement)}
        able = (h.name for pod in with_gpus for h in fitter.candidates(pod).counts(Case.EMPTY))
        pools = {self._pools[name] for name in {*able} or hosts if name in self._pools}
        causes = list(self._causes(demand, unevaluated))
        return Judgement(tuple(causes), frozenset(hosts), frozenset(pools), tuple(unevaluated))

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
        if fitter.fits(step, Case.WITH_UNAVAILABLE):
            yield self._unavailable(step)
        if fitter.fits(step, Case.GPUS_ALONE):
            yield self._host_resources(step)
        else:
            yield self._gpus_short(step)

    def _excluded(self, pod: Pod) -> Cause | None:
        fitter, placement = self._fitter, pod.placement
        if fitter.candidates(pod).total(Case.EMPTY):
            return None
        able = [h for h in fitter.hosts if rooms.how_many(h.empty, rooms.need_of(pod, h.site))]
        if not able and fitter.matching(placement):
            return None  # no node at all is large enough
        selected = [h for h in able or fitter.hosts if selects(placement.terms, h.site.labels)]
        taints = {str(t) for h in selected for t in untolerated(h.taints, placement.tolerations)}
        if selected:
            names = listed(sorted(taints))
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
            held = f"hold {counted(most, 'such pod')}"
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

    def _unavailable(self, step: Sequence[PodSet]) -> Cause:
        fitting = (self._fitter.candidates(e.template).counts(Case.WITH_UNAVAILABLE) for e in step)
        down = {
            host.name: host.site.node for counts in fitting for host in counts if not host.usable
        }
        names = [
            f"{name} ({'cordoned' if n.cordoned else 'not ready'})" for name, n in down.items()
        ]
        message = f"{self._needs(step)} It would fit with {listed(names)}."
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
        gpus = any(self._scale.demand(each.template) != 0 for each in step)
        where = f"{host.name} has GPUs free but" if gpus else f"The roomiest node, {host.name}, has"
        return Cause(
            Reason.HOST_RESOURCES,
            f"{self._needs(step)} A pod asks for {quantity(resource, needed)}. {where} only"
            f" {quantity(resource, free)} free.",
            f"Ask for less, or move work that needs no GPU off {host.name}.",
            resource,
            {"needed": needed, "available": free},
        )

    def _gpus_short(self, step: Sequence[PodSet]) -> Cause:
        needed: dict[str, float] = {}
        free: dict[str, dict[Host, float]] = {}
        for each in step:
            own: dict[str, float] = {}
            for host, need in self._fitter.candidates(each.template).needs.items():
                amounts = {n: a for n, a in need.resources.items() if is_gpu_resource(n)}
                rooms_left = {name: host.free.resources.get(name, 0) for name in amounts}
                if need.cards and host.empty.cards:
                    amounts = {_SLICES: need.cards * need.memory}
                    usable = (c.memory for c in host.free.cards if c.slots >= 1 and c.cores > 0)
                    rooms_left = {_SLICES: sum(max(0, each) for each in usable)}
                elif need.cards or not rooms.how_many(host.empty, need.of_gpus_alone()):
                    amounts = {}  # too small for a pod, though what is free there still counts
                own |= amounts
                for name, left in rooms_left.items():
                    free.setdefault(name, {})[host] = left if host.usable else 0
            for name, amount in own.items():
                needed[name] = needed.get(name, 0) + amount * each.count
        lacking = {name: needed[name] - sum(free[name].values()) for name in needed}
        if not lacking:  # it asks for no GPU, and every matching node is unavailable
            return self._unavailable(step)
        # A pod that can take either a whole card or a slice is short only if both are.
        either = _SLICES in lacking and len(step) == 1
        resource = (min if either else max)(lacking, key=lambda name: lacking[name])
        return self._short_of(resource, needed[resource], free[resource], step)

    def _short_of(
        self, resource: str, needed: float, free: Mapping[Host, float], step: Sequence[PodSet]
    ) -> Cause:
        total = sum(free.values())
        best = max(free, key=lambda host: (free[host], _idle_gpus(host)))
        pools = sorted(
            {self._pools[h.name] for h in free if h.name in self._pools and h.ledger.cards}
        )
        where = f"in pool{'s' * (len(pools) > 1)} {listed(pools)}" if pools else "on matching nodes"
        numbers = {"needed": needed, "available": total, "most_on_one_node": free[best]}
        amount = f"{counted(total, 'card')} of GPU memory" if resource == _SLICES else number(total)
        have = f"{self._needs(step)} {amount} {'is' if total == 1 else 'are'} free {where}"
        name = "" if resource == _SLICES else resource
        if total < needed - 1e-9:
            idle = sum(_idle_gpus(host) for host in free)
            held = (
                f" {counted(idle, 'GPU')} there {'is' if idle == 1 else 'are'} held idle."
                if idle
                else ""
            )
            remedy = "It can start when other work ends" + ": see `gputally idle`." * bool(idle)
            message = f"{have}.{held}"
            return Cause(Reason.WAITING_FOR_GPUS, message, remedy.rstrip(".") + ".", name, numbers)
        if resource == _SLICES:
            spread = "but not with enough memory and cores on the same cards."
        else:
            spread = f"at most {number(free[best])} on one node ({best.name}).{self._holders(best)}"
        remedy = (
            f"It can start when work on {best.name} ends or moves, or if it asks for smaller pods."
        )
        return Cause(Reason.FRAGMENTED, f"{have}, {spread}", remedy, name, numbers)

    def _holders(self, host: Host) -> str:
        entries = [each for each in host.ledger.entries if each.pod]
        names = []
        for workload, held in group_by(entries, lambda e: e.pod and self._workloads[e.pod]).items():
            assert workload
            spells = [each.idle for each in held if each.idle]
            idle = min(spells).seconds if len(spells) == len(held) else None
            note = "" if idle is None else f", idle for {duration(idle, min(spells).at_least)}"
            names.append(f"{workload.namespace}/{workload.name}{note}")
        amount = sum(each.gpus for each in entries)
        verb = "is" if amount == 1 else "are"
        return f" The other {number(amount)} there {verb} held by {listed(names)}." if names else ""

    def _needs(self, gang: Sequence[PodSet]) -> str:
        parts = []
        for each in gang:
            requests = each.template.requests
            gpus = {name: n for name, n in requests.items() if is_gpu_resource(name)}
            cards = self._scale.demand(each.template)
            if cards and not (gpus and all(map(is_plugin_resource, gpus))):
                size = f"{counted(cards, 'GPU')} in slices"
            else:
                asked = gpus or {n: requests[n] for n in ("cpu", "memory") if n in requests}
                size = listed(quantity(*pair) for pair in asked.items()) or "any size"
            alone = len(gang) == 1 and each.count == 1
            parts.append(
                f"{size} on one node" if alone else f"{counted(each.count, 'pod')} of {size}"
            )
        together = " at once" if sum(each.count for each in gang) > 1 else ""
        return f"Needs {listed(parts)}{together}."


def _idle_gpus(host: Host) -> float:
    return sum(each.gpus for each in host.ledger.entries if each.state is State.IDLE)
