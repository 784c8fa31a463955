"""The records of jobs, admissions and faults in the terminal."""

from collections.abc import Iterator, Sequence
from shutil import get_terminal_size
from typing import Any, NoReturn

import typer
from rich.text import Text

from gputally.cli import grid
from gputally.cli.exits import Exit
from gputally.cli.history_text import coverage_lines, warn_of_gaps
from gputally.cli.output import print_lines
from gputally.cli.streams import write_data
from gputally.history.records.admissions import AdmissionTimes
from gputally.history.records.faults import FaultHistory
from gputally.history.records.job_record import JobRecord
from gputally.history.records.offenders import Offenders
from gputally.history.records.reader import PeriodRead
from gputally.presentation import names, records
from gputally.presentation.columns import Column
from gputally.presentation.exports import as_csv, as_json
from gputally.presentation.records import length_of_time, minute_of
from gputally.presentation.units import TERMINAL

_MOST_ROWS_OF_A_JOB = 20
_TITLE_WIDTH = 16


def show_admissions(answer: AdmissionTimes, output: str) -> NoReturn:
    columns = records.admission_columns(answer)
    about = [records.ABOUT_ADMISSIONS if answer.rows else records.NO_ADMISSIONS]
    _show_rows("Time to admission", answer, columns, answer.rows, about, output)


def show_faults(answer: FaultHistory, output: str) -> NoReturn:
    about = [] if answer.faults else [records.NO_FAULTS]
    if any(not job.certain for fault in answer.faults for job in fault.jobs):
        about.append(records.ABOUT_FAULTS)
    _show_rows("Past faults", answer, records.fault_columns(answer), answer.faults, about, output)


def show_offenders(answer: Offenders, output: str) -> NoReturn:
    about = [
        records.ABOUT_OFFENDERS if answer.rows else records.no_offenders(answer),
        records.offenders_left_out(answer),
    ]
    title, columns = f"Repeat offenders by {answer.by}", records.offender_columns(answer)
    _show_rows(title, answer, columns, answer.rows, about, output)


def _show_rows(
    title: str,
    answer: PeriodRead,
    columns: Sequence[Column],
    rows: Sequence[Any],
    about: Sequence[str],
    output: str,
) -> NoReturn:
    if output == "table":
        table = [Text(), *_table(columns, rows)] if rows else []
        closing = [line for sentence in about for line in prose(sentence, "dim" if rows else "")]
        opening = heading(f"{title},", answer)
        print_lines([*opening, *doubts(answer), *table, *([Text(), *closing] if closing else [])])
    else:
        write_data(as_json(answer) if output == "json" else as_csv(columns, rows))
        warn_of_gaps(answer)
    finish(answer)


def show_job(job: JobRecord, output: str) -> NoReturn:
    if output == "table":
        print_lines(_job_lines(job))
    else:
        write_data(as_json(job) if output == "json" else as_csv(records.JOB_CSV, [job]))
        warn_of_gaps(job.period_read())
    finish(job.period_read())


def _job_lines(job: JobRecord) -> Iterator[Text]:
    name = f"{names.workload_name(job)} ({job.kind}): {job.state},"
    yield from heading(name, job.period_read())
    yield from doubts(job.period_read())
    yield Text()
    reasons = [
        f"{reason} {length_of_time(TERMINAL, seconds)}"
        for reason, seconds in (job.waited_seconds_by_reason or {}).items()
    ]
    facts = [
        ("Cluster", job.cluster),
        ("UID", job.uid),
        ("Queue", ", ".join(map(names.queue_name, job.queues))),
        *records.job_figures(TERMINAL, job),
        *(("Peak memory", records.peak_memory(TERMINAL, peak)) for peak in job.peak_memory),
        ("Peak memory", TERMINAL.unknown if job.started and not job.peak_memory else ""),
        ("Faults", "none recorded" if job.started and not job.faults else ""),
    ]
    for title, figure in facts:
        detail = f": {', '.join(reasons)}" if title == "Waited" and reasons else ""
        lines = grid.wrapped(figure + detail, _width() - _TITLE_WIDTH)
        for index, line in enumerate(lines):
            yield grid.safe(f"{'' if index else title:<{_TITLE_WIDTH}}") + line
    for title, columns, rows in (
        ("Waits", records.WAITS, job.waits),
        ("Where it ran", records.PLACEMENTS, job.placements),
        ("Faults on its cards", records.FAULTS_OF_JOB, job.faults),
        ("Others of this name: choose one with --at TIME", records.OTHER_RUNS, job.other_runs),
    ):
        if rows:
            yield from (Text(), Text(title, "bold"), *_table(columns, rows[:_MOST_ROWS_OF_A_JOB]))
        if more := rows[_MOST_ROWS_OF_A_JOB:]:
            yield Text(f"and {len(more)} more, which -o json lists")
    yield Text()
    yield from prose("- is not known, or has no price. + is at least.", "dim")


def heading(title: str, answer: PeriodRead) -> Iterator[Text]:
    period = f"{minute_of(answer.since)} to {minute_of(answer.until)} {answer.timezone}"
    yield from prose(f"{title} {period}", "bold")
    if answer.simulated:
        yield Text("This data is simulated.", "yellow")


def doubts(answer: PeriodRead) -> Iterator[Text]:
    for cluster in (name for name, coverage in answer.coverage.items() if coverage < 1):
        first, *gaps = coverage_lines(answer, cluster)
        yield from prose(f"Cluster {cluster}: {first}" if cluster else first, "yellow")
        yield from (Text(gap, "yellow") for gap in gaps)
    for kind, remarks in (("Warning", answer.warnings), ("Note", answer.notes)):
        for remark in remarks:
            yield from prose(f"{kind}: {remark}.", "yellow")


def _table(columns: Sequence[Column], rows: Sequence[Any]) -> list[Text]:
    return grid.lay_out([column for column in columns if not column.hidden], rows, _width())


def prose(sentence: str, style: str) -> list[Text]:
    return grid.wrapped(sentence, min(_width(), 100), style)


def _width() -> int:
    return max(40, get_terminal_size().columns)


def finish(answer: PeriodRead) -> NoReturn:
    raise typer.Exit(Exit.ANSWERED if answer.complete else Exit.GAPS)
