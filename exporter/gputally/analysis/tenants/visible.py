"""All that pages and routes can learn of the cluster, limited to what the caller may see."""

from collections.abc import Callable, Hashable
from functools import cached_property
from typing import Any, TypeVar

from msgspec.structs import replace

from gputally.analysis.join import Joined
from gputally.analysis.tenants.hiding import Hider
from gputally.analysis.waiting import why
from gputally.model.activity import Activity
from gputally.model.cards import CardRow, HolderRow
from gputally.model.cluster import Cluster, QueueId
from gputally.model.errors import UserError
from gputally.model.explanation import Explanation
from gputally.model.fleet import Fleet, NodeRow
from gputally.model.local_queues import LocalQueueRow
from gputally.model.viewer import Viewer
from gputally.model.workload_name import WorkloadName

Value = TypeVar("Value")
_Question = tuple[Callable[..., Any], tuple[Hashable, ...]]

_CYCLES_PREPARED = 20  # An answer is worked out ahead for this long after it was last asked for.


class VisibleCluster:
    def __init__(self, joined: Joined, viewer: Viewer) -> None:
        self._joined, self._viewer = joined, viewer
        self._answers: dict[_Question, Any] = {}
        self._cycles_wanted: dict[_Question, int] = {}

    @property
    def now(self) -> float:
        return self._joined.cluster.now

    @cached_property
    def fleet(self) -> Fleet:
        # Only /metrics reads the activity, which has many rows to go through.
        return self.derive(lambda joined: replace(joined.fleet, activity=Activity()))

    @cached_property
    def local_queues(self) -> tuple[LocalQueueRow, ...]:
        return self.derive(lambda joined: joined.local_queues)

    def bound_nodes(self, queue: QueueId) -> set[str]:
        return self.derive(lambda joined: joined.bound_nodes(queue))

    def cards(self, node: NodeRow) -> list[CardRow]:
        return self.derive(lambda joined: joined.cards(node))

    def holders(self, node: str) -> list[HolderRow]:
        return self.derive(lambda joined: joined.holders(node))

    def explain(self, name: WorkloadName) -> Explanation:
        """Another tenant's workload gets the same answer as one that does not exist."""
        joined = self._joined
        if self._viewer.sees_everything:
            return joined.explain(name)
        measured = joined.fleet.use_measured
        found = why.explain(joined.cluster, joined.waiting, name, measured, self.own_objects)
        # While a source is down, a name that is not found is repeated in an uncertain answer.
        return self._hider.value(found) if self._viewer.sees(found.namespace) else found

    def derive(self, work_out: Callable[[Joined], Value]) -> Value:
        """Works a value out from the whole cluster, and takes other tenants' work out of it."""
        if self._viewer.sees_everything:
            return work_out(self._joined)
        try:
            value = work_out(self._joined)
        except UserError as error:
            error.args = (self._hider.text(str(error)),)
            raise
        return self._hider.value(value)

    def once_per_cycle(self, work_out: Callable[..., Value], *arguments: Hashable) -> Value:
        """Gives `work_out(self, *arguments)`, for a page's part that visits the whole cluster.

        Each answer is kept, so the arguments must have few values, and none that a caller makes up.
        """
        question = (work_out, arguments)
        if question not in self._answers:
            self._answers[question] = work_out(self, *arguments)
        self._cycles_wanted[question] = _CYCLES_PREPARED
        answer: Value = self._answers[question]
        return answer

    def prepare_like(self, earlier: "VisibleCluster") -> None:
        """Works out what was lately asked for, since a page is slow while the next cycle runs."""
        for (work_out, arguments), cycles in earlier._cycles_wanted.copy().items():
            if cycles and self.fleet.accounts:
                self.once_per_cycle(work_out, *arguments)
                self._cycles_wanted[work_out, arguments] = cycles - 1

    @cached_property
    def _hider(self) -> Hider:
        return Hider(self._viewer, namespaces_of(self._joined.cluster))

    @cached_property
    def own_objects(self) -> Cluster:
        """Names are looked up here, so that no suggestion or list of namesakes has another's."""
        cluster, sees = self._joined.cluster, self._viewer.sees
        own = sorted(self._viewer.namespaces or ())
        pods = [pod for namespace in own for pod in cluster.pods_in(namespace)]
        listed = cluster.placement_objects.namespaces or {}
        return replace(
            cluster,
            every_pod=pods,
            workloads={pod.key: cluster.workloads[pod.key] for pod in pods},
            jobs={key: job for key, job in cluster.jobs.items() if sees(key[0])},
            controllers={w: state for w, state in cluster.controllers.items() if sees(w.namespace)},
            schedules=tuple(
                replace(each, submissions=tuple(s for s in each.submissions if sees(s.key[0])))
                for each in cluster.schedules
            ),
            placement_objects=replace(
                cluster.placement_objects,
                namespaces={name: listed[name] for name in own if name in listed},
            ),
        )


def namespaces_of(cluster: Cluster) -> set[str]:
    """Objects show their namespace even where namespaces cannot be listed."""
    return {
        *(cluster.placement_objects.namespaces or ()),
        *(pod.namespace for pod in cluster.every_pod),
        *(namespace for namespace, _ in cluster.jobs),
        *(work.key[0] for schedule in cluster.schedules for work in schedule.submissions),
    }
