"""Finds a workload by any of its names."""

import difflib
from bisect import bisect_left
from collections.abc import Collection, Sequence

from msgspec import Struct
from msgspec.structs import replace

from gputally.model.cluster import Cluster, Submission, WorkloadId
from gputally.model.errors import UserError
from gputally.model.grouping import group_by
from gputally.model.objects import Key, Pod
from gputally.model.text import join_names
from gputally.model.workload_name import WorkloadName, means_kind

_RECORD_KINDS = ("Workload", "PodGroup")
_MOST_CANDIDATES = 10
_MOST_PODS_TO_SUGGEST_FROM = 2000
_NEIGHBOURS = 50


class NoSuchWorkloadError(UserError):
    pass


class AmbiguousNameError(UserError):
    pass


class Found(Struct, frozen=True):
    workload: WorkloadId
    submissions: Sequence[Submission] = ()  # the schedulers' records of it
    pod: Pod | None = None  # set when the name was that of one of its pods
    namesakes: Sequence[WorkloadId] = ()  # workloads of other kinds that have the same name


def full_name(workload: WorkloadId) -> str:
    return f"{workload.namespace}/{workload.kind}/{workload.name}"


def find(cluster: Cluster, asked: WorkloadName) -> Found:
    """By the workload's own name, else a Workload's or a PodGroup's, a pod's or a pod owner's."""
    if asked.namespace:
        nearby = _Finder(cluster, asked.name, asked.namespace)
        if found := nearby.in_namespace(asked.namespace, asked.kind):
            return found
    finder, found = _Finder(cluster, asked.name), None
    if not asked.namespace:
        found = finder.anywhere(asked.kind)
    # Of two parts, the first is a namespace if it can be, and otherwise a kind.
    elif not asked.kind and not finder.is_namespace(asked.namespace):
        found = finder.anywhere(kind=asked.namespace)
    if found is None:
        raise NoSuchWorkloadError(
            f"there is no job, workload, pod group or pod {asked}{finder.suggestion(asked)}"
        )
    return found


class _Finder:
    """All that one name can stand for, in one namespace or else in any."""

    def __init__(self, cluster: Cluster, name: str, namespace: str = "") -> None:
        self._cluster, self._name = cluster, name
        if namespace:
            submissions, jobs = cluster.submissions_in(namespace), cluster.jobs_in(namespace)
        else:
            submissions = [own for schedule in cluster.schedules for own in schedule.submissions]
            jobs = cluster.jobs
        self._submissions = group_by(submissions, lambda own: own.workload.namespace)
        self._pods = [
            pod
            for pod in (cluster.pods_in(namespace) if namespace else cluster.every_pod)
            if pod.name == name or (pod.owner and pod.owner.name.startswith(name))
        ]
        self._recorded = {
            *(submission.workload for submission in submissions),
            *(job.workload for job in jobs.values()),
        }
        of_pods = (cluster.workloads[pod.key] for pod in self._pods)
        # An owner that is not watched, such as a Notebook, stands for its controller.
        self._controllers = [
            (known_as, own)
            for own, state in cluster.controllers.items()
            for known_as in (own, state.owner)
            if known_as and known_as.name == name
        ]
        top_level = (own for _, own in self._controllers if not cluster.controllers[own].owner)
        self._named = sorted({w for w in (*self._recorded, *of_pods, *top_level) if w.name == name})

    def is_namespace(self, name: str) -> bool:
        listed = self._cluster.placement_objects.namespaces or ()
        return name in listed or bool(self._cluster.pods_in(name))

    def anywhere(self, kind: str) -> Found | None:
        records = (own for alike in self._submissions.values() for own in alike)
        namespaces = {
            *(submission.key[0] for submission in records if self._is_its_name(submission)),
            *(namespace for namespace, name in self._cluster.jobs if name == self._name),
            *(own.namespace for _, own in self._controllers),
            *(own.namespace for own in self._named),
            *(pod.namespace for pod in self._pods),
        }
        matches = ((self.in_namespace(namespace, kind), namespace) for namespace in namespaces)
        found = {namespace: match for match, namespace in matches if match}
        if len(found) > 1:
            names = sorted(str(WorkloadName(namespace, self._name, kind)) for namespace in found)
            raise AmbiguousNameError(
                f"{len(found)} namespaces have a {self._name}."
                f" Give one of {join_names(names, _MOST_CANDIDATES)}"
            )
        return next(iter(found.values()), None)

    def in_namespace(self, namespace: str, kind: str) -> Found | None:
        key = (namespace, self._name)
        named = [w for w in self._named if w.namespace == namespace and means_kind(kind, w.kind)]
        found = self._best(key, kind, named)
        if found is None or kind:
            return found
        return replace(found, namesakes=[other for other in named if other != found.workload])

    def _best(self, key: Key, kind: str, named: Sequence[WorkloadId]) -> Found | None:
        submissions = self._submissions[key[0]]
        if recorded := [own for own in submissions if own.workload in named]:
            return self._with_submissions(max(recorded, key=lambda own: own.waiting).workload)
        is_record = any(means_kind(kind, record_kind) for record_kind in _RECORD_KINDS)
        if is_record and (recorded := [*filter(self._is_its_name, submissions)]):
            return Found(recorded[0].workload, recorded)
        if by_pod := self._by_pod(key, kind):
            return by_pod
        if named:
            return Found(named[0])
        if means_kind(kind, "Job") and (job := self._cluster.jobs.get(key)):
            # It is one with no pods, of a JobSet or a CronJob.
            if job.finished:
                return Found(WorkloadId(key[0], "Job", key[1]))
            return self._with_submissions(job.workload)
        for known_as, own in self._controllers:
            if own.namespace == key[0] and means_kind(kind, known_as.kind):
                return self._with_submissions(own)
        return None

    def _is_its_name(self, submission: Submission) -> bool:
        return self._name == submission.key[1] or self._name in submission.other_names

    def _with_submissions(self, workload: WorkloadId) -> Found:
        neighbours = self._submissions[workload.namespace]
        return Found(workload, [own for own in neighbours if own.workload == workload])

    def _by_pod(self, key: Key, kind: str) -> Found | None:
        pod = next((p for p in self._pods if p.key == key and means_kind(kind, "Pod")), None)
        owned = (
            other
            for other in self._pods
            if other.owner and not other.finished and means_kind(kind, other.owner.kind)
            if (other.namespace, other.owner.name) == key
        )
        member = pod or next(owned, None)
        if member is None:
            return None
        places = (schedule.members.get(member.key) for schedule in self._cluster.schedules)
        keys = {(place.queue.scheduler, place.submission) for place in places if place}
        own = [own for own in self._submissions[key[0]] if (own.queue.scheduler, own.key) in keys]
        return Found(self._cluster.workloads[member.key], own, pod)

    def suggestion(self, asked: WorkloadName) -> str:
        """The same name in another namespace or kind, or else one that is spelt much the same."""
        if self._named:
            first = self._named[0]
            name = full_name(first) if asked.kind else f"{first.namespace}/{first.name}"
            return f". Did you mean {name}?"
        cluster = self._cluster
        # Finding a pod's workload is slow, and those that wait or hold GPUs are recorded already.
        of_pods = (
            cluster.workloads.values()
            if len(cluster.every_pod) <= _MOST_PODS_TO_SUGGEST_FROM
            else ()
        )
        known = (*self._recorded, *cluster.controllers, *of_pods)
        names = {f"{w.namespace}/{w.name}" if asked.namespace else w.name for w in known}
        wanted = str(replace(asked, kind=""))
        close = difflib.get_close_matches(wanted, _neighbours(wanted, names), n=1, cutoff=0.8)
        return f". Did you mean {close[0]}?" if close else ""


def _neighbours(wanted: str, names: Collection[str]) -> list[str]:
    """A slip leaves the start or the end of a name whole, so it sorts near the name one way."""

    def nearest(text: str, texts: list[str]) -> list[str]:
        place = bisect_left(texts, text)
        return texts[max(0, place - _NEIGHBOURS) : place + _NEIGHBOURS]

    by_end = nearest(wanted[::-1], sorted(name[::-1] for name in names))
    return [*nearest(wanted, sorted(names)), *(name[::-1] for name in by_end)]
