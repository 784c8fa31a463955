"""The sentence that follows an error in a user's file, and says how to mend it."""

import difflib
import re
from collections.abc import Iterable

import msgspec
from msgspec import inspect

from gputally.config.scalars import alternatives

_PASTING_MISTAKES = (
    (re.compile(r"^```", re.MULTILINE), "Remove the lines that start with ```"),
    (re.compile(r"^ *\t", re.MULTILINE), "Indent with spaces, not tabs"),
    (re.compile(r"[\u00a0\u3000]"), "Replace its no-break or full-width spaces with plain ones"),
    (re.compile(r"\uff1a"), "Replace its full-width colon with `: `"),
)


def pasting_hint(text: str, line: int) -> str:
    """Names a mistake that is hard to see. It may lie in the line before the one that failed."""
    near = "\n".join(text.split("\n", line + 1)[max(0, line - 1) : line + 1])
    return next((f". {fix}" for mistake, fix in _PASTING_MISTAKES if mistake.search(near)), "")


def validation_hint(problem: str, shape: type) -> str:
    """Suggests a key for a misspelt one, and lists the choices of a key that takes only a few."""
    if unknown := re.match(r"Object contains unknown field `([^`]*)`", problem):
        structs = msgspec.json.schema(shape)["$defs"].values()
        keys = {key for struct in structs for key in struct.get("properties", ())}
        return f". {_did_you_mean(unknown[1], keys) or 'The documentation lists what it takes'}"
    choices = _choices_at(problem.rpartition(" - at `$")[2], shape)
    if not choices:
        return ""
    wrong = re.match(r"Invalid enum value '([^']*)'", problem)
    guess = _did_you_mean(wrong[1], choices) if wrong else ""
    listed = f"Use one of {', '.join(f'`{choice}`' for choice in choices)}"
    return f". {guess} {listed}" if guess else f". {listed}"


def _did_you_mean(word: str, known: Iterable[str]) -> str:
    close = difflib.get_close_matches(word.lower(), set(known) - {word}, n=1)
    return f"Did you mean `{close[0]}`?" if close else ""


def _choices_at(place: str, shape: type) -> list[str]:
    """Follows a place such as `.pools[0].scheduler` through the types, down to an enum."""
    types = [inspect.type_info(shape)]
    for step in re.findall(r"\.\w+|\[[^\]]*\]", place):
        types = [option for parent in types for option in _types_under(parent, step)]
    choices: set[str] = set()
    for option in types:
        if isinstance(option, inspect.LiteralType):
            choices.update(map(str, option.values))
        elif isinstance(option, inspect.EnumType):
            choices.update(str(member.value) for member in option.cls)
    return sorted(choices)


def _types_under(parent: inspect.Type, step: str) -> list[inspect.Type]:
    if isinstance(parent, inspect.StructType):
        fields = {f".{field.encode_name}": field.type for field in parent.fields}
        return alternatives(fields[step]) if step in fields else []
    if isinstance(parent, inspect.DictType):
        return alternatives(parent.value_type)
    if isinstance(parent, inspect.CollectionType):
        return alternatives(parent.item_type)
    return []
