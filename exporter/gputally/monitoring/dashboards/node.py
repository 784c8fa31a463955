"""The Node dashboard shows every reading of one node's cards. It needs no aggregator."""

from gputally.config.settings import Config
from gputally.metrics.catalogue import cards, fleet, health, holders, own
from gputally.metrics.catalogue.cards import CARD
from gputally.model.devices import Reading
from gputally.model.health import Verdict
from gputally.monitoring.dashboards import node_readings, styles
from gputally.monitoring.dashboards.dashboard import Dashboard, PanelRow
from gputally.monitoring.dashboards.navigation import TO_CARD, WORKLOAD, DashboardLink
from gputally.monitoring.dashboards.node_errors import driver_panels, error_panels
from gputally.monitoring.dashboards.node_network import bus_panel, network_panels
from gputally.monitoring.dashboards.panels import (
    Line,
    Panel,
    TableColumn,
    graph,
    stat,
    table,
)
from gputally.monitoring.dashboards.scope import DashboardScope, Variable
from gputally.monitoring.links import Uid

_READINGS = cards.CARD_READINGS
_CONTAINER_LEGEND = "GPU {{gpu}} {{namespace}}/{{pod}} {{container}}"


def dashboard(config: Config) -> Dashboard:
    cluster = DashboardScope.of_cluster(config.monitoring)
    node = cluster.with_variables("node")
    scope = node.with_variables("gpu")
    variables = [
        scope.cluster_variable(),
        Variable("node", "Node", cluster.exporter(own.BUILD_INFO), label="node"),
        Variable("gpu", "GPU", node.exporter(cards.GPU_INFO), label="gpu", choice="any"),
    ]
    return Dashboard(
        Uid.NODE,
        variables,
        [
            DashboardLink(Uid.FLEET),
            DashboardLink(Uid.SHARED, keep=("node",)),
            DashboardLink(Uid.HEALTH, keep=("node",)),
        ],
        [
            PanelRow("How are this node's cards?", _summary(scope)),
            PanelRow("Who holds and uses them", _holders(scope)),
            PanelRow("Compute", node_readings.compute_panels(scope)),
            PanelRow("Memory", node_readings.memory_panels(scope), collapsed=True),
            PanelRow("Power and heat", node_readings.power_panels(scope), collapsed=True),
            PanelRow("Clocks", node_readings.clock_panels(scope), collapsed=True),
            PanelRow("PCIe and NVLink", node_readings.link_panels(scope), collapsed=True),
            PanelRow("InfiniBand and RoCE", network_panels(scope), collapsed=True),
            PanelRow("Errors", error_panels(scope), collapsed=True),
            PanelRow(
                "Driver and exporter", [*driver_panels(scope), bus_panel(scope)], collapsed=True
            ),
        ],
        since="now-3h",
    )


def _summary(scope: DashboardScope) -> list[Panel]:
    def now(reading: Reading) -> str:
        return scope.deduplicated(_READINGS[reading])

    def column(title: str, reading: Reading) -> TableColumn:
        return TableColumn(title, now(reading), styles.unit_of(_READINGS[reading]))

    unwell = scope.deduplicated(health.STATUS, f'verdict!="{Verdict.HEALTHY}"')
    use, heat = now(Reading.UTILIZATION), now(Reading.TEMPERATURE)
    return [
        stat("Cards answering", cards.GPU_UP.help, scope.sum(scope.deduplicated(cards.GPU_UP))),
        stat("Degraded or failed", "Cards with that verdict.", scope.sum(unwell), alarm=styles.BAD),
        stat(
            "Allocated",
            "The sum of all shares.",
            scope.sum(scope.deduplicated(holders.CARD_ALLOCATED)),
        ),
        stat("Mean use", "Of the cards that report it.", scope.aggregate("avg", use), styles.RATIO),
        stat("Power", "Of the cards that report it.", scope.sum(now(Reading.POWER)), styles.WATTS),
        stat("Hottest", "The highest die temperature.", scope.aggregate("max", heat), "celsius"),
        table(
            "Cards",
            "An empty cell is a reading that the card does not give.",
            ["node", "gpu", "model", "verdict", "reason", "action"],
            [
                TableColumn(
                    "",
                    scope.aggregate("group", scope.exporter(cards.GPU_INFO), by=[*CARD, "model"]),
                ),
                TableColumn("", scope.deduplicated(health.INFO)),
                TableColumn(
                    "Answers", scope.deduplicated(cards.GPU_UP), value_names=styles.YES_IS_GOOD
                ),
                TableColumn("Allocated", scope.deduplicated(holders.CARD_ALLOCATED), styles.RATIO),
                column("Use", Reading.UTILIZATION),
                column("Memory", Reading.MEMORY_USED),
                column("Power", Reading.POWER),
                column("Temperature", Reading.TEMPERATURE),
            ],
            links={"gpu": TO_CARD},
            sort="gpu",
            ascending=True,
        ),
    ]


def _holders(scope: DashboardScope) -> list[Panel]:
    held = scope.deduplicated(holders.ALLOCATION_INFO)
    owned = scope.add_labels(
        held, WORKLOAD[1:], source=scope.recorded(fleet.POD_INFO), on=("namespace", "pod")
    )
    return [
        table(
            "Containers",
            "A reason marks one that runs on a card it was not given. Workloads come from the"
            " aggregator.",
            ["gpu", *WORKLOAD, "pod", "container", "mode", "reason"],
            [
                TableColumn("", owned),
                TableColumn("", scope.deduplicated(holders.UNALLOCATED)),
                TableColumn("Share", scope.deduplicated(holders.ALLOCATED)),
                TableColumn("Compute", scope.deduplicated(holders.UTILIZATION), styles.RATIO),
                TableColumn("Memory", scope.deduplicated(holders.MEMORY_USED), styles.BYTES),
            ],
            links={"workload": DashboardLink(Uid.WORKLOAD, (*WORKLOAD, "pod"))},
            sort="gpu",
            ascending=True,
        ),
        graph(
            "Compute by container",
            "Of the whole card. Processes in no pod are part of what no container explains.",
            [
                Line(scope.deduplicated(holders.UTILIZATION), _CONTAINER_LEGEND),
                Line(
                    scope.deduplicated(holders.UNATTRIBUTED_UTILIZATION), "GPU {{gpu}} unattributed"
                ),
                Line(scope.deduplicated(holders.HOST_UTILIZATION), "GPU {{gpu}} in no pod"),
            ],
            styles.RATIO,
        ),
        graph(
            "Memory by container",
            "Processes in no pod are part of what no container explains.",
            [
                Line(scope.deduplicated(holders.MEMORY_USED), _CONTAINER_LEGEND),
                Line(scope.deduplicated(holders.UNATTRIBUTED_MEMORY), "GPU {{gpu}} unattributed"),
                Line(scope.deduplicated(holders.HOST_MEMORY), "GPU {{gpu}} in no pod"),
            ],
            styles.BYTES,
        ),
        table(
            "Processes",
            "Only from an exporter with --per-process.",
            ["gpu", "namespace", "pod", "container", "pid", "command"],
            [
                TableColumn(
                    "Compute", scope.deduplicated(holders.PROCESS_UTILIZATION), styles.RATIO
                ),
                TableColumn("Memory", scope.deduplicated(holders.PROCESS_MEMORY), styles.BYTES),
                TableColumn("Encoder", scope.deduplicated(holders.PROCESS_ENCODER), styles.RATIO),
                TableColumn("Decoder", scope.deduplicated(holders.PROCESS_DECODER), styles.RATIO),
            ],
            sort="Memory",
        ),
    ]
