"""Both servers, accelerated, through churn and faults. They are measured in calm spells between."""

import json
import multiprocessing
import re
import tempfile
import time
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import NamedTuple

import urllib3
from msgspec.structs import asdict

from benchmarks.churn import servers
from benchmarks.churn.story import CONFIG, NODE, Story
from benchmarks.figures import Figure, at_most, print_table
from benchmarks.processes import AS_PROMETHEUS, anonymous_mib, descriptors, threads
from gputally.sim.script import Scene, Script
from gputally.sim.simulation import Simulation
from tests.support.commands import children
from tests.support.scrapes import Scrape, until

_SPELLS = 4  # the first ends the warm-up, and the second the faults that replace the worker
_SPAWN = multiprocessing.get_context("spawn")
_POOLED = 3  # thread pools fill on demand, and a watch may be between two connections


class Level(NamedTuple):
    mib: float
    threads: int
    descriptors: int
    series: int


class _Server:
    def __init__(self, stack, run, directory, *arguments):
        self.cycles = _SPAWN.Value("q", 0, lock=False)
        self.process = _SPAWN.Process(target=run, args=(directory, self.cycles, *arguments))
        self.process.start()
        stack.callback(self.process.join)
        stack.callback(self.process.terminate)
        self.log = directory / f"{run.__name__.removeprefix('run_')}.log"
        self.url = until(
            lambda: self.log.exists() and re.search(r"on (http:\S+)", self.log.read_text())
        )[1]

    def get(self, path, headers=None):
        closing = {"Connection": "close"} | (headers or {})
        return urllib3.request("GET", self.url + path, headers=closing, retries=False)

    def scrape(self):
        return Scrape(self.get("/metrics").data.decode())

    def run_on(self, cycles):
        wanted = self.cycles.value + cycles
        until(lambda: self.cycles.value >= wanted, seconds=120)


def _level(pid, server=None):
    """The least of several looks, since a request in flight has a thread and a socket too."""
    looks = [time.sleep(0.1) or (threads(pid), descriptors(pid)) for _ in range(8)]
    series = len(server.scrape().samples) if server else 0
    return Level(anonymous_mib(pid), *map(min, zip(*looks, strict=True)), series)


def _is_calm(exporter, aggregator, fixture):
    exporter.run_on(4)
    own, joined = exporter.scrape(), aggregator.scrape()
    pods = {pod["name"] for pod in fixture["nodes"][0]["pods"]}
    measured = {each.labels["pod"] for each in own.find("container_utilization_ratio")}
    active = {
        f"{s.labels['workload']}-0" for s in joined.find("workload_gpus", state="active") if s.value
    }
    sources = [each.value for scrape in (own, joined) for each in scrape.find("source_up")]
    troubled = own.find("gpu_finding_info") or joined.find("incident_info")
    one_worker = len(children(exporter.process.pid)) == 1
    return pods == measured == active and all(sources) and one_worker and not troubled


def soak(directory, exporter_cycles, aggregator_cycles, changes, aggregator_interval):
    story, path = Story(), directory / "fixture.json"

    def play(fixture):
        path.with_suffix(".new").write_text(json.dumps(fixture))
        Scene(path.with_suffix(".new"))  # a player would only warn of a bad one
        path.with_suffix(".new").replace(path)
        return fixture

    play(story.calm())
    (directory / "config.yaml").write_text(json.dumps(CONFIG))
    imbalances, pause = (_SPAWN.Value(kind, 0, lock=False) for kind in "qd")
    with ExitStack() as stack:
        stage = stack.enter_context(Simulation(Script(path), [NODE], api=True))
        paths, kubeconfig = stage.hosts[NODE].paths, stage.kubeconfig
        exporter = _Server(stack, servers.run_exporter, directory, asdict(paths), kubeconfig, pause)
        settings = (exporter.url, kubeconfig, aggregator_interval, imbalances)
        aggregator = _Server(stack, servers.run_aggregator, directory, *settings)
        exporter.run_on(3)
        play(story.with_every_xid())  # each code has a counter from then on
        until(lambda: len(exporter.scrape().find("gpu_xid_errors_total")) == 6)
        idle_times = []
        for idle_for in range(_SPELLS):
            for change in range(changes // _SPELLS):
                play(story.next(driver_faults=idle_for < 2))
                done = (idle_for * (changes // _SPELLS) + change + 1) / changes
                exporter.run_on(done * exporter_cycles - exporter.cycles.value)
                aggregator.run_on(max(1, done * aggregator_cycles - aggregator.cycles.value))
                for server in (exporter, aggregator):
                    server.get("/metrics", AS_PROMETHEUS)
                aggregator.get(("/", "/queues", "/workloads", f"/node?name={NODE}")[change % 4])
                _collect_logs(paths.container_log_dir)
            pause.value = 0.25  # GPM gives nothing over a shorter span
            until(partial(_is_calm, exporter, aggregator, play(story.calm())), seconds=120)
            [worker] = children(exporter.process.pid)
            idle_times.append(
                {
                    "Exporter": _level(exporter.process.pid, exporter),
                    "Aggregator": _level(aggregator.process.pid, aggregator),
                    worker: _level(worker),
                }
            )
            pause.value = 0
    for server in (exporter, aggregator):
        assert "Traceback" not in server.log.read_text(), server.log.read_text()
    first, second, *_, last = idle_times
    yield Figure("Cycles", f"{exporter.cycles.value:,} and {aggregator.cycles.value:,}")
    for name in ("Exporter", "Aggregator"):
        yield from _compared(name, first[name], last[name])
    yield from _compared("NVML worker", second[worker], last[worker])
    yield at_most("Cycles in which the ledger did not balance", imbalances.value, 0)


def _collect_logs(directory, most=40):
    """As the kubelet does, for containers that have gone."""
    for link in sorted(directory.iterdir(), key=lambda each: each.lstat().st_mtime)[:-most]:
        link.unlink()


def _compared(name, before, after):
    growth = 100 * (after.mib / before.mib - 1)
    shown = f"{before.mib:.1f} to {after.mib:.1f} MiB: {growth:+.1f}%"
    yield Figure(f"{name}'s memory", shown, "grows less than 5%", growth < 5)
    shown = f"{before.threads} to {after.threads}, {before.descriptors} to {after.descriptors}"
    more = max(after.threads - before.threads, after.descriptors - before.descriptors)
    yield Figure(
        f"{name}'s threads, descriptors", shown, f"at most {_POOLED} more", more <= _POOLED
    )
    if before.series:
        shown = f"{before.series} to {after.series}"
        yield Figure(f"{name}'s series", shown, "no more", after.series <= before.series)


def main():
    with tempfile.TemporaryDirectory() as name:
        print_table("Soak", list(soak(Path(name), 100_000, 5000, 1000, aggregator_interval=0.1)))
