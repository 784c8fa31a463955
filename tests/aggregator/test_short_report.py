"""The aggregator asks for a report's short form. It must lose nothing that the join reads."""

import time

import pytest

from gputally.analysis import join
from gputally.config.settings import Config, Idle
from gputally.kube.client import ApiClient
from gputally.kube.views import ApiView, list_once
from gputally.kube.watch import EVERYWHERE
from gputally.model.polls import Polls
from gputally.model.report import decode_report, for_fleet, sharing_parts
from gputally.schedulers.assembly import KINDS, assemble


@pytest.mark.parametrize("source", ["incidents.yaml", "mig.yaml", "hami.yaml"])
def test_it_joins_to_the_same_fleet(cluster, source):
    simulation = cluster(source)
    listings = list_once(ApiClient(simulation.kubeconfig), dict.fromkeys(KINDS, EVERYWHERE))
    objects = assemble(ApiView(time.time(), listings), 120)

    def reports(query=""):
        for server in simulation.exporters.values():
            server.after(1)
        replies = (
            server.get(f"/api/v1/node{query}").data for server in simulation.exporters.values()
        )
        return list(map(decode_report, replies))

    def joined(own):
        polls = Polls({report.node: report for report in own}, {}, ())
        memory, result = join.step(
            join.JoinMemory(), objects, polls, Config(idle=Idle(0.05, 0.1)), 0
        )
        return memory.watches, result.fleet, [*map(result.cards, result.fleet.accounts.nodes)]

    earlier, whole = reports("?for=fleet"), reports()
    assert all(len(report.cards[0].readings) <= 10 for report in earlier)
    assert joined([*map(sharing_parts, map(for_fleet, whole), earlier)]) == joined(whole)
