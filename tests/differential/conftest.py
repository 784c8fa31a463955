import pytest

from tests.differential.control_plane import installed
from tests.differential.live_cluster import live_cluster
from tests.support.tiers import not_installed


@pytest.fixture(scope="session")
def cluster():
    if not installed():
        not_installed("Kubernetes")
    with live_cluster() as started:
        yield started
