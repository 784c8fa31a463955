"""`pytest --quick`, which `make check` runs, skips every test that starts a process.

Starting a process is most of what those tests cost, and no test can use an outside program
without starting one. So a test is skipped at the moment that it tries, and needs no marker.
A few tests that start only gputally are marked `smoke`, and run even so.
"""

import multiprocessing.process
import subprocess

import pytest

from tests.support import forking


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="skip tests that start a process")


def pytest_configure(config):
    config.addinivalue_line("markers", "smoke: starts gputally, and runs under --quick even so")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_protocol(item):
    if not item.config.getoption("--quick") or item.get_closest_marker("smoke"):
        return (yield)
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("CI", raising=False)  # In CI, a program that is not installed is a failure.
        patch.setattr(subprocess.Popen, "__init__", skip_for_quick)
        patch.setattr(multiprocessing.process.BaseProcess, "start", skip_for_quick)
        patch.setattr(forking, "start_parent", skip_for_quick)
        return (yield)


def skip_for_quick(*_arguments, **_keywords):
    pytest.skip("it starts a process, which --quick leaves to `make test`")
