"""`gputally why`: finds a workload by any of its names, and says what holds it back."""

import difflib
from collections.abc import Sequence

from gputally.analysis.waiting.waits import Wait
from gputally.model.cluster import Cluster, Phase, Submission, WorkloadId
from gputally.model.errors import UserError
from gputally.model.explanation import CauseRow, Explanation
from gputally.model.objects import Key
from gputally.model.reasons import RANK, Cause, Reason
from gputally.model.text import plural


class NoSuchWorkloadError(UserError):
    pass


def explain(cluster: Cluster, waits: Sequence[Wait], key: Key, measured: bool) -> Explanation:
    submissions = [each for schedule in cluster.schedules for each in schedule.submissions]
    workload, own = _find(cluster, submissions, key)
    keys = {(each.queue.scheduler, each.key) for each in own}
    found = [w for w in waits if (w.submission.queue.scheduler, w.submission.key) in keys]
    wait = min(found, key=lambda each: RANK[each.reason], default=None)
    causes = sorted((c for each in found for c in each.causes), key=lambda c: RANK[c.reason])
    causes = [c for c in causes if c.reason is not Reason.UNKNOWN] or causes[:1]
    causes = causes or [_at_rest(cluster, workload, own)]
    first = wait.submission if wait else next(iter(own), None)
    in_line = [e for e in submissions if first and e.queue == first.queue and e.position]
    unevaluated = (u for w in found for u in (*w.submission.unevaluated, *w.nodes.unevaluated))
    rows = tuple(CauseRow(c.reason, c.message, c.remedy, c.resource, c.numbers) for c in causes)
    return Explanation(
        namespace=workload.namespace,
        name=workload.name,
        kind=workload.kind,
        reason=rows[0].reason,
        message=rows[0].message,
        remedy=rows[0].remedy,
        resource=rows[0].resource,
        numbers=rows[0].numbers,
        also=tuple(dict.fromkeys(each.reason for each in rows if each.reason != rows[0].reason)),
        causes=rows,
        scheduler=first.queue.scheduler if first else None,
        queue=first.queue.name if first else None,
        priority=first.priority if first else None,
        position=first.position if first else None,
        queue_length=len(in_line) if first and first.position else None,
        waiting_gpus=wait.gpus if wait else 0,
        waiting_seconds=wait.seconds if wait else None,
        unevaluated=tuple(dict.fromkeys(unevaluated)),
        scheduler_message=wait.submission.message if wait else "",
        use_measured=measured,
    )


def _find(
    cluster: Cluster, submissions: Sequence[Submission], key: Key
) -> tuple[WorkloadId, list[Submission]]:
    """By the workload's own name, else a Workload's or a PodGroup's, a pod's or a pod owner's."""
    namespace, name = key
    known = {cluster.workloads[pod] for pod in cluster.workloads if pod[0] == namespace}
    known.update(each.workload for each in submissions)
    known.update(job.workload for job in cluster.jobs.values())
    named = sorted(each for each in known if (each.namespace, each.name) == key)
    if own := [each for each in submissions if each.workload in named]:
        chosen = max(own, key=lambda each: each.waiting).workload
        return chosen, [each for each in own if each.workload == chosen]
    if own := [each for each in submissions if each.key == key]:
        return own[0].workload, own
    owned = [p.key for p in cluster.pods if p.owner and (p.namespace, p.owner.name) == key]
    if pod := next((each for each in (key, *owned) if each in cluster.workloads), None):
        members = [s.members[pod] for s in cluster.schedules if pod in s.members]
        keys = {(each.queue.scheduler, each.submission) for each in members}
        return cluster.workloads[pod], [
            e for e in submissions if (e.queue.scheduler, e.key) in keys
        ]
    if named:
        return named[0], []
    if job := cluster.jobs.get(key):  # one with no pods, of a JobSet or a CronJob
        if job.finished:
            return WorkloadId(namespace, "Job", name), []
        return job.workload, [each for each in submissions if each.workload == job.workload]
    known.update(cluster.workloads.values())  # perhaps the namespace is what is wrong
    names = sorted({f"{each.namespace}/{each.name}" for each in known})
    close = [each for each in names if each.partition("/")[2] == name]
    close = close or difflib.get_close_matches(f"{namespace}/{name}", names, n=1, cutoff=0.8)
    hint = f". Did you mean {close[0]}?" if close else ""
    raise NoSuchWorkloadError(
        f"there is no job, workload, pod group or pod {namespace}/{name}{hint}"
    )


def _at_rest(cluster: Cluster, workload: WorkloadId, own: Sequence[Submission]) -> Cause:
    beside = (pod for pod in cluster.pods if pod.namespace == workload.namespace)
    pods = [pod for pod in beside if cluster.workloads[pod.key] == workload]
    phases = {each.phase for each in own}
    placed = sum(bool(pod.node) for pod in pods)
    jobs = [job for job in cluster.jobs.values() if job.workload == workload and not job.finished]
    paused = bool(jobs) and all(job.paused for job in jobs) and Phase.ADMITTED not in phases
    if Phase.SUSPENDED in phases or paused:
        return Cause(Reason.SUSPENDED, "Its owner has paused or deactivated it.", "Resume it.")
    if any(not pod.node and not pod.terminating for pod in pods) and phases != {Phase.FINISHED}:
        message = "It has unplaced pods, and no record in a queue that gputally can read."
        return Cause(Reason.UNKNOWN, message, "See which sources are down or missing.")
    if placed:
        return Cause(
            Reason.NOT_WAITING, f"It is not waiting: it has {plural(placed, 'pod')} placed."
        )
    if Phase.ADMITTED in phases:
        holding = " It holds quota all the same." * any(each.reserved for each in own)
        remedy = "See its controller's events, or delete it if it is left over."
        return Cause(
            Reason.UNKNOWN, f"No queue holds it back, but it has no pods.{holding}", remedy
        )
    if jobs:
        message = "It has not finished, has no pods, and waits in no queue that gputally can read."
        return Cause(Reason.UNKNOWN, message, "See its events, and which sources are missing.")
    return Cause(Reason.NOT_WAITING, "It is not waiting: it has finished.")
