"""The part of CEL in which most device selectors are written. The rest is refused, not guessed.

With its logical operators respelt, that part is also Python's syntax, so `ast` can parse it.
Nothing is ever executed.
"""

import ast
import operator
import re
from collections.abc import Callable
from functools import lru_cache
from typing import Any

from gputally.model.objects import DraDevice
from gputally.model.quantities import parse_quantity

_Evaluator = Callable[[DraDevice], Any]

_LONGEST_EXPRESSION = 2000
_TOKEN = re.compile(r"""'[^'\\\n]*'|"[^"\\\n]*"|&&|\|\||[!=<>]=|\w+|\s+|[!<>()\[\].,]""")
_RESPELT = {"&&": " and ", "||": " or ", "!": "~", "true": "True", "false": "False"}
_PLAIN_PATTERN = re.compile(r"(?:\^?\.\*|(?P<start>\^))?(?P<text>[\w -]+)(?:\.\*\$?|(?P<end>\$))?")
_COMPARISONS: dict[type, Callable[[Any, Any], bool]] = {
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}
# Each method, by the type of its object and argument. A quantity is a float.
_METHODS: dict[str, tuple[type, Callable[[Any, Any], Any]]] = {
    "startsWith": (str, str.startswith),
    "endsWith": (str, str.endswith),
    "contains": (str, operator.contains),
    "compareTo": (float, lambda left, right: (left > right) - (left < right)),
    "isGreaterThan": (float, operator.gt),
    "isLessThan": (float, operator.lt),
}


class _UnknownFormError(ValueError):
    pass


@lru_cache(maxsize=1024)
def compiled(expression: str) -> _Evaluator | None:
    """None if it is beyond us. The selector gives None where CEL would fail, or we cannot tell."""
    tree = _parsed(expression)
    try:
        return _compile(tree) if tree else None
    except (ValueError, RecursionError):
        return None


@lru_cache(maxsize=1024)
def required_driver(expression: str) -> str:
    """The driver outside of which the expression selects nothing, if it plainly names one."""
    tree = _parsed(expression)
    is_conjunction = isinstance(tree, ast.BoolOp) and isinstance(tree.op, ast.And)
    for part in tree.values if isinstance(tree, ast.BoolOp) and is_conjunction else [tree]:
        match part:
            case ast.Compare(
                ast.Attribute(ast.Name("device"), "driver"), [ast.Eq()], [ast.Constant(str(driver))]
            ):
                return driver
    return ""


def _parsed(expression: str) -> ast.expr | None:
    tokens = _TOKEN.findall(expression[:_LONGEST_EXPRESSION])
    if "".join(tokens) != expression:
        return None
    text = "".join(" " if token.isspace() else _RESPELT.get(token, token) for token in tokens)
    try:
        return ast.parse(text.strip(), mode="eval").body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def _compile(node: ast.expr) -> _Evaluator:
    match node:
        case ast.Constant(str() | int() as constant):
            return lambda _: constant
        case ast.Call(ast.Name("quantity"), [ast.Constant(str(text))], []):
            amount = parse_quantity(text)
            return lambda _: amount
        case ast.Attribute(ast.Name("device"), "driver"):
            return lambda device: device.driver
        case ast.Attribute(ast.Subscript() as domain, name) | ast.Subscript(
            ast.Subscript() as domain, ast.Constant(str(name))
        ):
            return _field(domain, name)
        case ast.BoolOp(joiner, parts):
            return _joined([_compile(part) for part in parts], isinstance(joiner, ast.Or))
        case ast.UnaryOp(ast.Invert(), operand):
            return _applied(operator.not_, (bool,), operand)
        case ast.Compare(left, [ast.In()], [ast.List(choices)]):
            equals = (ast.Compare(left, [ast.Eq()], [choice]) for choice in choices)
            return _joined(list(map(_compile, equals)), decisive=True)
        case ast.Compare(left, [sign], [right]) if type(sign) in _COMPARISONS:
            return _applied(_COMPARISONS[type(sign)], (str, int, bool), left, right)
        case ast.Call(ast.Attribute(subject, "lowerAscii"), [], []):
            return _applied(lambda text: text.encode().lower().decode(), (str,), subject)
        case ast.Call(ast.Attribute(subject, "matches"), [ast.Constant(str(pattern))], []):
            if plain := _PLAIN_PATTERN.fullmatch(pattern):
                search = re.compile("".join(plain.groups(""))).search
                return _applied(lambda text: bool(search(text)), (str,), subject)
        case ast.Call(ast.Attribute(subject, method), [argument], []) if method in _METHODS:
            kind, function = _METHODS[method]
            return _applied(function, (kind,), subject, argument)
    raise _UnknownFormError


def _field(domain: ast.Subscript, name: str) -> _Evaluator:
    match domain:
        case ast.Subscript(
            ast.Attribute(ast.Name("device"), "attributes" | "capacity" as group),
            ast.Constant(str(prefix)),
        ):
            key = f"{prefix}/{name}"
            return lambda device: getattr(device, group).get(key)
    raise _UnknownFormError


def _applied(function: Callable[..., Any], kinds: tuple[type, ...], *nodes: ast.expr) -> _Evaluator:
    """The operands must all be of one of those types."""
    operands = [_compile(node) for node in nodes]

    def value(device: DraDevice) -> Any:
        values = [operand(device) for operand in operands]
        kind = type(values[0])
        return function(*values) if kind in kinds and type(values[-1]) is kind else None

    return value


def _joined(parts: list[_Evaluator], decisive: bool) -> _Evaluator:
    """In CEL, a part that decides an `&&` or `||` hides an error in any other part."""

    def value(device: DraDevice) -> bool | None:
        outcome: bool | None = not decisive
        for part in parts:
            if not isinstance(found := part(device), bool):
                outcome = None
            elif found == decisive:
                return found
        return outcome

    return value
