"""The least that the work could be given to start: cordoned nodes, quota, or new nodes."""

import math
from collections.abc import Iterator, Sequence

from msgspec import Struct
from msgspec.structs import replace

from gputally.analysis.placement.assumptions import EMPTY_CLUSTER
from gputally.analysis.placement.node_sets import members
from gputally.model.cluster import QueueId
from gputally.model.plan import Changes
from gputally.model.prospects import Fix, FixAction
from gputally.model.text import join_names, number, plural
from gputally.planning.draft import PLANNING
from gputally.planning.prospects.searching import fewest, least_number
from gputally.planning.prospects.trials import Waiter
from gputally.schedulers.gangs import size_of
from gputally.schedulers.planning import QuotaPart

_MOST_NODES = 256
_MOST_QUOTA = 1 << 20
_MOST_QUOTAS_TRIED = 4


class _Quota(Struct, frozen=True):
    queue: QueueId
    own: QuotaPart
    guess: int

    def raised(self, by: int) -> Changes:
        part = f":{self.own.part}" if self.own.part else ""
        name = f"{self.queue.scheduler}/{self.queue.name}{part}"
        return Changes(quota=(f"{name}={self.own.amount + by:.10g}",))

    def said(self, by: int) -> str:
        part = f" for {self.own.part}" if self.own.part else ""
        now, then = number(self.own.amount), number(self.own.amount + by)
        return f"Raise the {self.own.title} of queue {self.queue.name}{part} from {now} to {then}"


def uncordoning(waiter: Waiter) -> Iterator[Fix]:
    nodes = map(waiter.trials.model.nodes.node, members(waiter.nodes))
    cordoned = [node.name for node in nodes if node.cordoned and node.ready][:_MOST_NODES]

    def changes(names: Sequence[str]) -> Changes:
        return Changes(uncordon=tuple(sorted(names)))

    if names := fewest(lambda some: waiter.starts_after(changes(some)), cordoned):
        yield Fix(FixAction.UNCORDON, f"Uncordon {join_names(names, 4)}.", changes(names))


def more_quota(waiter: Waiter) -> Iterator[Fix]:
    raises = ((by, quota) for quota in _quotas(waiter) if (by := _least_raise(waiter, quota)))
    if least := min(raises, key=lambda pair: pair[0], default=None):
        by, quota = least
        yield Fix(FixAction.RAISE_QUOTA, f"{quota.said(by)}.", quota.raised(by))


def more_nodes(waiter: Waiter, with_quota: bool) -> Iterator[Fix]:
    """With `with_quota`, quota is raised too if nodes alone are not enough."""
    if (node := _node_to_copy(waiter)) is None:
        return
    name, cards = node
    every_pod = (size_of(w.submission.demand.wanted) for w in waiter.trials.joined.waiting.waits)
    most = min(_MOST_NODES, sum(every_pod))

    def added(count: int, other: Changes) -> Changes:
        return replace(other, add_node=(f"{name}:{count}",))

    def least_count(other: Changes) -> int | None:
        return least_number(lambda count: waiter.starts_after(added(count, other)), 1, most)

    def said(count: int) -> str:
        size = f" ({plural(cards, 'GPU')}{' each' if count > 1 else ''})" if cards else ""
        return f"{plural(count, 'node')} like {name}{size}"

    if count := least_count(Changes()):
        yield Fix(FixAction.ADD_NODES, f"Add {said(count)}.", added(count, Changes()))
        return
    for quota in _quotas(waiter) if with_quota else ():
        count = least_count(quota.raised(_MOST_QUOTA))
        if count and (by := _least_raise(waiter, quota, added(count, Changes()).add_node)):
            # With less quota, less of the other work is admitted to compete for the nodes.
            count = min(count, least_count(quota.raised(by)) or count)
            message = f"{quota.said(by)}, and add {said(count)}."
            yield Fix(FixAction.RAISE_QUOTA_AND_ADD_NODES, message, added(count, quota.raised(by)))
            return


def _least_raise(waiter: Waiter, quota: _Quota, nodes: tuple[str, ...] = ()) -> int | None:
    def works(by: int) -> bool:
        return waiter.starts_after(replace(quota.raised(by), add_node=nodes))

    return least_number(works, quota.guess, _MOST_QUOTA)


def _quotas(waiter: Waiter) -> list[_Quota]:
    planner, found = waiter.trials.planner, {}
    vendors = planner.joined.ledger.vendors
    for submission in (wait.submission for wait in waiter.waits if wait.submission.causes):
        queue, figures = submission.queue, submission.causes[0].numbers
        planning = PLANNING.get(queue.scheduler)
        asked = {name for pods in submission.demand.wanted for name in pods.template.requests}
        short = figures.get("needed", 1) - figures.get("available", figures.get("limit", 0))
        for own in planning.quota_parts(planner.view, queue.name, vendors) if planning else ():
            if own.resource in ("", *asked):
                found[queue, own.part] = _Quota(queue, own, math.ceil(short))
    return [*found.values()][:_MOST_QUOTAS_TRIED]


def _node_to_copy(waiter: Waiter) -> tuple[str, int] | None:
    """Gives the name and the cards of the smallest node that could take any of its pods."""
    nodes = waiter.trials.model.nodes
    able = nodes.all
    for fit, _ in (part for wait in waiter.waits for part in wait.diagnosis.step):
        own = fit.matching & fit.with_room(EMPTY_CLUSTER)
        if not own:
            return None
        # If no node suits both kinds of pod, the earlier kind decides.
        able = (able & own) or able
    sizes = ((len(nodes.ledgers[node].cards), nodes.node(node).name) for node in members(able))
    cards, name = min(sizes, default=(0, ""))
    return (name, cards) if name else None
