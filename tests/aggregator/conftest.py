import pytest

from gputally.sim.objects import endpoint_slice
from gputally.sim.script import Script
from gputally.sim.simulation import Simulation
from tests.support.commands import rows
from tests.support.objects import write_dump


@pytest.fixture
def dump(tmp_path):
    return lambda *items: write_dump(tmp_path / "dump.json", *items)


@pytest.fixture
def queues(dump):
    return lambda *items: rows("queues", "--from", dump(*items))


@pytest.fixture
def pools(dump):
    return lambda *items: rows("pools", "--from", dump(*items))


@pytest.fixture
def aggregator(serve, tmp_path):
    def start(*flags, config=""):
        path = tmp_path / "config.yaml"
        path.write_text(f"version: 1\n{config}")
        return serve("aggregator", "--interval", 0.25, "--config", path, *flags)

    return start


@pytest.fixture
def cluster(fixture, exporter, aggregator):
    """A fixture's API server, an exporter process for each node, and an aggregator."""
    stages = []

    def start(source, config="idle: {window_seconds: 1}", flags=()):
        played = fixture(source) if isinstance(source, str) else source
        stage = Simulation(Script(played.path), [], api=True).__enter__()
        stages.append(stage)
        stage.exporters = {
            name: exporter(played, "--node-name", name, "--kubeconfig", stage.kubeconfig, *flags)
            for name in stage.script.scene.machines
        }
        stage.extra_objects = tuple(
            endpoint_slice(name, int(each.url.rpartition(":")[2]))
            for name, each in stage.exporters.items()
        )
        stage.fixture = played
        stage.aggregator = aggregator("--kubeconfig", stage.kubeconfig, config=config)
        stage.aggregator.until(lambda scrape: scrape.value("source_up", source="exporters"))
        return stage

    yield start
    for stage in stages:
        stage.__exit__(None, None, None)
