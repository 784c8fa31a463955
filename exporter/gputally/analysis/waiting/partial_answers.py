"""`gputally why` for credentials that may not read the whole cluster."""

from collections.abc import Collection

from msgspec.structs import replace

from gputally.analysis.waiting import why
from gputally.analysis.waiting.lookup import NoSuchWorkloadError, find
from gputally.analysis.waiting.waiting_work import WaitingWork
from gputally.model.cluster import Cluster, Phase
from gputally.model.explanation import CauseRow, Explanation
from gputally.model.partial_read import PartialRead
from gputally.model.reasons import Reason
from gputally.model.text import join_names
from gputally.model.workload_name import WorkloadName

_AGGREGATOR = "An aggregator, given with --server, has all of that, and knows which GPUs are idle."
_NO_PODS = "its pods, since pods cannot be read"


def more_access(partial: PartialRead, schedulers: Collection[str | None]) -> tuple[str, ...]:
    """`schedulers` are those that the answer is about."""
    relevant = (right for right in partial.missing if right.scheduler in ("", *schedulers))
    return (*(right.sentence for right in relevant), _AGGREGATOR)


def explain_partly(
    cluster: Cluster, partial: PartialRead, waiting: WaitingWork, name: WorkloadName
) -> Explanation:
    try:
        found = find(cluster, name)
    except NoSuchWorkloadError as error:
        raise _not_found(error, cluster, partial, name) from None
    answer = why.explain(cluster, waiting, name, measured=False)
    rests_on_pods = answer.reason in (Reason.UNKNOWN, Reason.CANNOT_START)
    if not partial.has_pods and rests_on_pods and not any(s.pending for s in found.submissions):
        is_admitted = any(s.reserved and s.phase is Phase.ADMITTED for s in found.submissions)
        answer = _without_pods(answer, is_admitted)
    if answer.certain:
        return answer
    # Work that shows in no scheduler's records may be waiting all the same.
    is_unseen = answer.reason == Reason.UNKNOWN and answer.waiting_seconds is None
    return replace(
        answer,
        queue=answer.queue or None,
        waiting_gpus=answer.waiting_gpus or (None if is_unseen else answer.waiting_gpus),
        more_access=more_access(partial, [own.queue.scheduler for own in found.submissions]),
    )


def _not_found(
    error: NoSuchWorkloadError, cluster: Cluster, partial: PartialRead, name: WorkloadName
) -> NoSuchWorkloadError:
    unread = [*([] if partial.has_pods else ["pods"]), *cluster.unread_kinds.values()]
    unread = [resource for resource in unread if resource != "events"]
    unread += [words.partition(",")[0] for words in cluster.unread_schedulers]
    if not unread:
        return NoSuchWorkloadError(f"{error} (only {partial.where} could be read)")
    _, lead, suggestion = str(error).partition(". Did you mean")
    return NoSuchWorkloadError(
        f"{name} is not among what these credentials can read in {partial.where}, which leaves"
        f" out {join_names(unread, len(unread))}{lead}{suggestion}"
    )


def _without_pods(answer: Explanation, is_admitted: bool) -> Explanation:
    opening = "Its queue has admitted it" if is_admitted else "It has not finished"
    message = f"{opening}. Whether its pods run cannot be seen with these credentials."
    return replace(
        answer,
        reason=Reason.UNKNOWN,
        message=message,
        remedy="",
        resource="",
        numbers={},
        also=(),
        causes=(CauseRow(Reason.UNKNOWN, message, "", "", {}),),
        unevaluated=(_NO_PODS,),
        certain=False,
    )
