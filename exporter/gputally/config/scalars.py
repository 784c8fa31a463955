"""Reads each unquoted YAML value as the type that its key takes.

YAML alone would turn the label value `1.10` into 1.1, `on` into true and `010` into 8.
"""

from functools import cache
from typing import Any

import yaml
from msgspec import Struct, inspect

_ANYTHING = inspect.AnyType()
_type_info = cache(inspect.type_info)


class _Unquoted(Struct, frozen=True):
    text: str
    value: Any


class Loader(yaml.CSafeLoader):
    """Reads a lone `=` as text, as Kubernetes does. PyYAML takes it for a type of its own."""


Loader.add_constructor("tag:yaml.org,2002:value", lambda _, node: node.value)


class SpellingLoader(Loader):
    """Keeps both the spelling and the value of a scalar, for `resolve_unquoted` to choose from."""


def _unquoted(loader: Any, node: Any) -> _Unquoted:
    return _Unquoted(node.value, yaml.CSafeLoader.yaml_constructors[node.tag](loader, node))


for _name in ("bool", "int", "float", "timestamp"):
    SpellingLoader.add_constructor(f"tag:yaml.org,2002:{_name}", _unquoted)


def resolve_unquoted(document: Any, shape: type) -> Any:
    return _resolve(document, _type_info(shape))


def _resolve(value: Any, wanted: inspect.Type) -> Any:
    options = alternatives(wanted)
    if isinstance(value, _Unquoted):
        takes_text = any(isinstance(option, inspect.StrType) for option in options)
        only_text = all(
            isinstance(option, inspect.StrType | inspect.NoneType) for option in options
        )
        loses_spelling = str(value.value) != value.text or not isinstance(value.value, int | float)
        return value.text if takes_text and (only_text or loses_spelling) else value.value
    if isinstance(value, list):
        item = next(
            (option.item_type for option in options if hasattr(option, "item_type")), _ANYTHING
        )
        return [_resolve(element, item) for element in value]
    if not isinstance(value, dict):
        return value
    for option in options:
        if isinstance(option, inspect.StructType):
            return _resolve_fields(value, {field.encode_name: field for field in option.fields})
        if isinstance(option, inspect.DictType):
            return {
                _resolve(key, option.key_type): _resolve(entry, option.value_type)
                for key, entry in value.items()
            }
    return {_resolve(key, _ANYTHING): _resolve(entry, _ANYTHING) for key, entry in value.items()}


def _resolve_fields(given: dict[Any, Any], fields: dict[str, inspect.Field]) -> dict[str, Any]:
    """A key with nothing under it, as when its lines are commented out, takes its default."""
    found = {}
    for key, value in given.items():
        field = fields.get(key)
        wanted = field.type if field else _ANYTHING
        nullable = any(isinstance(option, inspect.NoneType) for option in alternatives(wanted))
        if value is not None or field is None or field.required or nullable:
            found[_resolve(key, inspect.StrType())] = _resolve(value, wanted)
    return found


def alternatives(wanted: inspect.Type) -> list[inspect.Type]:
    """Lists the types that a value may have, with unions and annotations taken apart."""
    if isinstance(wanted, inspect.Metadata):
        return alternatives(wanted.type)
    if isinstance(wanted, inspect.UnionType):
        return [option for member in wanted.types for option in alternatives(member)]
    return [wanted]
