import pytest

from tests.support.asking import Dump


@pytest.fixture
def saved(tmp_path):
    return lambda *items, config=None: Dump(tmp_path, items, config)
