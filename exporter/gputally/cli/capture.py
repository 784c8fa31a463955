"""`gputally capture` records a node as the exporter would read it."""

import sys
from contextlib import ExitStack
from pathlib import Path

import yaml

from gputally.cli.messages import warn
from gputally.cli.node_setup import ExporterOptions, set_up_node
from gputally.model.errors import UserError
from gputally.model.objects import Node
from gputally.sim.capture.taking import Reader, take


def capture(
    options: ExporterOptions, fixture: Path | None, out: Path | None, key: Path | None
) -> None:
    if out and key and out.resolve() == key.resolve():
        raise UserError("--out and --key need different files: the key must not be sent")
    for path in filter(None, (out, key)):
        if path.exists():
            raise UserError(f"{path} exists: name another file, or remove it")
    with ExitStack() as stack:
        setup = set_up_node(options, fixture, stack)
        api = setup.api()
        if reason := options.maintenance().reason(api.node() if api else Node("")):
            raise UserError(f"opening NVML now could block maintenance: {reason}")
        reader = Reader(setup.worker, options.nvml, options.start_timeout, warn)
        taken = take(setup.options.node, reader, setup.paths, api)
    if setup.simulation:
        taken.fixture["about"] += ", from a simulation"
    text = yaml.safe_dump(taken.fixture, sort_keys=False, default_flow_style=None, width=200)
    if out:
        _write(out, text)
    else:
        sys.stdout.write(text)
    if key:
        _write(key, yaml.safe_dump(taken.key, allow_unicode=True), 0o600)
    for source in taken.sources:
        if not source.up:
            warn(f"{source.name} is down: {source.message}")
    if not taken.cards:
        raise UserError("the capture was written, but it holds no card")


def _write(path: Path, text: str, mode: int = 0o666) -> None:
    try:
        path.touch(mode, exist_ok=False)
        path.write_text(text, encoding="utf-8")
    except OSError as error:
        raise UserError(f"cannot write {path}: {error.strerror}") from None
