"""Advice in the terminal."""

from collections.abc import Iterator
from typing import NoReturn

from rich.text import Text

from gputally.cli.history_text import warn_of_gaps
from gputally.cli.output import print_lines
from gputally.cli.records import doubts, finish, heading, prose
from gputally.cli.streams import write_data
from gputally.history.advice.advice import AdviceList
from gputally.presentation import advice as words
from gputally.presentation.exports import as_csv, as_json
from gputally.presentation.units import TERMINAL

_MOST_NAMED = 8


def show(answer: AdviceList, output: str) -> NoReturn:
    if output == "table":
        print_lines(_lines(answer))
    else:
        columns = list(words.csv_columns(answer))
        write_data(as_json(answer) if output == "json" else as_csv(columns, answer.advice))
        warn_of_gaps(answer)
    finish(answer)


def _lines(answer: AdviceList) -> Iterator[Text]:
    yield from heading("Advice,", answer)
    yield from doubts(answer)
    for place, advice in enumerate(answer.advice, start=1):
        yield Text()
        yield from prose(f"{place}. {words.subject_title(advice)}", "bold")
        yield from prose(f"{advice.change}.", "")
        yield from prose(f"{words.saving_text(TERMINAL, advice, answer.currency)}.", "green")
        yield from prose(" ".join(advice.evidence), "")
        yield from prose(" ".join((*advice.caveats, words.basis_text(advice))), "dim")
    yield Text()
    yield from prose(words.summary(answer), "")
    for group in answer.not_judged:
        named = ", ".join(map(words.subject_name, group.subjects[:_MOST_NAMED]))
        more = f" and {group.count - _MOST_NAMED} more" if group.count > _MOST_NAMED else ""
        yield from prose(f"{words.not_judged_text(group)}: {named}{more}.", "dim")
