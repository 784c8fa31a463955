"""The real aggregator, held to one core, over a simulated cluster in another process."""

import itertools
import os
import re
import tempfile
import time
import zlib
from contextlib import contextmanager
from pathlib import Path
from statistics import mean
from typing import NamedTuple

import urllib3

from benchmarks import first_cycle
from benchmarks.figures import Figure, at_most, print_table
from benchmarks.fleet.exporters import real_report
from benchmarks.fleet.surroundings import simulated_cluster
from benchmarks.processes import AS_PROMETHEUS, cpu_seconds, peak_mib, percentile
from tests.support.commands import Server
from tests.support.scrapes import until
from tests.support.tiers import SHARED

INTERVAL = 15
CYCLES = 4
_PAGES = (
    *("", "pools", "queues", "workloads", "nodes", "incidents", "idle", "teams"),
    *("pool?name=pool-1", "pool?name=pool-1&tab=cards", "node?name=gpu-1-7"),
    *("queue?scheduler=kueue&name=team-1-0", "queue?scheduler=volcano&name=team-9-0"),
)


class RunningAggregator(NamedTuple):
    server: Server
    send_command: object
    seconds_to_ready: float

    @property
    def pid(self):
        return self.server.process.pid

    def next_cycle(self):
        """Waits for the next cycle to end, asking little meanwhile."""

        def taken_at():
            time.sleep(0.25)
            return self.server.json("/api/v1/incidents")["taken_at"]

        last = taken_at()
        until(taken_at, lambda now: now != last, seconds=300)

    def metric(self, name):
        text = self.server.get("/metrics").data.decode()
        return [
            float(value) for value in re.findall(rf"^gputally_{name}(?:{{.*}})? (\S+)$", text, re.M)
        ]


@contextmanager
def running(source, on_dcgm_exporter=False):
    cores = sorted(os.sched_getaffinity(0))
    with tempfile.TemporaryDirectory() as name:
        try:
            os.sched_setaffinity(0, cores[:-1] or cores)  # Child processes inherit it.
            cluster = simulated_cluster(source, Path(name), on_dcgm_exporter)
            with cluster as (kubeconfig, send_command):
                os.sched_setaffinity(0, cores[-1:])
                began, arguments = time.monotonic(), ("aggregator", "--kubeconfig", kubeconfig)
                server = Server(arguments, Path(name) / "aggregator.log")
                os.sched_setaffinity(0, cores[:-1] or cores)
                try:
                    until(
                        lambda: time.sleep(0.2) or server.get("/readyz").status == 200, seconds=600
                    )
                    aggregator = RunningAggregator(server, send_command, time.monotonic() - began)
                    send_command("churn")
                    server.get("/metrics", **AS_PROMETHEUS)
                    yield aggregator
                finally:
                    server.stop()
                assert "Traceback" not in server.log, server.log
        finally:
            os.sched_setaffinity(0, cores)


def cpu_per_cycle(aggregator, cycles=CYCLES):
    """Counts all of the process's CPU, which includes the watches and one scrape in each cycle."""
    aggregator.next_cycle()
    before = cpu_seconds(aggregator.pid)
    for _ in range(cycles):
        aggregator.server.get("/metrics", **AS_PROMETHEUS)
        aggregator.next_cycle()
    return (cpu_seconds(aggregator.pid) - before) / cycles


def latencies(aggregator):
    """Asks for pages and scrapes in turn, five a second. Only those during a cycle count."""
    workloads = aggregator.server.json("/api/v1/workloads")["items"]
    chosen = (
        row
        for waiting in (True, False)
        for row in itertools.islice(
            (row for row in reversed(workloads) if row["waiting"] is waiting), 2
        )
    )
    of_jobs = [f"workload?namespace={row['namespace']}&name={row['name']}" for row in chosen]
    pages, shown = [*_PAGES, *of_jobs], set()
    asked, cycles = [], {}
    end = time.time() + CYCLES * INTERVAL
    with urllib3.PoolManager(retries=False) as pool:
        for page in itertools.cycle(path for listed in pages for path in (listed, "metrics")):
            if (began := time.time()) > end:
                break
            url = f"{aggregator.server.url}/{page}"
            reply = pool.request("GET", url, headers=AS_PROMETHEUS, decode_content=False)
            if page in of_jobs and reply.status == 404:  # The churn has ended that job.
                continue
            asked.append((page, began, time.time() - began))
            assert reply.status == 200, page
            shown.add(page)
            cycles |= _cycle_of(reply) if page == "metrics" else {}
            time.sleep(max(0, began + 0.2 - time.time()))
    assert shown & set(of_jobs)
    during = [
        (page, seconds)
        for page, began, seconds in asked
        if any(start - seconds <= began <= stop for start, stop in cycles.items())
    ]
    return (
        [1000 * seconds for page, seconds in during if page == "metrics"],
        [1000 * seconds for page, seconds in during if page != "metrics"],
    )


def _cycle_of(reply):
    """Returns bounds on when the cycle ran. Its timestamp may lie anywhere inside it."""
    head = zlib.decompressobj(31).decompress(reply.data, 4096).decode(errors="ignore")
    taken, took = (
        float(re.search(rf"^gputally_{name} (\S+)$", head, re.M)[1])
        for name in ("snapshot_timestamp_seconds", "cycle_duration_seconds")
    )
    return {taken - took: taken + took}


def large(small_cpu):
    with running(5000) as aggregator:
        cpu = cpu_per_cycle(aggregator)
        assert sum(aggregator.metric("pool_gpus")) == 40_000
        assert sum(aggregator.metric("node_exporter_up")) == 5000
        # A job that is being replaced can be missing from one view, or be in it twice.
        assert abs(sum(aggregator.metric("queue_pending_workloads")) - 10_000) < 20
        series = len(aggregator.metric(r"\w+"))
        aggregator.send_command("forget requests")
        scrapes, pages = latencies(aggregator)
        lists = [
            request
            for request in aggregator.send_command("hang a fifth")
            if "watch=true" not in request
        ]
        durations = []
        for _ in range(3):
            aggregator.next_cycle()
            durations += aggregator.metric("cycle_duration_seconds")
        assert sum(aggregator.metric("node_exporter_up")) == 4000
        return [
            at_most("CPU for a cycle", cpu, 2.5, "s", 2),
            at_most("The same, over that of 500 nodes", cpu / small_cpu, 12, "times", 1),
            at_most("Peak memory, from the start", peak_mib(aggregator.pid), 600, "MiB"),
            at_most(
                f"Scrape in a cycle, 99th percentile of {len(scrapes)}",
                percentile(scrapes, 0.99),
                250,
                "ms",
            ),
            at_most(
                f"Page in a cycle, 99th percentile of {len(pages)}",
                percentile(pages, 0.99),
                250,
                "ms",
            ),
            Figure("Page in a cycle, mean", f"{mean(pages):.0f} ms"),
            at_most(
                "Longest cycle with a fifth of the exporters hanging",
                max(durations),
                INTERVAL,
                "s",
                1,
            ),
            at_most("API requests other than watches, over those scrapes and pages", len(lists), 0),
            Figure("From start to ready", f"{aggregator.seconds_to_ready:.0f} s"),
            Figure("Series", f"{series:,}"),
        ]


def smaller(source, cards):
    with running(source) as aggregator:
        cpu = cpu_per_cycle(aggregator, cycles=2)
        assert round(sum(aggregator.metric("pool_gpus")), 3) == cards
        memory = Figure("Peak memory, from the start", f"{peak_mib(aggregator.pid):.0f} MiB")
        return cpu, [Figure("CPU for a cycle", f"{cpu:.2f} s"), memory]


def main():
    with tempfile.TemporaryDirectory() as name:
        print_table("Aggregator, a first cycle", first_cycle.figures(real_report(Path(name))))
    cpu, figures = smaller(500, 4000)
    print_table("Aggregator, 500 nodes", figures)
    print_table("Aggregator, 5,000 nodes", large(cpu))
    if (trace := SHARED / "data/alibaba-trace").exists():
        print_table("Aggregator, Alibaba's trace", smaller(trace, 6212)[1])
    else:
        print("\nAlibaba's trace is left out: ../shared/data/alibaba-trace is not there.")
