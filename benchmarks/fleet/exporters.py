"""Thousands of exporters in one process, each with a real exporter's report made its own."""

import asyncio
import json
import re
import time
from pathlib import Path

import msgspec
from msgspec.structs import replace

from gputally.model.allocations import Holder
from gputally.model.devices import Use
from gputally.model.report import FOR_FLEET, decode_report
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
        return decode_report(server.get(f"/api/v1/node?{FOR_FLEET}").data)
    finally:
        server.stop()


def report_of(model, node, holders):
    holdings, cards = [], iter(model.holdings)
    for pod in holders:
        for _ in range(pod.cards):
            held, holder = next(cards), Holder(pod.namespace, pod.pod, "main")
            held = replace(held, holder=holder, allocation=replace(held.allocation, holder=holder))
            held = replace(held, observed_since=time.time() - 3600, last_active=_NOW)
            unused = replace(held, use=Use(2**30, 0.0, 0.0, 0.0, 0.0), last_active=None)
            holdings.append(unused if pod.idle else held)
    report = replace(model, node=node, taken_at=_NOW, interval_seconds=10, holdings=tuple(holdings))
    stem = model.cards[0].uuid[:12].encode()
    own = b"GPU-" + f"{hash(node) % 16**8:08x}".encode()
    return msgspec.json.encode(report).replace(stem, own)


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


async def serve(reports, hanging):
    """Returns each node's address and port. A node in `hanging` accepts, and never answers."""

    def answering(node):
        async def answer(reader, writer):
            try:
                while await reader.readuntil(b"\r\n\r\n") and node not in hanging:
                    body = reports[node].replace(b"%r" % _NOW, b"%r" % time.time())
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
