"""An exporter that misbehaves makes only its own node unmeasured."""

import contextlib
import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from gputally.sim.objects import endpoint_slice


class Relay(ThreadingHTTPServer):
    """Stands before a real exporter, and spoils its replies. It always sends a whole report."""

    def __init__(self, exporter):
        super().__init__(("127.0.0.1", 0), Handler)
        self.exporter = exporter
        self.spoil = encoded
        threading.Thread(target=self.serve_forever, daemon=True).start()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        with contextlib.suppress(Exception):  # the aggregator hangs up, and the test ends
            chunks = self.server.spoil(self.server.exporter.json("/api/v1/node?for=fleet"))
            self.send_response(200)
            self.end_headers()
            for chunk in chunks:
                self.wfile.write(chunk)

    def log_message(self, *_):
        pass


def encoded(report):
    return [json.dumps(report).encode()]


def dripping(report):
    for _ in range(50):
        time.sleep(0.2)
        yield b" "


def impossible(report):
    report["cards"][0]["readings"]["utilization"] = 1e9
    return encoded(report)


def newer(report):
    for part in (report, *report["cards"], *report["holdings"]):
        part["added_later"] = {"a": [1]}
    report["cards"][0]["readings"]["added_later"] = 1
    report["holdings"][0]["allocation"]["added_later"] = 1
    return encoded(report)


def older(report):
    return encoded({key: report[key] for key in report.keys() - {"health", "tallies", "driver"}})


@pytest.fixture
def simulation(cluster):
    running = cluster("queues.yaml")
    running.relay = Relay(running.exporters["train-1"])
    slices = (endpoint_slice("train-1", running.relay.server_port), running.extra_objects[1])
    running.extra_objects = slices
    running.aggregator.until(lambda scrape: busy(scrape) == {"training": 1.5, "serving": 0.4})
    yield running
    running.relay.shutdown()
    running.relay.server_close()


def busy(scrape):
    return scrape.by("pool_busy_gpus", "pool")


def check_alone_unmeasured(simulation, spoil, message):
    simulation.relay.spoil = spoil
    scrape = simulation.aggregator.until(lambda s: s.value("node_exporter_up", node="train-1") == 0)
    assert busy(scrape) == {"serving": 0.4}
    assert scrape.value("queue_gpus", queue="research", state="unmeasured") == 3
    assert scrape.value("queue_gpus", queue="inference", state="active") == 1
    assert message in simulation.aggregator.items("nodes")["train-1"]["exporter_message"]
    simulation.relay.spoil = encoded
    simulation.aggregator.until(lambda s: busy(s) == {"training": 1.5, "serving": 0.4})


def test_each_kind_of_bad_reply(simulation):
    for spoil, message in [
        (dripping, "did not answer within"),
        (lambda _: [b"\xff<html>"], "not a node report"),
        (lambda _: [b" " * 2**20] * 64, "larger than 4 MiB"),
        (lambda report: encoded(report | {"version": 2}), "has version 2"),
        (lambda report: encoded(report | {"cards": []}), "cannot be true"),
        (impossible, "cannot be true"),
        (lambda report: encoded(report | {"node": "serve-1"}), "runs on 'train-1'"),
    ]:
        check_alone_unmeasured(simulation, spoil, message)


def test_a_report_that_never_changes_is_not_believed_for_long(simulation):
    frozen = simulation.exporters["train-1"].json("/api/v1/node")
    check_alone_unmeasured(simulation, lambda _: encoded(frozen), "same old report")


def test_older_and_newer_exporters_are_understood(simulation):
    for spoil in (older, newer):
        simulation.relay.spoil = spoil
        assert busy(simulation.aggregator.after(4)) == {"training": 1.5, "serving": 0.4}


def test_a_scripted_api_outage_ages_the_view_and_then_drops_the_queues(cluster):
    simulation = cluster("queues.yaml", config="max_view_age_seconds: 3")
    simulation.fixture.save(faults=[{"kind": "api_down"}])
    aging = simulation.aggregator.until(lambda scrape: scrape.value("cluster_view_age_seconds"))
    assert aging.value("queue_guaranteed_gpus", queue="research") == 2
    simulation.aggregator.until(lambda scrape: not scrape.find("queue_gpus"))
    assert (
        simulation.exporters["train-1"].scrape().value("container_utilization_ratio", gpu=0) == 0.9
    )
    simulation.fixture.save(faults=[])
    simulation.aggregator.until(
        lambda scrape: scrape.value("queue_busy_gpus", queue="research") == 1.5
    )
