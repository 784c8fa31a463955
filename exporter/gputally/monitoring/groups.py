"""Rule groups that are small enough for Mimir's default limits."""

from collections.abc import Iterator, Sequence
from typing import Any

MAX_RULES_PER_GROUP = 20  # Mimir's ruler_max_rules_per_rule_group

Rule = dict[str, Any]
Group = dict[str, Any]


def limited_groups(name: str, rules: Sequence[Rule], **settings: str) -> Iterator[Group]:
    """Keeps the rules in order. Those past the limit go into `NAME.2`, `NAME.3` and so on.

    Each group is evaluated at its own moment, so rules that need one timestamp must come first.
    """
    for number, start in enumerate(range(0, len(rules), MAX_RULES_PER_GROUP), start=1):
        yield {
            "name": name if number == 1 else f"{name}.{number}",
            **settings,
            "rules": list(rules[start : start + MAX_RULES_PER_GROUP]),
        }
