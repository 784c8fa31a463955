"""What to say of a workload that waits in no queue and for no node."""

from collections.abc import Iterator

from gputally.analysis.waiting import failures
from gputally.analysis.waiting.own_objects import OwnObjects
from gputally.model.cluster import Cluster, Phase, WorkloadId
from gputally.model.reasons import Cause, Reason
from gputally.model.text import duration, plural

_LONGEST_SETUP_SECONDS = 900


def cause_without_a_wait(cluster: Cluster, own: OwnObjects) -> Cause:
    failure = failures.failed(own)
    if failure and (own.verdict or own.is_one_pod):
        return failure
    open_records = (record for record in own.submissions if record.phase is not Phase.FINISHED)
    if cause := next((cause for record in open_records for cause in record.causes), failure):
        return cause
    pods, phases, jobs = own.live_pods, own.phases, own.unfinished_jobs
    paused = bool(jobs) and all(job.paused for job in jobs) and Phase.ADMITTED not in phases
    if Phase.SUSPENDED in phases or paused:
        return Cause(Reason.SUSPENDED, "Its owner has paused or deactivated it.", "Resume it.")
    if any(not pod.node and not pod.terminating for pod in pods) and phases != {Phase.FINISHED}:
        message = "It has unplaced pods, and no record in a queue that gputally can read."
        return Cause(Reason.UNKNOWN, message, "See which sources are down or missing.")
    if placed := sum(bool(pod.node) for pod in pods):
        opening = f"It is not waiting: it has {plural(placed, 'pod')} placed."
        return Cause(Reason.NOT_WAITING, " ".join((opening, *_remarks(cluster, own))))
    if retrying := failures.between_retries(own):
        return retrying
    if own.is_scaled_to_zero:
        return Cause(Reason.NOT_WAITING, "It is not waiting: it is scaled to zero.")
    if Phase.ADMITTED in phases:
        message = "No queue holds it back, but it has no pods."
        if any(submission.reserved for submission in own.submissions):
            message += " It holds quota all the same."
        advice = "See its controller's events, or delete it if it is left over."
        return Cause(Reason.UNKNOWN, message, advice)
    if jobs or own.controller:
        message = "It has not finished, has no pods, and waits in no queue that gputally can read."
        return Cause(Reason.UNKNOWN, message, "See its events, and which sources are missing.")
    return Cause(Reason.NOT_WAITING, "It is not waiting: it has finished.")


def _remarks(cluster: Cluster, own: OwnObjects) -> Iterator[str]:
    pods = own.live_pods
    if starting := sum(pod.life.awaits_sandbox and not pod.terminating for pod in pods):
        yield f"The kubelet is still setting up {plural(starting, 'pod')}."
    if pod := next((pod for pod in pods if pod.key in cluster.stuck_pods), None):
        yield f"Pod {pod.name} is stuck on {pod.node}: {cluster.stuck_pods[pod.key].fault}."
    if pod := next((pod for pod in pods if pod.life.side_fault), None):
        yield f"In pod {pod.name}, a container with no GPU does not run: {pod.life.side_fault}."
    if restarts := sum(pod.life.restarts for pod in pods):
        yield f"Its containers have restarted {plural(restarts, 'time')}."
    if own.failed_pods:
        yield f"It has had {plural(len(own.failed_pods), 'failed pod')}."


def doubts_without_a_wait(
    cluster: Cluster, workload: WorkloadId, own: OwnObjects, cause: Cause
) -> Iterator[str]:
    """What could not be read, and could have shown that the workload is held back after all."""
    if cause.reason is Reason.FAILED:
        is_declared = own.verdict or own.outcome_in_queue
        if not is_declared and len(own.failed_pods) < len(own.pods):
            yield f"its {workload.kind}'s own verdict, since only some of its pods failed"
        return
    if any(cause in submission.causes for submission in own.submissions):
        return  # Its queue has said so.
    pods = own.live_pods
    lacks_pods = len(pods) < own.wanted_pods or cause.reason is Reason.UNKNOWN
    if lacks_pods or cause.reason is Reason.SUSPENDED or not (pods or own.jobs or own.is_one_pod):
        yield from cluster.unread_schedulers
    setup = max((cluster.now - pod.life.bound_at for pod in pods if pod.life.bound_at), default=0)
    if setup > _LONGEST_SETUP_SECONDS:
        yield f"why a pod has not started in {duration(setup)} on its node, as no warning says"
    needed = ["Event"] if lacks_pods or any(pod.life.awaits_sandbox for pod in pods) else []
    if not own.is_one_pod:
        needed.append(workload.kind)
    for kind in (kind for kind in needed if kind in cluster.unread_kinds):
        what = "its events" if kind == "Event" else f"its {kind}"
        yield f"{what}, since {cluster.unread_kinds[kind]} cannot be read"
