"""The driver keeps 12 s of samples. These tests let real time pass, since that is their subject."""

import os
import signal
import time
from pathlib import Path

import pytest

from tests.support.scrapes import until

NODE = """
cards: [{profile: l40s}]
pods: [{namespace: ml, name: serve, containers: [{devices: [$gpu0], processes: [{sm: 0}]}]}]
"""


def report_after(server, earlier):
    return until(lambda: server.json("/api/v1/node"), lambda r: r["taken_at"] > earlier["taken_at"])


def test_no_holder_is_idle_on_samples_that_were_overwritten(exporter, fixture):
    """Two exporters share the wait: one has a long interval, and the other is held up."""
    played = fixture(NODE)
    played.save(clock=None)
    held_up = exporter(NODE, interval=5)
    watched = held_up.json("/api/v1/node")
    assert watched["holdings"][0]["observed_since"] == watched["taken_at"]
    os.kill(held_up.process.pid, signal.SIGSTOP)
    try:
        slow = exporter(played, interval=18)
        first = slow.json("/api/v1/node")
        # The worker's last argument is the moment at which the script's clock read 0.
        epoch = float(Path(f"/proc/{slow.children()[0]}/cmdline").read_text().split("\0")[-2])
        now = time.time() - epoch
        process = played.node["pods"][0]["containers"][0]["processes"][0]
        process |= {"sm": 90, "burst": [now, now + 2]}
        played.save()
        second = report_after(slow, first)
        scrape = slow.scrape()
    finally:
        os.kill(held_up.process.pid, signal.SIGCONT)
    # 2 s at 90% in 18 s, and all of it more than 12 s before the second cycle.
    assert scrape.value("container_utilization_ratio") == pytest.approx(0.1, abs=0.02)
    assert scrape.value("gpu_utilization_ratio") == pytest.approx(0.1, abs=0.02)
    assert second["holdings"][0]["last_active"] == second["taken_at"]
    resumed = report_after(held_up, {"taken_at": second["taken_at"]})
    assert resumed["holdings"][0].get("observed_since") != watched["taken_at"]
