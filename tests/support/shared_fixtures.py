"""Fixtures that start servers once for many tests, and stop them after the last of those tests.

A server uses CPU for as long as it runs, and pytest would keep it until the whole run ends.
"""

import inspect
from contextlib import ExitStack, contextmanager
from functools import wraps
from pathlib import Path

import pytest

_FOLDERS = {}  # by the fixture's name: where the tests are that can use it
_RUNNING = {}
_USERS = {}


def shared_fixture(generator):
    """Its tests must be in one xdist group, or it would start in each worker and never stop."""
    name, file = generator.__name__, Path(inspect.getfile(generator))
    assert name not in _FOLDERS, f"two shared fixtures are named {name}"
    _FOLDERS[name] = file.parent if file.name == "conftest.py" else Path(__file__).parents[1]

    @pytest.fixture(scope="session")
    @wraps(generator)
    def fixture(**fixtures):
        with ExitStack() as _RUNNING[name]:
            yield _RUNNING[name].enter_context(contextmanager(generator)(**fixtures))

    return fixture


def pytest_collection_finish(session):
    for name, folder in _FOLDERS.items():
        _USERS[name] = {
            item
            for item in session.items
            if name in item.fixturenames and item.path.is_relative_to(folder)
        }
        groups = {_group_of(item): item.nodeid for item in _USERS[name]}
        if None in groups or len(groups) > 1:
            raise pytest.UsageError(f"the tests that use {name} need one xdist_group: {groups}")


def _group_of(item):
    marker = item.get_closest_marker("xdist_group")
    return marker and marker.args


@pytest.hookimpl(wrapper=True)
def pytest_runtest_teardown(item):
    try:
        return (yield)
    finally:
        for name, users in _USERS.items():
            users.discard(item)
            if not users and name in _RUNNING:
                _RUNNING.pop(name).close()
