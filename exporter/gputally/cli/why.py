"""`gputally why`."""

import sys
import textwrap
from shutil import get_terminal_size

from gputally.model.errors import UserError
from gputally.model.explanation import Explanation
from gputally.model.objects import Key
from gputally.model.text import duration, number, printable
from gputally.presentation.columns import exported
from gputally.presentation.exports import as_csv, as_json

_CSV_FIELDS = ("namespace", "name", "kind", "reason", "message", "remedy", "queue", "position")


def parse_name(text: str) -> Key:
    namespace, _, name = text.partition("/")
    if not namespace or not name or "/" in name:
        raise UserError(f"give the workload as NAMESPACE/NAME, not {text!r}")
    return namespace, name


def show(answer: Explanation, output: str) -> None:
    if output == "json":
        sys.stdout.buffer.write(as_json(answer))
    elif output == "csv":
        sys.stdout.buffer.write(as_csv(exported(*_CSV_FIELDS), [answer]))
    else:
        print(
            printable(f"{answer.namespace}/{answer.name} ({answer.kind}): {answer.reason}") + "\n"
        )
        width = min(get_terminal_size().columns, 100)
        for title, text in _lines(answer):
            wrapper = textwrap.TextWrapper(width, f"{title:<15}", " " * 15, break_on_hyphens=False)
            print(wrapper.fill(printable(text)))


def _lines(answer: Explanation) -> list[tuple[str, str]]:
    queue = f"{answer.queue} ({answer.scheduler})" if answer.scheduler != "none" else ""
    place = f", place {answer.position} of {answer.queue_length}" if answer.position else ""
    priority = f", priority {number(answer.priority)}" if answer.priority else ""
    waited = answer.waiting_seconds
    lines = [
        ("Why", answer.message),
        ("What helps", answer.remedy),
        *(("Also", f"{cause.reason}: {cause.message}") for cause in answer.causes[1:]),
        ("Queue", f"{queue}{place}{priority}" if answer.queue and queue else ""),
        ("Waiting for", "" if waited is None else duration(waited)),
        ("Not certain", _doubt(answer)),
        ("Scheduler says", "" if answer.certain else answer.scheduler_message),
        ("Note", "" if answer.use_measured else "Use is unmeasured: no exporter was read."),
    ]
    return [(title, text) for title, text in lines if text]


def _doubt(answer: Explanation) -> str:
    return f"gputally has not judged {'; '.join(answer.unevaluated)}." if answer.unevaluated else ""
