"""Flags that several commands share. Each flag is also a GPUTALLY_* environment variable."""

from enum import StrEnum, auto
from pathlib import Path
from typing import Annotated, Any

import typer

from gputally.model.durations import LONGEST_INTERVAL, SHORTEST_INTERVAL, parse_interval
from gputally.node.nvml.supervisor import SLOWEST_START_SECONDS


class Output(StrEnum):
    TABLE = auto()
    JSON = auto()
    CSV = auto()


def flag(name: str, help: str, metavar: str | None = None, *more: str, **settings: Any) -> Any:
    variable = "GPUTALLY_" + name.partition("/")[0].removeprefix("--").replace("-", "_").upper()
    return typer.Option(name, *more, help=help, metavar=metavar, envvar=variable, **settings)


def _parse_interval(text: str) -> float:
    """Typer also passes the default through here, as a number."""
    if (seconds := parse_interval(text)) is None:
        raise typer.BadParameter(
            f"give {SHORTEST_INTERVAL} to {LONGEST_INTERVAL} seconds, such as 15, 15s or 1m30s"
        )
    return seconds


Listen = Annotated[str, flag("--listen", "Address to serve on.", "HOST:PORT")]
Interval = Annotated[
    float, flag("--interval", "Time between collections.", "SECONDS", parser=_parse_interval)
]
TenantCache = Annotated[
    float,
    flag(
        "--tenant-cache", "How long a caller's access is kept.", "SECONDS", parser=_parse_interval
    ),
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
ServerToken = Annotated[Path | None, flag("--token-file", "The token for --server.", "FILE")]
ServerAuthority = Annotated[
    Path | None, flag("--ca-file", "Trust this authority for --server.", "FILE")
]
Format = Annotated[Output, flag("--output", "How to print.", "table|json|csv", "-o")]
Strict = Annotated[
    bool, flag("--strict", "Exit with 3 if the answer has gaps, as when a source is down.")
]
Reverse = Annotated[bool, flag("--reverse", "Turn the order round.")]

# These flags are for the exporter, and for the commands that read a node in the same way.
NodeName = Annotated[str, flag("--node-name", "This node's name. Default: the host name.", "NAME")]
KubeletSocket = Annotated[
    Path | None,
    flag("--kubelet-socket", "Default: /var/lib/kubelet/pod-resources/kubelet.sock.", "FILE"),
]
ProcRoot = Annotated[Path | None, flag("--proc-root", "Default: /proc.", "DIR")]
SysRoot = Annotated[Path | None, flag("--sys-root", "Default: /sys.", "DIR")]
ContainerLogDir = Annotated[
    Path | None, flag("--container-log-dir", "Default: /var/log/containers.", "DIR")
]
KernelLog = Annotated[
    Path | None, flag("--kernel-log", "Where to read Xids, or `off`. Default: /dev/kmsg.", "FILE")
]
DriverDir = Annotated[
    Path | None, flag("--driver-dir", "Look for libnvidia-ml.so.1 under this directory.", "DIR")
]
ReleaseFile = Annotated[
    Path | None, flag("--release-file", "Keep NVML closed while this file exists.", "FILE")
]
StartTimeout = Annotated[
    float,
    flag(
        "--start-timeout",
        "How long the driver may take to start its cards.",
        "SECONDS",
        parser=_parse_interval,
    ),
]
START_TIMEOUT_SECONDS = SLOWEST_START_SECONDS
Gpm = Annotated[bool, flag("--gpm/--no-gpm", "Sample GPM on Hopper and later.")]
PcieThroughput = Annotated[
    bool, flag("--pcie-throughput", "Measure PCIe traffic without GPM, at 40 ms a card.")
]

Exporters = Annotated[
    list[str] | None,
    flag(
        "--exporter",
        "Poll this exporter in place of discovery. With NODE=, it is that node's dcgm-exporter,"
        " npu-exporter or AMD exporter. Repeatable.",
        "[NODE=]URL",
    ),
]
ExporterToken = Annotated[
    Path | None, flag("--exporter-token-file", "The token to send to exporters.", "FILE")
]
ExporterAuthority = Annotated[
    Path | None,
    flag("--exporter-ca-file", "Reach exporters by HTTPS, trusting this authority.", "FILE"),
]
ExporterServerName = Annotated[
    str,
    flag("--exporter-server-name", "The name in their certificate, if not their address.", "NAME"),
]

PrometheusUrl = Annotated[
    str | None, flag("--prometheus", "Its address, with any path prefix.", "URL")
]
PrometheusToken = Annotated[
    str | None, flag("--prometheus-token-file", "Or set GPUTALLY_PROMETHEUS_TOKEN.", "FILE")
]
PrometheusUser = Annotated[
    str | None, flag("--prometheus-username", "For basic authentication.", "NAME")
]
PrometheusPassword = Annotated[
    str | None, flag("--prometheus-password-file", "Or set GPUTALLY_PROMETHEUS_PASSWORD.", "FILE")
]
PrometheusAuthority = Annotated[
    str | None, flag("--prometheus-ca-file", "Authorities to trust, in PEM.", "FILE")
]
Tenant = Annotated[str | None, flag("--tenant", "For Mimir, Cortex or Thanos.", "ID")]
