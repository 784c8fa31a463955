import pytest

from tests.lab import deployment, lab, scenario
from tests.support import tiers


@pytest.fixture(scope="package")
def started(tmp_path_factory):
    """All tests share one lab, so each leaves it as it found it. Its logs outlast the run."""
    if reason := lab.obstacle():
        pytest.skip(reason)
    for name in lab.missing_installs():
        tiers.not_installed(name)
    with lab.running(tmp_path_factory.mktemp("lab")) as running:
        yield scenario.start(running)
    for service in deployment.SERVICES:
        assert "Traceback" not in running.log(service)


@pytest.fixture
def prometheus(started):
    return started.prometheus


@pytest.fixture
def expect(prometheus):
    def each_in_turn(*facts):
        for fact in facts:
            prometheus.expect(*fact)

    return each_in_turn
