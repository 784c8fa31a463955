"""The fewest pods to move, so that one node has all its cards free."""

from collections.abc import Iterator
from itertools import islice

from msgspec import Struct

from gputally.analysis.ledger.node_ledger import NodeLedger
from gputally.analysis.placement.assumptions import EMPTY_CLUSTER
from gputally.analysis.placement.node_sets import NodeSet, members, only, union
from gputally.model.fleet import State
from gputally.model.node_state import is_available
from gputally.model.objects import Key
from gputally.model.plan import Changes
from gputally.model.prospects import Fix, FixAction
from gputally.model.text import join_names, plural
from gputally.planning.edits import ON_EVERY_NODE
from gputally.planning.prospects.trials import Trials, Waiter
from gputally.schedulers.gangs import size_of

_MOST_NODES_TRIED = 12
_USABLE = (State.FREE, State.STRANDED, State.ACTIVE, State.IDLE, State.UNMEASURED)


class _Move(Struct, frozen=True):
    ledger: NodeLedger
    pods: tuple[Key, ...]

    def fix(self, starts: bool, outlook: str = "") -> Fix:
        name, cards = self.ledger.name, plural(len(self.ledger.cards), "GPU")
        names = join_names(map("/".join, self.pods), 4)
        message = (
            f"Move {plural(len(self.pods), 'pod')} ({names}) to free all {cards} of {name}:"
            " cordon it, evict them, and uncordon it once they run elsewhere, where they fit."
        )
        if any(self.ledger.pods[pod].owner is None for pod in self.pods):
            message += " A pod with no controller must be created again by hand."
        return Fix(FixAction.MOVE_PODS, message + outlook, Changes(drain=(name,)), starts)


def moving_for(waiter: Waiter) -> Iterator[Fix]:
    step = [part for wait in waiter.waits for part in wait.diagnosis.step]
    nodes = union(fit.matching & fit.with_room(EMPTY_CLUSTER) for fit, _ in step)
    workloads = waiter.trials.joined.cluster.workloads
    moves = _moves(waiter.trials, nodes)
    if move := next((m for m in moves if waiter.workload not in map(workloads.get, m.pods)), None):
        # The moved pods could take room that other pods of the work need.
        is_one_pod = sum(size_of(wait.submission.demand.wanted) for wait in waiter.waits) == 1
        gone = Changes(remove=tuple(f"{namespace}/Pod/{name}" for namespace, name in move.pods))
        starts = is_one_pod and not waiter.is_held_by_its_queue and waiter.starts_after(gone)
        yield move.fix(starts, "" if starts else " No plan confirms that this alone is enough.")


def moving_in(trials: Trials, pool: str) -> Iterator[Fix]:
    numbers, pools = trials.model.nodes.numbers, trials.joined.ledger.pools
    nodes = union(only(number) for name, number in numbers.items() if pools.get(name) == pool)
    yield from (move.fix(starts=False) for move in islice(_moves(trials, nodes), 1))


def _moves(trials: Trials, nodes: NodeSet) -> Iterator[_Move]:
    """The fewest pods first, and then the fewest GPUs. A drain shows that they fit elsewhere."""
    ledgers = [trials.model.nodes.ledgers[node] for node in members(nodes)]
    candidates = sorted(filter(None, map(_move_off, ledgers)), key=_size)
    workloads = trials.joined.cluster.workloads
    for move in candidates[:_MOST_NODES_TRIED]:
        moved = trials.outcome(Changes(drain=(move.ledger.name,))).fit_elsewhere
        if all(workloads[pod] in moved for pod in move.pods):
            yield move


def _move_off(ledger: NodeLedger) -> _Move | None:
    pods = sorted({entry.pod for entry in ledger.entries if entry.pod})
    owners = (ledger.pods[pod].owner for pod in pods)
    can_be_freed = (
        is_available(ledger.context.node)
        and all(entry.state in _USABLE for entry in ledger.entries)
        and not any(entry.state is State.UNMEASURED and not entry.pod for entry in ledger.entries)
        and not any(owner and owner.kind in ON_EVERY_NODE for owner in owners)
    )
    return _Move(ledger, tuple(pods)) if pods and can_be_freed else None


def _size(move: _Move) -> tuple[int, float, str]:
    held = sum(entry.gpus for entry in move.ledger.entries if entry.pod)
    return len(move.pods), held, move.ledger.name
