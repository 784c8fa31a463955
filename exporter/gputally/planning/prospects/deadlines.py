"""When work is sure to be gone, by the limits that it declares."""

from collections.abc import Iterable, Sequence

from gputally.model.cluster import Cluster, JobState, Phase, Scheduler, Submission, WorkloadId
from gputally.model.grouping import group_by
from gputally.model.objects import Pod
from gputally.model.time_limits import TimeLimit

# Other owners of Jobs, such as a JobSet, can start one again when it fails.
_END_WITH_THEIR_JOBS = ("Job", "CronJob")


def _end(limit: TimeLimit | None) -> float | None:
    return None if limit is None or limit.since is None else limit.since + limit.gone_after


def _last_end(limits: Iterable[TimeLimit | None]) -> float | None:
    ends = [*map(_end, limits)]
    return max(filter(None, ends)) if ends and all(ends) else None


class Deadlines:
    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        every = (own for schedule in cluster.schedules for own in schedule.submissions)
        self._records = group_by((own for own in every if own.time_limit), lambda s: s.workload)
        unfinished = (job for job in cluster.jobs.values() if not job.finished)
        self._jobs = group_by(unfinished, lambda job: job.workload)

    def end_of(self, workload: WorkloadId, pods: Sequence[Pod]) -> float | None:
        """Work that has outlived its deadline is not being stopped, so it has none."""
        jobs, record = self._own_jobs(workload), self._only_record(workload)
        # Any other owner replaces a pod that passes its deadline, or one that ends before it.
        goes_on = not jobs or any(job.retries or job.has_later_pods for job in jobs)
        is_not_replaced = workload.kind == "Pod" or not goes_on
        ends = (
            _end(record.time_limit) if record and not record.pending else None,
            _last_end(job.time_limit for job in jobs),
            _last_end(pod.life.time_limit for pod in pods) if is_not_replaced else None,
        )
        end = min(filter(None, ends), default=None)
        return end if end and end > self._cluster.now else None

    def longest_run(self, waiting: Submission) -> float | None:
        """How long work that still waits can hold room and quota, once it has them."""
        jobs, record = self._own_jobs(waiting.workload), self._only_record(waiting.workload)
        limits = [record.time_limit if record and waiting.pending else None]
        limits += [jobs[0].time_limit] if len(jobs) == 1 and waiting.pending else []
        # A pod's clock starts only on a node, and in a queue it can hold quota before that.
        if waiting.workload.kind == "Pod" and waiting.queue.scheduler == Scheduler.NONE:
            limits += (pods.template.life.time_limit for pods in waiting.demand.wanted)
        return min((limit.gone_after for limit in limits if limit), default=None)

    def _own_jobs(self, workload: WorkloadId) -> Sequence[JobState]:
        return self._jobs.get(workload, ()) if workload.kind in _END_WITH_THEIR_JOBS else ()

    def _only_record(self, workload: WorkloadId) -> Submission | None:
        """These kinds have a record for each pod, and replace one that is stopped."""
        if workload.kind in ("Deployment", "StatefulSet", "ReplicaSet"):
            return None
        records = [r for r in self._records.get(workload, ()) if r.phase is not Phase.FINISHED]
        return records[0] if len(records) == 1 else None
