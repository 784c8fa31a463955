"""`gputally plan`."""

import textwrap
from collections.abc import Sequence
from pathlib import Path
from shutil import get_terminal_size
from urllib.parse import urlencode

import msgspec
from msgspec.structs import asdict

from gputally.access.listener import MOST_REQUEST_BYTES
from gputally.cli.grid import lay_out
from gputally.cli.output import print_lines
from gputally.cli.sources import DataSource
from gputally.cli.streams import write_data
from gputally.config.files import MAX_SETTINGS_BYTES, read_text
from gputally.model.errors import UserError
from gputally.model.fleet import Page, page_of
from gputally.model.plan import Changes, Plan, PlannedWork
from gputally.model.text import join_names, plural, printable
from gputally.planning.submitting import DEFAULT_NAMESPACE, read_submitted
from gputally.presentation.exports import as_csv, as_json
from gputally.presentation.plans import LEDGER, TITLES, WORK_CSV, details, listed_work

_MOST_SHOWN = 20
_ROOM_FOR_HEADERS = 4096


def manifests_in(path: Path, namespace: str | None) -> str:
    """Gives only what a plan reads of the file, since the rest may hold secrets."""
    is_piped = str(path) == "-"
    text = read_text(Path("/dev/stdin") if is_piped else path, MAX_SETTINGS_BYTES)
    name = "the standard input" if is_piped else str(path)
    found = read_submitted(text, name, namespace or DEFAULT_NAMESPACE)
    return msgspec.json.encode(found.essentials).decode()


def ask(source: DataSource, changes: Changes) -> Page[Plan]:
    if server := source.server():
        query = urlencode(asdict(changes), doseq=True)
        if len(query) > MOST_REQUEST_BYTES - _ROOM_FOR_HEADERS:
            raise UserError("these changes are too long for --server: use --from or --kubeconfig")
        return server.page(f"plan?{query}", Plan)
    planner = source.planner()
    return page_of(planner.joined.fleet, (planner.plan(changes),))


def show(plan: Plan, output: str) -> None:
    if output == "json":
        write_data(as_json(plan))
        return
    if output == "csv":
        write_data(as_csv(WORK_CSV, listed_work(plan)))
        return
    width = min(get_terminal_size().columns, 100)

    def write(text: str, indent: int = 0) -> None:
        margin = " " * indent
        print(
            textwrap.fill(
                printable(text),
                width,
                initial_indent=margin,
                subsequent_indent=margin,
                break_on_hyphens=False,
            )
        )

    for name, title in TITLES.items():
        rows: Sequence[PlannedWork] = getattr(plan, name)
        if rows or name == "starts":
            print(f"{title} ({len(rows)})" if rows else "Nothing starts for certain.")
            for row in rows[:_MOST_SHOWN]:
                write(_heading(row), 2)
                for line in details(row, _places(row)):
                    write(line, 6)
            if len(rows) > _MOST_SHOWN:
                write(f"and {len(rows) - _MOST_SHOWN} more, which -o json and -o csv list", 2)
            print()
    if changed := [pool for pool in plan.ledger if pool.before != pool.after]:
        print_lines(lay_out(LEDGER, changed, width))
    else:
        print("No pool's GPUs change.")
    for note in plan.notes:
        write(f"Note: {note}")


def _heading(row: PlannedWork) -> str:
    size = plural(row.pods, "pod") + (f", {plural(row.gpus, 'GPU')}" if row.gpus else "")
    reason = f": {row.reason}" if row.reason else ""
    return f"{row.namespace}/{row.name} ({row.kind}, {size}){reason}"


def _places(row: PlannedWork) -> str:
    introduction = "On" if row.nodes_certain else "For example on"
    return f"{introduction} {join_names(row.nodes, 6)}." if row.nodes else ""
