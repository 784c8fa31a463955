"""What to say of a workload that waits in no queue and for no node."""

from gputally.analysis.waiting.lookup import Found
from gputally.model.cluster import Cluster, Phase
from gputally.model.reasons import Cause, Reason
from gputally.model.text import plural


def cause_without_a_wait(cluster: Cluster, found: Found) -> Cause:
    if stated := [cause for submission in found.submissions for cause in submission.causes]:
        return stated[0]
    workload = found.workload
    neighbours = (pod for pod in cluster.pods if pod.namespace == workload.namespace)
    pods = [pod for pod in neighbours if cluster.workloads[pod.key] == workload]
    phases = {submission.phase for submission in found.submissions}
    jobs = [job for job in cluster.jobs.values() if job.workload == workload and not job.finished]
    paused = bool(jobs) and all(job.paused for job in jobs) and Phase.ADMITTED not in phases
    if Phase.SUSPENDED in phases or paused:
        return Cause(Reason.SUSPENDED, "Its owner has paused or deactivated it.", "Resume it.")
    if any(not pod.node and not pod.terminating for pod in pods) and phases != {Phase.FINISHED}:
        message = "It has unplaced pods, and no record in a queue that gputally can read."
        return Cause(Reason.UNKNOWN, message, "See which sources are down or missing.")
    if placed := sum(bool(pod.node) for pod in pods):
        message = f"It is not waiting: it has {plural(placed, 'pod')} placed."
        return Cause(Reason.NOT_WAITING, message)
    if Phase.ADMITTED in phases:
        message = "No queue holds it back, but it has no pods."
        if any(submission.reserved for submission in found.submissions):
            message += " It holds quota all the same."
        advice = "See its controller's events, or delete it if it is left over."
        return Cause(Reason.UNKNOWN, message, advice)
    if jobs:
        message = "It has not finished, has no pods, and waits in no queue that gputally can read."
        return Cause(Reason.UNKNOWN, message, "See its events, and which sources are missing.")
    return Cause(Reason.NOT_WAITING, "It is not waiting: it has finished.")
