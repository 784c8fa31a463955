"""Reads YAML and JSON as people save them. Every error names the file and the place."""

import contextlib
import json
import re
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import yaml

from gputally.config import scalars
from gputally.config.hints import pasting_hint, validation_hint
from gputally.config.yaml_limits import MAX_DEPTH, check_structure
from gputally.model.errors import UserError

Settings = TypeVar("Settings")

MAX_SETTINGS_BYTES = 4 * 2**20


def read_text(path: Path, max_bytes: int) -> str:
    try:
        with path.open("rb") as file:
            too_large = path.stat().st_size > max_bytes
            # The read has a limit of its own, because a pipe has no size.
            data = b"" if too_large else file.read(max_bytes + 1)
    except OSError as error:
        raise UserError(f"cannot read {path}: {error.strerror}") from None
    if too_large or len(data) > max_bytes:
        raise UserError(f"{path} is larger than the limit of {max_bytes // 2**20} MiB")
    try:
        # This is how `json.loads` reads bytes. YAML has the same encodings: UTF-8, -16 and -32.
        return data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        raise UserError(
            f"{path} is not UTF-8 or UTF-16 text (at byte {error.start}): save it as UTF-8"
        ) from None


def parse_documents(text: str, path: Path, loader: Any = scalars.Loader) -> list[Any]:
    """Reads one or more JSON values, as `kubectl … >> file` leaves them, or YAML documents."""
    # The YAML parser is too slow for a large JSON dump, but gives broken JSON a line number.
    with contextlib.suppress(msgspec.DecodeError, RecursionError):
        return msgspec.json.Decoder().decode_lines(text)
    try:
        check_structure(text)
        return [document for document in yaml.load_all(text, loader) if document is not None]
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        hint = pasting_hint(text, error.problem_mark.line) if error.problem_mark else ""
        raise UserError(f"{path}{line}: not valid YAML or JSON: {error.problem}{hint}") from None
    except (yaml.YAMLError, ValueError) as error:
        raise UserError(f"{path}: not valid YAML or JSON: {error}") from None


def load_versioned(path: Path, shape: type[Settings], version: int) -> Settings:
    """Reads a file that holds one mapping, with `version` among its keys."""
    documents = parse_documents(read_text(path, MAX_SETTINGS_BYTES), path, scalars.SpellingLoader)
    if len(documents) != 1 or not isinstance(documents[0], dict):
        raise UserError(f"{path} must hold one YAML mapping that starts with `version: {version}`")
    try:
        settings = scalars.resolve_unquoted(documents[0], shape)
    except RecursionError:
        raise UserError(f"{path} is nested more than {MAX_DEPTH} levels deep") from None
    found = settings.get("version")
    if found is None:
        raise UserError(f"{path} has no version: add the line `version: {version}`")
    if str(found) != str(version):
        raise UserError(f"{path} has version {found}, and this gputally reads version {version}")
    try:
        return msgspec.convert(settings, shape, strict=False)
    except msgspec.ValidationError as error:
        raise UserError(located(path, str(error)) + validation_hint(str(error), shape)) from None


def located(path: Path, problem: str) -> str:
    """Turns msgspec's "… - at `$.a[0].b`" into the file, the line and the place."""
    what, _, where = problem.rpartition(" - at `$") if " - at `$" in problem else (problem, "", "")
    what = what.replace("Object contains unknown field", "there is no key")
    what = what.replace("Object missing required field", "add the key")
    # msgspec writes any key of a dict as `[...]`, so the place can be followed only that far.
    parts = re.findall(r"\.(\w+)|\[(\d+)\]", where.partition("[...]")[0])
    steps = [key or int(index) for key, index in parts]
    if unknown := re.match(r"there is no key `([^`]*)`", what):
        steps.append(unknown[1])
    line = _line_of(path, steps)
    place = f", in `{where.lstrip('.')}" if where else ""
    return f"{path}{f', line {line}' if line else ''}{place}: {what}"


def _line_of(path: Path, steps: list[Any]) -> int | None:
    """Follows keys and list indexes into the file, and returns the line of the last one found."""
    try:
        node: Any = yaml.compose(read_text(path, MAX_SETTINGS_BYTES), yaml.CSafeLoader)
    except (UserError, yaml.YAMLError):
        return None
    line = None
    entries: dict[Any, Any]
    for step in steps:
        if isinstance(node, yaml.MappingNode):
            entries = {
                key.value: (key, value) for key, value in node.value if isinstance(key.value, str)
            }
        else:
            # There is no node at all where the file is a pipe, which can be read only once.
            items = node.value if isinstance(node, yaml.SequenceNode) else []
            entries = {index: (item, item) for index, item in enumerate(items)}
        if step not in entries:
            break
        marked, node = entries[step]
        line = marked.start_mark.line + 1
    return line


def stamp(path: Path) -> object:
    """Returns a value that changes with the file, also when a ConfigMap's symlink is replaced."""
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_ino, status.st_mtime_ns, status.st_size
