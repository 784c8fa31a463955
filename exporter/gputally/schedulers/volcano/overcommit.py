"""Volcano's overcommit plugin, which is on by default and bounds admission across all queues."""

from collections import Counter
from collections.abc import Iterator, Sequence
from copy import copy

from gputally.model.amounts import EPSILON
from gputally.model.objects import Pod, Resources
from gputally.model.reasons import Cause
from gputally.schedulers import quota_causes
from gputally.schedulers.volcano.usage import QueueUsage

UNEVALUATED = "whether Volcano's overcommit plugin admits it, since its settings cannot be seen"

_DEFAULT_FACTOR = 1.2


class Overcommit:
    def __init__(self, total: Resources, usage: QueueUsage, pods: Sequence[Pod]) -> None:
        self._total, self._pods = total, pods
        self.promised: Counter[str] = Counter()
        for held in usage.own.values():
            self.promised.update(held.promised)
        self._known_free: dict[str, float] = {}

    def copy(self) -> "Overcommit":
        other = copy(self)
        other.promised = self.promised.copy()
        return other

    def admits(self, minimum: Resources) -> bool:
        resources = minimum.keys() & self._total.keys()
        return all(minimum[name] <= self._left(name) + EPSILON for name in resources)

    def refuses_despite_room(self, minimum: Resources) -> list[str]:
        """The resources for which it would refuse a group even if the nodes had just enough."""
        return [
            name
            for name in quota_causes.gpus_first(minimum.keys() & self._total.keys())
            if minimum[name]
            and self.promised[name] > self._total[name] * (_DEFAULT_FACTOR - 1) + EPSILON
            and minimum[name] > self._left(name) + EPSILON
        ]

    def causes(self, minimum: Resources) -> Iterator[Cause]:
        """Where the nodes are too full as well, that is the better reason."""
        for name in self.refuses_despite_room(minimum):
            if minimum[name] <= self._free(name):
                yield quota_causes.waiting_for_quota(
                    name,
                    needed=minimum[name],
                    left=self._left(name),
                    limit=self._total[name] * _DEFAULT_FACTOR,
                    holder="Volcano's default allowance for all running and admitted work",
                    queues=(),
                )

    def _left(self, resource: str) -> float:
        margin = self._total[resource] * (_DEFAULT_FACTOR - 1)
        return self._free(resource) + margin - self.promised[resource]

    def _free(self, resource: str) -> float:
        if resource not in self._known_free:
            used = sum(pod.requests.get(resource, 0) for pod in self._pods if pod.node)
            self._known_free[resource] = self._total[resource] - used
        return self._known_free[resource]
