"""`kubectl gputally`: the same commands, which then also take kubectl's flags for a kubeconfig."""

import os
import sys
from collections.abc import Iterator, Sequence
from typing import Any

import typer.main

from gputally.cli.commands.app import app
from gputally.kube.overrides import SEPARATOR, VARIABLE_OF_FLAG
from gputally.model.errors import UserError

_SWITCH, _REPEATED = "--insecure-skip-tls-verify", "--as-group"
# With kubectl these can come before the command's name, and here they belong to the command.
_LEADING_WITH_VALUE = ("-n", "--namespace", "--kubeconfig", "-o", "--output", "--server")
_OTHER_SOURCES = ("GPUTALLY_SERVER", "GPUTALLY_FROM")


def run() -> None:
    arguments, variables = split_flags(sys.argv[1:])
    if variables:  # As with any flag that is typed, these win over a source in the environment.
        for name in _OTHER_SOURCES:
            os.environ.pop(name, None)
    os.environ.update(variables)
    app(arguments, prog_name="kubectl gputally")


def split_flags(arguments: Sequence[str]) -> tuple[list[str], dict[str, str]]:
    """Gives the command's own arguments, and the variables that stand for kubectl's flags."""
    rest, leading, names = list(arguments), list[str](), list[str]()
    command: Any = typer.main.get_command(app)
    while rest and hasattr(command, "commands"):
        if rest[0] in command.commands:
            names.append(rest.pop(0))
            command = command.commands[names[-1]]
        elif rest[0].startswith("-"):
            has_value = rest[0] in (*_LEADING_WITH_VALUE, *VARIABLE_OF_FLAG) and rest[0] != _SWITCH
            leading += rest[: 1 + has_value]
            del rest[: 1 + has_value]
        else:
            return rest, {}  # It is no command, and typer says so.
    options = (option for option in command.params if option.param_type_name == "option")
    own = {name: not option.is_flag for option in options for name in option.opts}
    kept, variables = _without_kubectl_flags(iter([*leading, *rest]), own)
    return [*names, *kept], variables


def _without_kubectl_flags(
    words: Iterator[str], own: dict[str, bool]
) -> tuple[list[str], dict[str, str]]:
    """`own` says of each of the command's flags whether it has a value. They keep their meaning."""
    kept: list[str] = []
    variables: dict[str, str] = {}
    for word in words:
        flag, equals, value = word.partition("=")
        if word == "--":
            kept += [word, *words]
        elif flag in own or flag not in VARIABLE_OF_FLAG:
            following = next(words, None) if own.get(word) else None
            kept += [word] if following is None else [word, following]
        else:
            given = value if equals else "true" if flag == _SWITCH else next(words, None)
            if given is None:
                raise UserError(f"{flag} needs a value")
            earlier = variables.get(VARIABLE_OF_FLAG[flag]) if flag == _REPEATED else None
            variables[VARIABLE_OF_FLAG[flag]] = f"{earlier}{SEPARATOR}{given}" if earlier else given
    return kept, variables
