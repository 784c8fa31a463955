"""Reads YAML and JSON as people save them. Every error names the file and the place."""

import codecs
import contextlib
import difflib
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import yaml

from gputally.config import scalars
from gputally.model.errors import UserError

Shape = TypeVar("Shape")

MAX_DEPTH = 100
MAX_ALIASED_VALUES = 1_000_000
MAX_SETTINGS_BYTES = 4 * 2**20

_APPENDED_JSON = re.compile(r"(?<=\})\s*\n(?=\{)")
_PASTED = (
    (re.compile(r"^```", re.MULTILINE), "Remove the lines that start with ```"),
    (re.compile(r"^ *\t", re.MULTILINE), "Indent with spaces, not tabs"),
    (re.compile(r"[\u00a0\u3000]"), "Replace its no-break or full-width spaces with plain ones"),
    (re.compile(r"\uff1a"), "Replace its full-width colon with `: `"),
)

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
            too_large = path.stat().st_size > max_bytes
            data = b"" if too_large else file.read(max_bytes + 1)  # a pipe has no size
    except OSError as error:
        raise UserError(f"cannot read {path}: {error.strerror}") from None
    if too_large or len(data) > max_bytes:
        raise UserError(f"{path} is larger than the limit of {max_bytes // 2**20} MiB")
    encoding = next((name for mark, name in _MARKS if data.startswith(mark)), "utf-8-sig")
    try:
        return data.decode(encoding)
    except UnicodeDecodeError as error:
        raise UserError(
            f"{path} is not UTF-8 or UTF-16 text (at byte {error.start}): save it as UTF-8"
        ) from None


def parse_documents(text: str, path: Path, loader: Any = yaml.CSafeLoader) -> list[Any]:
    try:
        return [msgspec.json.decode(text)]
    except (msgspec.DecodeError, RecursionError):
        pass  # YAML reads the rest, and gives a line number for broken JSON too
    if _APPENDED_JSON.search(text):  # `kubectl get … -o json >> file`, more than once
        with contextlib.suppress(msgspec.DecodeError, RecursionError):
            return [msgspec.json.decode(each) for each in _APPENDED_JSON.split(text)]
    try:
        _check_structure(text)
        return [each for each in yaml.load_all(text, loader) if each is not None]
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        hint = _pasting_hint(text, error.problem_mark.line) if error.problem_mark else ""
        raise UserError(f"{path}{line}: not valid YAML or JSON: {error.problem}{hint}") from None
    except (yaml.YAMLError, ValueError) as error:
        raise UserError(f"{path}: not valid YAML or JSON: {error}") from None


def _pasting_hint(text: str, line: int) -> str:
    """What is hard to see in that line, or in the one before it, where the fault may lie."""
    near = "\n".join(text.split("\n", line + 1)[max(0, line - 1) : line + 1])
    return next((f". {fix}" for mark, fix in _PASTED if mark.search(near)), "")


def _check_structure(text: str) -> None:
    """Refuses repeated keys, which PyYAML drops silently, and what would take it for ever."""
    open_collections: list[_Collection] = []
    sizes: dict[str | None, int] = {}  # values under each anchor, with aliases spelt out
    values = aliased = 0
    for event in yaml.parse(text, yaml.CSafeLoader):
        problem = ""
        if isinstance(event, yaml.CollectionEndEvent):
            closed = open_collections.pop()
            sizes[closed.anchor] = values - closed.first_value
        elif isinstance(event, yaml.NodeEvent):
            repeated = sizes.get(event.anchor, 0) if isinstance(event, yaml.AliasEvent) else 0
            values, aliased = values + 1 + repeated, aliased + repeated
            if open_collections and open_collections[-1].repeats(event):
                problem = f"the key `{getattr(event, 'value', '')}` is given twice"
            if isinstance(event, yaml.CollectionStartEvent):
                open_collections.append(_Collection(event, values))
            if len(open_collections) > MAX_DEPTH:
                problem = f"it is nested more than {MAX_DEPTH} levels deep"
            if isinstance(event, yaml.AliasEvent) and any(
                each.anchor == event.anchor for each in open_collections
            ):
                problem = "an alias stands for a value that contains it"
            if aliased > MAX_ALIASED_VALUES:
                problem = f"its aliases stand for more than {MAX_ALIASED_VALUES} values"
        if problem:
            mark: Any = event.start_mark
            raise yaml.MarkedYAMLError(problem=problem, problem_mark=mark)


class _Collection:
    def __init__(self, start: yaml.CollectionStartEvent, first_value: int) -> None:
        self.anchor = start.anchor
        self.first_value = first_value
        self._is_mapping = isinstance(start, yaml.MappingStartEvent)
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
    documents = parse_documents(read_text(path, MAX_SETTINGS_BYTES), path, scalars.Loader)
    if len(documents) != 1 or not isinstance(documents[0], dict):
        raise UserError(f"{path} must hold one YAML mapping that starts with `version: {version}`")
    try:
        settings = scalars.as_meant(documents[0], shape)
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
        raise UserError(located(path, str(error), _suggestion(str(error), shape))) from None


def located(path: Path, problem: str, suggestion: str = "") -> str:
    """Turns msgspec's "… - at `$.a[0].b`" into the file, the line and the place."""
    what, _, where = problem.rpartition(" - at `$") if " - at `$" in problem else (problem, "", "")
    what = what.replace("Object contains unknown field", "there is no key")
    what = what.replace("Object missing required field", "add the key")
    steps = re.findall(r"\.(\w+)|\[(\d+)\]", where.partition("[...]")[0])
    unknown = re.match(r"there is no key `([^`]*)`", what)
    line = _line_of(path, [key or int(n) for key, n in steps] + ([unknown[1]] if unknown else []))
    place = f", in `{where.lstrip('.')}" if where else ""
    return f"{path}{f', line {line}' if line else ''}{place}: {what}{suggestion}"


def _line_of(path: Path, steps: list[Any]) -> int | None:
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
            entries = {n: (each, each) for n, each in enumerate(node.value)}
        if step not in entries or isinstance(node, yaml.ScalarNode):
            break
        marked, node = entries[step]
        line = marked.start_mark.line + 1
    return line


def _suggestion(problem: str, shape: type) -> str:
    misspelt = re.match(
        r"Object contains unknown field `([^`]*)`|Invalid enum value '([^']*)'", problem
    )
    if not misspelt:
        return ""
    schema = msgspec.json.schema(shape)
    if misspelt[1]:
        known = {key for each in schema["$defs"].values() for key in each.get("properties", ())}
    else:
        known = {value for each in _enums(schema) for value in each if isinstance(value, str)}
    word = misspelt[1] or misspelt[2]
    close = difflib.get_close_matches(word.lower(), known - {word}, n=1)
    return f". Did you mean `{close[0]}`?" if close else ". The documentation lists what it takes"


def _enums(schema: Any) -> Iterator[list[Any]]:
    if isinstance(schema, dict):
        yield schema.get("enum", [])
    for part in (
        schema.values() if isinstance(schema, dict) else schema if isinstance(schema, list) else ()
    ):
        yield from _enums(part)


def stamp(path: Path) -> object:
    """Changes whenever the file does, also when a ConfigMap's link is turned to a new one."""
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_ino, status.st_mtime_ns, status.st_size
