"""The pods, Jobs and controller of the workload that `why` was asked about."""

from collections.abc import Sequence

from msgspec import Struct

from gputally.analysis.waiting.lookup import Found
from gputally.model.cluster import Cluster, ControllerState, JobState, Phase, Submission
from gputally.model.objects import Pod
from gputally.model.pod_life import PodFault
from gputally.model.reasons import Cause


class OwnObjects(Struct, frozen=True):
    pods: Sequence[Pod]  # finished ones too
    jobs: Sequence[JobState]
    controller: ControllerState | None
    submissions: Sequence[Submission]
    is_one_pod: bool  # the question was about one pod, so the others have no bearing

    @property
    def live_pods(self) -> list[Pod]:
        return [pod for pod in self.pods if not pod.finished]

    @property
    def failed_pods(self) -> list[Pod]:
        return [pod for pod in self.pods if pod.life.failed]

    @property
    def unfinished_jobs(self) -> list[JobState]:
        return [job for job in self.jobs if not job.finished]

    @property
    def wanted_pods(self) -> int:
        """How many pods its Jobs or its controller should have now."""
        of_jobs = sum(job.wanted_pods for job in self.unfinished_jobs)
        return of_jobs + (self.controller.wanted_pods if self.controller else 0)

    @property
    def phases(self) -> set[Phase]:
        return {submission.phase for submission in self.submissions}

    @property
    def is_scaled_to_zero(self) -> bool:
        return self.controller is not None and not self.controller.wanted_pods

    @property
    def verdict(self) -> PodFault | None:
        """The failure that one of its Jobs has declared, once they have all ended."""
        failures = (job.failure for job in self.jobs if job.failure)
        return None if self.unfinished_jobs else next(failures, None)

    @property
    def outcome_in_queue(self) -> Cause | None:
        """What its queue says of its last run, where no object that we watch knows better."""
        if self.jobs or self.controller or self.phases != {Phase.FINISHED}:
            return None
        last = max(self.submissions, key=lambda submission: submission.since or 0)
        return next(iter(last.causes), None)


def own_objects(cluster: Cluster, found: Found) -> OwnObjects:
    workload = found.workload
    if found.pod:
        return OwnObjects([found.pod], (), None, found.submissions, is_one_pod=True)
    nearby = cluster.jobs_in(workload.namespace)
    own_job = nearby.get((workload.namespace, workload.name))
    jobs = {key[1]: job for key, job in nearby.items() if job.workload == workload}
    if not jobs and own_job and workload.kind == "Job":  # It is one run of a CronJob or a JobSet.
        jobs = {workload.name: own_job}
    past_runs: set[str] = set()
    if workload.kind == "CronJob" and jobs:
        latest = max(jobs, key=lambda name: jobs[name].created or 0)
        past_runs = {name for name, job in jobs.items() if job.finished and name != latest}

    def is_own(pod: Pod) -> bool:
        if pod.owner and pod.owner.kind == "Job" and pod.owner.name in jobs:
            return pod.owner.name not in past_runs
        return cluster.workloads[pod.key] == workload

    return OwnObjects(
        pods=[pod for pod in cluster.pods_in(workload.namespace) if is_own(pod)],
        jobs=[job for name, job in jobs.items() if name not in past_runs],
        controller=cluster.controllers.get(workload),
        submissions=found.submissions,
        is_one_pod=False,
    )
