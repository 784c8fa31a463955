"""Shared GPUs: each slice's limit against its use, and oversubscription."""

from gputally.config.settings import Config
from gputally.metrics.catalogue import cards, holders
from gputally.metrics.metric import Metric
from gputally.model.devices import Reading
from gputally.monitoring import rollups
from gputally.monitoring.dashboards import ledger, looks
from gputally.monitoring.dashboards.board import Board, PanelRow
from gputally.monitoring.dashboards.navigation import TO_CARD, DashboardLink
from gputally.monitoring.dashboards.panels import Line, Panel, TableColumn, graph, stat, table
from gputally.monitoring.dashboards.scope import Scope, Variable
from gputally.monitoring.links import Uid
from gputally.monitoring.queries import Queries

_NODES = 100
_HOLDER = "GPU {{gpu}} {{namespace}}/{{pod}} {{container}}"
_INSTANCE = "GPU {{gpu}} instance {{gpu_instance}}"
_TO_CARD = DashboardLink(Uid.NODE, ("gpu",), keep=("node",))


def board(config: Config) -> Board:
    cluster = Scope(Queries(config.monitoring))
    s = cluster.narrowed("node")
    nodes = Variable("node", "Node", cluster.rollup(rollups.SHARED_CARDS), "node")
    return Board(
        Uid.SHARED,
        [s.cluster_variable(), nodes],
        [DashboardLink(Uid.FLEET), DashboardLink(Uid.NODE, keep=("node",))],
        [
            PanelRow(
                "Do this node's slices fit their limits, and its cards their slices?", _answer(s)
            ),
            PanelRow("Oversubscription", _cards(s)),
            PanelRow("Other nodes", [_nodes(cluster)]),
            PanelRow("MIG instances", _mig(s), collapsed=True),
            PanelRow("NVIDIA vGPU instances, on a hypervisor", _vgpu(s), collapsed=True),
        ],
        since="now-3h",
    )


def _column(s: Scope, title: str, metric: Metric) -> TableColumn:
    return TableColumn(title, s.exporter(metric), looks.unit_of(metric))


def _over(s: Scope, part: Metric, whole: Metric) -> str:
    return s.ratio(s.exporter(part), s.exporter(whole), *part.labels)


def _answer(s: Scope) -> list[Panel]:
    memory = _over(s, holders.MEMORY_USED, holders.MEMORY_LIMIT)
    promised = _over(s, holders.MEMORY_TAKEN, cards.CARD_READINGS[Reading.MEMORY_TOTAL])
    scaled = s.by("max", s.targets(holders.OVERSUBSCRIPTION))
    return [
        stat("Shared cards", "Sliced in any way.", s.sum(s.rollup(rollups.SHARED_CARDS))),
        stat("Slices offered", "By all its cards.", s.sum(s.exporter(holders.SLOTS_OFFERED))),
        stat("Slices taken", "On all its cards.", s.sum(s.exporter(holders.SLOTS_TAKEN))),
        stat(
            "Nearest its memory limit",
            "The highest memory use of any container, over its own limit.",
            s.by("max", memory),
            looks.RATIO,
        ),
        stat(
            "Memory promised",
            "The fullest card's memory limits over its physical memory. Above 100%, they cannot"
            " all be met.",
            s.by("max", promised),
            looks.RATIO,
        ),
        stat(
            "Memory offered",
            "The most that a card offers, over its physical memory. Above 100% is oversubscribed.",
            scaled,
            looks.RATIO,
        ),
        table(
            "Limit against use",
            "An empty limit is no limit. Compute is of the whole card.",
            ["gpu", *holders.HOLDER, "mode"],
            [
                TableColumn("", s.exporter(holders.ALLOCATION_INFO)),
                _column(s, "Share", holders.ALLOCATED),
                _column(s, "Memory", holders.MEMORY_USED),
                _column(s, "Memory limit", holders.MEMORY_LIMIT),
                TableColumn("Of the limit", memory, looks.RATIO),
                _column(s, "Compute", holders.UTILIZATION),
                _column(s, "Compute limit", holders.CORE_LIMIT),
            ],
            links={"gpu": _TO_CARD},
            sort="Of the limit",
        ),
        graph(
            "Memory, of the limit",
            "For containers that have a limit.",
            [Line(memory, _HOLDER)],
            looks.RATIO,
            links=[TO_CARD],
        ),
        graph(
            "Compute, of the limit",
            "For containers that have a cap. Above 100%, it is not being enforced.",
            [Line(_over(s, holders.UTILIZATION, holders.CORE_LIMIT), _HOLDER)],
            looks.RATIO,
            links=[TO_CARD],
        ),
    ]


def _cards(s: Scope) -> list[Panel]:
    def panel(title: str, about: str, limits: tuple[str, ...], **metrics: Metric) -> Panel:
        lines = [
            Line(s.exporter(metric), f"GPU {{{{gpu}}}} {name}", reference=name in limits)
            for name, metric in metrics.items()
        ]
        unit = looks.unit_of(metrics["allocated"])
        return graph(title, about, lines, unit, links=[TO_CARD], width=8)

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


def _nodes(s: Scope) -> Panel:
    count = s.sum(s.rollup(rollups.SHARED_CARDS), "node")
    nearest = s.by("max", s.rollup(rollups.LIMIT_USED), "node")
    columns = [
        TableColumn("Shared cards", count),
        TableColumn("Nearest its limit", nearest, looks.RATIO),
    ]
    return table(
        "Nodes with shared cards",
        f"The {_NODES} in the cluster that have a container nearest its memory limit.",
        ["node"],
        ledger.only_rows(s, s.top(_NODES, f"{nearest} or -{count}"), columns, "node"),
        links={"node": DashboardLink(Uid.SHARED, ("node",))},
        sort="Nearest its limit",
    )


def _mig(s: Scope) -> list[Panel]:
    readings = cards.MIG_READINGS

    def activity(title: str, **named: Reading) -> Panel:
        lines = [Line(s.exporter(readings[r]), f"{_INSTANCE} {name}") for name, r in named.items()]
        about = "Of the instance. Needs GPM, on Hopper and later."
        return graph(title, about, lines, looks.RATIO, links=[TO_CARD], width=6)

    used, total = readings[Reading.MEMORY_USED], readings[Reading.MEMORY_TOTAL]
    return [
        table(
            "MIG instances",
            "Size is the instance's compute slices over the card's.",
            ["gpu", "gpu_instance", "profile", *holders.HOLDER],
            [
                TableColumn("", s.exporter(cards.MIG_INFO)),
                TableColumn("", s.exporter(cards.MIG_HOLDER)),
                _column(s, "Size", cards.MIG_SHARE),
                _column(s, "Memory", used),
                _column(s, "Of", total),
                _column(s, "SM activity", readings[Reading.SM_ACTIVE]),
            ],
            links={"gpu": _TO_CARD},
        ),
        graph(
            "MIG memory",
            "In use, of the instance's own.",
            [Line(_over(s, used, total), _INSTANCE)],
            looks.RATIO,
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


def _vgpu(s: Scope) -> list[Panel]:
    readings = cards.VGPU_READINGS
    used, total = readings[Reading.MEMORY_USED], readings[Reading.MEMORY_TOTAL]
    legend = "GPU {{gpu}} {{vgpu_uuid}}"
    return [
        table(
            "vGPU instances",
            "A guest that has not loaded its driver reports no use.",
            ["gpu", "vm", "vgpu_type", "vgpu_uuid"],
            [
                TableColumn("", s.exporter(cards.VGPU_INFO)),
                _column(s, "Memory", used),
                _column(s, "Of", total),
                _column(s, "Compute", readings[Reading.UTILIZATION]),
                _column(s, "Encoder", readings[Reading.ENCODER_UTILIZATION]),
                _column(s, "Decoder", readings[Reading.DECODER_UTILIZATION]),
                TableColumn(
                    "Licensed", s.exporter(readings[Reading.LICENSED]), words=looks.YES_IS_GOOD
                ),
                _column(s, "Licence ends", readings[Reading.LICENSE_EXPIRY]),
            ],
            links={"gpu": _TO_CARD},
        ),
        graph(
            "vGPU memory",
            "In use, of its type's.",
            [Line(_over(s, used, total), legend)],
            looks.RATIO,
        ),
        graph(
            "vGPU compute",
            "Each instance's compute use.",
            [Line(s.exporter(readings[Reading.UTILIZATION]), legend)],
            looks.RATIO,
        ),
    ]
