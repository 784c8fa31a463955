"""The aggregator asks for a report's short form. It must lose nothing that the join reads."""

import time

import pytest
from msgspec.structs import replace

from gputally.analysis import join
from gputally.config.settings import Config, Idle
from gputally.kube.client import ApiClient
from gputally.kube.views import ApiView, list_once
from gputally.kube.watch import EVERYWHERE
from gputally.model.polls import Polls
from gputally.model.report import BadReportError, decode_report, for_fleet, sharing_parts
from gputally.model.report_updates import decode_reply, encode_reply, query_after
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


@pytest.mark.parametrize("source", ["whole-cards.yaml", "mig.yaml"])
def test_readings_alone_are_sent_until_something_else_changes(cluster, source):
    server = next(iter(cluster(source).exporters.values()))
    server.settled()
    server.after(2)
    last = decode_reply(server.get(f"/api/v1/node?{query_after(None)}").data, None)
    server.after(1)
    body = server.get(f"/api/v1/node?{query_after(last)}").data
    assert 4 * len(body) < len(server.get("/api/v1/node?for=fleet").data)
    assert decode_reply(body, last).taken_at > last.taken_at

    whole = decode_report(server.get("/api/v1/node").data)
    changed = (replace(whole, holdings=whole.holdings[1:]), replace(whole, health=()))
    for report in (whole, *changed):
        body = encode_reply(report, query_after(last))
        assert body.startswith(b"[") == (report is whole)
        assert replace(decode_reply(body, last), layout="") == for_fleet(report)
    with pytest.raises(BadReportError, match="do not fit its last report"):
        decode_reply(b"[1, [], [], []]", last)
