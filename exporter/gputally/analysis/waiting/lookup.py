"""Finds a workload by any of its names."""

import difflib
from collections.abc import Sequence

from msgspec import Struct

from gputally.model.cluster import Cluster, Submission, WorkloadId
from gputally.model.errors import UserError
from gputally.model.objects import Key, Pod


class NoSuchWorkloadError(UserError):
    pass


class Found(Struct, frozen=True):
    workload: WorkloadId
    submissions: Sequence[Submission] = ()  # the schedulers' records of it
    pod: Pod | None = None  # set when the name was that of one of its pods


def find(cluster: Cluster, key: Key) -> Found:
    """By the workload's own name, else a Workload's or a PodGroup's, a pod's or a pod owner's."""
    namespace, name = key
    submissions = [found for schedule in cluster.schedules for found in schedule.submissions]
    known = {cluster.workloads[pod] for pod in cluster.workloads if pod[0] == namespace}
    known.update(submission.workload for submission in submissions)
    known.update(job.workload for job in cluster.jobs.values())

    def with_its_submissions(workload: WorkloadId) -> Found:
        return Found(workload, [own for own in submissions if own.workload == workload])

    named = sorted(workload for workload in known if (workload.namespace, workload.name) == key)
    if recorded := [submission for submission in submissions if submission.workload in named]:
        return with_its_submissions(max(recorded, key=lambda record: record.waiting).workload)
    if recorded := [submission for submission in submissions if submission.key == key]:
        return Found(recorded[0].workload, recorded)
    if by_pod := _by_pod(cluster, submissions, key):
        return by_pod
    if named:
        return Found(named[0])
    if job := cluster.jobs.get(key):  # one with no pods, of a JobSet or a CronJob
        if job.finished:
            return Found(WorkloadId(namespace, "Job", name))
        return with_its_submissions(job.workload)
    hint = _suggestion({*known, *cluster.workloads.values()}, key)
    raise NoSuchWorkloadError(
        f"there is no job, workload, pod group or pod {namespace}/{name}{hint}"
    )


def _by_pod(cluster: Cluster, submissions: Sequence[Submission], key: Key) -> Found | None:
    owned = [p.key for p in cluster.pods if p.owner and (p.namespace, p.owner.name) == key]
    member = next((pod for pod in (key, *owned) if pod in cluster.workloads), None)
    if member is None:
        return None
    places = (schedule.members.get(member) for schedule in cluster.schedules)
    keys = {(place.queue.scheduler, place.submission) for place in places if place}
    return Found(
        workload=cluster.workloads[member],
        submissions=[own for own in submissions if (own.queue.scheduler, own.key) in keys],
        pod=next((pod for pod in cluster.pods if pod.key == key), None),
    )


def _suggestion(workloads: set[WorkloadId], key: Key) -> str:
    """The same name in another namespace, or else a name that is spelt much the same."""
    names = sorted({f"{workload.namespace}/{workload.name}" for workload in workloads})
    close = [name for name in names if name.partition("/")[2] == key[1]]
    close = close or difflib.get_close_matches("/".join(key), names, n=1, cutoff=0.8)
    return f". Did you mean {close[0]}?" if close else ""
