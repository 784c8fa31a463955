"""The real exporter beside nvitop-exporter, on the same simulated cards at the same time."""

import http.client
import socket
import struct
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path
from statistics import median
from typing import NamedTuple

from benchmarks.figures import Figure, at_most, print_table
from benchmarks.node import simulated_node
from benchmarks.node.simulated_node import CARDS, simulated
from benchmarks.processes import AS_PROMETHEUS, cpu_seconds, pss_mib, unshared_mib
from tests.support.commands import Server, environment
from tests.support.pods import can_make_pods
from tests.support.scrapes import Scrape, until
from tests.support.tiers import CACHE

DEFAULT_INTERVAL = 10
_USAGE = struct.Struct("=QQ")  # as nvml.c writes it
_PEER = CACHE / "nvitop-exporter"


class Cost(NamedTuple):
    milliseconds: float
    nvml_calls: float
    milliseconds_in_nvml: float


class RunningExporter(NamedTuple):
    pids: list[int]
    connection: http.client.HTTPConnection
    usage_file: Path

    def cpu(self):
        return sum(map(cpu_seconds, self.pids))

    def totals(self):
        calls, nanoseconds = _USAGE.unpack(self.usage_file.read_bytes())
        return Cost(1000 * self.cpu(), calls, nanoseconds / 1e6)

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


def new_usage_file(node, name):
    path = node.directory / f"{name}.usage"
    path.write_bytes(_USAGE.pack(0, 0))
    return path


@contextmanager
def ours(node, interval):
    """It runs as in a pod, with a service account."""
    usage = new_usage_file(node, "ours")
    variables = node.environment | node.pod.environment | {"USAGE": str(usage)}
    arguments = ("exporter", "--interval", interval, *node.flags)
    server = Server(arguments, node.directory / "exporter.log", node.pod.program, **variables)
    try:
        server.until(lambda scrape: scrape.value("source_up", source="nvml"))
        connection = http.client.HTTPConnection(server.url.removeprefix("http://"))
        yield RunningExporter([server.process.pid, *server.children()], connection, usage)
    finally:
        server.stop()


def check_it_works(exporter, containers):
    scrape = exporter.samples()
    up = scrape.by("source_up", "source")
    assert set(up.values()) == {1}, up
    assert {"nvml", "kubelet", "api_server"} <= set(up)
    assert len(scrape.find("container_utilization_ratio")) == containers
    assert sum(scrape.by("gpu_up", "gpu").values()) == CARDS


@contextmanager
def peer(node, interval):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    flags = ("--bind-address=127.0.0.1", f"--port={port}", f"--interval={interval}", "--hostname=a")
    command = [_PEER / "bin/nvitop-exporter", *flags]
    usage = new_usage_file(node, "peer")
    variables = environment(**node.environment, USAGE=str(usage))
    with subprocess.Popen(command, env=variables, stderr=subprocess.PIPE, text=True) as process:
        try:
            assert any("Start the exporter" in line for line in process.stderr)
            connection = http.client.HTTPConnection("127.0.0.1", port)
            exporter = RunningExporter([process.pid], connection, usage)
            until(lambda: exporter.series_count("gpu_utilization_Percentage"))
            until(lambda: exporter.series_count("process_gpu_memory_MiB") == node.processes)
            yield exporter
        finally:
            process.kill()


def install_peer():
    """It gets an environment of its own, as it needs an older NVML binding."""
    requirements = Path(__file__).with_name("peer-requirements.txt")
    if not (_PEER / "bin/nvitop-exporter").exists():
        subprocess.run([sys.executable, "-m", "venv", _PEER], check=True)
        subprocess.run([_PEER / "bin/pip", "install", "--quiet", "-r", requirements], check=True)


def costs_per_cycle(exporters, interval, cycles):
    """Counts all CPU, that of idle threads too, with one scrape in each interval."""
    for exporter in exporters:
        exporter.scrape()
    time.sleep(1.5 * interval)
    began, before = time.monotonic(), [exporter.totals() for exporter in exporters]
    for cycle in range(1, cycles + 1):
        for exporter in exporters:
            exporter.scrape()
        time.sleep(max(0, began + cycle * interval - time.monotonic()))
    return [
        Cost(*((last - first) / cycles for first, last in zip(start, own.totals(), strict=True)))
        for own, start in zip(exporters, before, strict=True)
    ]


def against(name, own, theirs, most):
    shown = f"{own:.1f} ms against {theirs:.1f}: {own / theirs:.2f}"
    return Figure(name, shown, f"at most {most} of the peer's", own <= most * theirs)


def cost_figures(state, own, theirs, most):
    yield against(f"CPU for a cycle, {state}", own.milliseconds, theirs.milliseconds, most)
    inside = f"{own.milliseconds_in_nvml:.2f} ms against {theirs.milliseconds_in_nvml:.2f}"
    yield Figure("Of that, inside the stand-in for NVML", inside)
    name, calls = f"NVML calls for a card in a cycle, {state}", own.nvml_calls / CARDS
    yield at_most(name, calls, 30, places=1) if state == "idle" else Figure(name, f"{calls:.1f}")


def beside_the_peer(directory, interval=DEFAULT_INTERVAL, cycles=12):
    with ExitStack() as stack:
        node = stack.enter_context(simulated(directory / "loaded", simulated_node.whole_cards, 32))
        own, other = (stack.enter_context(start(node, interval)) for start in (ours, peer))
        with (
            simulated(directory / "idle", simulated_node.idle_cards, 0) as idle,
            ours(idle, interval) as own_idle,
            peer(idle, interval) as other_idle,
        ):
            costs = costs_per_cycle([own_idle, other_idle, own, other], interval, cycles)
            check_it_works(own_idle, containers=0)
            check_it_works(own, containers=8)
        yield from cost_figures("idle", *costs[:2], 0.6)
        yield from cost_figures("loaded", *costs[2:], 0.35)
        yield at_most("Memory, summed PSS, pod watch on", own.memory(), 50, "MiB")
        yield Figure("The peer's PSS", f"{other.memory():.0f} MiB")
        alone = (unshared_mib(exporter.pids) for exporter in (own, other))
        yield Figure("Memory if nothing is shared", "{:.0f} MiB against {:.0f}".format(*alone))
        series = (len(exporter.samples().samples) for exporter in (own, other))
        yield Figure("Series, ours and the peer's", "{} and {}".format(*series))
        healthy = own.scrape_milliseconds()
        yield against("Scrape, median", healthy, other.scrape_milliseconds(), 0.25)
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
            simulated(directory / f"{layout.__name__}-{count}", layout, count) as node,
            ours(node, 1) as own,
        ):
            costs.append(costs_per_cycle([own], 1, 12)[0].milliseconds)
            check_it_works(own, containers=count)
            memory = own.memory()
    times = costs[1] / costs[0]
    shown = f"{costs[1]:.0f} ms and {memory:.0f} MiB: {times:.1f} times the CPU of {few}"
    return Figure(f"{many} {name}", shown, f"at most {many // few} times", times <= many / few)


def main():
    if not can_make_pods():
        sys.exit("the exporter's benchmark needs user namespaces, to give it a service account")
    install_peer()
    with tempfile.TemporaryDirectory() as name:
        directory = Path(name)
        figures = [
            *beside_the_peer(directory),
            growth(directory, "MIG instances", simulated_node.mig_instances, 8, 56),
            growth(directory, "sharing containers", simulated_node.time_slices, 40, 400),
        ]
    print_table("Exporter, 8 H100s", figures)
