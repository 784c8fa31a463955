"""Charts with a line for each card, from the series of gputally's own exporter."""

from collections.abc import Mapping, Sequence

from gputally.history.charts.chart import Chart, ChartUnit, Line, added
from gputally.history.charts.reader import ByLabels, StepReader
from gputally.history.charts.steps import Values, is_ever_known
from gputally.metrics.catalogue import cards, fleet, holders, records
from gputally.metrics.metric import Metric
from gputally.model.devices import Reading
from gputally.monitoring.queries import among, equal

_CARD = ("node", "gpu")
_MOST_NODES = 8
_MOST_CARDS = 64
_CHARTS = {
    Reading.UTILIZATION: ("use", "Use of each card", ChartUnit.RATIO),
    Reading.MEMORY_USED: ("memory", "Memory used on each card", ChartUnit.BYTES),
    Reading.POWER: ("power", "Power of each card", ChartUnit.WATTS),
    Reading.TEMPERATURE: ("temperature", "Temperature of each card", ChartUnit.CELSIUS),
}
_NO_READINGS = (
    "Prometheus has no readings of these cards. They come only from gputally's own exporter, which"
    " it must scrape."
)


def of_node(reader: StepReader, node: str) -> list[Chart]:
    on_node = equal("node", node)
    readings = {
        reading: _of_cards(reader, cards.CARD_READINGS[reading], on_node) for reading in _CHARTS
    }
    charts = _charts(reader, readings, on_node, "card {1}")
    if charts:
        allocated = added(_of_cards(reader, holders.CARD_ALLOCATED, on_node).values())
        busy = added(readings[Reading.UTILIZATION].values())
        lines = [Line("allocated", allocated), Line("busy", busy)]
        note = "Busy leaves out a card that reports no use, as with MIG."
        some_lack_use = readings[Reading.UTILIZATION].keys() < readings[Reading.MEMORY_USED].keys()
        charts.insert(
            0,
            Chart(
                key="allocation",
                title="Use against allocation",
                lines=[line for line in lines if is_ever_known(line.values)],
                gaps=charts[0].gaps,
                note=note if some_lack_use else "",
            ),
        )
    return charts


def of_workload(reader: StepReader, namespace: str, *names: str) -> list[Chart]:
    """Use and memory are its own processes'. Power and temperature are the whole card's."""
    own = (equal("namespace", namespace), *names)
    nodes = _busiest_nodes(reader, *own)
    if not nodes:
        return []
    on_nodes = among("node", nodes)
    held = _cards_held(
        reader.read("group", reader.seen(records.NODE_GPUS, *own, on_nodes), ("node", "cards"))
    )
    pods, window = reader.seen(fleet.POD_INFO, *own), reader.window
    scrapes = f"count_over_time({reader.scope.exporter(cards.GPU_UP, on_nodes)}[{window}])"

    def of_pods(metric: Metric) -> ByLabels:
        series = reader.scope.exporter(metric, equal("namespace", namespace), on_nodes)
        sums = f"sum_over_time({series}[{window}]) and on (namespace, pod) {pods}"
        return reader.read(
            "sum", f"sum by (node, gpu) ({sums}) / sum by (node, gpu) ({scrapes})", _CARD
        )

    def while_held(reading: Reading) -> ByLabels:
        return {
            card: [
                value if is_held else None
                for value, is_held in zip(values, held[card], strict=True)
            ]
            for card, values in _of_cards(reader, cards.CARD_READINGS[reading], on_nodes).items()
            if card in held
        }

    readings = {
        Reading.UTILIZATION: of_pods(holders.UTILIZATION),
        Reading.MEMORY_USED: of_pods(holders.MEMORY_USED),
        Reading.POWER: while_held(Reading.POWER),
        Reading.TEMPERATURE: while_held(Reading.TEMPERATURE),
    }
    charts = _charts(reader, readings, on_nodes, "{0} card {1}")
    if charts:
        reader.notes.append(
            "Use and memory are the workload's own, and use is out of the whole card. Power and"
            " temperature are the card's, while the workload held it."
        )
    return charts


def _busiest_nodes(reader: StepReader, *matchers: str) -> list[str]:
    whole = f"{reader.period.length}ms"
    selectors = (
        select(records.NODE_GPUS, *matchers)
        for select in (reader.scope.recorded, reader.scope.replicas)
    )
    held = " or ".join(f"sum by (node) (sum_over_time({each}[{whole}]))" for each in selectors)
    answer = reader.client.query(f"sort_desc(topk({_MOST_NODES + 1}, {held}))", reader.period.end)
    if len(answer) > _MOST_NODES:
        reader.notes.append(f"Cards are drawn only for the {_MOST_NODES} nodes where it held most.")
    return [series.metric.get("node", "") for series in answer[:_MOST_NODES]]


def _cards_held(by_node: ByLabels) -> ByLabels:
    parts: dict[tuple[str, ...], list[Values]] = {}
    for (node, numbers), values in by_node.items():
        for number in numbers.split(","):
            parts.setdefault((node, number), []).append(values)
    return {card: added(own) for card, own in parts.items()}


def _of_cards(reader: StepReader, metric: Metric, matcher: str) -> ByLabels:
    series = reader.scope.exporter(metric, matcher)
    return reader.read("avg", f"avg_over_time({series}[{reader.window}])", _CARD)


def _charts(
    reader: StepReader, readings: Mapping[Reading, ByLabels], on_nodes: str, name: str
) -> list[Chart]:
    every = sorted(
        {card for own in readings.values() for card in own},
        key=lambda card: (card[0], len(card[1]), card[1]),
    )
    if not every:
        reader.notes.append(_NO_READINGS)
        return []
    if len(every) > _MOST_CARDS:
        reader.notes.append(f"Only {_MOST_CARDS} of {len(every)} cards are drawn.")
    gaps = reader.times_without(reader.scope.exporter(cards.GPU_UP, on_nodes))
    unknown: Sequence[None] = [None] * reader.steps.count
    # Each chart has every card, so that a card has one colour in all of them.
    return [
        Chart(
            key=key,
            title=title,
            unit=unit,
            lines=[
                Line(name.format(*card), readings[reading].get(card, unknown))
                for card in every[:_MOST_CARDS]
            ],
            gaps=gaps,
        )
        for reading, (key, title, unit) in _CHARTS.items()
    ]
