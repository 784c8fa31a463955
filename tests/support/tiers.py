"""The real programs and the shared data that some tests need."""

import os
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
DATA = ROOT / "tests/data"
SHARED = ROOT.parent / "shared"
CACHE = Path(
    os.environ.get("GPUTALLY_TEST_CACHE")
    or Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "gputally-tests"
)


def not_installed(what):
    """This machine could run the tier, so in CI its absence is a failure."""
    message = f"{what} is not installed: `make programs` says why"
    if os.environ.get("CI"):
        pytest.fail(message)
    pytest.skip(message)


def program(name):
    """Returns a program that tests/install-programs.sh unpacked from Debian."""
    path = CACHE / "deb/usr/bin" / name
    if not path.exists():
        not_installed(name)
    return path


def shared(relative):
    path = SHARED / relative
    if not path.exists():
        pytest.skip(f"../shared/{relative} is not beside this checkout")
    return path
