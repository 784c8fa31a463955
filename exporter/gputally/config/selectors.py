"""Checks the label matchers that a user writes, strictly, because they go into every query."""

import re
import warnings

from gputally.model.text import printable

LABEL_NAME = r"[a-zA-Z_][a-zA-Z0-9_]*"

_TEXT = r"""\"(?:[^"\\]|\\["\\])*"|'(?:[^'\\]|\\['\\])*'"""
_MATCHER = re.compile(rf" *({LABEL_NAME}) *(=~|!~|!=|=) *({_TEXT}) *")
# Python's regular expressions have these and Prometheus's do not: look-around, back-references and
# the like.
_NOT_RE2 = re.compile(r"\(\?(<?[=!]|[>#(]|P=)|\\[1-9Z]|[*+?}]\+")


def check_selector(key: str, selector: str) -> set[tuple[str, str, str]]:
    """Returns the label, operator and value of each matcher, or raises ValueError."""
    listed = re.fullmatch(f"{_MATCHER.pattern}(,{_MATCHER.pattern})*", selector)
    if not listed or not selector.isprintable():
        raise ValueError(
            f'`{key}` must be label matchers without braces, such as job="gpu", env=~"a|b",'
            f" in which a backslash is written twice; not `{printable(selector)}`"
        )
    matchers = set()
    for label, operator, text in _MATCHER.findall(selector):
        if label.startswith("__"):
            raise ValueError(f"`{key}` cannot match on `{label}`")
        value = re.sub(r"\\(.)", r"\1", text[1:-1])
        if "~" in operator and (problem := _regex_problem(value)):
            raise ValueError(f"`{key}` has a bad regular expression for `{label}`: {problem}")
        matchers.add((label, operator, value))
    return matchers


def _regex_problem(pattern: str) -> str:
    try:
        # Python warns of [[:alpha:]], which Prometheus reads.
        with warnings.catch_warnings(action="ignore"):
            re.compile(pattern)
    except (re.error, OverflowError, RecursionError) as error:
        return str(error)
    plain = re.sub(r"\\[^1-9Z]|\[(?:\\.|[^\]\\])+\]", "x", pattern)
    found = _NOT_RE2.search(plain)
    return f"Prometheus does not read `{found[0]}`" if found else ""
