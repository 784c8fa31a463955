"""The doctor's findings as text."""

import shutil
import textwrap
from collections.abc import Iterator

from gputally.cli.streams import write_data
from gputally.doctor.checks import CheckStatus, Diagnosis
from gputally.model.text import plural, printable
from gputally.presentation import exports

_MARGIN = " " * 25


def show(diagnosis: Diagnosis, as_json: bool) -> None:
    if as_json:
        write_data(exports.as_json(diagnosis))
    else:
        print(*_lines(diagnosis), sep="\n")


def _lines(diagnosis: Diagnosis) -> Iterator[str]:
    heading = printable(f"Checking the {diagnosis.subject}")
    yield f"{heading} (simulated)" if diagnosis.simulated else heading
    yield ""
    for check in diagnosis.checks:
        status = check.status.upper() if check.status is CheckStatus.FAILED else check.status
        yield _wrapped(check.detail, f"{status:9}{check.name:15} ", _MARGIN)
        if check.fix:
            yield _wrapped(f"Fix: {check.fix}", _MARGIN, _MARGIN)
    for missing in diagnosis.missing_metrics:
        yield ""
        yield _wrapped(f"{', '.join(missing.cards)} cannot give these, as {missing.why}:", "", "")
        yield from (f"  {metric}" for metric in missing.metrics)
    yield ""
    yield (
        f"{plural(diagnosis.failures, 'check')} failed."
        if diagnosis.failures
        else "No check failed."
    )


def _wrapped(text: str, first: str, rest: str) -> str:
    return textwrap.fill(
        printable(text),
        max(60, shutil.get_terminal_size((100, 0)).columns),
        initial_indent=first,
        subsequent_indent=rest,
        break_long_words=False,
        break_on_hyphens=False,
    )
