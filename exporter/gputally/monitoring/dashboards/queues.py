"""The Queues dashboard compares each queue's quota with what it holds, uses and waits for."""

from gputally.config.settings import Config
from gputally.metrics.catalogue import fleet
from gputally.model.fleet import State
from gputally.model.outlooks import Outlook, reasons_with
from gputally.monitoring import rollups
from gputally.monitoring.dashboards import ledger, styles
from gputally.monitoring.dashboards.dashboard import Dashboard, PanelRow
from gputally.monitoring.dashboards.navigation import TO_POOL, WORKLOAD, DashboardLink
from gputally.monitoring.dashboards.panels import Line, Panel, TableColumn, graph, stat, table
from gputally.monitoring.dashboards.scope import DashboardScope, Variable
from gputally.monitoring.links import Uid
from gputally.monitoring.recording import EVICTIONS

_MAX_LINES, _MAX_WORKLOADS = 20, 100
_TO_QUEUE = DashboardLink(Uid.QUEUES, ("queue",), keep=("scheduler",))


def dashboard(config: Config) -> Dashboard:
    cluster = DashboardScope.of_cluster(config.monitoring)
    scheduler = cluster.with_variables("scheduler")
    scope = scheduler.with_variables("queue")
    variables = [
        scope.cluster_variable(),
        # Only one can be chosen, since a pod can be in the queues of two schedulers.
        Variable("scheduler", "Scheduler", cluster.recorded(fleet.QUEUE_INFO), label="scheduler"),
        # Work for a queue that does not exist has the empty name, and All includes it.
        Variable(
            "queue",
            "Queue",
            scheduler.recorded(fleet.QUEUE_INFO),
            label="queue",
            choice="any",
            all_pattern=".*",
        ),
    ]
    return Dashboard(
        Uid.QUEUES,
        variables,
        [DashboardLink(Uid.FLEET), DashboardLink(Uid.WORKLOAD), DashboardLink(Uid.COST)],
        [
            PanelRow("What does each queue get, use and wait for?", _summary(scope)),
            PanelRow("Over time", _over_time(scope)),
            PanelRow("Waits and their reasons", _waits(scope)),
            PanelRow("CPU and memory", _host_quotas(scope)),
            PanelRow("Quotas and workloads", _details(scope)),
        ],
    )


def _limit(scope: DashboardScope) -> str:
    """A queue with one unlimited flavor has no limit."""
    limits = scope.recorded(fleet.QUEUE_LIMIT)
    unlimited = scope.join(
        scope.recorded(fleet.QUEUE_GPUS), "unless", limits, on=["queue", "flavor"]
    )
    return scope.join(scope.sum(limits, by=["queue"]), "unless", unlimited, on=["queue"])


def _summary(scope: DashboardScope) -> list[Panel]:
    busy, oldest = fleet.QUEUE_USE["busy_gpus"], scope.recorded(fleet.QUEUE_OLDEST)
    return [
        stat(
            "Allocated", "Cards held by the queues' own bound pods.", scope.total(fleet.QUEUE_GPUS)
        ),
        stat("Busy", ledger.BUSY_DESCRIPTION, scope.total(busy)),
        ledger.state_stat(scope, fleet.QUEUE_GPUS, State.IDLE),
        stat(
            "Waiting GPUs",
            "Cards that waiting workloads ask for.",
            scope.total(fleet.QUEUE_WAITING_GPUS),
            alarm=styles.WARNING,
        ),
        stat(
            "Waiting workloads",
            fleet.QUEUE_WAITING_WORKLOADS.help,
            scope.total(fleet.QUEUE_WAITING_WORKLOADS),
            alarm=styles.WARNING,
        ),
        stat(
            "Longest wait", fleet.QUEUE_OLDEST.help, scope.aggregate("max", oldest), styles.SECONDS
        ),
        table(
            "Queues",
            "In cards. An empty limit is unlimited. The row with no name is work for a queue that"
            " does not exist. A parent's guarantee covers its children's, so none are added up.",
            ["queue"],
            [
                TableColumn("Guarantee", scope.total(fleet.QUEUE_GUARANTEED, by=["queue"])),
                TableColumn("Limit", _limit(scope)),
                TableColumn("Allocated", scope.total(fleet.QUEUE_GPUS, by=["queue"])),
                TableColumn("Busy", scope.total(busy, by=["queue"])),
                *ledger.state_columns(scope, fleet.QUEUE_GPUS, [State.IDLE], by=["queue"]),
                TableColumn("Waiting", scope.total(fleet.QUEUE_WAITING_GPUS, by=["queue"])),
                TableColumn("Pending workloads", scope.total(fleet.QUEUE_PENDING, by=["queue"])),
                TableColumn(
                    "Longest wait", scope.aggregate("max", oldest, by=["queue"]), styles.SECONDS
                ),
                TableColumn(
                    "Open",
                    scope.total(fleet.QUEUE_OPEN, by=["queue"]),
                    value_names=styles.YES_IS_GOOD,
                ),
            ],
            links={"queue": _TO_QUEUE},
            sort="Allocated",
        ),
    ]


def _over_time(scope: DashboardScope) -> list[Panel]:
    allocated = scope.total(fleet.QUEUE_GPUS, by=["queue"])

    def largest(expr: str, legend: str, reference: bool = False) -> Line:
        lines = scope.matching(expr, scope.top_over_range(_MAX_LINES, allocated), on=["queue"])
        return Line(lines, f"{{{{queue}}}} {legend}", reference=reference)

    top_note = f"For the {_MAX_LINES} queues that held the most over the range."
    return [
        graph(
            "Held, by state",
            "The chosen queues together.",
            [
                *ledger.state_lines(scope, fleet.QUEUE_GPUS, ledger.HELD_STATES),
                Line(
                    scope.total(fleet.QUEUE_USE["busy_gpus"]), "busy", styles.PLAIN, reference=True
                ),
            ],
            stacked=True,
            width=8,
        ),
        graph(
            "Allocated against guarantee and limit",
            top_note,
            [
                largest(allocated, "allocated"),
                largest(
                    scope.total(fleet.QUEUE_GUARANTEED, by=["queue"]), "guarantee", reference=True
                ),
                largest(_limit(scope), "limit", reference=True),
            ],
            links=[_TO_QUEUE],
            width=8,
        ),
        graph(
            "Borrowed and lent",
            f"Cards above the guarantee, and an estimate of those that others use. {top_note}",
            [
                largest(scope.total(fleet.QUEUE_BORROWED, by=["queue"]), "borrowed"),
                largest(scope.total(fleet.QUEUE_LENT, by=["queue"]), "lent", reference=True),
            ],
            links=[_TO_QUEUE],
            width=8,
        ),
    ]


def _reasons_explained() -> str:
    """Grafana shows a description as Markdown."""
    waiting = (outlook for outlook in Outlook if outlook is not Outlook.NOT_WAITING)
    return "\n".join(f"- `{'`, `'.join(reasons_with(outlook))}`: {outlook}" for outlook in waiting)


def _waits(scope: DashboardScope) -> list[Panel]:
    queue_and_reason = ("queue", "reason")
    oldest = scope.top_lines(
        _MAX_LINES,
        scope.aggregate("max", scope.recorded(fleet.QUEUE_OLDEST), by=["queue"]),
        by=["queue"],
    )
    evictions = scope.series(EVICTIONS, labels=["scheduler", "queue"])
    return [
        graph(
            "Waiting GPUs by reason",
            f"Each workload counts under its first reason.\n\n{_reasons_explained()}",
            [Line(f"{scope.total(fleet.QUEUE_WAITING_GPUS, by=['reason'])} > 0", "{{reason}}")],
            stacked=True,
        ),
        table(
            "Who waits, and why",
            "`gputally why NAMESPACE/NAME` explains one workload. A reason is not certain when"
            " gputally has not judged something that could decide it.",
            queue_and_reason,
            ledger.only_rows(
                scope,
                f"{scope.recorded(fleet.QUEUE_WAITING_WORKLOADS)} > 0",
                [
                    TableColumn(
                        "Workloads", scope.total(fleet.QUEUE_WAITING_WORKLOADS, by=queue_and_reason)
                    ),
                    TableColumn("GPUs", scope.total(fleet.QUEUE_WAITING_GPUS, by=queue_and_reason)),
                    TableColumn(
                        "Not certain", scope.total(fleet.QUEUE_UNCERTAIN, by=queue_and_reason)
                    ),
                ],
                on=queue_and_reason,
            ),
            links={"queue": _TO_QUEUE},
            sort="GPUs",
            width=12,
        ),
        graph(
            "Longest wait by queue",
            f"The {_MAX_LINES} longest. A line ends when nothing waits.",
            [Line(oldest, "{{queue}}")],
            styles.SECONDS,
            links=[_TO_QUEUE],
            width=8,
        ),
        graph(
            "Admitted but unplaced",
            "Quota that is held for pods with no node, and workloads that have no pod at all.",
            [
                Line(scope.total(fleet.QUEUE_UNPLACED), "unplaced GPUs"),
                Line(scope.total(fleet.QUEUE_PODLESS), "workloads with no pod"),
            ],
            width=8,
        ),
        graph(
            "Evictions in the hour before",
            "Kueue only. The reason Preempted is a preemption.",
            [Line(scope.sum(evictions, by=["reason"]), "{{reason}}")],
            width=8,
        ),
        table(
            "Workloads that can never run",
            f"The reason is certain, and waiting does not cure it. At most {_MAX_WORKLOADS} rows.",
            ["queue", *WORKLOAD, "reason"],
            [TableColumn("", scope.top(_MAX_WORKLOADS, scope.recorded(fleet.WORKLOAD_BLOCKED)))],
            width=12,
        ),
        table(
            "Stalled workloads",
            f"They wait for a gate, a volume or a scheduler. At most {_MAX_WORKLOADS} rows.",
            ["queue", *WORKLOAD, "reason"],
            [TableColumn("", scope.top(_MAX_WORKLOADS, scope.recorded(fleet.WORKLOAD_STALLED)))],
            width=12,
        ),
    ]


def _host_quotas(scope: DashboardScope) -> list[Panel]:
    return [
        table(
            f"{title} against quota",
            "Work waits when either runs out, however many GPUs are left. An empty limit is"
            " unlimited. A parent's figures cover its children's, so none are added up.",
            ["queue"],
            [
                TableColumn(
                    part.capitalize(), scope.total(metric, by=["queue"]), styles.unit_of(metric)
                )
                for part, metric in fleet.QUEUE_HOST_QUOTAS[field].items()
            ],
            links={"queue": _TO_QUEUE},
            sort="Allocated",
            width=12,
        )
        for field, title in (("cpu_cores", "CPU"), ("memory_bytes", "Memory"))
    ]


def _details(scope: DashboardScope) -> list[Panel]:
    flavor = ("queue", "flavor")
    queued = scope.matching(
        scope.total(fleet.WORKLOAD_GPUS, by=WORKLOAD),
        scope.rollup(rollups.WORKLOAD_QUEUES),
        on=WORKLOAD,
    )
    return [
        ledger.workload_table(
            scope,
            "Workloads",
            f"The {_MAX_WORKLOADS} in these queues that hold the most cards.",
            scope.top(_MAX_WORKLOADS, queued),
            "Held",
        ),
        table(
            "Quota by flavor",
            "In cards. Only Kueue has flavors.",
            flavor,
            [
                TableColumn("Guarantee", scope.total(fleet.QUEUE_GUARANTEED, by=flavor)),
                TableColumn("Limit", scope.total(fleet.QUEUE_LIMIT, by=flavor)),
                TableColumn("Allocated", scope.total(fleet.QUEUE_GPUS, by=flavor)),
                TableColumn("Borrowed", scope.total(fleet.QUEUE_BORROWED, by=flavor)),
                TableColumn("Lent", scope.total(fleet.QUEUE_LENT, by=flavor)),
            ],
            width=10,
        ),
        table(
            "Hierarchy",
            "The fair share is Volcano's, and can be an estimate.",
            ["queue", "parent", "cohort"],
            [
                TableColumn("", scope.recorded(fleet.QUEUE_INFO)),
                TableColumn("Fair share", scope.total(fleet.QUEUE_DESERVED, by=["queue"])),
                TableColumn("Nodes", scope.total(fleet.QUEUE_NODES, by=["queue"])),
            ],
            width=9,
        ),
        table(
            "Pools",
            "Where each queue can run.",
            ["queue", "pool"],
            [TableColumn("", scope.recorded(fleet.QUEUE_POOL))],
            links={"pool": TO_POOL},
            width=5,
        ),
    ]
