"""How long work of one size has waited in one queue, for `why` to show as history."""

from gputally.history.records.admissions import AdmissionHistory, wait_times
from gputally.history.records.reader import PeriodRead
from gputally.model.explanation import Explanation
from gputally.model.outlooks import OUTLOOKS, Outlook
from gputally.model.prospects import PastWaits
from gputally.model.text import duration, plural


class QueueHistory(PeriodRead, frozen=True, kw_only=True):
    past_waits: PastWaits | None  # None if no work of that size was admitted


def queue_history(history: AdmissionHistory, gpus: float, cluster: str) -> QueueHistory:
    """The cluster's name is needed only where Prometheus has several."""
    is_one_cluster = len(history.coverage) == 1
    own = [one for one in history.admissions if is_one_cluster or one.cluster == cluster]
    times, found = wait_times(own, gpus), None
    if times:
        median, p95 = duration(times.median_seconds), duration(times.p95_seconds)
        waited = f"a median of {median}, and {p95} at the 95th percentile"
        remarks = "".join(f" Note that {note}." for note in history.notes)
        kind = "simulated history" if history.simulated else "history"
        message = (
            f"Since {history.since:%Y-%m-%d}, this queue admitted {plural(times.count, 'workload')}"
            f" of {times.size}, after {waited if times.count > 1 else median}."
            f" That is {kind}, and no forecast.{remarks}"
        )
        found = PastWaits(times.size, times.count, times.median_seconds, times.p95_seconds, message)
    return QueueHistory(**history.about_period(), past_waits=found)


def parameters_for(why: Explanation) -> dict[str, str]:
    """It is empty where past waits say nothing, as of work that waits for a volume or a person."""
    waits_for_room = OUTLOOKS.get(why.reason) in (Outlook.FOR_GPUS, Outlook.DESPITE_FREE_GPUS)
    if not (waits_for_room and why.scheduler and why.queue and why.waiting_gpus):
        return {}
    return {"scheduler": why.scheduler, "queue": why.queue, "gpus": f"{why.waiting_gpus:g}"}
