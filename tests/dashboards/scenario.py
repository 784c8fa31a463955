"""Plays scenario.yaml into a real Prometheus, through real exporters and two aggregators."""

import math
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import yaml

from gputally.sim.objects import endpoint_slice
from gputally.sim.script import Script
from gputally.sim.simulation import Simulation
from tests.dashboards.grafana import write_rules
from tests.support.commands import Server
from tests.support.fixtures import Editable
from tests.support.prometheus import Prometheus, job
from tests.support.scrapes import until
from tests.support.tiers import program

# Names that would break a query, or match others, if they were not escaped.
SHARED_POOL = 'shared "a|b" \\d.*\'s'
ONE_REPLICA, TWO_REPLICAS = "", 'eu (west)|"1"\\'
SILENT = "h100-2"

CONFIG = {
    "version": 1,
    "idle": {"window_seconds": 1},
    "suspicion": {"hang_seconds": 1, "straggler_seconds": 1},
    "health": {"withheld_after_seconds": 0},
    "pools": [
        {"name": "training", "node_selector": "pool=training", "price_per_gpu_hour": 4},
        {"name": SHARED_POOL, "node_selector": "pool=shared"},
        {"name": "oddities", "node_selector": "pool=oddities"},
    ],
}
# Together these say that every server has caught up with the scenario, and the records with them.
_SETTLED = (
    "cluster:gputally_workload_suspected_hang:chosen",
    "cluster:gputally_workload_suspected_straggler:chosen",
    'cluster:gputally_namespace_gpus:sum1m{namespace="research", state="idle"} == 1',
    'cluster:gputally_incident_info:chosen{reason="xid_31"}',
    'cluster:gputally_incident_info:chosen{gpu="6"}',
    "cluster:gputally_nvswitch_sxid_last_timestamp_seconds:max",
    "cluster:gputally_gpu_recent_xid:pool_count",
    "cluster:gputally_queue_evictions:increase1h",
    "sum by (cluster) (cluster:gputally_pool_measured_gpus:chosen) == 14",
    "count by (cluster) (rate(gputally_gpu_energy_joules_total[20s])) == 14",
    "count by (cluster) (gputally_gpu_sm_active_ratio) >= 8",
    "gputally_mig_sm_active_ratio",
    "min by (cluster) (up) == 1",
)
_STEADY_SECONDS = 3


@contextmanager
def played(directory):
    """Yields Prometheus, a moment when all was running, and one after the servers had gone."""
    program("prometheus")
    with ExitStack() as outer:
        with ExitStack() as stack:
            fixture, exporters, aggregators = _start(directory, stack)
            prometheus = outer.enter_context(_prometheus(directory, exporters, aggregators))
            for server in aggregators:
                until(server.scrape, _at_full_power, seconds=90)
            fixture.save(clock=10)
            running = _when(prometheus, _unsettled)
        yield prometheus, running, _when(prometheus, _left_over)


def _at_full_power(scrape):
    return (scrape.value("workload_power_watts", workload="stuck") or 0) > 1000


def _when(prometheus, obstacles):
    """Returns a whole second, already past, at which there are no obstacles."""

    def look():
        at = math.floor(time.time()) - 1
        return at, obstacles(prometheus, at)

    return until(look, lambda found: not found[1], seconds=90)[0]


def _unsettled(prometheus, at):
    def steady(expr):
        both = f"count(group by (cluster) ({expr})) == 2"
        window = {"start": at - _STEADY_SECONDS + 1, "end": at, "step": 1}
        result = prometheus.api("query_range", query=both, **window)["result"]
        return result and len(result[0]["values"]) == _STEADY_SECONDS

    return next((condition for condition in _SETTLED if not steady(condition)), None)


def _left_over(prometheus, at):
    return prometheus.query('count by (__name__) ({__name__=~".*gputally_.+"})', time=at)


def _start(directory, stack):
    text = Path(__file__).with_name("scenario.yaml").read_text()
    fixture = Editable(text, directory / "fixture.yaml")
    config = directory / "config.yaml"
    config.write_text(yaml.safe_dump(CONFIG))
    simulation = stack.enter_context(Simulation(Script(fixture.path), [], api=True))
    servers = []
    stack.callback(_stop, servers)

    def start(name, *arguments):
        common = ("--interval", 1, "--config", config, "--kubeconfig", simulation.kubeconfig)
        servers.append(Server((*arguments, *common), directory / f"{name}.log"))
        return servers[-1]

    exporters = {
        name: start(
            name, "exporter", "--fixture", fixture.path, "--node-name", name, "--per-process"
        )
        for name in simulation.script.scene.machines
        if name != SILENT
    }
    aggregators = [start(f"aggregator-{n}", "aggregator") for n in range(2)]
    simulation.extra_objects = tuple(
        endpoint_slice(name, int(server.url.rpartition(":")[2]))
        for name, server in exporters.items()
    )
    return fixture, list(exporters.values()), aggregators


def _stop(servers):
    for server in servers:
        server.process.terminate()
    for server in servers:
        server.stop()
        assert "Traceback" not in server.log


def _prometheus(directory, exporters, aggregators):
    """The same servers are two clusters: one with no cluster label, and one with two replicas."""
    jobs = []
    for replicas, cluster in enumerate((ONE_REPLICA, TWO_REPLICAS), start=1):
        for kind, servers in (("exporter", exporters), ("aggregator", aggregators[:replicas])):
            labels = {"job": f"gputally-{kind}", "cluster": cluster}
            jobs.append(job(f"{kind}-{replicas}", servers, **labels))
    # Rollups run each second here, so a second of this Prometheus counts as a minute.
    rules = write_rules(directory / "rules.yaml", interval="1s")
    return Prometheus(directory / "prometheus", scrape_configs=jobs, rule_files=[rules])
