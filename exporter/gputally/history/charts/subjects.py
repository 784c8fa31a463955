"""The charts of the fleet, a pool, a queue, a team, a node and a workload."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence

from msgspec import Struct

from gputally.config.settings import Config
from gputally.history.charts import card_charts, marks
from gputally.history.charts.chart import Chart, ChartSet, ChartUnit, Line, Mark, added, stack
from gputally.history.charts.reader import ByLabels, StepReader
from gputally.history.charts.steps import Values, is_ever_known
from gputally.history.client import Client
from gputally.history.ledger_sources import is_simulated
from gputally.history.time_ranges import TimeRange
from gputally.metrics.catalogue import attribution, fleet, records
from gputally.metrics.metric import Metric
from gputally.model.cluster import QueueId, WorkloadId
from gputally.model.fleet import State
from gputally.monitoring.queries import among, equal, escaped, quoted
from gputally.monitoring.recording import POOLS_GROUP, QUEUES_GROUP, USAGE_GROUP, WORKLOADS_GROUP

_MOST_HOLDERS = 7
_ROUNDING_GPUS = 0.005

Drawn = tuple[list[Chart], list[Mark]]


class Subject(Struct, frozen=True):
    rule_group: str  # It records the subject's gauges.
    read: Callable[[StepReader], Drawn]


def read_charts(config: Config, subject: Subject, period: TimeRange) -> ChartSet:
    """Blocks, and raises UserError."""
    with Client(config.prometheus) as client:
        reader = StepReader(client, config, period, subject.rule_group)
        charts, found = subject.read(reader)
        simulated = is_simulated(client, reader.scope, reader.period)
    warnings = [f"Prometheus warns: {warning}." for warning in client.warnings]
    latest_first = sorted(found, key=lambda mark: (-mark.during.start, mark.reason))
    return ChartSet(reader.steps, charts, latest_first, simulated, [*warnings, *reader.notes])


def whole_fleet() -> Subject:
    def read(reader: StepReader) -> Drawn:
        waiting = reader.means(fleet.QUEUE_WAITING_GPUS, by=["scheduler"], rule_group=QUEUES_GROUP)
        lines = [
            Line("no queue" if name == "none" else name, own)
            for (name,), own in sorted(waiting.items())
        ]
        note = "Work that one scheduler admits to another can count under both."
        return (
            [*_of_pools(reader), _waiting(reader, lines, "by scheduler", note=note)],
            [*marks.faults_of_hardware(reader), *marks.evictions(reader)],
        )

    return Subject(POOLS_GROUP, read)


def pool(name: str, queues: Sequence[QueueId]) -> Subject:
    own = equal("pool", name)

    def read(reader: StepReader) -> Drawn:
        lines = [Line("waiting", reader.mean(fleet.POOL_WAITING_GPUS, own))]
        note = "This is work that could run on the pool, and perhaps on others too."
        evictions = (
            marks.evictions(reader, among("queue", (q.name for q in queues))) if queues else []
        )
        return (
            [*_of_pools(reader, own), _waiting(reader, lines, note=note)],
            [
                *marks.faults_of_hardware(reader, own),
                *(mark for mark in evictions if QueueId(*mark.labels.values()) in queues),
            ],
        )

    return Subject(POOLS_GROUP, read)


def queue(top: QueueId, below: Sequence[str]) -> Subject:
    """The quota is that of `top`. All else includes the queues `below` it."""
    scheduler = equal("scheduler", top.scheduler)
    own = (scheduler, among("queue", (top.name, *below)))

    def read(reader: StepReader) -> Drawn:
        states = reader.means(fleet.QUEUE_GPUS, *own, by=["state"])
        guaranteed, limits = (
            reader.means(metric, scheduler, equal("queue", top.name), by=["flavor"])
            for metric in (fleet.QUEUE_GUARANTEED, fleet.QUEUE_LIMIT)
        )
        quota = {"guarantee": added(guaranteed.values()), "limit": _limit(limits, guaranteed)}
        reasons = reader.means(fleet.QUEUE_WAITING_GPUS, *own, by=["reason"])
        charts = [
            _ledger(reader, states),
            _use(
                reader, added(states.values()), fleet.QUEUE_USE, own, quota, "allocation and quota"
            ),
            _waiting(reader, _stacked(reasons), "by reason", stacked=True),
        ]
        return charts, [*marks.faults_of_work(reader, *own), *marks.evictions(reader, *own)]

    return Subject(QUEUES_GROUP, read)


def team(dimension: str, value: str) -> Subject:
    pair = json.dumps({dimension: value}, separators=(",", ":"), ensure_ascii=False)[1:-1]
    own = f"attribution=~{quoted(f'.*[{{,]{escaped(pair)}[,}}].*')}"
    named = (equal("dimension", dimension), equal("value", value))

    def read(reader: StepReader) -> Drawn:
        zero = _zero_while_recorded(reader, named[0])
        held = reader.means(attribution.USAGE_GPUS, own, by=["state"])
        states = {state: added([values, zero]) for state, values in held.items()}
        states = states or {(State.ACTIVE,): zero}
        charts = [
            _ledger(reader, states),
            _use(reader, added(states.values()), attribution.USAGE_USE, [own], {}),
        ]
        if reader.client.tenant:
            reader.notes.append("These count only your own namespaces.")
        else:
            waiting = added([reader.mean(attribution.ATTRIBUTED_WAITING_GPUS, *named), zero])
            charts.append(_waiting(reader, [Line("waiting", waiting)]))
        members = reader.seen(attribution.WORKLOAD_ATTRIBUTION, *named)
        return charts, [
            *marks.faults_of_work(reader, among=members),
            *marks.preemptions(reader, among=members),
        ]

    return Subject(USAGE_GROUP, read)


def node(name: str) -> Subject:
    own = equal("node", name)

    def read(reader: StepReader) -> Drawn:
        held = reader.means(records.NODE_GPUS, own, by=["namespace", "workload"])
        largest = sorted(held.items(), key=lambda pair: -sum(filter(None, pair[1])))
        parts = [("/".join(labels), values) for labels, values in largest[:_MOST_HOLDERS]]
        if rest := largest[_MOST_HOLDERS:]:
            parts.append((f"{len(rest)} others", added(values for _, values in rest)))
        zero = _zero_while_recorded(reader)
        parts = [(name, added([values, zero])) for name, values in parts] or [("none", zero)]
        title = "GPUs held by your workloads" if reader.client.tenant else "GPUs held, by workload"
        holders = Chart(
            key="holders", title=title, stacked=True, lines=stack(parts), gaps=reader.gaps
        )
        # A preempted workload has left the node, so it is looked for just before the step too.
        earlier = reader.seen(records.NODE_GPUS, own, earlier=True)
        found = [*marks.faults_of_hardware(reader, own), *marks.preemptions(reader, among=earlier)]
        return [holders, *card_charts.of_node(reader, name)], found

    return Subject(WORKLOADS_GROUP, read)


def workload(which: WorkloadId) -> Subject:
    names = (equal("workload", which.name), equal("workload_kind", which.kind))
    own = (equal("namespace", which.namespace), *names)

    def read(reader: StepReader) -> Drawn:
        states = reader.means(fleet.WORKLOAD_GPUS, *own, by=["state"])
        charts = [
            _ledger(reader, states),
            _use(reader, added(states.values()), fleet.WORKLOAD_USE, own, {}),
            *_time_waiting(reader, own, added(states.values())),
            *card_charts.of_workload(reader, which.namespace, *names),
        ]
        return charts, [*marks.faults_of_work(reader, *own), *marks.preemptions(reader, *own)]

    return Subject(WORKLOADS_GROUP, read)


def _time_waiting(reader: StepReader, workload: Sequence[str], held: Values) -> Iterator[Chart]:
    """History has when a workload waited and why, and not for how many GPUs."""
    if reasons := reader.means(records.WAITING_SINCE, *workload, by=["reason"], adding="count"):
        zero = [None if gpus is None else 0.0 for gpus in held] or [None] * reader.steps.count
        yield Chart(
            key="waiting",
            title="Time spent waiting, by reason",
            unit=ChartUnit.RATIO,
            stacked=True,
            lines=_stacked({labels: added([own, zero]) for labels, own in reasons.items()}),
            gaps=reader.gaps,
        )


def _of_pools(reader: StepReader, *matchers: str) -> list[Chart]:
    states = reader.means(fleet.POOL_GPUS, *matchers, by=["state"])
    allocated, every = reader.mean(fleet.POOL_ALLOCATED, *matchers), added(states.values())
    use = _use(reader, allocated, fleet.POOL_USE, matchers, {"all cards": every}, covers=every)
    return [_ledger(reader, states), use]


def _zero_while_recorded(reader: StepReader, *matchers: str) -> Values:
    """With nothing held there is no series, and before attribution there was none either."""
    seen = reader.read("group", reader.seen(attribution.DIMENSION_INFO, *matchers))
    return [None if n is None else 0.0 for n in seen.get((), [None] * reader.steps.count)]


def _stacked(parts: ByLabels) -> list[Line]:
    return stack((name, values) for (name,), values in sorted(parts.items()))


def _ledger(reader: StepReader, states: ByLabels) -> Chart:
    return Chart(
        key="ledger", title="The ledger", stacked=True, lines=_stacked(states), gaps=reader.gaps
    )


def _use(
    reader: StepReader,
    allocated: Values,
    use: Mapping[str, Metric],
    matchers: Sequence[str],
    bounds: Mapping[str, Values],
    against: str = "allocation",
    covers: Values | None = None,
) -> Chart:
    """`covers` has the cards that the busy figure is of, where those are not the allocated."""
    busy, measured = (reader.mean(use[name], *matchers) for name in ("busy_gpus", "measured_gpus"))
    if covers is None and allocated:  # What holds nothing uses nothing.
        busy = [
            0.0 if used is None and held == 0 else used
            for used, held in zip(busy, allocated, strict=True)
        ]
    pairs = zip(covers or allocated, measured, strict=False)
    is_partial = any((cards or 0) - (known or 0) > _ROUNDING_GPUS for cards, known in pairs)
    notes = ["Busy counts all cards, allocated or not."] if covers else []
    notes += ["Busy is a lower bound, since some cards were not measured."] if is_partial else []
    lines = [
        *(Line(name, values, is_bound=True) for name, values in bounds.items()),
        Line("allocated", allocated),
        Line("busy", busy),
    ]
    return Chart(
        key="allocation",
        title=f"Use against {against}",
        lines=[line for line in lines if is_ever_known(line.values)],
        gaps=reader.gaps,
        note=" ".join(notes),
    )


def _waiting(
    reader: StepReader, lines: list[Line], split: str = "", stacked: bool = False, note: str = ""
) -> Chart:
    title = f"Waiting GPUs, {split}" if split else "Waiting GPUs"
    return Chart(
        key="waiting", title=title, stacked=stacked, lines=lines, gaps=reader.gaps, note=note
    )


def _limit(limits: ByLabels, guaranteed: ByLabels) -> Values:
    """A flavor that has a guarantee and no limit leaves the whole queue without one."""

    def is_unlimited(index: int) -> bool:
        return any(
            values[index] is not None and (flavor not in limits or limits[flavor][index] is None)
            for flavor, values in guaranteed.items()
        )

    return [
        None if is_unlimited(index) else gpus for index, gpus in enumerate(added(limits.values()))
    ]
