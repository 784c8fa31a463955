"""Gives a fixture's objects the times, UIDs and conditions that the week's events left on them."""

from collections.abc import Mapping
from datetime import UTC, datetime

from gputally.sim.machine import stable_uuid
from gputally.sim.manifests import Object
from gputally.sim.week.script import Run, Step, WeekScript

_OF_WORKLOADS = ("Job", "Workload", "PodGroup", "Pod")
_GATE = "example.com/budget-review"


class Timestamps:
    """`start` is the Unix time of the script's 0."""

    def __init__(self, week: WeekScript, start: float, moment: int) -> None:
        self._week, self._start, self._moment = week, start, moment
        self._runs = {
            (run.namespace, run.name): run
            for run in week.runs()
            if run.submitted <= moment < run.ends
        }

    def __call__(self, item: Object) -> Object:
        metadata = item["metadata"]
        if item["kind"] not in _OF_WORKLOADS:
            return item | {"metadata": metadata | {"creationTimestamp": self._text(0)}}
        owner = metadata.get("ownerReferences", [metadata])[0]
        key = metadata["namespace"], owner["name"]
        if run := self._runs.get(key):
            return self._of_run(item, run)
        return self._dated(item, *[self._week.arrival(*key)] * 2)

    def _text(self, moment: int) -> str:
        return datetime.fromtimestamp(self._start + moment, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")

    def _condition(self, name: str, holds: bool, reason: str, moment: int) -> Object:
        since = self._text(moment)
        return {"type": name, "status": str(holds), "reason": reason, "lastTransitionTime": since}

    def _dated(self, item: Object, created: int, started: int) -> Object:
        status = item.get("status", {})
        conditions = status.get("conditions", [])
        if item["kind"] == "Pod" and item["spec"].get("nodeName"):
            status = status | {"startTime": self._text(started)}
            conditions = [{"type": "PodScheduled", "status": "True"}]
        if conditions:
            since = {"lastTransitionTime": self._text(started)}
            status = status | {"conditions": [condition | since for condition in conditions]}
        metadata = item["metadata"] | {"creationTimestamp": self._text(created)}
        return item | {"metadata": metadata, "status": status}

    def _of_run(self, item: Object, run: Run) -> Object:
        steps = run.steps_until(self._moment)
        latest = max(steps)
        # Kueue creates the pods when it admits the job, and the other schedulers get them at once.
        is_late = item["kind"] == "Pod" and run.job.scheduler == "kueue"
        item = self._dated(item, latest if is_late else run.submitted, latest)
        item["metadata"] = _with_uids_of(run, item["metadata"])
        if item["kind"] == "Workload":
            item["status"] = self._with_evictions(item["status"], steps)
        if item["kind"] == "Pod" and steps[latest].waits == "gated":
            item["spec"] = item["spec"] | {"schedulingGates": [{"name": _GATE}]}
        return item

    def _with_evictions(self, status: Object, steps: Mapping[int, Step]) -> Object:
        evictions = [at for at, step in steps.items() if step.waits == "preempted"]
        if not evictions:
            return status
        count = {"reason": "Preempted", "underlyingCause": "", "count": len(evictions)}
        status = status | {"schedulingStats": {"evictions": [count]}}
        if (latest := max(steps)) in evictions:
            status["conditions"] = [
                self._condition("QuotaReserved", False, "Pending", latest),
                self._condition("Evicted", True, "Preempted", latest),
                self._condition("Preempted", True, "InClusterQueue", latest),
                self._condition("Requeued", True, "Preempted", latest),
            ]
        return status


def _with_uids_of(run: Run, metadata: Object) -> Object:
    """A job that is submitted again under its old name is a new object."""

    def renewed(named: Object) -> Object:
        return named | {"uid": stable_uuid(named["uid"], run.submitted)}

    owners = [renewed(owner) for owner in metadata.get("ownerReferences", ())]
    return renewed(metadata) | {"ownerReferences": owners}
