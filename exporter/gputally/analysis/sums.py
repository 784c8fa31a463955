"""Ledger entries added up."""

from collections.abc import Iterable, Mapping, Sequence

from msgspec import Struct

from gputally.analysis.ledger import Entry, NodeLedger
from gputally.model.fleet import ALLOCATED_STATES, State
from gputally.model.grouping import group_by
from gputally.model.objects import Key


class Sums(Struct, frozen=True):
    states: dict[str, float]
    allocated: float
    busy: float | None
    measured: float


def tidy(amount: float) -> float:
    """Without the noise of adding sevenths."""
    return round(float(amount), 9)


def by_state(entries: Iterable[Entry], states: Iterable[State]) -> dict[str, float]:
    groups = group_by(entries, lambda each: each.state)
    return {str(state): tidy(sum(each.gpus for each in groups[state])) for state in states}


def of_nodes(ledgers: Sequence[NodeLedger]) -> Sums:
    entries = [entry for ledger in ledgers for entry in ledger.entries]
    use = [each for ledger in ledgers for each in ledger.card_use]
    allocated = tidy(sum(each.gpus for each in entries if each.pod))
    complete = len(use) == sum(len(ledger.cards) for ledger in ledgers)
    return Sums(by_state(entries, State), allocated, _busy(use, complete), len(use))


def _busy(use: Sequence[float], complete: bool) -> float | None:
    """With some cards unmeasured it is a lower bound, and a lower bound of 0 says nothing."""
    return tidy(sum(use)) if complete or any(use) else None


class PodLedger:
    """The whole cluster's entries, by pod."""

    def __init__(self, ledgers: Sequence[NodeLedger]) -> None:
        held = (entry for ledger in ledgers for entry in ledger.entries)
        self.entries: Mapping[Key, list[Entry]] = {
            pod: entries for pod, entries in group_by(held, lambda each: each.pod).items() if pod
        }
        self.use = {pod: use for ledger in ledgers for pod, use in ledger.pod_use.items()}

    def involves(self, pod: Key) -> bool:
        return pod in self.entries or pod in self.use

    def sums(self, pods: Sequence[Key]) -> Sums:
        entries = [entry for pod in pods for entry in self.entries.get(pod, ())]
        use = [self.use[pod] for pod in pods if pod in self.use]
        return Sums(
            states=by_state(entries, ALLOCATED_STATES),
            allocated=tidy(sum(each.gpus for each in entries)),
            busy=_busy(use, all(each.measured for each in entries)),
            measured=tidy(sum(each.gpus for each in entries if each.measured)),
        )
