import pytest

from gputally.sim.objects import endpoint_slice
from gputally.sim.script import Script
from gputally.sim.simulation import Simulation
from tests.support.asking import answer, by_name
from tests.support.objects import write_dump


@pytest.fixture
def dump(tmp_path):
    return lambda *items: write_dump(tmp_path / "dump.json", *items)


@pytest.fixture
def queues(dump):
    return lambda *items: by_name(answer("queues", "--from", dump(*items)))


@pytest.fixture
def pools(dump):
    return lambda *items: by_name(answer("pools", "--from", dump(*items)))


@pytest.fixture
def aggregator(serve, tmp_path):
    def start(*flags, config=""):
        path = tmp_path / "config.yaml"
        path.write_text(f"version: 1\n{config}")
        return serve("aggregator", "--interval", 0.25, "--config", path, *flags)

    return start


@pytest.fixture
def cluster(fixture, exporter, aggregator):
    """Starts a fixture's API server, an exporter process for each node, and an aggregator."""
    simulations = []

    def start(source, config="idle: {window_seconds: 1}", flags=()):
        played = fixture(source) if isinstance(source, str) else source
        simulation = Simulation(Script(played.path), [], api=True).__enter__()
        simulations.append(simulation)
        simulation.exporters = {
            name: exporter(
                played, "--node-name", name, "--kubeconfig", simulation.kubeconfig, *flags
            )
            for name in simulation.script.scene.machines
        }
        simulation.extra_objects = tuple(
            endpoint_slice(name, int(server.url.rpartition(":")[2]))
            for name, server in simulation.exporters.items()
        )
        simulation.fixture = played
        simulation.aggregator = aggregator("--kubeconfig", simulation.kubeconfig, config=config)
        simulation.aggregator.until(lambda scrape: scrape.value("source_up", source="exporters"))
        return simulation

    yield start
    for simulation in simulations:
        simulation.__exit__(None, None, None)
