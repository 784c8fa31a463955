import socket
import time
from functools import lru_cache

from prometheus_client.parser import text_string_to_metric_families

from tests.support.metric_names import labels_by_metric

MIB = 2**20


@lru_cache(maxsize=20_000)
def _sample(line):
    """Parsing is most of what a poll costs, and most lines are the same as in the last."""
    [family] = text_string_to_metric_families(line)
    [sample] = family.samples
    return sample


class Scrape:
    """Parsed metrics. Names may be given without the gputally_ prefix.

    Asking for a metric or a label that gputally does not have raises LookupError. Otherwise a
    misspelt name would pass every test that a series is absent.
    """

    def __init__(self, text):
        self.text = text
        self.samples = [_sample(line) for line in text.split("\n") if line and line[0] != "#"]

    def find(self, metric, /, **labels):
        name = _full_name(metric, labels)
        return [
            sample
            for sample in self.samples
            if sample.name == name
            and all(sample.labels.get(key, "") == str(value) for key, value in labels.items())
        ]

    def value(self, metric, /, **labels):
        """Returns the value of the one matching series, or None if there is none."""
        found = self.find(metric, **labels)
        assert len(found) <= 1, found
        return found[0].value if found else None

    def by(self, metric, *keys, **labels):
        """Returns values by one label, or by a tuple of several."""
        found = self.find(_full_name(metric, keys), **labels)
        values = {}
        for sample in found:
            key = tuple(sample.labels.get(label, "") for label in keys)
            values[key if len(keys) > 1 else key[0]] = sample.value
        assert len(values) == len(found), found
        return values

    def __repr__(self):
        return "\n".join(line for line in self.text.splitlines() if not line.startswith("#"))


def _full_name(metric, labels):
    known = labels_by_metric()
    name = metric if metric in known else f"gputally_{metric}"
    if name not in known:
        raise LookupError(f"no metric is called {metric} or {name}")
    if unknown := set(labels) - known[name]:
        raise LookupError(f"{name} has the labels {sorted(known[name])}, not {sorted(unknown)}")
    return name


def until(read, holds=bool, seconds=45):
    """Returns the first result of `read` that `holds` accepts."""
    deadline = time.monotonic() + seconds
    while not holds(result := read()):
        assert time.monotonic() < deadline, f"still not so after {seconds} s: {result!r:.6000}"
        time.sleep(0.1)
    return result


def ask_and_never_read(url, path):
    caller = socket.socket()
    caller.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1024)
    caller.setsockopt(socket.IPPROTO_TCP, socket.TCP_MAXSEG, 536)  # The kernel then buffers less.
    caller.connect(("127.0.0.1", int(url.rpartition(":")[2])))
    caller.sendall(f"GET {path} HTTP/1.1\r\nHost: localhost\r\n\r\n".encode())
    return caller
