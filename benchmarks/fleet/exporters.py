"""Thousands of exporters in one process, each with a real exporter's report made its own."""

import asyncio
import json
import re
import time
from pathlib import Path

from benchmarks.fleet.reports import as_of
from gputally.model.report import decode_report, for_fleet
from gputally.model.report_updates import encode_reply
from gputally.sim.other_exporters.scrapes import SimulatedScrapes
from gputally.sim.script import Script
from tests.support.commands import Server

_NOW = 1234567890.5  # Each reply has its own time in place of this.


def real_report(directory: Path):
    """Returns a real exporter's report of 8 H100s, all held and working."""
    devices = [f"$gpu{card}" for card in range(8)]
    processes = [{"card": card, "sm": 90, "memory_mib": 70_000} for card in range(8)]
    pods = [
        {
            "namespace": "a",
            "name": "a",
            "containers": [{"devices": devices, "processes": processes}],
        }
    ]
    node = {"name": "a", "cards": [{"profile": "h100", "count": 8}], "pods": pods}
    (directory / "node.yaml").write_text(json.dumps({"version": 1, "nodes": [node]}))
    arguments = ("exporter", "--fixture", directory / "node.yaml", "--interval", 1)
    server = Server(arguments, directory / "exporter.log")
    try:
        server.settled()
        return for_fleet(decode_report(server.get("/api/v1/node").data))
    finally:
        server.stop()


def dcgm_scrapes(holders_by_node, directory: Path):
    """Returns each node's scrape, in which the energy counters rise with the time."""
    scrapes, path = {}, directory / "dcgm.json"
    for node, holders in holders_by_node.items():
        pods, cards = [], iter(range(8))
        for pod in holders:
            own = [next(cards) for _ in range(pod.cards)]
            container = {
                "devices": [f"$gpu{card}" for card in own],
                "processes": [{"card": card, "sm": 0 if pod.idle else 90} for card in own],
            }
            pods.append({"namespace": pod.namespace, "name": pod.pod, "containers": [container]})
        spec = {"name": node, "exporter": "dcgm-exporter", "pods": pods}
        spec["cards"] = [{"profile": "h100", "count": 8}]
        path.write_text(json.dumps({"version": 1, "nodes": [spec]}))
        text = SimulatedScrapes(Script(path), node).text()
        scrapes[node] = re.sub(r"(CONSUMPTION\{.*\}) .*", rf"\1 {_NOW!r}", text).encode()
    return scrapes


def _body(report, request):
    if isinstance(report, bytes):  # It is another exporter's scrape.
        return report.replace(b"%r" % _NOW, b"%r" % time.time())
    query = request.split()[1].partition(b"?")[2].decode()
    return encode_reply(as_of(report, time.time()), query)


async def serve(reports, hanging):
    """Returns each node's address and port. A node in `hanging` accepts, and never answers."""

    def answering(node):
        async def answer(reader, writer):
            try:
                while (request := await reader.readuntil(b"\r\n\r\n")) and node not in hanging:
                    body = _body(reports[node], request)
                    head = b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n" % len(body)
                    writer.write(head + body)
                await reader.read()
            except (OSError, EOFError):
                pass
            writer.close()

        return answer

    addresses, port = {}, 0
    for position, node in enumerate(reports):
        host = f"127.1.{position // 250}.{position % 250 + 1}"
        server = await asyncio.start_server(answering(node), host, port)
        port = server.sockets[0].getsockname()[1]
        addresses[node] = host
    return addresses, port
