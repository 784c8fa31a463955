"""Runs the exporters' and the aggregator's own cycles at moments of the week, with no server."""

from collections.abc import Iterable, Iterator
from typing import Any

import msgspec

from gputally.aggregator.other_exporters import node_reports
from gputally.aggregator.other_exporters.parsing import LineFilter, Scrape
from gputally.aggregator.polling import Answers
from gputally.analysis import join
from gputally.config.settings import Config
from gputally.kube.kinds import Kind, Listing, read_header
from gputally.kube.views import ApiView
from gputally.metrics.fleet_samples import fleet_samples
from gputally.metrics.metric import Sample
from gputally.metrics.node_samples import node_samples
from gputally.model.durations import LONGEST_INTERVAL
from gputally.model.grouping import group_by
from gputally.model.objects import Key
from gputally.model.report import NodeReport
from gputally.node import reporting
from gputally.node.nvml.messages import Xid
from gputally.schedulers.assembly import KINDS, assemble
from gputally.sharing.node_context import NodeContext, node_contexts
from gputally.sim.fixture import OUR_EXPORTER, Fixture
from gputally.sim.manifests import Object
from gputally.sim.objects import cluster_objects
from gputally.sim.other_exporters.scrapes import SimulatedScrapes
from gputally.sim.script import Scene, StillScript
from gputally.sim.week.node_inputs import node_inputs
from gputally.sim.week.scenes import fixture_at
from gputally.sim.week.script import WeekScript, seconds
from gputally.sim.week.timestamps import Timestamps

AGGREGATOR = ""  # This stands in place of a node's name, for the aggregator's own samples.
# An event comes this long before the sample that shows it, so that the idle window has passed.
SETTLING_SECONDS = 10
_CYCLE_SECONDS = 0.01
_KINDS_BY_TYPE = group_by(KINDS, lambda kind: (kind.group, kind.name))


class Cycles:
    """`start` is the Unix time of the week's first sample."""

    def __init__(self, live: Fixture, week: WeekScript, config: Config, start: int) -> None:
        self._live, self._week, self._config, self._start = live, week, config, start
        self._script = StillScript(Scene(live))
        self._scrapes = {
            node.name: SimulatedScrapes(self._script, node.name)
            for node in live.nodes
            if node.exporter != OUR_EXPORTER
        }
        self._decoded: dict[tuple[Kind[Any], bytes], tuple[Key, Any]] = {}
        self._listings: dict[Kind[Any], Listing[Any]] = {}
        self._node_memories: dict[str, reporting.ReportMemory] = {}
        self._scrape_memories: node_reports.ScrapeMemories = {}
        self._join_memory = join.JoinMemory()

    def change(self, moment: int) -> None:
        """Applies the events of that moment, and lets every server see them once."""
        now = self._start + moment - SETTLING_SECONDS
        if self._listings:  # Most schedulers' admissions are timed by the cycles around them.
            self._cycle(now - 1, [])
        self._script.show(Scene(fixture_at(self._live, self._week, moment)))
        dated = Timestamps(self._week, self._start - SETTLING_SECONDS, moment)
        self._listings = self._listed(map(dated, cluster_objects(self._script)))
        xids = []
        for fault in self._week.faults:
            if seconds(fault.until) == moment:
                del self._node_memories[fault.node]
            if seconds(fault.at) == moment and fault.xid:
                card = self._script.scene.machines[fault.node].cards[fault.card]
                xids.append(Xid(card.uuid, fault.xid, now))
        self._cycle(now, xids)

    def samples(self, moment: int) -> Iterator[tuple[str, Iterable[Sample]]]:
        """Returns what a scrape of each server would find."""
        reports, joined = self._cycle(self._start + moment, [])
        for node, report in reports.items():
            yield node, node_samples(report, _CYCLE_SECONDS, ())
        yield AGGREGATOR, fleet_samples(joined.fleet, _CYCLE_SECONDS)

    def _cycle(self, now: float, xids: list[Xid]) -> tuple[dict[str, NodeReport], join.Joined]:
        config = self._config
        cluster = assemble(ApiView(now, self._listings), config.max_view_age_seconds)
        reports = {
            context.node.name: self._report(context, xids, now)
            for context in node_contexts(cluster.nodes, cluster.pods, (), {})
            if context.node.name not in self._scrapes
        }
        scrapes = {node: self._scrape(node, now) for node in self._scrapes}
        answers = Answers(reports, scrapes, {}, len(reports) + len(scrapes))
        self._scrape_memories, polls = node_reports.step(
            self._scrape_memories, answers, cluster, config, LONGEST_INTERVAL
        )
        self._join_memory, joined = join.step(self._join_memory, cluster, polls, config, now)
        return reports, joined

    def _report(self, context: NodeContext, xids: list[Xid], now: float) -> NodeReport:
        node = context.node.name
        own = {card.uuid for card in self._script.scene.machines[node].cards}
        inputs = node_inputs(self._script, context, [xid for xid in xids if xid.uuid in own])
        threshold = self._config.idle.threshold
        settings = reporting.Settings(node, LONGEST_INTERVAL, threshold, simulated=True)
        memory = self._node_memories.get(node, reporting.ReportMemory())
        self._node_memories[node], report = reporting.step(memory, inputs, settings, now)
        return report

    def _scrape(self, node: str, now: float) -> Scrape:
        lines = LineFilter()
        lines.take(self._scrapes[node].text(now).encode())
        return lines.scrape(now)

    def _listed(self, items: Iterable[Object]) -> dict[Kind[Any], Listing[Any]]:
        """As with a watch, an object that has not changed is not decoded again."""
        found: dict[Kind[Any], dict[Key, Any]] = {kind: {} for kind in KINDS}
        for item in items:
            text = msgspec.json.encode(item)
            for kind in _KINDS_BY_TYPE[item["apiVersion"].rpartition("/")[0], item["kind"]]:
                if (kind, text) not in self._decoded:
                    raw = msgspec.Raw(text)
                    self._decoded[kind, text] = read_header(raw).key, kind.decode(raw)
                key, value = self._decoded[kind, text]
                if value is not None:
                    found[kind][key] = value
        return {
            kind: Listing(
                items=tuple(values[key] for key in sorted(values)),
                age=0.0,
                served=bool(values) or not kind.optional,
            )
            for kind, values in found.items()
        }
