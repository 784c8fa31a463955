"""`gputally completion`."""

from typing import Annotated, Literal

import typer
from typer.completion import completion_init, get_completion_script  # type: ignore[attr-defined]

app = typer.Typer()

# The scripts call gputally back for each word, and this lets it answer.
completion_init()

# typer's script for fish turns file names off.
_FISH_FILES = "complete -c gputally -l from -l config -l kubeconfig -l fixture -r -F"


@app.command()
def completion(
    shell: Annotated[Literal["bash", "zsh", "fish"], typer.Argument(metavar="bash|zsh|fish")],
) -> None:
    """Print a shell's completion script.

    \b
    Examples:
      source <(gputally completion bash)    # in ~/.bashrc
      source <(gputally completion zsh)     # in ~/.zshrc, after compinit
      gputally completion fish > ~/.config/fish/completions/gputally.fish
    """
    variable = "_GPUTALLY_COMPLETE"
    print(get_completion_script(prog_name="gputally", complete_var=variable, shell=shell))
    if shell == "fish":
        print(_FISH_FILES)
