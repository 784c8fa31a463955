"""The fixture `week`: `gputally demo` with its simulated week, started once for the whole run.

A test that uses it joins the xdist group `week`, and must have no other group.
"""

import os
import re
from datetime import UTC, datetime

import pytest
import urllib3

from gputally.model.durations import parse_duration
from tests.support.commands import Server
from tests.support.scrapes import until
from tests.support.shared_fixtures import shared_fixture
from tests.support.tiers import program

_ANNOUNCED = re.compile(r"starts at (\S+), and is in the\s+Prometheus at (http://127.0.0.1:\d+)")


class Week:
    """Times are those of fixtures/demo-week.yaml, such as `2d9h`."""

    def __init__(self, server):
        def announced():
            assert server.process.poll() is None, server.log
            return _ANNOUNCED.search(server.log)

        start, self.prometheus_url = until(announced, seconds=240).groups()
        self._start = int(datetime.fromisoformat(start).timestamp())
        self.server, self.url = server, server.url
        self.period = ["--since", self.iso("0d"), "--until", self.iso("7d")]
        server.json("/api/v1/pools")

    def at(self, time):
        return self._start + int(parse_duration(time))

    def iso(self, time):
        return f"{datetime.fromtimestamp(self.at(time), UTC):%Y-%m-%dT%H:%M:%SZ}"

    def api(self, path, **fields):
        url = f"{self.prometheus_url}/api/v1/{path}"
        reply = urllib3.request("GET", url, fields=fields, timeout=60)
        assert reply.status == 200, (fields, reply.data)
        return reply.json()["data"]

    def query(self, expr, time=None):
        """Returns pairs of labels and value, at that time of the script or else now."""
        when = {} if time is None else {"time": str(self.at(time))}
        result = self.api("query", query=expr, **when)["result"]
        return [(series["metric"], float(series["value"][1])) for series in result]


@shared_fixture
def week(tmp_path_factory):
    path = f"{program('prometheus').parent}{os.pathsep}{os.environ['PATH']}"
    server = Server(["demo"], tmp_path_factory.mktemp("week") / "server.log", PATH=path)
    try:
        yield Week(server)
    finally:
        status = server.stop()
    assert (status, "Traceback" in server.log) == (0, False), server.log


@pytest.hookimpl(wrapper=True)
def pytest_collection_modifyitems(items):
    """This comes before xdist reads the groups."""
    for item in items:
        if "week" in item.fixturenames:
            assert not item.get_closest_marker("xdist_group"), f"{item.nodeid} has another group"
            item.add_marker(pytest.mark.xdist_group("week"))
    return (yield)
