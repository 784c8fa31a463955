"""The commands that serve."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from gputally.cli.commands import flags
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

TlsCert = Annotated[Path | None, flag("--tls-cert", "Serve HTTPS with this certificate.", "FILE")]
TlsKey = Annotated[Path | None, flag("--tls-key", "The certificate's key.", "FILE")]
TokenFile = Annotated[
    Path | None, flag("--token-file", "Refuse callers that lack a token in this file.", "FILE")
]


@app.command()
def exporter(
    listen: Listen = ":9420",
    interval: Interval = 10,
    node_name: flags.NodeName = "",
    kubelet_socket: flags.KubeletSocket = None,
    proc_root: flags.ProcRoot = None,
    sys_root: flags.SysRoot = None,
    container_log_dir: flags.ContainerLogDir = None,
    kernel_log: flags.KernelLog = None,
    driver_dir: flags.DriverDir = None,
    release_file: flags.ReleaseFile = None,
    start_timeout: flags.StartTimeout = flags.START_TIMEOUT_SECONDS,
    kubeconfig: Kubeconfig = None,
    config: ConfigPath = None,
    compat: Annotated[str, flag("--compat", "Add other exporters' series.", "dcgm,cce")] = "",
    per_process: Annotated[bool, flag("--per-process", "Add series for each process.")] = False,
    gpm: flags.Gpm = True,
    pcie_throughput: flags.PcieThroughput = False,
    fixture: FixtureFile = None,
    tls_cert: TlsCert = None,
    tls_key: TlsKey = None,
    token_file: TokenFile = None,
) -> None:
    """Export this node's GPUs and the containers on them."""
    given = dict(locals())
    from gputally.cli import exporter
    from gputally.cli.exporter_flags import ExporterFlags

    exporter.main(ExporterFlags(**given))


@app.command()
def aggregator(
    listen: Listen = "127.0.0.1:9421",
    interval: Interval = 15,
    config: ConfigPath = None,
    kubeconfig: Kubeconfig = None,
    exporters: flags.Exporters = None,
    dump: Dump = None,
    tls_cert: TlsCert = None,
    tls_key: TlsKey = None,
    token_file: TokenFile = None,
    exporter_token_file: flags.ExporterToken = None,
    exporter_ca_file: flags.ExporterAuthority = None,
    exporter_server_name: flags.ExporterServerName = "",
    path_prefix: Annotated[
        str, flag("--path-prefix", "Serve every route under this path too.", "/PATH")
    ] = "",
    tenants: Annotated[
        bool, flag("--tenants", "Show each caller only the namespaces whose pods they may list.")
    ] = False,
    tenant_cache: flags.TenantCache = 30,
    tenant_audience: Annotated[
        str, flag("--tenant-audience", "Take only Kubernetes tokens for this audience.", "NAME")
    ] = "",
    proxy_secret_file: Annotated[
        Path | None,
        flag("--proxy-secret-file", "Trust the user headers of a proxy with this secret.", "FILE"),
    ] = None,
    proxy_user_header: Annotated[
        str, flag("--proxy-user-header", "Where that proxy names the user.", "HEADER")
    ] = "X-Forwarded-User",
    proxy_groups_header: Annotated[
        str, flag("--proxy-groups-header", "Where it lists the user's groups.", "HEADER")
    ] = "X-Forwarded-Groups",
    proxy_user_prefix: Annotated[
        str, flag("--proxy-user-prefix", "What role bindings have before its users.", "TEXT")
    ] = "",
    proxy_group_prefix: Annotated[
        str, flag("--proxy-group-prefix", "What role bindings have before its groups.", "TEXT")
    ] = "",
) -> None:
    """Join the exporters with the cluster's pools and queues."""
    from gputally.access.client import Credentials
    from gputally.access.server import guard_of
    from gputally.cli import aggregator
    from gputally.cli.tenant_flags import proxy_of, tenancy_of
    from gputally.config.loading import ConfigFile

    proxy = proxy_of(
        proxy_secret_file,
        proxy_user_header,
        proxy_groups_header,
        proxy_user_prefix,
        proxy_group_prefix,
    )
    options = aggregator.AggregatorOptions(
        interval=interval,
        config=ConfigFile(config),
        kubeconfig=kubeconfig,
        exporters=tuple(exporters or ()),
        dump=dump,
        credentials=Credentials(exporter_token_file, exporter_ca_file, exporter_server_name),
        tenancy=tenancy_of(tenants, tenant_cache, tenant_audience, proxy),
    )
    aggregator.main(options, listen, guard_of(tls_cert, tls_key, token_file), path_prefix)


@app.command()
def demo(
    listen: Listen = "127.0.0.1:9421",
    fixture: FixtureFile = None,
    no_history: Annotated[bool, flag("--no-history", "Start no Prometheus.")] = False,
) -> None:
    """Run exporters and the aggregator on a simulated cluster.

    With `prometheus` on the PATH, it starts one that holds a simulated week.
    """
    from gputally.cli import demo

    program = sys.argv[0] if Path(sys.argv[0]).name == "gputally" else "gputally"
    demo.main(listen, fixture, program, with_history=not no_history)
