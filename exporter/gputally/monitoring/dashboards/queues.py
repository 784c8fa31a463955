"""Queues: guarantee, limit, allocated, busy and waiting."""

from gputally.config.settings import Config
from gputally.metrics.catalogue import fleet
from gputally.model.fleet import State
from gputally.monitoring import rollups
from gputally.monitoring.dashboards import ledger, looks
from gputally.monitoring.dashboards.board import Board, PanelRow
from gputally.monitoring.dashboards.navigation import TO_POOL, WORKLOAD, DashboardLink
from gputally.monitoring.dashboards.panels import Line, Panel, TableColumn, graph, stat, table
from gputally.monitoring.dashboards.scope import Scope, Variable
from gputally.monitoring.links import Uid
from gputally.monitoring.queries import Queries, selector
from gputally.monitoring.recording import EVICTIONS

_LINES, _WORKLOADS = 20, 100
_TO_QUEUE = DashboardLink(Uid.QUEUES, ("queue",), keep=("scheduler",))


def board(config: Config) -> Board:
    cluster = Scope(Queries(config.monitoring))
    scheduler = cluster.narrowed("scheduler")
    s = scheduler.narrowed("queue")
    variables = [
        s.cluster_variable(),
        # One at a time, since a pod can be in the queues of two.
        Variable("scheduler", "Scheduler", cluster.fleet(fleet.QUEUE_INFO), "scheduler"),
        # Work for a queue that does not exist has the empty name, and All takes it in.
        Variable("queue", "Queue", scheduler.fleet(fleet.QUEUE_INFO), "queue", "any", ".*"),
    ]
    return Board(
        Uid.QUEUES,
        variables,
        [DashboardLink(Uid.FLEET), DashboardLink(Uid.WORKLOAD), DashboardLink(Uid.COST)],
        [
            PanelRow("What does each queue get, use and wait for?", _answer(s)),
            PanelRow("Over time", _over_time(s)),
            PanelRow("Waits and their reasons", _waits(s)),
            PanelRow("Quotas and workloads", _details(s)),
        ],
    )


def _limit(s: Scope) -> str:
    """A queue with one unlimited flavor has no limit."""
    limits = s.fleet(fleet.QUEUE_LIMIT)
    unlimited = s.join(s.fleet(fleet.QUEUE_GPUS), "unless", limits, "queue", "flavor")
    return s.join(s.sum(limits, "queue"), "unless", unlimited, "queue")


def _answer(s: Scope) -> list[Panel]:
    busy, oldest = fleet.QUEUE_USE["busy_gpus"], s.fleet(fleet.QUEUE_OLDEST)
    return [
        stat("Allocated", "Cards held by the queues' own bound pods.", s.total(fleet.QUEUE_GPUS)),
        stat("Busy", ledger.BUSY, s.total(busy)),
        ledger.state_stat(s, fleet.QUEUE_GPUS, State.IDLE),
        stat(
            "Waiting GPUs",
            "Cards that waiting workloads ask for.",
            s.total(fleet.QUEUE_WAITING_GPUS),
            alarm=looks.WARNING,
        ),
        stat(
            "Waiting workloads",
            fleet.QUEUE_WAITING_WORKLOADS.help,
            s.total(fleet.QUEUE_WAITING_WORKLOADS),
            alarm=looks.WARNING,
        ),
        stat("Longest wait", fleet.QUEUE_OLDEST.help, s.by("max", oldest), looks.SECONDS),
        table(
            "Queues",
            "In cards. An empty limit is unlimited. The row with no name is work for a queue that"
            " does not exist. A parent's guarantee covers its children's, so none are added up.",
            ["queue"],
            [
                TableColumn("Guarantee", s.total(fleet.QUEUE_GUARANTEED, "queue")),
                TableColumn("Limit", _limit(s)),
                TableColumn("Allocated", s.total(fleet.QUEUE_GPUS, "queue")),
                TableColumn("Busy", s.total(busy, "queue")),
                *ledger.state_columns(s, fleet.QUEUE_GPUS, [State.IDLE], "queue"),
                TableColumn("Waiting", s.total(fleet.QUEUE_WAITING_GPUS, "queue")),
                TableColumn("Pending workloads", s.total(fleet.QUEUE_PENDING, "queue")),
                TableColumn("Longest wait", s.by("max", oldest, "queue"), looks.SECONDS),
                TableColumn("Open", s.total(fleet.QUEUE_OPEN, "queue"), words=looks.YES_IS_GOOD),
            ],
            links={"queue": _TO_QUEUE},
            sort="Allocated",
        ),
    ]


def _over_time(s: Scope) -> list[Panel]:
    allocated = s.total(fleet.QUEUE_GPUS, "queue")

    def largest(expr: str, legend: str, reference: bool = False) -> Line:
        lines = s.among(expr, s.top_over_range(_LINES, allocated), "queue")
        return Line(lines, f"{{{{queue}}}} {legend}", reference=reference)

    which = f"For the {_LINES} queues that held the most over the range."
    return [
        graph(
            "Held, by state",
            "The chosen queues together.",
            [
                *ledger.state_lines(s, fleet.QUEUE_GPUS, ledger.HELD),
                Line(s.total(fleet.QUEUE_USE["busy_gpus"]), "busy", looks.PLAIN, reference=True),
            ],
            stacked=True,
            width=8,
        ),
        graph(
            "Allocated against guarantee and limit",
            which,
            [
                largest(allocated, "allocated"),
                largest(s.total(fleet.QUEUE_GUARANTEED, "queue"), "guarantee", reference=True),
                largest(_limit(s), "limit", reference=True),
            ],
            links=[_TO_QUEUE],
            width=8,
        ),
        graph(
            "Borrowed and lent",
            f"Cards above the guarantee, and an estimate of those that others use. {which}",
            [
                largest(s.total(fleet.QUEUE_BORROWED, "queue"), "borrowed"),
                largest(s.total(fleet.QUEUE_LENT, "queue"), "lent", reference=True),
            ],
            links=[_TO_QUEUE],
            width=8,
        ),
    ]


def _waits(s: Scope) -> list[Panel]:
    why = ("queue", "reason")
    oldest = s.top_lines(_LINES, s.by("max", s.fleet(fleet.QUEUE_OLDEST), "queue"), "queue")
    evictions = selector(EVICTIONS, *s.matchers(("scheduler", "queue")))
    return [
        graph(
            "Waiting GPUs by reason",
            "Each workload counts under its first reason.",
            [Line(s.total(fleet.QUEUE_WAITING_GPUS, "reason"), "{{reason}}")],
            stacked=True,
        ),
        table(
            "Who waits, and why",
            "`gputally why NAMESPACE/NAME` explains one workload.",
            why,
            ledger.only_rows(
                s,
                f"{s.fleet(fleet.QUEUE_WAITING_WORKLOADS)} > 0",
                [
                    TableColumn("Workloads", s.total(fleet.QUEUE_WAITING_WORKLOADS, *why)),
                    TableColumn("GPUs", s.total(fleet.QUEUE_WAITING_GPUS, *why)),
                ],
                *why,
            ),
            links={"queue": _TO_QUEUE},
            sort="GPUs",
            width=12,
        ),
        graph(
            "Longest wait by queue",
            f"The {_LINES} longest. A line ends when nothing waits.",
            [Line(oldest, "{{queue}}")],
            looks.SECONDS,
            links=[_TO_QUEUE],
            width=8,
        ),
        graph(
            "Admitted but unplaced",
            "Quota that is held for pods with no node, and workloads that have no pod at all.",
            [
                Line(s.total(fleet.QUEUE_UNPLACED), "unplaced GPUs"),
                Line(s.total(fleet.QUEUE_PODLESS), "workloads with no pod"),
            ],
            width=8,
        ),
        graph(
            "Evictions in the hour before",
            "Kueue only. The reason Preempted is a preemption.",
            [Line(s.sum(evictions, "reason"), "{{reason}}")],
            width=8,
        ),
        table(
            "Workloads that can never run",
            f"Waiting does not cure their reason. At most {_WORKLOADS} rows.",
            ["queue", *WORKLOAD, "reason"],
            [TableColumn("", s.top(_WORKLOADS, s.fleet(fleet.WORKLOAD_BLOCKED)))],
        ),
    ]


def _details(s: Scope) -> list[Panel]:
    flavor = ("queue", "flavor")
    queued = s.among(
        s.total(fleet.WORKLOAD_GPUS, *WORKLOAD), s.rollup(rollups.WORKLOAD_QUEUES), *WORKLOAD
    )
    return [
        ledger.workload_table(
            s,
            "Workloads",
            f"The {_WORKLOADS} in these queues that hold the most cards.",
            s.top(_WORKLOADS, queued),
            "Held",
        ),
        table(
            "Quota by flavor",
            "In cards. Only Kueue has flavors.",
            flavor,
            [
                TableColumn("Guarantee", s.total(fleet.QUEUE_GUARANTEED, *flavor)),
                TableColumn("Limit", s.total(fleet.QUEUE_LIMIT, *flavor)),
                TableColumn("Allocated", s.total(fleet.QUEUE_GPUS, *flavor)),
                TableColumn("Borrowed", s.total(fleet.QUEUE_BORROWED, *flavor)),
                TableColumn("Lent", s.total(fleet.QUEUE_LENT, *flavor)),
            ],
            width=10,
        ),
        table(
            "Hierarchy",
            "The fair share is Volcano's, and can be an estimate.",
            ["queue", "parent", "cohort"],
            [
                TableColumn("", s.fleet(fleet.QUEUE_INFO)),
                TableColumn("Fair share", s.total(fleet.QUEUE_DESERVED, "queue")),
                TableColumn("Nodes", s.total(fleet.QUEUE_NODES, "queue")),
            ],
            width=9,
        ),
        table(
            "Pools",
            "Where each queue can run.",
            ["queue", "pool"],
            [TableColumn("", s.fleet(fleet.QUEUE_POOL))],
            links={"pool": TO_POOL},
            width=5,
        ),
    ]
