"""The real exporter beside nvitop-exporter, on the same simulated cards at the same time."""

import http.client
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from typing import NamedTuple

from benchmarks.figures import Figure, at_most, print_table
from benchmarks.node import simulated_node
from benchmarks.processes import AS_PROMETHEUS, cpu_seconds, peak_mib, pss_mib
from tests.support.commands import Server, environment
from tests.support.scrapes import Scrape, until
from tests.support.tiers import CACHE

DEFAULT_INTERVAL = 10
_PEER = CACHE / "nvitop-exporter"


class RunningExporter(NamedTuple):
    pids: list[int]
    connection: http.client.HTTPConnection

    def cpu(self):
        return sum(map(cpu_seconds, self.pids))

    def memory(self):
        return sum(map(pss_mib, self.pids))

    def scrape(self, headers=AS_PROMETHEUS):
        self.connection.request("GET", "/metrics", headers=headers)
        return self.connection.getresponse().read()

    def samples(self):
        return Scrape(self.scrape({}).decode())

    def series_count(self, metric):
        return sum(sample.name == metric for sample in self.samples().samples)

    def scrape_milliseconds(self):
        def one():
            time.sleep(0.02)
            began = time.perf_counter()
            self.scrape()
            return 1000 * (time.perf_counter() - began)

        return median(one() for _ in range(200))


@contextmanager
def ours(node, interval, containers):
    arguments = ("exporter", "--interval", interval, *node.flags)
    server = Server(arguments, node.directory / "exporter.log", **node.environment)
    try:
        scrape = server.settled()
        assert set(scrape.by("source_up", "source").values()) == {1}, server.log
        assert len(scrape.find("container_utilization_ratio")) == containers
        connection = http.client.HTTPConnection(server.url.removeprefix("http://"))
        yield RunningExporter([server.process.pid, *server.children()], connection)
    finally:
        server.stop()


@contextmanager
def peer(node, interval):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    flags = ("--bind-address=127.0.0.1", f"--port={port}", f"--interval={interval}", "--hostname=a")
    command = [_PEER / "bin/nvitop-exporter", *flags]
    with subprocess.Popen(
        command, env=environment(**node.environment), stderr=subprocess.PIPE, text=True
    ) as process:
        try:
            assert any("Start the exporter" in line for line in process.stderr)
            exporter = RunningExporter([process.pid], http.client.HTTPConnection("127.0.0.1", port))
            until(lambda: exporter.series_count("process_gpu_memory_MiB") == 32)
            yield exporter
        finally:
            process.kill()


def install_peer():
    """It gets an environment of its own, as it needs an older NVML binding."""
    requirements = Path(__file__).with_name("peer-requirements.txt")
    if not (_PEER / "bin/nvitop-exporter").exists():
        subprocess.run([sys.executable, "-m", "venv", _PEER], check=True)
        subprocess.run([_PEER / "bin/pip", "install", "--quiet", "-r", requirements], check=True)


def milliseconds_per_cycle(exporters, interval, cycles):
    """Counts all CPU, that of idle threads too, with one scrape in each interval."""
    for exporter in exporters:
        exporter.scrape()
    time.sleep(1.5 * interval)
    began, before = time.monotonic(), [exporter.cpu() for exporter in exporters]
    for cycle in range(1, cycles + 1):
        for exporter in exporters:
            exporter.scrape()
        time.sleep(began + cycle * interval - time.monotonic())
    return [
        1000 * (exporter.cpu() - cpu) / cycles
        for exporter, cpu in zip(exporters, before, strict=True)
    ]


def against(name, own, theirs, most):
    shown = f"{own:.1f} ms against {theirs:.1f}: {own / theirs:.2f}"
    return Figure(name, shown, f"at most {most} of the peer's", own <= most * theirs)


def beside_the_peer(directory, interval, cycles):
    with (
        simulated_node.simulated(
            directory / f"peer-{interval}", simulated_node.whole_cards, 32
        ) as node,
        ours(node, interval, containers=8) as own,
        peer(node, interval) as other,
    ):
        cpu = milliseconds_per_cycle([own, other], interval, cycles)
        yield against(f"CPU for a collection and a scrape, every {interval} s", *cpu, 0.6)
        if interval != DEFAULT_INTERVAL:
            return
        healthy = own.scrape_milliseconds()
        yield against("Scrape, median", healthy, other.scrape_milliseconds(), 0.25)
        yield at_most("Memory, summed PSS, pod watch on", own.memory(), 80, "MiB")
        yield Figure("Summed peak RSS", f"{sum(map(peak_mib, own.pids)):.0f} MiB")
        yield Figure("The peer's PSS", f"{other.memory():.0f} MiB")
        series = (len(exporter.samples().samples) for exporter in (own, other))
        yield Figure("Series, ours and the peer's", "{} and {}".format(*series))
        node.hang_a_card()
        until(lambda: time.sleep(1) or own.samples().value("gpu_up", gpu=0) == 0)
        stuck = own.scrape_milliseconds()
        shown = f"{stuck:.2f} ms against {healthy:.2f}"
        yield Figure(
            "Scrape while a card hangs", shown, "no slower, within 10%", stuck <= 1.1 * healthy
        )


def growth(directory, name, layout, few, many):
    costs = []
    for count in (few, many):
        with (
            simulated_node.simulated(
                directory / f"{layout.__name__}-{count}", layout, count
            ) as node,
            ours(node, 1, containers=count) as own,
        ):
            costs += milliseconds_per_cycle([own], 1, 20)
            memory = own.memory()
    times = costs[1] / costs[0]
    shown = f"{costs[1]:.0f} ms and {memory:.0f} MiB: {times:.1f} times the CPU of {few}"
    return Figure(f"{many} {name}", shown, f"at most {many // few} times", times <= many / few)


def main():
    install_peer()
    with tempfile.TemporaryDirectory() as name:
        directory = Path(name)
        figures = [
            *beside_the_peer(directory, 1, cycles=40),
            *beside_the_peer(directory, DEFAULT_INTERVAL, cycles=12),
            growth(directory, "MIG instances", simulated_node.mig_instances, 8, 56),
            growth(directory, "sharing containers", simulated_node.time_slices, 40, 400),
        ]
    print_table("Exporter, 8 H100s and 32 processes", figures)
