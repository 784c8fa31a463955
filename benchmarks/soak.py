"""Both servers, accelerated, through churn and faults. They are measured in calm periods."""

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
from benchmarks.churn.scenario import CONFIG, NODE, ChurnScenario
from benchmarks.churn.surroundings import Machine, Surroundings
from benchmarks.figures import Figure, at_most, print_table
from benchmarks.processes import AS_PROMETHEUS, anonymous_mib, connections_to, descriptors, threads
from gputally.sim.script import Script
from gputally.sim.simulation import Simulation
from tests.support.commands import children
from tests.support.scrapes import Scrape, until

# The first round is the warm-up. After the second, no fault replaces the worker.
_ROUNDS = 4
_SPAWN = multiprocessing.get_context("spawn")
_SPARE = 3  # Thread pools fill on demand, and a watch may be between two connections.
_POOLED_CONNECTIONS = 64  # to the API server. That pool fills on demand too.
_EXPIRING = "gputally_admission_wait_seconds"  # Each admission has a series for some minutes.


class ProcessUsage(NamedTuple):
    mib: float
    threads: int
    descriptors: int  # other than those connections
    api_connections: int
    series: int


class _SoakedServer:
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

    def wait_for_cycles(self, cycles):
        wanted = self.cycles.value + cycles
        until(lambda: self.cycles.value >= wanted, seconds=120)


def _usage(pid, api_port, server=None):
    """Takes the least of several counts, since a request in flight has a thread and a socket."""

    def count():
        time.sleep(0.1)
        to_api = connections_to(api_port, pid)
        return threads(pid), descriptors(pid) - to_api, to_api

    least = map(min, zip(*(count() for _ in range(8)), strict=True))
    series = sum(sample.name != _EXPIRING for sample in server.scrape().samples) if server else 0
    return ProcessUsage(anonymous_mib(pid), *least, series)


def _is_calm(exporter, aggregator, fixture):
    exporter.wait_for_cycles(4)
    own, joined = exporter.scrape(), aggregator.scrape()
    pods = {pod["name"] for pod in fixture["nodes"][0]["pods"]}
    measured = {sample.labels["pod"] for sample in own.find("container_utilization_ratio")}
    active = {
        f"{sample.labels['workload']}-0"
        for sample in joined.find("workload_gpus", state="active")
        if sample.value
    }
    sources = [sample.value for scrape in (own, joined) for sample in scrape.find("source_up")]
    troubled = own.find("gpu_finding_info") or joined.find("incident_info")
    one_worker = len(children(exporter.process.pid)) == 1
    return pods == measured == active and all(sources) and one_worker and not troubled


def soak(directory, exporter_cycles, aggregator_cycles, changes, aggregator_interval):
    scenario, path = ChurnScenario(), directory / "fixture.json"

    def play(fixture):
        path.with_suffix(".new").write_text(json.dumps(fixture))
        Script(path.with_suffix(".new"))  # This raises where the servers would only warn.
        path.with_suffix(".new").replace(path)
        return fixture

    play(scenario.calm())
    (directory / "config.yaml").write_text(json.dumps(CONFIG))
    imbalances, pause = (_SPAWN.Value(kind, 0, lock=False) for kind in "qd")
    machine = Machine()
    with ExitStack() as stack:
        simulation = stack.enter_context(Simulation(Script(path), [NODE], api=True))
        paths, kubeconfig = simulation.hosts[NODE].paths, simulation.kubeconfig
        exporter = _SoakedServer(
            stack, servers.run_exporter, directory, machine, asdict(paths), kubeconfig, pause
        )
        settings = (machine, exporter.url, kubeconfig, aggregator_interval, imbalances)
        aggregator = _SoakedServer(stack, servers.run_aggregator, directory, *settings)
        exporter.wait_for_cycles(3)
        play(scenario.with_every_xid())  # Each code has a counter from then on.
        until(lambda: len(exporter.scrape().find("gpu_xid_errors_total")) == 6)
        surroundings = Surroundings(
            simulation.api, machine, [exporter, aggregator], directory / "config.yaml"
        )
        usage_by_round, api_port = [], simulation.api.server_port
        for round_number in range(_ROUNDS):
            for change in range(changes // _ROUNDS):
                done = (round_number * (changes // _ROUNDS) + change + 1) / changes
                with surroundings.next_fault():
                    play(scenario.next(driver_faults=round_number < 2))
                    exporter.wait_for_cycles(done * exporter_cycles - exporter.cycles.value)
                    aggregator.wait_for_cycles(
                        max(1, done * aggregator_cycles - aggregator.cycles.value)
                    )
                for server in (exporter, aggregator):
                    server.get("/metrics", AS_PROMETHEUS)
                aggregator.get(("/", "/queues", "/workloads", f"/node?name={NODE}")[change % 4])
                _remove_old_log_links(paths.container_log_dir)
            pause.value = 0.25  # GPM gives nothing over a shorter span.
            until(partial(_is_calm, exporter, aggregator, play(scenario.calm())), seconds=120)
            [worker] = children(exporter.process.pid)
            usage_by_round.append(
                {
                    "Exporter": _usage(exporter.process.pid, api_port, exporter),
                    "Aggregator": _usage(aggregator.process.pid, api_port, aggregator),
                    worker: _usage(worker, api_port),
                }
            )
            pause.value = 0
    for server in (exporter, aggregator):
        assert "Traceback" not in server.log.read_text(), server.log.read_text()
    first, second, *_, last = usage_by_round
    yield Figure("Cycles", f"{exporter.cycles.value:,} and {aggregator.cycles.value:,}")
    for name in ("Exporter", "Aggregator"):
        yield from _compared(name, first[name], last[name])
    connections = last["Aggregator"].api_connections
    yield at_most("Aggregator's connections to the API server", connections, _POOLED_CONNECTIONS)
    yield from _compared("NVML worker", second[worker], last[worker])
    yield at_most("Cycles in which the ledger did not balance", imbalances.value, 0)


def _remove_old_log_links(directory, most=40):
    """Removes old log links, as the kubelet does for containers that have gone."""
    for link in sorted(directory.iterdir(), key=lambda path: path.lstat().st_mtime)[:-most]:
        link.unlink()


def _compared(name, before, after):
    growth = 100 * (after.mib / before.mib - 1)
    shown = f"{before.mib:.1f} to {after.mib:.1f} MiB: {growth:+.1f}%"
    yield Figure(f"{name}'s memory", shown, "grows less than 5%", growth < 5)
    shown = f"{before.threads} to {after.threads}, {before.descriptors} to {after.descriptors}"
    more = max(after.threads - before.threads, after.descriptors - before.descriptors)
    yield Figure(f"{name}'s threads, descriptors", shown, f"at most {_SPARE} more", more <= _SPARE)
    if before.series:
        shown = f"{before.series} to {after.series}"
        yield Figure(f"{name}'s series", shown, "no more", after.series <= before.series)


def main():
    with tempfile.TemporaryDirectory() as name:
        print_table("Soak", list(soak(Path(name), 100_000, 5000, 1000, aggregator_interval=0.1)))
