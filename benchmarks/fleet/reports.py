"""Each node's report: a real exporter's, made the node's own, with every reading on the move."""

import random
import time
import zlib

import msgspec
from msgspec.structs import replace

from gputally.model.allocations import Holder
from gputally.model.devices import Reading, Use

_STEADY = (Reading.MEMORY_TOTAL, Reading.CLOCK_EVENT_REASONS)
_UNUSED = Use(2**30, 0.0, 0.0, 0.0, 0.0)
_random = random.Random(1)


def report_of(model, node, holders):
    holdings, cards = [], iter(model.holdings)
    for pod in holders:
        for _ in range(pod.cards):
            held, holder = next(cards), Holder(pod.namespace, pod.pod, "main")
            held = replace(held, holder=holder, allocation=replace(held.allocation, holder=holder))
            held = replace(held, observed_since=time.time() - 3600)
            holdings.append(replace(held, use=_UNUSED, last_active=None) if pod.idle else held)
    report = replace(model, node=node, interval_seconds=10, holdings=tuple(holdings))
    stem = model.cards[0].uuid[:12].encode()
    own = b"GPU-%08x" % zlib.crc32(node.encode())
    return msgspec.json.decode(msgspec.json.encode(report).replace(stem, own), type=type(model))


def _moved(value):
    return value * (0.95 + 0.05 * _random.random())


def as_of(report, now):
    cards = (
        replace(c, readings={k: v if k in _STEADY else _moved(v) for k, v in c.readings.items()})
        for c in report.cards
    )
    holdings = (_used_at(held, now) for held in report.holdings)
    return replace(report, taken_at=now, cards=tuple(cards), holdings=tuple(holdings))


def _used_at(held, now):
    use = held.use
    use = replace(use, memory_bytes=int(_moved(use.memory_bytes)), compute=_moved(use.compute))
    return replace(held, use=use, last_active=held.last_active and now)
