"""Judges whether a pool's demand says to grow it or to shrink it."""

import math
from collections.abc import Iterator, Mapping
from itertools import accumulate
from statistics import fmean
from typing import Any

from gputally.history.advice.advice import (
    DEMAND_DAYS,
    Advice,
    AdviceKind,
    NotJudged,
    Obstacle,
    Outcome,
    Saving,
    Subject,
)
from gputally.history.advice.demand import (
    FOR_CARDS,
    SERVED,
    Demand,
    Values,
    enough_for,
    summed,
)
from gputally.history.figures import rounded
from gputally.metrics.catalogue import fleet
from gputally.model.cluster import Scheduler
from gputally.model.fleet import State
from gputally.model.reasons import Reason
from gputally.model.text import join_names, number, plural

_OUT_OF_SERVICE = (State.UNHEALTHY, State.UNAVAILABLE)
_WANTED_NOW = "At the end of the period {} cards were held or waited for, which is more than stay."


def judge_pools(cluster: str, demand: Demand) -> Iterator[tuple[Subject, Outcome]]:
    last = demand.last_moment()
    for (name,) in demand.series(fleet.POOL_ALLOCATED):
        pool = _Pool(cluster, name, demand)
        if pool.size.get(last):
            yield pool.subject, pool.judge()


class _Pool:
    def __init__(self, cluster: str, name: str, demand: Demand) -> None:
        self.subject = Subject("pool", name)
        self._cluster, self._name, self._demand = cluster, name, demand
        self._ledger = demand.series(fleet.POOL_GPUS, name)
        self.size = summed(self._ledger.values())
        self._held = demand.one(fleet.POOL_ALLOCATED, name)
        self._waiting = demand.one(fleet.POOL_WAITING_GPUS, name)
        self._moments = sorted(self.size.keys() & self._held.keys() & self._waiting.keys())

    def judge(self) -> Outcome:
        if len(self.size) * self._demand.hours_per_moment < DEMAND_DAYS * 24:
            return NotJudged(self._cluster, self.subject, Obstacle.TOO_LITTLE_HISTORY)
        if len(self._moments) < len(self.size) * SERVED:
            return NotJudged(self._cluster, self.subject, Obstacle.UNKNOWN_DEMAND)
        last = max(self.size)
        if len({model for (model, _), values in self._ledger.items() if values.get(last)}) > 1:
            return NotJudged(self._cluster, self.subject, Obstacle.SEVERAL_MODELS)
        return self._growth(round(self.size[last])) or self._shrinkage(round(self.size[last]))

    def _growth(self, present: int) -> Advice | None:
        for_cards = self._waiting_for_cards()
        wanted = {at: self._held[at] + for_cards[at] for at in self._moments}
        advised = enough_for(list(wanted.values()))
        short = [min(want, advised) - self.size[at] for at, want in wanted.items()]
        short = [amount for amount in short if amount > 0]
        # An autoscaler that follows the demand leaves a pool small at times, and seldom short.
        if advised <= present or len(short) <= len(wanted) * (1 - SERVED):
            return None
        hours = len(short) * self._demand.hours_per_moment
        idle = self._mean_in(State.IDLE)
        out_of_service = sum(map(self._mean_in, _OUT_OF_SERVICE))
        return self._advice(
            kind=AdviceKind.GROW_POOL,
            change=f"Add {plural(advised - present, 'card')} to its {present}",
            gpus=present,
            advised_gpus=advised,
            gpu_hours_saved=rounded(sum(short) * self._demand.hours_per_moment),
            saving=Saving.WAITING,
            figures={
                "peak_demand_gpus": max(wanted.values()),
                "hours_short": rounded(hours),
                "mean_idle_gpus": rounded(idle),
                "mean_out_of_service_gpus": rounded(out_of_service),
            },
            evidence=(
                f"For {hours:.0f} h, what was held and what waited for cards came to more than it"
                f" had. {advised} would have covered that in {SERVED:.0%} of the time.",
                f"On average {idle:.1f} of its cards were held and idle, and {out_of_service:.1f}"
                " were out of service.",
            ),
            caveats=(
                "Work that starts sooner also ends sooner, so fewer cards may be enough.",
                "Work that can run in several pools counts in each.",
            ),
        )

    def _shrinkage(self, present: int) -> Advice | None:
        """It keeps room for all that ever ran at once, and so its largest nodes."""
        wanted = [self._held[at] + self._waiting[at] for at in self._moments]
        most_held = max(self._held.values())
        needed = max(enough_for(wanted), math.ceil(round(most_held, 6)))
        # It is not known which nodes have these cards, so they may all be among those that stay.
        out = summed(map(self._in, _OUT_OF_SERVICE))
        out_of_service = enough_for([out[at] for at in self._moments])
        nodes = sorted(self._node_sizes().items(), key=lambda node: (node[1], node[0]))
        sums = accumulate(size for _, size in nodes)
        removed = {
            name: size
            for (name, size), so_far in zip(nodes, sums, strict=True)
            if so_far <= present - out_of_service - needed
        }
        if not removed:
            return None
        advised = round(present - sum(removed.values()))
        spared = {
            at: min(present - advised, max(0, self.size[at] - advised)) for at in self._moments
        }
        price, hours = self._demand.one(fleet.POOL_PRICE, self._name), self._demand.hours_per_moment
        is_priced = price.keys() >= spared.keys()
        usable = advised - out_of_service
        served = sum(amount <= usable for amount in wanted) / len(wanted)
        which = f"The {usable} that would stay in service" if out_of_service else str(advised)
        return self._advice(
            kind=AdviceKind.SHRINK_POOL,
            change=f"Remove {plural(len(removed), 'node')} with {present - advised} of its"
            f" {present} cards, such as {join_names(removed)}",
            gpus=present,
            advised_gpus=advised,
            gpu_hours_saved=rounded(sum(spared.values()) * hours),
            saving=Saving.CAPACITY,
            cost_saved=rounded(sum(gpus * price[at] for at, gpus in spared.items()) * hours)
            if is_priced
            else None,
            figures={
                "peak_held_gpus": most_held,
                "peak_demand_gpus": max(wanted),
                "served_ratio": rounded(served),
            },
            evidence=(
                f"At most {number(most_held)} of its cards were held at once.",
                f"{which} covered what was held and what waited in {int(served * 100)}% of the"
                f" time. At its peak that came to {number(max(wanted))}.",
            ),
            caveats=(
                *([_WANTED_NOW.format(number(wanted[-1]))] if wanted[-1] > usable else []),
                "No card is kept spare for a fault, and the queues' guarantees were not counted.",
                "Whether the same pods fit the remaining nodes was not judged.",
            ),
        )

    def _advice(self, **fields: Any) -> Advice:
        period, step = self._demand.period, self._demand.step
        return Advice(
            cluster=self._cluster,
            subject=self.subject,
            since=period.local_time(self._moments[0]),
            until=period.local_time(min(self._moments[-1] + step, period.time_range.end)),
            recorded_hours=rounded(len(self._moments) * self._demand.hours_per_moment),
            **fields,
        )

    def _in(self, state: State) -> Values:
        return summed(values for (_, own), values in self._ledger.items() if own == state)

    def _mean_in(self, state: State) -> float:
        total = self._in(state)
        return fmean(total[at] for at in self._moments)

    def _node_sizes(self) -> Mapping[str, float]:
        return {
            node: size
            for (node,) in self._demand.series(fleet.NODE_INFO, self._name)
            for size in self._demand.one(fleet.NODE_PHYSICAL, node).values()
            if size
        }

    def _waiting_for_cards(self) -> Values:
        """More cards would not help work that waits for quota or a gate, so that must not count.

        Reasons are recorded by queue and not by pool. So this is the greater of two lower bounds:
        what waits for this pool less all that may wait there for another reason, and all that
        waits for cards less what waits for other pools.
        """
        demand = self._demand
        bound = {key[:2] for key in demand.series(fleet.QUEUE_POOL) if key[2] == self._name}
        by_reason = demand.series(fleet.QUEUE_WAITING_GPUS)
        for_cards = summed(values for key, values in by_reason.items() if key[2] in FOR_CARDS)
        otherwise = summed(
            values
            for (scheduler, queue, reason), values in by_reason.items()
            if reason not in (*FOR_CARDS, Reason.NO_MATCHING_NODE)
            and (scheduler == Scheduler.NONE or (scheduler, queue) in bound)
        )
        of_pools = demand.series(fleet.POOL_WAITING_GPUS)
        elsewhere = summed(values for (pool,), values in of_pools.items() if pool != self._name)
        return {
            at: min(
                self._waiting[at],
                for_cards[at],
                max(0, self._waiting[at] - otherwise[at], for_cards[at] - elsewhere[at]),
            )
            for at in self._moments
        }
