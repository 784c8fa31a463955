"""Commands and flags. Each flag is also a GPUTALLY_* environment variable."""

import os
import sys
from enum import StrEnum, auto
from pathlib import Path
from typing import Annotated, Any

import typer

from gputally import __version__
from gputally.model.errors import UserError
from gputally.model.text import printable

app = typer.Typer(
    help="GPU monitoring for Kubernetes: who holds each GPU, who uses it, and who waits for it.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

_SHORTEST_INTERVAL, _LONGEST_INTERVAL = 0.1, 3600


class Output(StrEnum):
    TABLE = auto()
    JSON = auto()
    CSV = auto()


def flag(name: str, help: str, metavar: str | None = None, *more: str, **settings: Any) -> Any:
    variable = "GPUTALLY_" + name.partition("/")[0].removeprefix("--").replace("-", "_").upper()
    return typer.Option(name, *more, help=help, metavar=metavar, envvar=variable, **settings)


def _check_interval(seconds: float) -> float:
    if not _SHORTEST_INTERVAL <= seconds <= _LONGEST_INTERVAL:
        raise typer.BadParameter(f"give {_SHORTEST_INTERVAL} to {_LONGEST_INTERVAL} seconds")
    return seconds


Listen = Annotated[str, flag("--listen", "Address to serve on.", "HOST:PORT")]
Interval = Annotated[
    float, flag("--interval", "Time between collections.", "SECONDS", callback=_check_interval)
]
ConfigPath = Annotated[Path | None, flag("--config", "Configuration file.", "FILE")]
Kubeconfig = Annotated[Path | None, flag("--kubeconfig", "Kubeconfig of the cluster.", "FILE")]
Dump = Annotated[
    Path | None, flag("--from", "Read what `kubectl get … -A -o json` printed.", "FILE")
]
FixtureFile = Annotated[
    Path | None, flag("--fixture", "Simulate what this file describes.", "FILE")
]
Server = Annotated[str | None, flag("--server", "Ask this aggregator.", "URL")]
Format = Annotated[Output, flag("--output", "How to print.", "table|json|csv", "-o")]


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"gputally {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", help="Print the version.", callback=_print_version)
    ] = False,
) -> None:
    pass


@app.command()
def exporter(
    listen: Listen = ":9420",
    interval: Interval = 10,
    node_name: Annotated[
        str | None, flag("--node-name", "This node's name. Default: the host name.", "NAME")
    ] = None,
    kubelet_socket: Annotated[
        Path | None,
        flag("--kubelet-socket", "Default: /var/lib/kubelet/pod-resources/kubelet.sock.", "FILE"),
    ] = None,
    proc_root: Annotated[Path | None, flag("--proc-root", "Default: /proc.", "DIR")] = None,
    container_log_dir: Annotated[
        Path | None, flag("--container-log-dir", "Default: /var/log/containers.", "DIR")
    ] = None,
    kernel_log: Annotated[
        Path | None,
        flag("--kernel-log", "Where to read Xids, or `off`. Default: /dev/kmsg.", "FILE"),
    ] = None,
    kubeconfig: Kubeconfig = None,
    config: ConfigPath = None,
    compat: Annotated[str, flag("--compat", "Add other exporters' series.", "dcgm,cce")] = "",
    per_process: Annotated[bool, flag("--per-process", "Add series for each process.")] = False,
    gpm: Annotated[bool, flag("--gpm/--no-gpm", "Sample GPM on Hopper and later.")] = True,
    pcie_throughput: Annotated[
        bool, flag("--pcie-throughput", "Measure PCIe traffic without GPM, at 40 ms a card.")
    ] = False,
    fixture: FixtureFile = None,
) -> None:
    """Export this node's GPUs and the containers on them."""
    from gputally.cli import exporter
    from gputally.config.loading import ConfigFile
    from gputally.node.nvml.messages import Options

    paths = {
        "kubelet_socket": kubelet_socket,
        "proc_root": proc_root,
        "container_log_dir": container_log_dir,
        "kernel_log": kernel_log,
    }
    plan = exporter.Plan(
        nvml=Options(interval, gpm, pcie_throughput),
        config=ConfigFile(config),
        node=node_name or "",
        paths={name: path for name, path in paths.items() if path},
        kubeconfig=kubeconfig,
        compat=compat,
        per_process=per_process,
    )
    exporter.main(plan, listen, fixture)


@app.command()
def aggregator(
    listen: Listen = "127.0.0.1:9421",
    interval: Interval = 15,
    config: ConfigPath = None,
    kubeconfig: Kubeconfig = None,
    exporters: Annotated[
        list[str] | None,
        flag("--exporter", "Poll this exporter in place of discovery. Repeatable.", "URL"),
    ] = None,
    dump: Dump = None,
) -> None:
    """Join the exporters with the cluster's pools and queues."""
    from gputally.cli import aggregator
    from gputally.config.loading import ConfigFile

    aggregator.main(listen, interval, ConfigFile(config), kubeconfig, exporters or (), dump)


@app.command()
def demo(listen: Listen = "127.0.0.1:9421", fixture: FixtureFile = None) -> None:
    """Run exporters and the aggregator on a simulated cluster."""
    from gputally.cli import demo

    program = sys.argv[0] if Path(sys.argv[0]).name == "gputally" else "gputally"
    demo.main(listen, fixture, program)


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


def main() -> None:
    # gRPC would log about its fork handlers whenever an NVML worker is started.
    os.environ.setdefault("GRPC_ENABLE_FORK_SUPPORT", "0")
    try:
        app(prog_name="gputally")
    except UserError as error:
        sys.exit(f"gputally: {printable(str(error))}")
