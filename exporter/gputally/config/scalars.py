"""Unquoted YAML values, read as their key means them.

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
    """Keeps the spelling of what is not a string, until `as_meant` has chosen."""


def _unquoted(loader: Any, node: Any) -> _Unquoted:
    return _Unquoted(node.value, yaml.CSafeLoader.yaml_constructors[node.tag](loader, node))


for _name in ("bool", "int", "float", "timestamp"):
    Loader.add_constructor(f"tag:yaml.org,2002:{_name}", _unquoted)


def as_meant(document: Any, shape: type) -> Any:
    return _read(document, _type_info(shape))


def _read(value: Any, wanted: inspect.Type) -> Any:
    options = _options(wanted)
    if isinstance(value, _Unquoted):
        takes_text = any(isinstance(each, inspect.StrType) for each in options)
        only_text = all(isinstance(each, inspect.StrType | inspect.NoneType) for each in options)
        respelt = str(value.value) != value.text or not isinstance(value.value, int | float)
        return value.text if takes_text and (only_text or respelt) else value.value
    if isinstance(value, list):
        item = next((t.item_type for t in options if hasattr(t, "item_type")), _ANYTHING)
        return [_read(each, item) for each in value]
    if not isinstance(value, dict):
        return value
    for each in options:
        if isinstance(each, inspect.StructType):
            return _read_fields(value, {field.encode_name: field for field in each.fields})
        if isinstance(each, inspect.DictType):
            return {_read(k, each.key_type): _read(v, each.value_type) for k, v in value.items()}
    return {_read(k, _ANYTHING): _read(v, _ANYTHING) for k, v in value.items()}


def _read_fields(given: dict[Any, Any], fields: dict[str, inspect.Field]) -> dict[str, Any]:
    """A key with nothing under it, as when its lines are commented out, takes its default."""
    found = {}
    for key, value in given.items():
        field = fields.get(key)
        wanted = field.type if field else _ANYTHING
        nullable = any(isinstance(each, inspect.NoneType) for each in _options(wanted))
        if value is not None or field is None or field.required or nullable:
            found[_read(key, inspect.StrType())] = _read(value, wanted)
    return found


def _options(wanted: inspect.Type) -> list[inspect.Type]:
    if isinstance(wanted, inspect.Metadata):
        return _options(wanted.type)
    if isinstance(wanted, inspect.UnionType):
        return [option for each in wanted.types for option in _options(each)]
    return [wanted]
