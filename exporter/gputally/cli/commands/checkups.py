"""`gputally doctor` and `gputally capture`."""

import logging
import os
from enum import StrEnum, auto
from pathlib import Path
from typing import Annotated

import typer

from gputally.cli.commands import flags
from gputally.cli.commands.flags import ConfigPath, FixtureFile, Kubeconfig, flag
from gputally.cli.exits import Exit

app = typer.Typer()

_SECONDS_BETWEEN_READINGS = 2
_OF_BOTH = ("subject", "kubeconfig", "config", "output")
_OF_A_CLUSTER = ("exporter", "prometheus", "tenant")


class Subject(StrEnum):
    NODE = auto()
    CLUSTER = auto()


class DoctorOutput(StrEnum):
    TABLE = auto()
    JSON = auto()


@app.command()
def doctor(
    context: typer.Context,
    subject: Annotated[Subject | None, typer.Argument(metavar="[node|cluster]")] = None,
    node_name: flags.NodeName = "",
    kubelet_socket: flags.KubeletSocket = None,
    proc_root: flags.ProcRoot = None,
    sys_root: flags.SysRoot = None,
    container_log_dir: flags.ContainerLogDir = None,
    kernel_log: flags.KernelLog = None,
    driver_dir: flags.DriverDir = None,
    release_file: flags.ReleaseFile = None,
    start_timeout: flags.StartTimeout = flags.START_TIMEOUT_SECONDS,
    gpm: flags.Gpm = True,
    pcie_throughput: flags.PcieThroughput = False,
    fixture: FixtureFile = None,
    kubeconfig: Kubeconfig = None,
    config: ConfigPath = None,
    exporters: flags.Exporters = None,
    exporter_token_file: flags.ExporterToken = None,
    exporter_ca_file: flags.ExporterAuthority = None,
    exporter_server_name: flags.ExporterServerName = "",
    prometheus: flags.PrometheusUrl = None,
    prometheus_token_file: flags.PrometheusToken = None,
    prometheus_username: flags.PrometheusUser = None,
    prometheus_password_file: flags.PrometheusPassword = None,
    prometheus_ca_file: flags.PrometheusAuthority = None,
    tenant: flags.Tenant = None,
    output: Annotated[
        DoctorOutput, flag("--output", "How to print.", "table|json", "-o")
    ] = DoctorOutput.TABLE,
) -> None:
    """Check a node or a cluster, and print the fix for each failure.

    It takes the flags and variables of the exporter and the aggregator, so in their pods it sees
    what they see. It exits with 1 if a check fails.

    \b
    Examples:
      gputally doctor node
      gputally doctor cluster --prometheus http://prometheus:9090
    """
    from gputally.cli import doctor, doctor_text, node_setup
    from gputally.config.loading import ConfigFile
    from gputally.node.nvml.messages import Options

    logging.disable()  # A check says the same, with its fix.
    loaded = ConfigFile(config)
    paths = node_setup.given_paths(
        kubelet_socket, proc_root, container_log_dir, kernel_log, sys_root, driver_dir, release_file
    )
    of_node, of_cluster = any((fixture, node_name, paths)), any((kubeconfig, exporters, prometheus))
    subject = subject or _guess_subject(of_node, of_cluster)
    _refuse_unused_flags(context, subject)
    if subject is Subject.NODE:
        nvml = Options(_SECONDS_BETWEEN_READINGS, gpm, pcie_throughput)
        exporter_options = node_setup.ExporterOptions(
            nvml, loaded, node_name, paths, kubeconfig, start_timeout=start_timeout
        )
        found = doctor.diagnose_here(exporter_options, fixture)
    else:
        from gputally.access.client import Credentials

        found = doctor.diagnose_cluster(
            kubeconfig,
            loaded.config,
            exporters or (),
            Credentials(exporter_token_file, exporter_ca_file, exporter_server_name),
            loaded.config.prometheus.overridden(
                url=prometheus,
                token_file=prometheus_token_file,
                username=prometheus_username,
                password_file=prometheus_password_file,
                ca_file=prometheus_ca_file,
                tenant=tenant,
            ),
        )
    doctor_text.show(found, as_json=output is DoctorOutput.JSON)
    raise typer.Exit(Exit.ERROR if found.failures else Exit.ANSWERED)


def _refuse_unused_flags(context: typer.Context, subject: Subject) -> None:
    """Variables pass, since a pod has those of its server."""
    for parameter in context.command.params:
        name = parameter.name or ""
        source = context.get_parameter_source(name)
        its_own = Subject.CLUSTER if name.startswith(_OF_A_CLUSTER) else Subject.NODE
        if source and source.name == "COMMANDLINE" and name not in _OF_BOTH and its_own != subject:
            raise typer.BadParameter(f"{parameter.opts[0]} is for `gputally doctor {its_own}`")


def _guess_subject(of_node: bool, of_cluster: bool) -> Subject:
    """Goes by the flags, or else by what this machine has."""
    from gputally.kube.credentials import in_container

    if of_node or (Path("/dev/nvidiactl").exists() and not of_cluster):
        return Subject.NODE
    files = (os.environ.get("KUBECONFIG") or "~/.kube/config").split(os.pathsep)
    has_cluster = any(Path(file).expanduser().is_file() for file in files)
    return Subject.CLUSTER if of_cluster or has_cluster or in_container() else Subject.NODE


@app.command()
def capture(
    out: Annotated[
        Path | None, flag("--out", "A new file. Default: standard output.", "FILE")
    ] = None,
    key: Annotated[
        Path | None, flag("--key", "Also write what each mask stands for. Keep it.", "FILE")
    ] = None,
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
    gpm: flags.Gpm = True,
    pcie_throughput: flags.PcieThroughput = False,
    fixture: FixtureFile = None,
) -> None:
    """Record what NVML and the kubelet answer here, with UUIDs and names masked.

    \b
    Example:
      gputally capture --out node.yaml
      gputally exporter --fixture node.yaml
    """
    from gputally.cli import capture, node_setup
    from gputally.config.loading import ConfigFile
    from gputally.node.nvml.messages import Options

    logging.disable()  # What is down is said once, at the end.
    nvml = Options(_SECONDS_BETWEEN_READINGS, gpm, pcie_throughput)
    paths = node_setup.given_paths(
        kubelet_socket, proc_root, container_log_dir, kernel_log, sys_root, driver_dir, release_file
    )
    exporter_options = node_setup.ExporterOptions(
        nvml, ConfigFile(None), node_name, paths, kubeconfig, start_timeout=start_timeout
    )
    capture.capture(exporter_options, fixture, out, key)
