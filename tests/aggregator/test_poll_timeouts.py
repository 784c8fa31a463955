"""Exporters that hang must not make a cycle late, and slow ones must not be cut off for ever."""

import asyncio
import socket

from gputally.access.client import Credentials
from gputally.aggregator import polling
from gputally.aggregator.discovery import Target


def test_an_exporter_that_is_asked_late_gets_less_time_once(monkeypatch):
    monkeypatch.setattr(polling, "_WORKERS", 1)  # Four exporters then stand for a thousand.

    async def two_polls(url):
        targets = [Target(url, name) for name in "abcd"]
        async with polling.Poller(3, Credentials()) as poller:
            return [(await poller.poll(targets)).failures for _ in range(2)]

    with socket.create_server(("127.0.0.1", 0)) as silent:
        first, second = asyncio.run(two_polls(f"http://127.0.0.1:{silent.getsockname()[1]}"))
    assert first["d"] == "it did not answer within 2 s"
    assert second == dict.fromkeys("abcd", "it did not answer within 3 s")
