"""Reads YAML and JSON as people save them. Every error names the file and the place."""

import codecs
import contextlib
import difflib
import re
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import yaml

from gputally.model.errors import UserError

Shape = TypeVar("Shape")

MAX_DEPTH = 100
MAX_SETTINGS_BYTES = 4 * 2**20

_APPENDED_JSON = re.compile(r"(?<=\})\s*\n(?=\{)")

# UTF-32 first: its little-endian mark starts with UTF-16's.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def read_text(path: Path, max_bytes: int) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(max_bytes + 1)
    except OSError as error:
        raise UserError(f"cannot read {path}: {error.strerror}") from None
    if len(data) > max_bytes:
        raise UserError(f"{path} is larger than the limit of {max_bytes // 2**20} MiB")
    encoding = next((name for mark, name in _MARKS if data.startswith(mark)), "utf-8-sig")
    try:
        return data.decode(encoding)
    except UnicodeDecodeError as error:
        raise UserError(
            f"{path} is not UTF-8 or UTF-16 text (at byte {error.start}): save it as UTF-8"
        ) from None


def parse_documents(text: str, path: Path) -> list[Any]:
    try:
        return [msgspec.json.decode(text)]
    except (msgspec.DecodeError, RecursionError):
        pass  # YAML reads the rest, and gives a line number for broken JSON too
    if _APPENDED_JSON.search(text):  # `kubectl get … -o json >> file`, more than once
        with contextlib.suppress(msgspec.DecodeError, RecursionError):
            return [msgspec.json.decode(each) for each in _APPENDED_JSON.split(text)]
    try:
        _check_structure(text)
        return [each for each in yaml.load_all(text, yaml.CSafeLoader) if each is not None]
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise UserError(f"{path}{line}: not valid YAML or JSON: {error.problem}") from None
    except (yaml.YAMLError, ValueError) as error:
        raise UserError(f"{path}: not valid YAML or JSON: {error}") from None


def _check_structure(text: str) -> None:
    """PyYAML silently keeps the last of a repeated key, and can crash on deep nesting."""
    open_collections: list[_Collection] = []
    for event in yaml.parse(text, yaml.CSafeLoader):
        problem = ""
        if isinstance(event, yaml.CollectionEndEvent):
            open_collections.pop()
        elif isinstance(event, yaml.NodeEvent):
            if open_collections and open_collections[-1].repeats(event):
                problem = f"the key `{getattr(event, 'value', '')}` is given twice"
            if isinstance(event, yaml.CollectionStartEvent):
                open_collections.append(_Collection(isinstance(event, yaml.MappingStartEvent)))
            if len(open_collections) > MAX_DEPTH:
                problem = f"it is nested more than {MAX_DEPTH} levels deep"
        if problem:
            mark: Any = event.start_mark
            raise yaml.MarkedYAMLError(problem=problem, problem_mark=mark)


class _Collection:
    def __init__(self, is_mapping: bool) -> None:
        self._is_mapping = is_mapping
        self._at_key = False
        self._keys: set[str] = set()

    def repeats(self, child: yaml.NodeEvent) -> bool:
        self._at_key = self._is_mapping and not self._at_key
        if not (self._at_key and isinstance(child, yaml.ScalarEvent)):
            return False
        seen = child.value in self._keys
        self._keys.add(child.value)
        return seen


def load_versioned(path: Path, shape: type[Shape], version: int) -> Shape:
    """Reads a file that holds one mapping, with `version` among its keys."""
    documents = parse_documents(read_text(path, MAX_SETTINGS_BYTES), path)
    if len(documents) != 1 or not isinstance(documents[0], dict):
        raise UserError(f"{path} must hold one YAML mapping that starts with `version: {version}`")
    found = documents[0].get("version")
    if found is None:
        raise UserError(f"{path} has no version: add the line `version: {version}`")
    if str(found) != str(version):
        raise UserError(f"{path} has version {found}, and this gputally reads version {version}")
    try:
        return msgspec.convert(documents[0], shape, strict=False)
    except msgspec.ValidationError as error:
        problem = str(error).replace("`$.", "`").replace("Object contains unknown field", "no key")
        raise UserError(f"{path}: {problem}{_suggestion(problem, shape)}") from None


def _suggestion(problem: str, shape: type) -> str:
    misspelt = re.match(r"no key `([^`]*)`", problem)
    if not misspelt:
        return ""
    _, structs = msgspec.json.schema_components([shape])
    keys = {key for each in structs.values() for key in each.get("properties", ())}
    close = difflib.get_close_matches(misspelt[1], keys - {misspelt[1]}, n=1)
    return f". Did you mean `{close[0]}`?" if close else ""
