import time

from prometheus_client.parser import text_string_to_metric_families

MIB = 2**20


class Scrape:
    """Parsed metrics. Names may be given without the gputally_ prefix."""

    def __init__(self, text):
        self.text = text
        self.samples = [s for f in text_string_to_metric_families(text) for s in f.samples]

    def find(self, metric, /, **labels):
        return [
            each
            for each in self.samples
            if each.name in (metric, f"gputally_{metric}")
            and all(each.labels.get(key, "") == str(value) for key, value in labels.items())
        ]

    def value(self, metric, /, **labels):
        """Of the one matching series; None if there is none."""
        found = self.find(metric, **labels)
        assert len(found) <= 1, found
        return found[0].value if found else None

    def by(self, metric, *keys, **labels):
        """Values by one label, or by a tuple of several."""
        found = self.find(metric, **labels)
        names = [tuple(each.labels.get(key, "") for key in keys) for each in found]
        assert len(set(names)) == len(names), found
        return {n if len(keys) > 1 else n[0]: s.value for n, s in zip(names, found, strict=True)}

    def __repr__(self):
        return "\n".join(line for line in self.text.splitlines() if not line.startswith("#"))


def until(read, holds=bool, seconds=45):
    """The first result of `read` that `holds` accepts."""
    deadline = time.monotonic() + seconds
    while not holds(result := read()):
        assert time.monotonic() < deadline, f"still not so after {seconds} s: {result!r:.6000}"
        time.sleep(0.05)
    return result
