"""Queries to the lab's Prometheus. A series is named by the values of the labels asked for."""

import json
import time
from collections import defaultdict
from urllib.parse import urlencode

from tests.lab.lab import eventually

ADDRESS = "127.0.0.1:9090"
_STEP_SECONDS = 0.125  # half the scrape interval, so that no sample is passed over


class LabPrometheus:
    def __init__(self, lab, name="prometheus", address=ADDRESS, program="prometheus"):
        self._lab, self._address = lab, address
        lab.start(
            name,
            program,
            f"--config.file=/run/lab/etc/{name}.yaml",
            f"--storage.tsdb.path=/var/lib/{name}-lab",
            f"--web.listen-address={address}",
        )
        eventually(lambda: lab.log(name), lambda log: "ready to receive web" in log)

    def now(self, query, labels):
        """A name that several series share has a list, which equals no expected value."""
        values = defaultdict(list)
        for series in self._ask("query", query=query):
            values[_name(series, labels)].append(_number(series["value"]))
        return {name: found[0] if len(found) == 1 else found for name, found in values.items()}

    def expect(self, query, labels, expected):
        """Waits until the query gives these series and no other."""

        def difference():
            found = self.now(query, labels)
            names = sorted(found.keys() | expected.keys())
            wrong = [name for name in names if found.get(name) != expected.get(name)]
            return [f"{query}: {n} is {found.get(n)}, not {expected.get(n)}" for n in wrong]

        eventually(difference, lambda wrong: not wrong)

    def history(self, query, labels, since, until=None):
        """Returns every value that each series has had."""
        end = until or time.time()
        values = defaultdict(set)
        for series in self._ask(
            "query_range", query=query, start=since, end=end, step=_STEP_SECONDS
        ):
            values[_name(series, labels)].update(map(_number, series["values"]))
        return dict(values)

    def let_collect(self, cycles):
        """Waits until it has recorded that many new collections from every target."""
        for _ in range(cycles):
            query = f"count(gputally_snapshot_timestamp_seconds > {time.time()}) == count(up)"
            eventually(lambda query=query: self.now(query, ""))

    def _ask(self, route, **parameters):
        url = f"http://{self._address}/api/v1/{route}?{urlencode(parameters)}"
        return json.loads(self._lab.run("net", "busybox", "wget", "-qO-", url))["data"]["result"]


def _name(series, labels):
    return "/".join(series["metric"].get(label, "") for label in labels.split())


def _number(sample):
    return round(float(sample[1]), 6)
