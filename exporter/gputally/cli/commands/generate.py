"""`gputally generate`."""

from enum import StrEnum, auto
from pathlib import Path
from typing import Annotated

import typer

from gputally.cli.commands.flags import ConfigPath, flag
from gputally.model.errors import UserError

app = typer.Typer()


class Product(StrEnum):
    DASHBOARDS = auto()
    ALERTS = auto()


@app.command()
def generate(
    product: Annotated[Product, typer.Argument(metavar="dashboards|alerts")],
    out: Annotated[Path, flag("--out", "Where to write. Other files there are kept.", "DIR")],
    config: ConfigPath = None,
) -> None:
    """Write Grafana dashboards, or Prometheus rules with their routes and runbooks.

    \b
    Example:
      gputally generate alerts --out alerts --config gputally.yaml
    """
    from gputally.config.loading import ConfigFile
    from gputally.monitoring.products import PRODUCTS

    files = PRODUCTS[product](ConfigFile(config).config)
    try:
        for name, text in files.items():
            (out / name).parent.mkdir(parents=True, exist_ok=True)
            (out / name).write_text(text, encoding="utf-8")
            print(out / name)
    except OSError as error:
        raise UserError(f"cannot write {error.filename or out}: {error.strerror}") from None
