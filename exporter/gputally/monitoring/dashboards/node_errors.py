"""The node dashboard's rows on errors, the driver and the exporter."""

from gputally.metrics.catalogue import cards, health, holders, own
from gputally.metrics.catalogue.cards import CARD
from gputally.metrics.metric import Metric
from gputally.model.devices import Reading
from gputally.monitoring.dashboards import looks
from gputally.monitoring.dashboards.panels import (
    Line,
    Panel,
    TableColumn,
    graph,
    stat,
    table,
    timeline,
)
from gputally.monitoring.dashboards.scope import Scope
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
_RECOVERY = {0: ("nothing", looks.GOOD)} | {
    value: (text, looks.BAD) for value, text in enumerate(_ACTIONS, start=1)
}


def error_panels(s: Scope) -> list[Panel]:
    def rate(reading: Reading) -> str:
        return s.rate(health.SIGNALS[reading])

    def column(title: str, reading: Reading, words: looks.Words | None = None) -> TableColumn:
        return TableColumn(title, s.exporter(health.SIGNALS[reading]), words=words or {})

    ranked = " or ".join(
        f"{rank} * ({s.by('max', s.targets(health.STATUS, equal('verdict', verdict)), *CARD)} == 1)"
        for rank, verdict in enumerate(looks.VERDICT_COLOURS)
    )
    # Blackwell counts packet errors where earlier cards count CRC errors.
    corrupt = f"{rate(Reading.NVLINK_PACKET_ERRORS)} or {rate(Reading.NVLINK_CRC_ERRORS)}"
    return [
        table(
            "Findings",
            health.FINDING.help,
            ["gpu", *health.JUDGEMENT],
            [TableColumn("", s.exporter(health.FINDING))],
            sort="gpu",
            ascending=True,
        ),
        timeline(
            "Verdict",
            "A gap is a time for which nothing can be said.",
            [Line(ranked, "GPU {{gpu}}")],
            dict(enumerate(looks.VERDICT_COLOURS.items())),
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
                column("Remap pending", Reading.ROW_REMAP_PENDING, looks.YES_IS_BAD),
                column("Remap failed", Reading.ROW_REMAP_FAILED, looks.YES_IS_BAD),
                column("Retirement pending", Reading.PAGE_RETIREMENT_PENDING, looks.YES_IS_BAD),
                column("SRAM over threshold", Reading.SRAM_THRESHOLD_EXCEEDED, looks.YES_IS_BAD),
                column("Driver asks for", Reading.RECOVERY_ACTION, _RECOVERY),
            ],
            width=12,
        ),
        _events(s, "Xids", health.XIDS, health.XID_TIME),
        _events(s, "NVSwitch errors", health.SXIDS, health.SXID_TIME),
        _events(s, "Xids of unknown cards", health.STRAY_XIDS, health.STRAY_XID_TIME),
        table(
            "Cards that failed to start",
            health.INIT_FAILURE_TIME.help,
            ["pci_address"],
            [TableColumn("Last", s.exporter(health.INIT_FAILURE_TIME), looks.MOMENT)],
            sort="Last",
            width=8,
        ),
        table(
            "Xids watched",
            health.XIDS_WATCHED.help,
            ["gpu"],
            [TableColumn("Watched", s.exporter(health.XIDS_WATCHED), words=looks.YES_IS_GOOD)],
            width=8,
        ),
        table(
            "Boards",
            cards.BOARD_INFO.help,
            ["gpu", "serial_number", "board_part_number"],
            [TableColumn("", s.exporter(cards.BOARD_INFO))],
            sort="gpu",
            ascending=True,
            width=8,
        ),
    ]


def _events(s: Scope, title: str, counter: Metric, moment: Metric) -> Panel:
    """As totals: increase() would miss the first of each kind, which is often the only one."""
    return table(
        title,
        "Counted since the exporter started.",
        [label for label in counter.labels if label not in ("node", "uuid")],
        [
            TableColumn("Count", s.exporter(counter)),
            TableColumn("Last", s.exporter(moment), looks.MOMENT),
        ],
        sort="Last",
        width=8,
    )


def driver_panels(s: Scope) -> list[Panel]:
    def in_range(counter: Metric) -> str:
        return f"round({s.by('max', f'increase({s.targets(counter)}[$__range])')})"

    age = f"time() - {s.by('max', s.targets(own.SNAPSHOT_TIME))}"
    cycle = s.by("max", s.targets(own.CYCLE_DURATION))
    licence = cards.CARD_READINGS
    return [
        stat("Data age", "Since the served figures were collected.", age, looks.SECONDS),
        stat("Cycle time", own.CYCLE_DURATION.help, cycle, looks.SECONDS),
        stat(
            "NVML let go of",
            health.RELEASED.help,
            s.by("max", s.targets(health.RELEASED)),
            words={0: ("no", looks.PLAIN), 1: ("yes", looks.WARNING)},
        ),
        stat(
            "NVML restarts",
            "Worker processes started again within the range.",
            in_range(health.WORKER_STARTS),
            alarm=looks.WARNING,
        ),
        stat(
            "Unreadable annotations",
            "Pods met within the range whose sharing annotation cannot be read.",
            in_range(holders.UNREADABLE),
            alarm=looks.WARNING,
        ),
        stat(
            "Data",
            own.SIMULATED.help,
            s.by("max", s.targets(own.SIMULATED)),
            words=looks.SIMULATED,
        ),
        timeline(
            "Sources",
            "What depends on a source that is down is absent.",
            [Line(s.exporter(own.SOURCE_UP), "{{source}}")],
            looks.UP,
        ),
        table(
            "Unresolved allocations",
            "Allocations that cannot be put on a card.",
            [*holders.HOLDER, "reason"],
            [TableColumn("Count", s.exporter(holders.UNRESOLVED_HOLDER))],
            width=12,
        ),
        table(
            "Identity",
            "Only a vGPU guest has a licence.",
            [label for label in cards.GPU_INFO.labels if label not in ("node", "model")],
            [
                TableColumn("", s.exporter(cards.GPU_INFO)),
                TableColumn(
                    "Licensed", s.exporter(licence[Reading.LICENSED]), words=looks.YES_IS_GOOD
                ),
                TableColumn(
                    "Licence ends", s.exporter(licence[Reading.LICENSE_EXPIRY]), looks.MOMENT
                ),
            ],
            sort="gpu",
            ascending=True,
        ),
    ]
