import pytest

from tests.support.asking import Dump
from tests.support.kueue import VERSIONS, in_version


@pytest.fixture
def saved(tmp_path):
    return lambda *items, config=None: Dump(tmp_path, items, config)


@pytest.fixture(params=VERSIONS)
def kueue(request, tmp_path):
    """Is `saved`, once in each version of Kueue's API."""
    return lambda *items: Dump(tmp_path, in_version(request.param, items))
