"""The Shared GPUs dashboard compares each slice's limit with its use."""

from gputally.config.settings import Config
from gputally.metrics.catalogue import cards, holders
from gputally.metrics.metric import Metric
from gputally.model.devices import Reading
from gputally.monitoring import rollups
from gputally.monitoring.dashboards import ledger, styles
from gputally.monitoring.dashboards.dashboard import Dashboard, PanelRow
from gputally.monitoring.dashboards.navigation import TO_CARD, DashboardLink
from gputally.monitoring.dashboards.panels import Line, Panel, TableColumn, graph, stat, table
from gputally.monitoring.dashboards.scope import DashboardScope, Variable
from gputally.monitoring.links import Uid

_MAX_NODES = 100
_CONTAINER_LEGEND = "GPU {{gpu}} {{namespace}}/{{pod}} {{container}}"
_INSTANCE_LEGEND = "GPU {{gpu}} instance {{gpu_instance}}"
_TO_CARD = DashboardLink(Uid.NODE, ("gpu",), keep=("node",))


def dashboard(config: Config) -> Dashboard:
    cluster = DashboardScope.of_cluster(config.monitoring)
    scope = cluster.with_variables("node")
    nodes = Variable("node", "Node", cluster.rollup(rollups.SHARED_CARDS), label="node")
    return Dashboard(
        Uid.SHARED,
        [scope.cluster_variable(), nodes],
        [DashboardLink(Uid.FLEET), DashboardLink(Uid.NODE, keep=("node",))],
        [
            PanelRow(
                "Do this node's slices fit their limits, and its cards their slices?",
                _summary(scope),
            ),
            PanelRow("Oversubscription", _cards(scope)),
            PanelRow("Other nodes", [_nodes(cluster)]),
            PanelRow("MIG instances", _mig(scope), collapsed=True),
            PanelRow("NVIDIA vGPU instances, on a hypervisor", _vgpu(scope), collapsed=True),
        ],
        since="now-3h",
    )


def _column(scope: DashboardScope, title: str, metric: Metric) -> TableColumn:
    return TableColumn(title, scope.deduplicated(metric), styles.unit_of(metric))


def _ratio(scope: DashboardScope, part: Metric, whole: Metric) -> str:
    return scope.ratio(scope.deduplicated(part), scope.deduplicated(whole), on=part.labels)


def _summary(scope: DashboardScope) -> list[Panel]:
    memory = _ratio(scope, holders.MEMORY_USED, holders.MEMORY_LIMIT)
    promised = _ratio(scope, holders.MEMORY_TAKEN, cards.CARD_READINGS[Reading.MEMORY_TOTAL])
    scaled = scope.aggregate("max", scope.exporter(holders.OVERSUBSCRIPTION))
    return [
        stat("Shared cards", "Sliced in any way.", scope.sum(scope.rollup(rollups.SHARED_CARDS))),
        stat(
            "Slices offered",
            "By all its cards.",
            scope.sum(scope.deduplicated(holders.SLOTS_OFFERED)),
        ),
        stat(
            "Slices taken", "On all its cards.", scope.sum(scope.deduplicated(holders.SLOTS_TAKEN))
        ),
        stat(
            "Nearest its memory limit",
            "The highest memory use of any container, over its own limit.",
            scope.aggregate("max", memory),
            styles.RATIO,
        ),
        stat(
            "Memory promised",
            "The fullest card's memory limits over its physical memory. Above 100%, they cannot"
            " all be met.",
            scope.aggregate("max", promised),
            styles.RATIO,
        ),
        stat(
            "Memory offered",
            "The most that a card offers, over its physical memory. Above 100% is oversubscribed.",
            scaled,
            styles.RATIO,
        ),
        table(
            "Limit against use",
            "An empty limit is no limit. Compute is of the whole card.",
            ["gpu", *holders.HOLDER, "mode"],
            [
                TableColumn("", scope.deduplicated(holders.ALLOCATION_INFO)),
                _column(scope, "Share", holders.ALLOCATED),
                _column(scope, "Memory", holders.MEMORY_USED),
                _column(scope, "Memory limit", holders.MEMORY_LIMIT),
                TableColumn("Of the limit", memory, styles.RATIO),
                _column(scope, "Compute", holders.UTILIZATION),
                _column(scope, "Compute limit", holders.CORE_LIMIT),
            ],
            links={"gpu": _TO_CARD},
            sort="Of the limit",
        ),
        graph(
            "Memory, of the limit",
            "For containers that have a limit.",
            [Line(memory, _CONTAINER_LEGEND)],
            styles.RATIO,
            links=[TO_CARD],
        ),
        graph(
            "Compute, of the limit",
            "For containers that have a cap. Above 100%, it is not being enforced.",
            [Line(_ratio(scope, holders.UTILIZATION, holders.CORE_LIMIT), _CONTAINER_LEGEND)],
            styles.RATIO,
            links=[TO_CARD],
        ),
    ]


def _cards(scope: DashboardScope) -> list[Panel]:
    def panel(title: str, description: str, limits: tuple[str, ...], **metrics: Metric) -> Panel:
        lines = [
            Line(scope.deduplicated(metric), f"GPU {{{{gpu}}}} {name}", reference=name in limits)
            for name, metric in metrics.items()
        ]
        unit = styles.unit_of(metrics["allocated"])
        return graph(title, description, lines, unit, links=[TO_CARD], width=8)

    return [
        panel(
            "Memory by card",
            "What the scheduler offers and has handed out, against what exists and is used.",
            ("offered", "physical"),
            allocated=holders.MEMORY_TAKEN,
            used=cards.CARD_READINGS[Reading.MEMORY_USED],
            offered=holders.MEMORY_OFFERED,
            physical=cards.CARD_READINGS[Reading.MEMORY_TOTAL],
        ),
        panel(
            "Compute by card",
            "Offered or allocated above 100% is oversubscribed.",
            ("offered",),
            allocated=holders.CORES_TAKEN,
            used=cards.CARD_READINGS[Reading.UTILIZATION],
            offered=holders.CORES_OFFERED,
        ),
        panel(
            "Slices by card",
            "Devices, replicas or vGPU slots.",
            ("offered",),
            allocated=holders.SLOTS_TAKEN,
            offered=holders.SLOTS_OFFERED,
        ),
    ]


def _nodes(scope: DashboardScope) -> Panel:
    count = scope.sum(scope.rollup(rollups.SHARED_CARDS), by=["node"])
    nearest = scope.aggregate("max", scope.rollup(rollups.LIMIT_USED), by=["node"])
    columns = [
        TableColumn("Shared cards", count),
        TableColumn("Nearest its limit", nearest, styles.RATIO),
    ]
    return table(
        "Nodes with shared cards",
        f"The {_MAX_NODES} in the cluster that have a container nearest its memory limit.",
        ["node"],
        ledger.only_rows(
            scope, scope.top(_MAX_NODES, f"{nearest} or -{count}"), columns, on=["node"]
        ),
        links={"node": DashboardLink(Uid.SHARED, ("node",))},
        sort="Nearest its limit",
    )


def _mig(scope: DashboardScope) -> list[Panel]:
    readings = cards.MIG_READINGS

    def activity(title: str, **named: Reading) -> Panel:
        lines = [
            Line(scope.deduplicated(readings[reading]), f"{_INSTANCE_LEGEND} {name}")
            for name, reading in named.items()
        ]
        description = "Of the instance. Needs GPM, on Hopper and later."
        return graph(title, description, lines, styles.RATIO, links=[TO_CARD], width=6)

    used, total = readings[Reading.MEMORY_USED], readings[Reading.MEMORY_TOTAL]
    return [
        table(
            "MIG instances",
            "Size is the instance's compute slices over the card's.",
            ["gpu", "gpu_instance", "profile", *holders.HOLDER],
            [
                TableColumn("", scope.deduplicated(cards.MIG_INFO)),
                TableColumn("", scope.deduplicated(cards.MIG_HOLDER)),
                _column(scope, "Size", cards.MIG_SHARE),
                _column(scope, "Memory", used),
                _column(scope, "Of", total),
                _column(scope, "SM activity", readings[Reading.SM_ACTIVE]),
            ],
            links={"gpu": _TO_CARD},
        ),
        graph(
            "MIG memory",
            "In use, of the instance's own.",
            [Line(_ratio(scope, used, total), _INSTANCE_LEGEND)],
            styles.RATIO,
            links=[TO_CARD],
            width=6,
        ),
        activity(
            "MIG compute",
            engine=Reading.GRAPHICS_ENGINE_ACTIVE,
            SM=Reading.SM_ACTIVE,
            occupancy=Reading.SM_OCCUPANCY,
        ),
        activity(
            "MIG pipes",
            tensor=Reading.TENSOR_ACTIVE,
            FP16=Reading.FP16_ACTIVE,
            FP32=Reading.FP32_ACTIVE,
            FP64=Reading.FP64_ACTIVE,
        ),
        activity("MIG memory bandwidth", DRAM=Reading.DRAM_ACTIVE),
    ]


def _vgpu(scope: DashboardScope) -> list[Panel]:
    readings = cards.VGPU_READINGS
    used, total = readings[Reading.MEMORY_USED], readings[Reading.MEMORY_TOTAL]
    legend = "GPU {{gpu}} {{vgpu_uuid}}"
    return [
        table(
            "vGPU instances",
            "A guest that has not loaded its driver reports no use.",
            ["gpu", "vm", "vgpu_type", "vgpu_uuid"],
            [
                TableColumn("", scope.deduplicated(cards.VGPU_INFO)),
                _column(scope, "Memory", used),
                _column(scope, "Of", total),
                _column(scope, "Compute", readings[Reading.UTILIZATION]),
                _column(scope, "Encoder", readings[Reading.ENCODER_UTILIZATION]),
                _column(scope, "Decoder", readings[Reading.DECODER_UTILIZATION]),
                TableColumn(
                    "Licensed",
                    scope.deduplicated(readings[Reading.LICENSED]),
                    value_names=styles.YES_IS_GOOD,
                ),
                _column(scope, "Licence ends", readings[Reading.LICENSE_EXPIRY]),
            ],
            links={"gpu": _TO_CARD},
        ),
        graph(
            "vGPU memory",
            "In use, of its type's.",
            [Line(_ratio(scope, used, total), legend)],
            styles.RATIO,
        ),
        graph(
            "vGPU compute",
            "Each instance's compute use.",
            [Line(scope.deduplicated(readings[Reading.UTILIZATION]), legend)],
            styles.RATIO,
        ),
    ]
