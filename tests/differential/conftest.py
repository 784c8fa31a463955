from tests.differential.control_plane import installed
from tests.differential.live_cluster import live_cluster
from tests.support.shared_fixtures import shared_fixture
from tests.support.tiers import not_installed


@shared_fixture
def cluster():
    if not installed():
        not_installed("Kubernetes")
    with live_cluster() as started:
        yield started
