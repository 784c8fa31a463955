"""The node dashboard's rows on errors, the driver and the exporter."""

from gputally.metrics.catalogue import cards, health, holders, own
from gputally.metrics.catalogue.cards import CARD
from gputally.metrics.metric import Metric
from gputally.model.devices import Reading
from gputally.model.health import Verdict
from gputally.monitoring.dashboards import styles
from gputally.monitoring.dashboards.panels import (
    Line,
    Panel,
    TableColumn,
    graph,
    stat,
    table,
    timeline,
)
from gputally.monitoring.dashboards.scope import DashboardScope
from gputally.monitoring.queries import equal

_ACTIONS = (
    "reset",
    "reboot",
    "drain peer traffic",
    "drain and reset",
    "IMEX recovery",
    "bus reset",
    "system reboot",
)
_RECOVERY = {0: ("nothing", styles.GOOD)} | {
    value: (text, styles.BAD) for value, text in enumerate(_ACTIONS, start=1)
}


def error_panels(scope: DashboardScope) -> list[Panel]:
    def rate(reading: Reading) -> str:
        return scope.rate(health.SIGNALS[reading])

    def column(
        title: str, reading: Reading, value_names: styles.ValueNames | None = None
    ) -> TableColumn:
        return TableColumn(
            title, scope.deduplicated(health.SIGNALS[reading]), value_names=value_names or {}
        )

    def status(verdict: Verdict) -> str:
        series = scope.exporter(health.STATUS, equal("verdict", verdict))
        return scope.aggregate("max", series, by=CARD)

    ranked = " or ".join(
        f"{rank} * ({status(verdict)} == 1)" for rank, verdict in enumerate(styles.VERDICT_COLOURS)
    )
    # Blackwell counts packet errors where earlier cards count CRC errors.
    corrupt = f"{rate(Reading.NVLINK_PACKET_ERRORS)} or {rate(Reading.NVLINK_CRC_ERRORS)}"
    return [
        table(
            "Findings",
            health.FINDING.help,
            ["gpu", *health.JUDGEMENT],
            [TableColumn("", scope.deduplicated(health.FINDING))],
            sort="gpu",
            ascending=True,
        ),
        timeline(
            "Verdict",
            "A gap is a time for which nothing can be said.",
            [Line(ranked, "GPU {{gpu}}")],
            dict(enumerate(styles.VERDICT_COLOURS.items())),
            width=8,
        ),
        graph(
            "ECC errors",
            "New memory errors.",
            [
                Line(rate(Reading.ECC_CORRECTED), "GPU {{gpu}} corrected"),
                Line(rate(Reading.ECC_UNCORRECTED), "GPU {{gpu}} uncorrected"),
            ],
            "cps",
            width=8,
        ),
        graph(
            "Link errors",
            "New errors on PCIe, and over all of a card's NVLinks.",
            [
                Line(rate(Reading.PCIE_REPLAYS), "GPU {{gpu}} PCIe replays"),
                Line(rate(Reading.NVLINK_REPLAYS), "GPU {{gpu}} NVLink replays"),
                Line(rate(Reading.NVLINK_RECOVERIES), "GPU {{gpu}} NVLink recoveries"),
                Line(corrupt, "GPU {{gpu}} NVLink CRC or packet errors"),
            ],
            "cps",
            width=8,
        ),
        table(
            "Memory wear",
            "Counts over the card's life. Cards before Ampere retire pages; later ones remap rows.",
            ["gpu"],
            [
                column("ECC corrected", Reading.ECC_LIFETIME_CORRECTED),
                column("ECC uncorrected", Reading.ECC_LIFETIME_UNCORRECTED),
                column("Rows, correctable", Reading.ROWS_REMAPPED_CORRECTABLE),
                column("Rows, uncorrectable", Reading.ROWS_REMAPPED_UNCORRECTABLE),
                column("Pages, single-bit", Reading.PAGES_RETIRED_SINGLE_BIT),
                column("Pages, double-bit", Reading.PAGES_RETIRED_DOUBLE_BIT),
            ],
            width=12,
        ),
        table(
            "Repairs",
            "What waits for a reset, and what the driver asks for.",
            ["gpu"],
            [
                column("Remap pending", Reading.ROW_REMAP_PENDING, styles.YES_IS_BAD),
                column("Remap failed", Reading.ROW_REMAP_FAILED, styles.YES_IS_BAD),
                column("Retirement pending", Reading.PAGE_RETIREMENT_PENDING, styles.YES_IS_BAD),
                column("SRAM over threshold", Reading.SRAM_THRESHOLD_EXCEEDED, styles.YES_IS_BAD),
                column("Driver asks for", Reading.RECOVERY_ACTION, _RECOVERY),
            ],
            width=12,
        ),
        _events(scope, "Xids", health.XIDS, health.XID_TIME),
        _events(scope, "NVSwitch errors", health.SXIDS, health.SXID_TIME),
        _events(scope, "Xids of unknown cards", health.STRAY_XIDS, health.STRAY_XID_TIME),
        table(
            "Cards that failed to start",
            health.INIT_FAILURE_TIME.help,
            ["pci_address"],
            [TableColumn("Last", scope.deduplicated(health.INIT_FAILURE_TIME), styles.TIMESTAMP)],
            sort="Last",
            width=8,
        ),
        table(
            "Xids watched",
            health.XIDS_WATCHED.help,
            ["gpu"],
            [
                TableColumn(
                    "Watched",
                    scope.deduplicated(health.XIDS_WATCHED),
                    value_names=styles.YES_IS_GOOD,
                )
            ],
            width=8,
        ),
        table(
            "Boards",
            cards.BOARD_INFO.help,
            ["gpu", "serial_number", "board_part_number"],
            [TableColumn("", scope.deduplicated(cards.BOARD_INFO))],
            sort="gpu",
            ascending=True,
            width=8,
        ),
    ]


def _events(scope: DashboardScope, title: str, counter: Metric, last_seen: Metric) -> Panel:
    """Shows totals, since increase() would miss the first event, which is often the only one."""
    return table(
        title,
        "Counted since the exporter started.",
        [label for label in counter.labels if label not in ("node", "uuid")],
        [
            TableColumn("Count", scope.deduplicated(counter)),
            TableColumn("Last", scope.deduplicated(last_seen), styles.TIMESTAMP),
        ],
        sort="Last",
        width=8,
    )


def driver_panels(scope: DashboardScope) -> list[Panel]:
    def in_range(counter: Metric) -> str:
        return f"round({scope.aggregate('max', f'increase({scope.exporter(counter)}[$__range])')})"

    age = f"time() - {scope.aggregate('max', scope.exporter(own.SNAPSHOT_TIME))}"
    cycle = scope.aggregate("max", scope.exporter(own.CYCLE_DURATION))
    return [
        stat("Data age", "Since the served figures were collected.", age, styles.SECONDS),
        stat("Cycle time", own.CYCLE_DURATION.help, cycle, styles.SECONDS),
        stat(
            "NVML let go of",
            health.RELEASED.help,
            scope.aggregate("max", scope.exporter(health.RELEASED)),
            value_names={0: ("no", styles.PLAIN), 1: ("yes", styles.WARNING)},
        ),
        stat(
            "NVML restarts",
            "Worker processes started again within the range.",
            in_range(health.WORKER_STARTS),
            alarm=styles.WARNING,
        ),
        stat(
            "Unreadable annotations",
            "Pods met within the range whose sharing annotation cannot be read.",
            in_range(holders.UNREADABLE),
            alarm=styles.WARNING,
        ),
        stat(
            "Data",
            own.SIMULATED.help,
            scope.aggregate("max", scope.exporter(own.SIMULATED)),
            value_names=styles.SIMULATED,
        ),
        timeline(
            "Sources",
            "What depends on a source that is down is absent.",
            [Line(scope.deduplicated(own.SOURCE_UP), "{{source}}")],
            styles.UP,
        ),
        table(
            "Unresolved allocations",
            "Allocations that cannot be put on a card.",
            [*holders.HOLDER, "reason"],
            [TableColumn("Count", scope.deduplicated(holders.UNRESOLVED_HOLDER))],
            width=12,
        ),
        table(
            "Identity",
            "Only a vGPU guest has a licence.",
            [label for label in cards.GPU_INFO.labels if label not in ("node", "model")],
            [
                TableColumn("", scope.deduplicated(cards.GPU_INFO)),
                TableColumn(
                    "Licensed",
                    scope.deduplicated(cards.CARD_READINGS[Reading.LICENSED]),
                    value_names=styles.YES_IS_GOOD,
                ),
                TableColumn(
                    "Licence ends",
                    scope.deduplicated(cards.CARD_READINGS[Reading.LICENSE_EXPIRY]),
                    styles.TIMESTAMP,
                ),
            ],
            sort="gpu",
            ascending=True,
        ),
    ]
