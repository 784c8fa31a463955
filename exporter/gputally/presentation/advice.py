"""The columns and sentences of advice, for the terminal and the console."""

from collections.abc import Iterator

from gputally.history.advice.advice import Advice, AdviceList, NotJudgedGroup, Saving, Subject
from gputally.model.text import plural
from gputally.presentation.columns import Column, amount, text
from gputally.presentation.records import minute_of
from gputally.presentation.units import Notation

_SAVED = {
    Saving.HELD: "fewer GPU-hours held",
    Saving.CAPACITY: "fewer GPU-hours in the pool",
    Saving.WAITING: "fewer GPU-hours waited for, at most",
}
ABOUT = (
    "Each saving is what that change alone would have made in this period, so they do not add up."
    " Nothing was changed."
)


def subject_name(subject: Subject) -> str:
    within = subject.namespace or subject.scheduler
    return f"{within}/{subject.name}" if within else subject.name


def subject_title(advice: Advice) -> str:
    subject = advice.subject
    where = f" in cluster {advice.cluster}" if advice.cluster else ""
    return f"{subject.kind or subject.type.capitalize()} {subject_name(subject)}{where}"


def saving_text(notation: Notation, advice: Advice, currency: str) -> str:
    hours = f"{notation.period_total(advice.gpu_hours_saved)} {_SAVED[advice.saving]}"
    if advice.cost_saved is None:
        return hours
    return f"{hours}, or {notation.money(advice.cost_saved, currency)}"


def basis_text(advice: Advice) -> str:
    period = f"{minute_of(advice.since)} to {minute_of(advice.until)}"
    return f"Judged on {advice.recorded_hours:,.0f} hours of history, from {period}."


def not_judged_text(group: NotJudgedGroup) -> str:
    return f"No advice on {plural(group.count, group.type)}. {group.message}"


def summary(answer: AdviceList) -> str:
    """Tells a period in which all was well from one in which nothing could be judged."""
    counts = [plural(count, of_type) for of_type, count in answer.judged.items()]
    if not counts:
        return "Nothing could be judged in this period, so there is no advice."
    return f"Judged: {', '.join(counts)}. {ABOUT if answer.advice else 'None needs a change.'}"


def csv_columns(answer: AdviceList) -> Iterator[Column]:
    yield from (text(key, key) for key in ("kind", "cluster"))
    yield text("subject_type", "", lambda row: row.subject.type)
    for key in ("namespace", "name", "scheduler", "flavor"):
        yield text(key, key).of(lambda row: row.subject)
    yield text("workload_kind", "", lambda row: row.subject.kind)
    yield from (text(key, key) for key in ("change", "profile"))
    yield from (amount(key, key) for key in ("gpus", "advised_gpus", "gpu_hours_saved"))
    yield from (text("saving", ""), amount("cost_saved", ""))
    yield text("currency", "", lambda _: answer.currency)
    yield text("since", "", lambda row: row.since.isoformat())
    yield text("until", "", lambda row: row.until.isoformat())
    yield amount("recorded_hours", "")
    yield text("evidence", "", lambda row: " ".join(row.evidence))
    yield text("caveats", "", lambda row: " ".join(row.caveats))
    yield text("simulated", "", lambda _: str(answer.simulated).lower())
