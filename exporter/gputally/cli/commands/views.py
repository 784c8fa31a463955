"""The commands that print the present state."""

from typing import Annotated, Any, Literal, get_args

import typer

from gputally.cli.commands import filters, flags
from gputally.cli.commands.flags import (
    ConfigPath,
    Dump,
    FixtureFile,
    Format,
    Interval,
    Kubeconfig,
    Output,
    Reverse,
    Server,
    ServerAuthority,
    ServerToken,
    Strict,
    flag,
)
from gputally.cli.commands.source_choice import (
    chosen_source,
    data_source,
    namespace_choice,
    refuse_local_flags,
)
from gputally.cli.exits import Exit
from gputally.model.errors import UserError
from gputally.presentation.filters import RowSelection
from gputally.presentation.ordering import Order

app = typer.Typer()

_SOURCES = "Reads --server or --from, else the current kubeconfig."
_PATTERNS = "A PATTERN may hold * and ?. Repeat a filter to allow several values."
_EXITS = "Exit status: 0 answered, 1 error, 2 wrong usage, 3 gaps (only with --strict)."
EPILOG = f"{_SOURCES} {_PATTERNS}\n\n{_EXITS}"

PoolSort = Literal["name", "gpus", "allocated", "idle", "unhealthy", "free", "busy", "waiting"]
QueueSort = Literal["name", "guaranteed", "allocated", "idle", "busy", "pending", "wanted", "wait"]
IdleSort = Literal["name", "idle", "time", "cost"]
StuckSort = Literal["name", "gpus"]
TopSort = Literal["node", "busy", "memory", "power", "idle"]


def sort_flag(keys: Any) -> Any:
    return flag("--sort", f"Order by {', '.join(get_args(keys))}. Largest first.", "KEY")


def finish(complete: bool, strict: bool) -> None:
    raise typer.Exit(Exit.GAPS if strict and not complete else Exit.ANSWERED)


@app.command(epilog=f"{_PATTERNS}\n\n{_EXITS}")
def top(
    context: typer.Context,
    server: Annotated[str | None, flag("--server", "Ask an aggregator or exporter.", "URL")] = None,
    token_file: ServerToken = None,
    ca_file: ServerAuthority = None,
    dump: Dump = None,
    kubeconfig: Kubeconfig = None,
    local: Annotated[bool, flag("--local", "Read this machine's cards.")] = False,
    fixture: FixtureFile = None,
    kubelet_socket: flags.KubeletSocket = None,
    proc_root: flags.ProcRoot = None,
    sys_root: flags.SysRoot = None,
    container_log_dir: flags.ContainerLogDir = None,
    kernel_log: flags.KernelLog = None,
    driver_dir: flags.DriverDir = None,
    release_file: flags.ReleaseFile = None,
    start_timeout: flags.StartTimeout = flags.START_TIMEOUT_SECONDS,
    config: ConfigPath = None,
    output: Format = Output.TABLE,
    once: Annotated[bool, flag("--once", "Print one frame and end.")] = False,
    interval: Interval = 2,
    node: filters.Nodes = None,
    pool: filters.Pools = None,
    namespace: filters.Namespaces = None,
    state: filters.States = None,
    sort: Annotated[TopSort, sort_flag(TopSort)] = "node",
    reverse: Reverse = False,
    strict: Strict = False,
) -> None:
    """Watch each GPU and who is on it.

    Reads --server or --from, else the current kubeconfig. With no cluster configured, it reads
    this machine's cards. Keys: q ends, s and r change the order, and the arrows scroll.

    \b
    Examples:
      gputally top --server http://localhost:9421 --state idle
      gputally top --server http://localhost:9421 --node h100-1
      gputally top --local --once -o json
    """
    from gputally.cli.top import command

    source = data_source(context, server, dump, kubeconfig, config, token_file, ca_file)
    local = chosen_source(context) == "--local"
    selection = RowSelection({"node": node, "pool": pool, "namespace": namespace, "state": state})
    paths = {
        "kubelet_socket": kubelet_socket,
        "proc_root": proc_root,
        "sys_root": sys_root,
        "container_log_dir": container_log_dir,
        "kernel_log": kernel_log,
        "driver_dir": driver_dir,
        "release_file": release_file,
    }
    if not local:
        refuse_local_flags(context, [*paths, "start_timeout"])
    given = {name: path for name, path in paths.items() if path}
    local_options = command.LocalOptions(fixture if local else None, given, start_timeout)
    options = command.TopOptions(source, local, local_options, interval, selection)
    finish(command.main(options, Order(sort, reverse), output, once), strict)


@app.command(epilog=EPILOG)
def pools(
    context: typer.Context,
    server: Server = None,
    token_file: ServerToken = None,
    ca_file: ServerAuthority = None,
    dump: Dump = None,
    kubeconfig: Kubeconfig = None,
    config: ConfigPath = None,
    output: Format = Output.TABLE,
    name: filters.Names = None,
    scheduler: filters.PoolSchedulers = None,
    status: filters.PoolStatuses = None,
    mode: filters.Modes = None,
    label: filters.Labels = None,
    sort: Annotated[PoolSort | None, sort_flag(PoolSort)] = None,
    reverse: Reverse = False,
    strict: Strict = False,
) -> None:
    """Show where each pool's GPUs are.

    \b
    Examples:
      gputally pools --server http://localhost:9421 --sort free
      gputally pools --status degraded
      gputally pools --from cluster.json -l tier=production -o csv
    """
    from gputally.cli import listings

    source = data_source(context, server, dump, kubeconfig, config, token_file, ca_file)
    page = source.collection("pools")
    patterns = {"name": name, "scheduler": scheduler, "status": status, "mode": mode}
    selection = RowSelection(patterns, label_selectors=label)
    finish(listings.show(page, "pools", selection, Order(sort, reverse), output), strict)


@app.command(epilog=EPILOG)
def queues(
    context: typer.Context,
    server: Server = None,
    token_file: ServerToken = None,
    ca_file: ServerAuthority = None,
    dump: Dump = None,
    kubeconfig: Kubeconfig = None,
    config: ConfigPath = None,
    output: Format = Output.TABLE,
    name: filters.Names = None,
    pool: filters.Pools = None,
    scheduler: filters.Schedulers = None,
    status: filters.QueueStatuses = None,
    label: filters.Labels = None,
    waiting: filters.Waiting = False,
    namespace: filters.Namespaces = None,
    all_namespaces: filters.AllNamespaces = False,
    sort: Annotated[QueueSort | None, sort_flag(QueueSort)] = None,
    reverse: Reverse = False,
    strict: Strict = False,
) -> None:
    """Show each queue's quota, use and waiting work.

    With -n or -A, or with credentials for one namespace, a row is a Kueue LocalQueue, or what one
    namespace has in another scheduler's queue.

    \b
    Examples:
      gputally queues --server http://localhost:9421 --waiting --sort wait
      gputally queues --scheduler kueue --name 'team-*'
      gputally queues -n research
      gputally queues --from cluster.json -o json
    """
    from gputally.cli import queues

    source = data_source(context, server, dump, kubeconfig, config, token_file, ca_file)
    choice = namespace_choice(context, namespace, all_namespaces)
    patterns = {"name": name, "pool": pool, "scheduler": scheduler, "status": status}
    selection = RowSelection(patterns, label, at_least={"waiting_workloads": 1} if waiting else {})
    finish(queues.show(source, choice, selection, Order(sort, reverse), output), strict)


@app.command(epilog=EPILOG)
def idle(
    context: typer.Context,
    server: Server = None,
    token_file: ServerToken = None,
    ca_file: ServerAuthority = None,
    dump: Dump = None,
    kubeconfig: Kubeconfig = None,
    config: ConfigPath = None,
    output: Format = Output.TABLE,
    name: filters.Names = None,
    namespace: filters.Namespaces = None,
    pool: filters.Pools = None,
    queue: filters.Queues = None,
    scheduler: filters.Schedulers = None,
    longer_than: filters.LongerThan = None,
    sort: Annotated[IdleSort | None, sort_flag(IdleSort)] = None,
    reverse: Reverse = False,
    strict: Strict = False,
) -> None:
    """Show who holds GPUs without using them.

    Only --server knows about use.

    \b
    Examples:
      gputally idle --server http://localhost:9421 --sort cost
      gputally idle --server http://localhost:9421 -n research --longer-than 2h
    """
    from gputally.cli import listings

    source = data_source(context, server, dump, kubeconfig, config, token_file, ca_file)
    page = source.collection("idle")
    patterns = {"name": name, "namespace": namespace, "pool": pool, "queue": queue}
    least = {"idle_seconds": longer_than} if longer_than else {}
    selection = RowSelection({**patterns, "scheduler": scheduler}, at_least=least)
    finish(listings.show(page, "idle", selection, Order(sort, reverse), output), strict)


@app.command(epilog=f"{_SOURCES}\n\n{_EXITS}")
def stuck(
    context: typer.Context,
    server: Server = None,
    token_file: ServerToken = None,
    ca_file: ServerAuthority = None,
    dump: Dump = None,
    kubeconfig: Kubeconfig = None,
    config: ConfigPath = None,
    output: Format = Output.TABLE,
    name: filters.Names = None,
    namespace: filters.Namespaces = None,
    pool: filters.Pools = None,
    queue: filters.Queues = None,
    sort: Annotated[StuckSort | None, sort_flag(StuckSort)] = None,
    reverse: Reverse = False,
    strict: Strict = False,
) -> None:
    """Show pods that hold GPUs and cannot start or end.

    \b
    Examples:
      gputally stuck --sort gpus
      gputally stuck --server http://localhost:9421 -n research
    """
    from gputally.cli import listings

    source = data_source(context, server, dump, kubeconfig, config, token_file, ca_file)
    page = source.collection("stuck")
    selection = RowSelection({"name": name, "namespace": namespace, "pool": pool, "queue": queue})
    finish(listings.show(page, "stuck", selection, Order(sort, reverse), output), strict)


@app.command(epilog=f"{_SOURCES}\n\n{_EXITS}")
def why(
    context: typer.Context,
    workload: Annotated[
        str,
        typer.Argument(
            metavar="NAMESPACE/NAME",
            help="A job, workload, pod group or pod. Also NAME, KIND/NAME or NAMESPACE/KIND/NAME.",
        ),
    ],
    server: Server = None,
    token_file: ServerToken = None,
    ca_file: ServerAuthority = None,
    dump: Dump = None,
    kubeconfig: Kubeconfig = None,
    config: ConfigPath = None,
    output: Format = Output.TABLE,
    namespace: Annotated[
        str | None, flag("--namespace", "For a NAME that has none.", "NAMESPACE", "-n")
    ] = None,
    strict: Strict = False,
) -> None:
    """Explain why a workload waits.

    \b
    Examples:
      gputally why research/evaluate --server http://localhost:9421
      gputally why evaluate
      gputally why research/job/evaluate
      gputally why -n research evaluate --from cluster.json -o json
    """
    from gputally.cli import why
    from gputally.cli.output import warn_of

    try:
        name = why.parse_name(workload, namespace)
    except UserError as error:
        raise typer.BadParameter(str(error), context) from None
    source = data_source(context, server, dump, kubeconfig, config, token_file, ca_file)
    page = source.explanation(name)
    complete = warn_of(page.sources, page.simulated, page.unknown_resources)
    why.show(page.items[0], output)
    finish(complete and not page.items[0].more_access, strict)
