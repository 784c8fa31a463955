"""Too few GPUs are free on the nodes that the pods may use, in all or on any one node."""

from collections.abc import Mapping, Sequence
from functools import partial

from msgspec import Struct
from msgspec.structs import replace

from gputally.analysis.ledger.node_ledger import LedgerEntry, NodeLedger
from gputally.analysis.ledger.totals import rounded
from gputally.analysis.placement import card_slices, node_capacity
from gputally.analysis.placement.assumptions import AS_NOW, Assumptions
from gputally.analysis.placement.card_slices import Lack
from gputally.analysis.placement.gang_packing import Part
from gputally.analysis.placement.node_capacity import Need, Room
from gputally.analysis.placement.node_sets import NodeAmounts, NodeSet, has, members, only, union
from gputally.analysis.placement.pod_fit import PodFit
from gputally.analysis.waiting.blockers import Blocker, ClusterFacts, is_or_are
from gputally.analysis.waiting.slice_shortage import closest_card
from gputally.model.amounts import EPSILON, ROUNDING_ERROR
from gputally.model.grouping import group_by
from gputally.model.objects import Resources
from gputally.model.reasons import Cause, Reason
from gputally.model.text import duration, join_names, number, plural
from gputally.sharing.resources import unit_of

# These stand for resources where the need is a slice of a card, and are counted in cards.
_MEMORY, _CORES = _SLICED = ("GPU memory", "GPU cores")


class _Supply(Struct, frozen=True, eq=False):
    """One GPU resource that a pod asks for."""

    needed: float
    nodes: NodeSet  # those on which the pod would ask for it
    could_serve: NodeSet  # those of them that would have enough if they were empty
    free: Sequence[float]  # by node
    amounts: NodeAmounts  # of `free`


class _Shortage(Struct, frozen=True):
    resource: str
    needed: float
    nodes: NodeSet
    supply: _Supply

    @property
    def available(self) -> float:
        return rounded(self.supply.amounts.total(self.nodes))

    @property
    def numbers(self) -> dict[str, float]:
        most = rounded(max(self.supply.free[node] for node in members(self.nodes)))
        return {
            "needed": rounded(self.needed),
            "available": self.available,
            "most_on_one_node": most,
        }


class GpuShortages:
    def __init__(self, facts: ClusterFacts) -> None:
        self._facts = facts
        self._supplies: dict[object, Mapping[str, _Supply]] = {}
        self._causes_on_nodes: dict[object, Cause] = {}

    def blocker(self, step: Sequence[Part], assumed: Assumptions) -> Blocker | None:
        """Counts the GPUs of the nodes that every other filter allows under `assumed`."""
        shortages: dict[str, _Shortage] = {}
        for fit, count in step:
            allowed = fit.allowed(assumed) if count == 1 else fit.eligible(assumed)
            for name, supply in self._supplies_for(fit).items():
                if supply.could_serve & allowed:
                    before = shortages.get(name, _Shortage(name, 0, 0, supply))
                    needed = before.needed + supply.needed * count
                    nodes = before.nodes | supply.nodes & allowed
                    shortages[name] = _Shortage(name, needed, nodes, supply)
        if not shortages:
            return None
        lacking = {name: short.needed - short.available for name, short in shortages.items()}
        if sliced := lacking.keys() & _SLICED:
            spare = _MEMORY if lacking[_CORES] > max(EPSILON, lacking[_MEMORY]) else _CORES
            del lacking[spare]
        # A pod that can take either a whole card or a slice is short only if both are.
        resource = (min if sliced and len(step) == 1 else max)(lacking, key=lacking.__getitem__)
        reason = Reason.WAITING_FOR_GPUS if lacking[resource] > EPSILON else Reason.FRAGMENTED
        short = shortages[resource]
        if resource in _SLICED:
            describe = partial(self._slice_cause, reason, shortages, resource, step)
            return Blocker(reason, describe, in_model=True)
        return Blocker(reason, partial(self._cause, reason, short, step), in_model=True)

    def _supplies_for(self, fit: PodFit) -> Mapping[str, _Supply]:
        nominees = (pod.key for pods in fit.nominated.values() for pod in pods)
        if (key := (fit.request.gpus, *nominees)) not in self._supplies:
            self._supplies[key] = self._count_supplies(fit)
        return self._supplies[key]

    def _count_supplies(self, fit: PodFit) -> dict[str, _Supply]:
        count = len(self._facts.model.nodes.ledgers)
        needed: Resources = {}
        asked_on: dict[str, list[int]] = {}
        could_serve: dict[str, list[int]] = {}
        free: dict[str, list[float]] = {}
        resources, request = self._facts.model.resources, fit.request.gpus
        empty_rooms = resources.gpu_rooms(gpus_free=True, restored=True)
        rooms = resources.gpu_rooms(gpus_free=False, restored=False)
        for node in members(request.offering):
            need, empty = request.on(node), empty_rooms[node]
            if need.slices and (
                need.mismatch or not card_slices.open_cards(empty.cards, need.slices)
            ):
                continue
            room = fit.room(node, AS_NOW).gpus if node in fit.nominated else rooms[node]
            serves = node_capacity.how_many(empty, need) > 0
            for name, (amount, left) in _amounts(need, room, empty).items():
                asked_on.setdefault(name, []).append(node)
                if name not in free:
                    free[name] = [0.0] * count
                free[name][node] = max(0.0, left)
                if serves:
                    needed[name] = amount
                    could_serve.setdefault(name, []).append(node)
        return {
            name: _Supply(
                amount,
                union(map(only, asked_on[name])),
                union(map(only, could_serve[name])),
                free[name],
                NodeAmounts(free[name]),
            )
            for name, amount in needed.items()
        }

    def _cause(
        self, reason: Reason, short: _Shortage, step: Sequence[Part], stranded: NodeSet
    ) -> Cause:
        # Wording the nodes' part visits each of them, and a queue's jobs have few sets of nodes.
        if (key := (reason, replace(short, needed=0), stranded)) not in self._causes_on_nodes:
            self._causes_on_nodes[key] = self._cause_on_nodes(*key)
        cause = self._causes_on_nodes[key]
        message = f"{self._facts.needs(step)} {cause.message}{self._nominations(step, short.nodes)}"
        numbers = {**cause.numbers, "needed": rounded(short.needed)}
        return replace(cause, message=message, numbers=numbers)

    def _cause_on_nodes(self, reason: Reason, short: _Shortage, stranded: NodeSet) -> Cause:
        facts, free = self._facts, short.supply.free
        ledgers = {node: facts.model.nodes.ledgers[node] for node in members(short.nodes)}
        best = max(ledgers, key=lambda node: (free[node], ledgers[node].idle_gpus))
        message = self._unallocated(short, stranded)
        advice = "Wait for other work to end."
        if reason is Reason.WAITING_FOR_GPUS:
            message += "."
            if idle := sum(ledger.idle_gpus for ledger in ledgers.values()):
                message += f" {plural(idle, 'GPU')} there {is_or_are(idle)} held idle."
                advice = "Wait for other work to end, or see `gputally idle`."
        else:
            name = ledgers[best].context.node.name
            message += f", at most {number(free[best])} on one node ({name})."
            message += self._holders(ledgers[best], short.resource, free[best])
            advice = "Wait for other work to end or move, or ask for smaller pods."
        message += _out_of_service(short, ledgers)
        return Cause(reason, message, advice, short.resource, short.numbers)

    def _slice_cause(
        self,
        reason: Reason,
        shortages: Mapping[str, _Shortage],
        scarcest: str,
        step: Sequence[Part],
        stranded: NodeSet,
    ) -> Cause:
        facts, short = self._facts, shortages[scarcest]
        closest = closest_card(step, short.nodes & short.supply.could_serve, AS_NOW)
        if closest is None:  # whole cards are held, so there is none to slice
            cause = self._cause(Reason.WAITING_FOR_GPUS, short, step, stranded)
            return replace(cause, reason=reason, resource="")
        ledger, lack = facts.model.nodes.ledgers[closest.node], closest.bottleneck.lack
        sentences, numbers = [facts.needs(step)], {}
        if lack in (Lack.MEMORY, Lack.CORES):
            short = shortages[_MEMORY if lack is Lack.MEMORY else _CORES]
            sentences.append(f"{self._unallocated(short, stranded)}.")
            numbers = short.numbers
        sentences.append(closest.sentence(ledger.name))
        uuid = closest.bottleneck.card.uuid
        pods = {held.holder.pod_key for held in ledger.allocations if uuid and held.uuid == uuid}
        if entries := [entry for entry in ledger.entries if entry.pod in pods]:
            sentences.append(f"That card is held by {self._holder_names(entries)}.")
        message = " ".join(sentences) + self._nominations(step, short.nodes)
        advice = "Wait for other work to end."
        if lack is not Lack.SLOTS:
            advice = "Wait for other work to end, or ask for a smaller slice."
        return Cause(reason, message, advice, closest.resource, numbers)

    def _unallocated(self, short: _Shortage, stranded: NodeSet) -> str:
        """The amount that nobody holds, in the words and units of the pool's own page."""
        facts, total = self._facts, short.available
        pools = facts.pools_of(short.nodes)
        where = f"in {'pools' if len(pools) > 1 else 'pool'} {join_names(pools)}"
        rest_of_pools = union(facts.pool_nodes[pool] for pool in pools) & ~short.nodes
        if not pools:
            where = "on matching nodes"
        elif short.supply.amounts.total(rest_of_pools):
            where = f"on the nodes that it can use {where}"
        state = "free"
        if on_stranded_nodes := rounded(short.supply.amounts.total(short.nodes & stranded)):
            part = "" if on_stranded_nodes == total else f"{number(on_stranded_nodes)} of them "
            state = f"unallocated ({part}stranded)"
        if short.resource in _SLICED:
            return f"{plural(total, 'card')} of {short.resource} {is_or_are(total)} {state} {where}"
        cards = _in_cards(short, facts.model.nodes.ledgers)
        size = ""
        if cards is not None and abs(cards - total) > ROUNDING_ERROR:
            size = f" ({plural(cards, 'card')})"
        return f"{number(total)}{size} {is_or_are(total)} {state} {where}"

    def _holders(self, ledger: NodeLedger, resource: str, free: float) -> str:
        entries = [entry for entry in ledger.entries if entry.pod]
        if not entries:
            return ""
        amount = rounded(sum(entry.gpus for entry in entries))
        is_of_cards = resource == ledger.context.vendor.card_resource
        is_the_rest = is_of_cards and rounded(amount + free) == len(ledger.cards)
        subject = f"The other {number(amount)}" if is_the_rest else plural(amount, "GPU")
        return f" {subject} there {is_or_are(amount)} held by {self._holder_names(entries)}."

    def _holder_names(self, entries: Sequence[LedgerEntry]) -> str:
        held = group_by(entries, lambda entry: self._facts.workloads[entry.pod or ("", "")])
        # The idlest come first, so that a long list does not cut them off.
        ranked = sorted(held, key=lambda w: (-sum(e.gpus for e in held[w] if e.idle), w))
        form = "{}, {}" if len(held) == 1 else "{} ({})"
        notes = ((f"{w.namespace}/{w.name}", _idleness(held[w])) for w in ranked)
        return join_names(form.format(name, note) if note else name for name, note in notes)

    def _nominations(self, step: Sequence[Part], nodes: NodeSet) -> str:
        nominees = {
            pod.key: pod.nominated_node
            for fit, _ in step
            for node, pods in fit.nominated.items()
            for pod in pods
            if has(nodes, node)
        }
        if not nominees:
            return ""
        names = join_names(self._facts.workload_names(list(nominees)))
        where = join_names(dict.fromkeys(nominees.values()))
        return f" The scheduler keeps room on {where} for {names}, which is nominated there."


def _amounts(need: Need, room: Room, empty: Room) -> dict[str, tuple[float, float]]:
    """What one pod needs of each GPU resource on one node, and what of it is free there."""
    if not need.slices:
        plain = {name: (n, room.resources.get(name, 0)) for name, n in need.resources.items()}
        if not need.devices:
            return plain
        return plain | {
            name: (
                sum(request.count for request in requests),
                union(request.usable(room.devices) for request in requests).bit_count(),
            )
            for name, requests in group_by(need.devices, lambda request: request.resource).items()
        }
    usable = card_slices.open_cards(room.cards, need.slices)
    stages = (need.slices.slices, *((wanted,) for wanted in need.slices.init_slices))
    # On a node with unlike cards, a slice is counted as a part of the largest that it may use.
    allowed = (card for card in empty.cards if card.uuid not in need.slices.barred_cards)
    largest = max(allowed, key=lambda card: card.size)
    memory = max(sum(s.cards * min(1.0, s.memory_on(largest)) for s in stage) for stage in stages)
    cores = max(sum(s.cards * s.cores for s in stage) for stage in stages)
    return {
        _MEMORY: (memory, sum(max(0, card.memory) for card in usable)),
        _CORES: (cores, sum(card.cores for card in usable)),
    }


def _in_cards(short: _Shortage, ledgers: Sequence[NodeLedger]) -> float | None:
    if not ledgers[0].context.vendors.owns(short.resource):
        return short.available
    nodes = members(short.nodes)
    units = [(node, unit_of(short.resource, ledgers[node].context)) for node in nodes]
    if any(unit.unknown_because for _, unit in units):
        return None
    return rounded(sum(short.supply.free[node] * unit.share for node, unit in units))


def _out_of_service(short: _Shortage, ledgers: Mapping[int, NodeLedger]) -> str:
    """The scheduler counts a broken card that is still offered, and the pool's page does not."""
    names = [
        ledger.context.node.name
        for node, ledger in ledgers.items()
        if short.supply.free[node] and (ledger.unusable_cards or ledger.memory.driver_failed)
        if not ledger.supply.withheld
    ]
    if not names:
        return ""
    return f" That includes {join_names(names)}, where cards that are out of service are offered."


def _idleness(held: Sequence[LedgerEntry]) -> str:
    idle_times = [entry.idle for entry in held if entry.idle]
    if not idle_times:
        return ""
    idle = sum(entry.gpus for entry in held if entry.idle)
    part = f"{plural(idle, 'GPU')} of them " if len(idle_times) < len(held) else ""
    return f"{part}idle for {duration(min(idle_times).seconds, min(idle_times).at_least)}"
