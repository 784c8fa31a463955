"""The commands that print the present state."""

from typing import Annotated

import typer

from gputally.cli.commands.flags import ConfigPath, Dump, Format, Kubeconfig, Output, Server

app = typer.Typer()


def _add_listing(collection: str, help: str) -> None:
    @app.command(collection, help=f"{help} With no --server or --from, reads the kubeconfig.")
    def listing(
        server: Server = None,
        dump: Dump = None,
        kubeconfig: Kubeconfig = None,
        config: ConfigPath = None,
        output: Format = Output.TABLE,
    ) -> None:
        from gputally.cli import sources, tables

        page = sources.Origin(server, dump, kubeconfig, config).collection(collection)
        tables.show(page, collection, output)


_add_listing("queues", "Show each queue's quota, allocation, use and waiting work.")
_add_listing("pools", "Show where each pool's GPUs are.")
_add_listing("idle", "Show who holds GPUs without using them. Only --server knows about use.")


@app.command()
def why(
    workload: Annotated[
        str, typer.Argument(metavar="NAMESPACE/NAME", help="A job, workload, pod group or pod.")
    ],
    server: Server = None,
    dump: Dump = None,
    kubeconfig: Kubeconfig = None,
    config: ConfigPath = None,
    output: Format = Output.TABLE,
) -> None:
    """Explain why a workload waits. With no --server or --from, reads the kubeconfig."""
    from gputally.cli import sources, tables, why

    key = why.parse_name(workload)
    page = sources.Origin(server, dump, kubeconfig, config).explanation(key)
    tables.warn_of(page)
    why.show(page.items[0], output)
