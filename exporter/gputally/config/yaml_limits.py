"""Refuses YAML that PyYAML would misread in silence, or would never finish reading."""

from typing import Any

import yaml

MAX_DEPTH = 100
MAX_ALIASED_VALUES = 1_000_000


class _OpenCollection:
    """A mapping or a list whose end the parser has not reached yet."""

    def __init__(self, start: yaml.CollectionStartEvent, values_before: int) -> None:
        self.anchor = start.anchor
        self.values_before = values_before
        self._is_mapping = isinstance(start, yaml.MappingStartEvent)
        self._at_key = False
        self._keys: set[str] = set()

    def repeats_key(self, child: yaml.NodeEvent) -> bool:
        """Must be given every child in order, since keys and values take turns."""
        self._at_key = self._is_mapping and not self._at_key
        if not (self._at_key and isinstance(child, yaml.ScalarEvent)):
            return False
        seen = child.value in self._keys
        self._keys.add(child.value)
        return seen


def check_structure(text: str) -> None:
    """Raises a YAML error for a repeated key, deep nesting, or aliases that loop or multiply."""
    parents: list[_OpenCollection] = []
    values_by_anchor: dict[str | None, int] = {}
    values = aliased = 0
    for event in yaml.parse(text, yaml.CSafeLoader):
        problem = ""
        if isinstance(event, yaml.CollectionEndEvent):
            closed = parents.pop()
            values_by_anchor[closed.anchor] = values - closed.values_before
        elif isinstance(event, yaml.NodeEvent):
            is_alias = isinstance(event, yaml.AliasEvent)
            repeated = values_by_anchor.get(event.anchor, 0) if is_alias else 0
            values, aliased = values + 1 + repeated, aliased + repeated
            if parents and parents[-1].repeats_key(event):
                problem = f"the key `{getattr(event, 'value', '')}` is given twice"
            if isinstance(event, yaml.CollectionStartEvent):
                parents.append(_OpenCollection(event, values))
            if len(parents) > MAX_DEPTH:
                problem = f"it is nested more than {MAX_DEPTH} levels deep"
            if is_alias and any(parent.anchor == event.anchor for parent in parents):
                problem = "an alias stands for a value that contains it"
            if aliased > MAX_ALIASED_VALUES:
                problem = f"its aliases stand for more than {MAX_ALIASED_VALUES} values"
        if problem:
            mark: Any = event.start_mark
            raise yaml.MarkedYAMLError(problem=problem, problem_mark=mark)
