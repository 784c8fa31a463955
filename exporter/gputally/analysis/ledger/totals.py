"""Ledger entries added up."""

from collections.abc import Iterable, Mapping, Sequence

from msgspec.structs import replace

from gputally.analysis.ledger.node_ledger import LedgerEntry, NodeLedger
from gputally.analysis.ledger.usage import Usage
from gputally.model.amounts import at_least
from gputally.model.amounts import rounded as rounded
from gputally.model.fleet import ALLOCATED_STATES, Held, State
from gputally.model.grouping import group_by
from gputally.model.objects import Key

EVERY_STATE = tuple(map(str, State))
_ALLOCATED = tuple(map(str, ALLOCATED_STATES))


def rounded_or_none(amount: float | None) -> float | None:
    return None if amount is None else rounded(amount)


def by_state(entries: Iterable[LedgerEntry], states: Iterable[str]) -> dict[str, float]:
    amounts = dict.fromkeys(states, 0.0)
    for entry in entries:
        if entry.state in amounts:
            amounts[entry.state] += entry.gpus
    return {state: amount and rounded(amount) for state, amount in amounts.items()}


def _held(entries: Sequence[LedgerEntry], states: Iterable[str], usage: Sequence[Usage]) -> Held:
    return Held(
        allocated_gpus=rounded(sum([entry.gpus for entry in entries if entry.pod])),
        states=by_state(entries, states),
        busy_gpus=at_least([used.busy for used in usage]),
        measured_gpus=rounded(sum([used.gpus for used in usage if used.busy is not None])),
        memory_used_bytes=at_least([used.memory_bytes for used in usage]),
        power_watts=at_least([used.watts for used in usage]),
    )


def _priced(held: Held, cards: Sequence[tuple[float, float]]) -> Held:
    """`cards` has pairs of an amount and its price."""
    return replace(
        held,
        allocated_cost_per_hour=rounded(sum(gpus * price for gpus, price in cards)),
        priced_gpus=rounded(sum(gpus for gpus, _ in cards)),
    )


def of_nodes(ledgers: Sequence[NodeLedger], price: float | None) -> Held:
    entries = [entry for ledger in ledgers for entry in ledger.entries]
    held = _held(entries, EVERY_STATE, [used for ledger in ledgers for used in ledger.card_usage])
    return held if price is None else _priced(held, [(held.allocated_gpus, price)])


def of_entries(entries: Sequence[LedgerEntry], usage: Sequence[Usage], price: float | None) -> Held:
    """What some pods of one pool hold and use."""
    held = _held(entries, _ALLOCATED, usage)
    return held if price is None else _priced(held, [(held.allocated_gpus, price)])


class PodLedger:
    """The whole cluster's entries, by pod."""

    def __init__(self, ledgers: Sequence[NodeLedger], prices: Mapping[str, float | None]) -> None:
        """`prices` is by node."""
        held = (entry for ledger in ledgers for entry in ledger.entries)
        self.entries: Mapping[Key, list[LedgerEntry]] = {
            pod: entries for pod, entries in group_by(held, lambda entry: entry.pod).items() if pod
        }
        self._usage = {pod: used for ledger in ledgers for pod, used in ledger.pod_usage.items()}
        self._prices = {
            pod: price
            for ledger in ledgers
            if (price := prices.get(ledger.context.node.name)) is not None
            for pod in ledger.pods
        }
        self._nodes = {pod: ledger for ledger in ledgers for pod in ledger.pods}
        self._any_price = any(price is not None for price in prices.values())
        self.unknown = {pod for ledger in ledgers for pod in ledger.unknown_pods}
        known = (pod for ledger in ledgers for pod in ledger.pods.values())
        self.pods = sorted((pod for pod in known if self.involves(pod.key)), key=lambda p: p.key)
        self._nothing = self._sums(())

    def involves(self, pod: Key) -> bool:
        return pod in self.entries or pod in self._usage

    def by_vendor(self, pods: Sequence[Key]) -> dict[str, float]:
        """The cards that those pods have been allocated."""
        holding = (pod for pod in pods if pod in self.entries)
        holders = group_by(holding, lambda pod: self._nodes[pod].vendor_of(pod))
        return {
            vendor: rounded(sum([entry.gpus for pod in own for entry in self.entries[pod]]))
            for vendor, own in holders.items()
        }

    def sums(self, pods: Sequence[Key]) -> Held:
        return self._sums(pods) if pods else self._nothing

    def _sums(self, pods: Sequence[Key]) -> Held:
        entries = [entry for pod in pods for entry in self.entries.get(pod, ())]
        usage = [used for pod in pods for used in self._usage.get(pod, ())]
        held = _held(entries, _ALLOCATED, usage)
        if not self._any_price:
            return held  # Holding nothing costs 0, but not in a cluster that has no prices.
        priced = [(e.gpus, self._prices[e.pod]) for e in entries if e.pod in self._prices]
        return _priced(held, priced) if priced or not entries else held
