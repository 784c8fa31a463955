"""The commands that serve."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from gputally.cli.commands.flags import (
    ConfigPath,
    Dump,
    FixtureFile,
    Interval,
    Kubeconfig,
    Listen,
    flag,
)

app = typer.Typer()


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
