import itertools

import pytest
from hypothesis import HealthCheck, settings

pytest.register_assert_rewrite("tests.support")

from gputally.sim.apiserver import ApiServer  # noqa: E402
from tests.support.commands import FORKED, GPUTALLY, Server  # noqa: E402
from tests.support.fixtures import Editable  # noqa: E402

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=[*HealthCheck]
)
settings.load_profile("seeded")

pytest_plugins = ["tests.support.shared_fixtures", "tests.support.week", "tests.support.quick"]

_numbers = itertools.count()


@pytest.fixture
def serve(tmp_path, request):
    """Starts servers, and at the end checks that none of them met an exception."""
    started = []
    usual = GPUTALLY if request.node.get_closest_marker("smoke") else FORKED

    def start(*arguments, program=usual, **env):
        log = tmp_path / f"server-{next(_numbers)}.log"
        started.append(Server(arguments, log, program, **env))
        return started[-1]

    yield start
    for server in started:
        server.process.terminate()
    for server in started:
        server.stop()
    for server in started:
        assert "Traceback" not in server.log


@pytest.fixture
def fixture(tmp_path):
    return lambda source: Editable(source, tmp_path / f"fixture-{next(_numbers)}.yaml")


@pytest.fixture
def exporter(serve, fixture):
    def start(source, *flags, interval=0.25, **env):
        played = source if isinstance(source, Editable) else fixture(source)
        server = serve("exporter", "--fixture", played.path, "--interval", interval, *flags, **env)
        server.fixture = played
        return server

    return start


@pytest.fixture
def api(tmp_path):
    server = ApiServer()
    server.kubeconfig = server.write_kubeconfig(tmp_path / "kubeconfig")
    yield server
    server.close()
