"""Adds a report for each scraped node to those of our own exporters."""

import logging
from collections.abc import Iterable, Mapping

from gputally.aggregator.other_exporters import reporting
from gputally.aggregator.other_exporters.exporter_format import ScrapeError
from gputally.aggregator.other_exporters.reporting import ScrapeMemory, ScrapeSettings
from gputally.aggregator.polling import Answers
from gputally.config.health_rules import with_overrides
from gputally.config.settings import Config
from gputally.model.cluster import Cluster
from gputally.model.polls import Polls
from gputally.model.sources import Source
from gputally.sharing.node_context import NodeContext, node_contexts
from gputally.vendors.cluster_vendors import cluster_vendors

log = logging.getLogger(__name__)

ScrapeMemories = Mapping[str, ScrapeMemory]  # by node


def step(
    memories: ScrapeMemories, answers: Answers, cluster: Cluster, config: Config, interval: float
) -> tuple[ScrapeMemories, Polls]:
    if not cluster.synced:
        summary = _summary(answers.asked, answers.failures)
        return memories, Polls(answers.reports, answers.failures, (summary,))
    # What was known of a node says nothing of a new one with its name.
    memories = {
        node.name: memories[node.name]
        for node in cluster.nodes
        if node.name in memories and memories[node.name].node_uid == node.uid
    }
    nodes = [node for node in cluster.nodes if node.name in answers.scrapes]
    pods = (pod for pod in cluster.pods if pod.node in answers.scrapes) if nodes else ()
    vendors = cluster_vendors(cluster.nodes if nodes else (), config.accelerators)
    contexts = node_contexts(nodes, pods, cluster.slices, cluster.claims, vendors)
    remembered, polls = step_nodes(memories, answers, contexts, config, interval)
    # A node keeps its findings while its exporter fails or is replaced.
    names = {node.name for node in cluster.nodes} - answers.reports.keys()
    return {name: memory for name, memory in remembered.items() if name in names}, polls


def step_nodes(
    memories: ScrapeMemories,
    answers: Answers,
    contexts: Iterable[NodeContext],
    config: Config,
    interval: float,
) -> tuple[ScrapeMemories, Polls]:
    settings = ScrapeSettings(interval, config.idle.threshold, with_overrides(config.health.rules))
    by_node = {context.node.name: context for context in contexts}
    remembered, reports, failures = dict(memories), dict(answers.reports), dict(answers.failures)
    for node, scrape in answers.scrapes.items():
        if node not in by_node:
            failures[node] = "the cluster has no node of this name"
            continue
        try:
            memory = memories.get(node, ScrapeMemory())
            remembered[node], reports[node] = reporting.step(
                memory, scrape, by_node[node], settings
            )
        except ScrapeError as error:
            failures[node] = str(error)
        except Exception:  # Anyone can write a scrape, and none may cost more than its node.
            log.exception("reading the scrape of %r failed", node)
            failures[node] = "gputally failed to read its reply: see the aggregator's log"
    return remembered, Polls(reports, failures, (_summary(answers.asked, failures),))


def _summary(asked: int, failures: Mapping[str, str]) -> Source:
    if not asked:
        return Source("exporters", False, "no exporter was found")
    if not failures:
        return Source("exporters", True)
    name = min(failures)
    return Source(
        "exporters", False, f"{len(failures)} of {asked} failed; {name}: {failures[name]}"
    )
