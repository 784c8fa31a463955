"""The columns and wording of the records of jobs, admissions and faults."""

from collections.abc import Callable, Iterator
from datetime import datetime
from operator import attrgetter
from typing import Any

from gputally.history.records.faults import JobHit, PastFault
from gputally.history.records.job_record import JobRecord, LastState, PastWait, PeakMemory
from gputally.history.records.offenders import Offenders, RankedBy
from gputally.history.records.reader import PeriodRead
from gputally.model.fleet import ALLOCATED_STATES, State
from gputally.model.text import plural
from gputally.presentation import names
from gputally.presentation.columns import Column, amount, exported, text
from gputally.presentation.reports import hours_in_state, state_column
from gputally.presentation.units import Notation

NO_ADMISSIONS = (
    "No admission of GPU work was recorded in the time that has data. Recording them needs this"
    " release's aggregator and rules."
)
ABOUT_ADMISSIONS = (
    "Only work that was admitted counts, not work that still waits or was deleted first."
    " With under 20 admissions, the 95th percentile is the longest wait."
)
NO_FAULTS = "No fault was recorded in the time that has data."
ABOUT_FAULTS = (
    "A job marked ? held the card at the last sample before the fault, and was gone after it."
)
ABOUT_OFFENDERS = (
    "An application's own errors do not count. A fault that returns within 10 minutes counts once,"
    " and so do faults that begin together on one node."
)

_TIME_UNITS = ((86400, "d"), (3600, "h"), (60, "min"), (1, "s"))


def length_of_time(notation: Notation, seconds: float | None) -> str:
    """Writes the two largest units, since "1 h" would hide the difference between two waits."""
    if seconds is None:
        return notation.unknown
    left, parts = round(seconds), list[str]()
    for size, unit in _TIME_UNITS:
        count, left = divmod(left, size)
        if count or parts:
            parts.append(f"{count}{notation.space}{unit}" if count else "")
    return notation.space.join(filter(None, parts[:2])) or f"0{notation.space}s"


def minute_of(moment: datetime) -> str:
    return f"{moment:%Y-%m-%d %H:%M}"


def _time(key: str, title: str, if_room: int = 0) -> Column:
    """People read it to the minute. CSV has the exact time, with its offset."""
    read = attrgetter(key)
    return text(
        key,
        title,
        lambda row: read(row) and read(row).isoformat(),
        draw=lambda row: read(row) and minute_of(read(row)),
        bounded=True,
        if_room=if_room,
    )


def _flag(key: str, title: str, read: Callable[[Any], bool] | None = None) -> Column:
    value = read or attrgetter(key)
    return text(key, title, lambda row: str(value(row)).lower(), hidden=True)


def _seconds(key: str, title: str) -> Column:
    return amount(key, title, unit=length_of_time)


def _cluster(answer: PeriodRead) -> Column:
    return text("cluster", "Cluster", hidden=len(answer.coverage) == 1)


def _about_period(answer: PeriodRead) -> list[Column]:
    """An exported file must say by itself what it covers."""
    return [
        text("period_since", "Period from", lambda _: answer.since.isoformat(), hidden=True),
        text("period_until", "Period to", lambda _: answer.until.isoformat(), hidden=True),
        amount("coverage", "Coverage", lambda row: answer.coverage[row.cluster], hidden=True),
        _flag("simulated", "Simulated", lambda _: answer.simulated),
    ]


def admission_columns(answer: PeriodRead) -> list[Column]:
    return [
        text("queue", "Queue", attrgetter("queue.name"), draw=lambda r: names.queue_name(r.queue)),
        text("scheduler", "Scheduler", attrgetter("queue.scheduler"), bounded=True, if_room=2),
        _cluster(answer),
        text("size", "Size of work", lambda row: row.size or "any", bounded=True),
        amount("count", "Admitted"),
        _seconds("median_seconds", "Median"),
        _seconds("p95_seconds", "95th percentile").changed(short_title="95th"),
        _seconds("longest_seconds", "Longest").changed(if_room=1),
        *_about_period(answer),
    ]


def place_of(fault: PastFault) -> str:
    if fault.device:
        return f"{fault.node} {fault.device} port {fault.port}"
    return fault.node if fault.gpu is None else f"{fault.node} card {fault.gpu}"


def hit_name(job: JobHit) -> str:
    return names.workload_name(job) + ("" if job.certain else " ?")


def _lasted(fault: PastFault) -> float:
    return (fault.until - fault.since).total_seconds()


def _write_lasted(notation: Notation, fault: PastFault) -> str:
    written = length_of_time(notation, _lasted(fault))
    return notation.lower_bound(written) if fault.or_earlier or fault.or_later else written


_WHERE = text("where", "Where", place_of)
_BEGAN = _time("since", "Began")
_REASONS = text("reasons", "Reasons")
_VERDICT = text("verdict", "Verdict", bounded=True, if_room=2)
_FAULT = text("fault", "Fault", bounded=True, if_room=3)
_SERIAL = text("serial_number", "Serial number", bounded=True, if_room=4)
FAULTS_OF_JOB = [
    _WHERE,
    _BEGAN,
    _REASONS,
    _VERDICT,
    _FAULT,
    text("hit", "The job", lambda row: "was on it" if row.jobs[0].certain else "ended just then"),
    _SERIAL,
]


def fault_columns(answer: PeriodRead) -> list[Column]:
    return [
        _WHERE,
        _cluster(answer),
        _BEGAN,
        Column("seconds", "Lasted", _lasted, _write_lasted, if_room=1),
        _REASONS,
        _VERDICT,
        _FAULT,
        text("jobs", "Jobs hit", lambda row: [hit_name(job) for job in row.jobs]),
        _SERIAL,
        *(
            text(key, title, hidden=True)
            for key, title in (
                ("action", "Action"),
                ("node", "Node"),
                ("gpu", "Card"),
                ("uuid", "UUID"),
                ("model", "Model"),
                ("board_part_number", "Board part"),
            )
        ),
        _time("until", "Ended").changed(hidden=True),
        _flag("or_earlier", "Began earlier"),
        _flag("or_later", "Not seen to end"),
        *_about_period(answer),
    ]


def offender_columns(answer: Offenders) -> list[Column]:
    by_card = answer.by is RankedBy.CARD
    plural_s = "" if by_card else "s"

    def several(key: str, title: str) -> Column:
        """A card has one of each, so its CSV names them as its vendor would."""
        return text(key + plural_s, title + plural_s, attrgetter(f"{key}s"), hidden=True)

    def reasons(row: Any) -> list[str]:
        return [f"{reason} ({count})" for reason, count in row.reasons.items()]

    return [
        text("node", "Node"),
        _cluster(answer),
        text(f"gpu{plural_s}", f"Card{plural_s}", lambda row: ",".join(map(str, row.gpus))),
        several("serial_number", "Serial number").changed(hidden=False, bounded=True),
        amount("faults", "Faults"),
        amount("failures", "Failed", if_room=3),
        amount("jobs_hit", "Jobs hit"),
        amount("faulty_hours", "Hours faulty", unit=Notation.period_total, if_room=2),
        text("reasons", "Reasons", reasons),
        _time("last", "Last fault", if_room=1),
        _time("first", "First fault").changed(hidden=True),
        several("model", "Model"),
        several("board_part_number", "Board part"),
        several("uuid", "UUID"),
        *_about_period(answer),
    ]


def no_offenders(answer: Offenders) -> str:
    return f"No {answer.by} had {plural(answer.min_faults, 'fault')} in the time that has data."


def offenders_left_out(answer: Offenders) -> str:
    if not answer.left_out:
        return ""
    return f"Not listed: {plural(answer.left_out, answer.by)} with fewer faults."


def _wait_reason(wait: PastWait) -> str:
    doubt = "" if wait.certain or not wait.reason else " (not certain)"
    return f"{wait.reason or 'not recorded'}{doubt}"


WAITS = [
    _time("since", "From"),
    _seconds("seconds", "For"),
    text("reason", "Reason", draw=_wait_reason, bounded=True),
    text("queue", "Queue", lambda row: names.queue_name(row.queue)),
    text("pods", "Pods", lambda row: "some ran" if row.partly_running else "none ran"),
    _flag("certain", "Certain"),
]
PLACEMENTS = [
    text("node", "Node"),
    text("cards", "Cards", lambda row: ",".join(map(str, row.cards)) or None),
    text("model", "Model", if_room=1),
    text("pool", "Pool", if_room=2),
    _time("since", "From"),
    _time("until", "To"),
]
OTHER_RUNS = [_time("since", "From"), _time("until", "To"), text("uid", "UID", bounded=True)]


def peak_memory(notation: Notation, peak: PeakMemory) -> str:
    used = notation.size(peak.used_bytes)
    if peak.ratio is None:
        return used
    card = f"{notation.size(peak.card_bytes)} card" if peak.card_bytes else "card"
    given = (
        f"its {notation.size(peak.limit_bytes)} of a {card}" if peak.limit_bytes else f"a {card}"
    )
    return f"{used}, {notation.percent(peak.ratio)} of {given}"


def job_figures(notation: Notation, job: JobRecord) -> Iterator[tuple[str, str]]:
    """Gives titles and figures. Whatever leaves some hours out is written as a lower bound."""
    whole = not (job.gaps or job.or_earlier or job.state is LastState.UNKNOWN)
    total = notation.period_total

    def unless_whole(figure: str) -> str:
        return figure if whole else notation.lower_bound(figure)

    waited = length_of_time(notation, job.waited_seconds)
    yield "Waited", notation.lower_bound(waited) if job.or_earlier and job.waits else waited
    if job.started is None:
        return
    yield "Ran", unless_whole(length_of_time(notation, job.running_seconds))
    yield "GPU-hours", total(job.allocated_gpu_hours, whole)
    use_known = whole and not job.gpu_hours.get(State.UNMEASURED)
    yield "Idle GPU-hours", total(hours_in_state(job, State.IDLE), use_known)
    busy = notation.percent(job.busy_ratio)
    if job.busy_ratio is not None and not job.all_measured:
        busy += f" of the {total(job.measured_gpu_hours)} GPU-hours that were measured"
    yield "Busy share", busy
    yield "Energy, kWh", total(job.energy_kwh, whole and job.all_measured)
    yield f"Cost, {job.currency}".strip(", "), total(job.cost, whole and job.all_priced, 2)


def _fullest(key: str) -> Callable[[JobRecord], float | None]:
    return lambda job: getattr(job.peak_memory[0], key) if job.peak_memory else None


JOB_CSV = [
    *exported("cluster", "namespace", "name", "kind", "uid", "state"),
    names.QUEUES,
    *(_time(key, key) for key in ("since", "started", "until")),
    *exported("waited_seconds", "running_seconds"),
    text("nodes", "nodes", lambda job: sorted({place.node for place in job.placements})),
    *map(state_column, ALLOCATED_STATES),
    *exported("allocated_gpu_hours", "busy_gpu_hours", "measured_gpu_hours", "busy_ratio"),
    *exported("energy_kwh", "cost", "priced_gpu_hours", "currency"),
    *(
        amount(f"peak_memory_{key}", key, _fullest(key))
        for key in ("used_bytes", "card_bytes", "limit_bytes")
    ),
    amount("faults", "faults", lambda job: len(job.faults)),
    *exported("coverage"),
    _flag("complete", "complete", lambda job: job.period_read().complete),
    _flag("simulated", "simulated"),
]
