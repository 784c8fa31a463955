"""Reads controllers, events and the states of pods, and completes the schedules with them."""

from collections.abc import Mapping, Sequence
from typing import Any

from gputally.kube.controllers import CONTROLLER_KINDS, Controller
from gputally.kube.events import EVENTS
from gputally.kube.kinds import Kind
from gputally.model.cluster import ControllerState, Schedule, WorkloadId
from gputally.model.objects import Key, Pod
from gputally.model.pod_life import UNEVENTFUL
from gputally.schedulers.inputs import SchedulerInputs
from gputally.schedulers.lifecycle import doubts, refusals
from gputally.schedulers.lifecycle.later_limits import with_later_limits
from gputally.schedulers.lifecycle.refusals import Refusal, RefusalFinder
from gputally.schedulers.lifecycle.stuck_pods import stuck_pods
from gputally.schedulers.slice_quotas import SliceQuotas
from gputally.schedulers.unqueued.resource_quotas import RESOURCE_QUOTAS
from gputally.schedulers.workloads import JOBS

LIFECYCLE_KINDS: tuple[Kind[Any], ...] = (*CONTROLLER_KINDS, EVENTS)


class Lifecycle:
    def __init__(self, inputs: SchedulerInputs, every_pod: Sequence[Pod], max_age: float) -> None:
        view = inputs.view
        self._view = view
        self._eventful = [pod for pod in every_pod if pod.life is not UNEVENTFUL]
        self._controllers = _without_repeats(
            [own for kind in CONTROLLER_KINDS for own in view.readable_items(max_age, kind)]
        )
        events = view.readable_items(max_age, EVENTS)
        quotas = view.items(RESOURCE_QUOTAS) if view.usable(max_age, RESOURCE_QUOTAS) else None
        self._quotas = quotas
        self._slice_quotas = SliceQuotas(inputs)
        self._finder = RefusalFinder(events, quotas, every_pod, inputs.ancestry, self._slice_quotas)
        self.stuck_pods = stuck_pods(self._eventful, events, inputs.nodes, view.now)
        self.failed_pods = [pod for pod in self._eventful if pod.life.failed]
        self.unread_kinds = {
            kind.name: kind.resource
            for kind in (JOBS, *LIFECYCLE_KINDS)
            if not view.readable(max_age, kind)
        }

    @property
    def controllers(self) -> dict[WorkloadId, ControllerState]:
        return {
            WorkloadId(own.key[0], own.kind, own.key[1]): ControllerState(
                own.wanted_pods, own.owner, own.uid
            )
            for own in self._controllers
        }

    def add_refusals(self, queued: Sequence[Schedule]) -> tuple[list[Schedule], list[Refusal]]:
        """Also returns the refusals of work that is in no queue."""
        jobs = self._view.items(JOBS)
        found = list(self._finder.of_controllers(jobs, self._controllers))
        return refusals.add_to_queues(queued, found, self._finder, {job.key for job in jobs})

    def complete(
        self,
        schedules: Sequence[Schedule],
        workloads: Mapping[Key, WorkloadId],
        unread_schedulers: Sequence[str],
    ) -> list[Schedule]:
        schedules = list(map(self._slice_quotas.added_to, schedules))
        if not unread_schedulers:  # Otherwise an untouched pod may be in a queue that is not read.
            schedules = doubts.with_unseen_pods(
                schedules, self._eventful, workloads, self._view.now
            )
        schedules = with_later_limits(schedules, self._quotas or ())
        return doubts.with_doubts(schedules, self.stuck_pods, workloads, unread_schedulers)


def _without_repeats(controllers: Sequence[Controller]) -> list[Controller]:
    """A dump has a Deployment's ReplicaSets as well, and the Deployment repeats what they say."""
    deployments = {own.key for own in controllers if own.kind == "Deployment"}
    return [
        own
        for own in controllers
        if not (own.kind == "ReplicaSet" and own.owner)
        or (own.key[0], own.owner.name) not in deployments
    ]
