"""`gputally why`."""

import shlex
import textwrap
from collections.abc import Iterator, Sequence
from shutil import get_terminal_size

from msgspec.structs import asdict

from gputally.cli.messages import warn
from gputally.cli.streams import write_data
from gputally.model.explanation import Explanation
from gputally.model.plan import Changes
from gputally.model.prospects import Fix
from gputally.model.text import duration, join_names, number, printable
from gputally.model.workload_name import WorkloadName, is_known_kind, parse_workload_name
from gputally.presentation.columns import exported
from gputally.presentation.exports import as_csv, as_json

_SEE = "See: gputally plan"
_CSV_FIELDS = (
    *("namespace", "name", "kind", "reason", "message", "remedy", "queue", "position"),
    *("certain", "unevaluated"),
)


def parse_name(text: str, namespace: str | None) -> WorkloadName:
    """`namespace` is that of -n. A name that has its own namespace keeps it."""
    name = parse_workload_name(text)
    if not namespace or name.kind or (name.namespace and not is_known_kind(name.namespace)):
        return name
    return parse_workload_name(f"{namespace}/{text}")


def show(answer: Explanation, output: str) -> None:
    if answer.namesakes and output != "table":
        warn(_namesakes(answer))
    if output == "json":
        write_data(as_json(answer))
    elif output == "csv":
        write_data(as_csv(exported(*_CSV_FIELDS), [answer]))
    else:
        name = WorkloadName(answer.namespace, answer.name)
        kind = f" ({answer.kind})" if answer.kind else ""
        print(printable(f"{name}{kind}: {answer.reason}") + "\n")
        width = min(get_terminal_size().columns, 100)
        for title, text in _lines(answer):
            wrapper = textwrap.TextWrapper(width, f"{title:<15}", " " * 15, break_on_hyphens=False)
            # A command stays on one line, so that it can be copied.
            is_command = text.startswith(_SEE)
            print(" " * 15 + printable(text) if is_command else wrapper.fill(printable(text)))


def _lines(answer: Explanation) -> list[tuple[str, str]]:
    queue = f"{answer.queue} ({answer.scheduler})" if answer.scheduler != "none" else ""
    place = f", place {answer.position} of {answer.queue_length}" if answer.position else ""
    priority = f", priority {number(answer.priority)}" if answer.priority else ""
    waited, said = answer.waiting_seconds, answer.scheduler_message
    lines = [
        ("Why", answer.message),
        ("What helps", answer.remedy),
        *(("Also", f"{cause.reason}: {cause.message}") for cause in answer.causes[1:]),
        *_fix_lines(answer.fixes),
        ("Latest start", answer.latest_start.message if answer.latest_start else ""),
        ("Past waits", answer.past_waits.message if answer.past_waits else ""),
        ("Queue", f"{queue}{place}{priority}" if answer.queue and queue else ""),
        ("Waiting for", "" if waited is None else duration(waited)),
        ("Not judged", "; ".join(answer.unevaluated)),
        ("Scheduler says", "" if answer.certain or said in answer.message else said),
        *(("" if n else "More access", text) for n, text in enumerate(answer.more_access)),
        ("Same name", _namesakes(answer)),
        *(("Note", note) for note in answer.notes),
        ("Note", "" if answer.use_measured else "Use is unmeasured: no exporter was read."),
    ]
    return [(title, text) for title, text in lines if text]


def _fix_lines(fixes: Sequence[Fix]) -> Iterator[tuple[str, str]]:
    for place, fix in enumerate(fixes):
        yield "Or" if place else "Smallest fix", fix.message
        if fix.changes:
            yield "", _plan_command(fix.changes)


def _plan_command(changes: Changes) -> str:
    flags = (
        word
        for field, values in asdict(changes).items()
        for value in values
        for word in (f"--{field.replace('_', '-')}", value)
    )
    return f"{_SEE} {shlex.join(flags)}"


def _namesakes(answer: Explanation) -> str:
    if not answer.namesakes:
        return ""
    others = join_names(answer.namesakes)
    return f"This answer is about the {answer.kind}. To ask about another, give {others}."
