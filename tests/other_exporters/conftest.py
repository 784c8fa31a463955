from functools import partial

import pytest

from tests.support.other_exporters import ScrapedCluster


@pytest.fixture
def scraped(tmp_path):
    return partial(ScrapedCluster, tmp_path)
