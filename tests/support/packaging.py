"""Installs gputally outside the checkout, with the locked dependencies and no others."""

import os
import shutil
import subprocess
import sys
import sysconfig
from importlib.metadata import distribution
from pathlib import Path

from packaging.requirements import Requirement

from tests.support.commands import environment
from tests.support.tiers import ROOT


def _run(*command, cwd=None):
    result = subprocess.run(command, cwd=cwd, capture_output=True, text=True, env=environment())
    assert result.returncode == 0, result.stdout + result.stderr


def build_wheel(directory):
    _run(sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", directory, cwd=ROOT)
    [wheel] = directory.glob("*.whl")
    return wheel


def repository_url(directory):
    """Makes a new repository of all that git would track here."""
    shutil.copytree(ROOT, directory, ignore=shutil.ignore_patterns(".git", ".venv", "*_cache"))
    identity = ("-c", "user.name=test", "-c", "user.email=test@localhost")
    for step in (("init",), ("add", "."), (*identity, "commit", "--no-gpg-sign", "-m", "All")):
        _run("git", *step, cwd=directory)
    return f"git+{directory.as_uri()}"


def install(source, directory, compiled=False):
    """Makes a virtual environment, and returns its `gputally`. It reaches no package index."""
    _run(Path(sys.executable).resolve(), "-m", "venv", "--without-pip", directory)
    site = Path(sysconfig.get_path("purelib", "venv", {"base": directory}))
    for requirement in map(Requirement, (ROOT / "requirements.txt").read_text().splitlines()):
        if requirement.marker is None or requirement.marker.evaluate():
            _borrow(requirement, site)
    pip = (sys.executable, "-m", "pip", "--disable-pip-version-check")
    offline = ("--no-index", "--no-deps")
    if str(source).startswith("git+"):
        wheels = directory / "wheels"
        _run(*pip, "wheel", *offline, "--no-build-isolation", "--wheel-dir", wheels, source)
        [source] = wheels.iterdir()
    there = (*pip, "--python", directory / "bin/python")
    _run(*there, "install", *offline, "--compile" if compiled else "--no-compile", source)
    _run(*there, "check")
    return directory / "bin/gputally"


def _borrow(requirement, site):
    """Takes a package from the tests' own environment, which must have the locked version."""
    installed = distribution(requirement.name)
    assert installed.version in requirement.specifier
    for file in installed.files:
        if file.parts[0] != ".." and file.locate().exists():
            (site / file).parent.mkdir(parents=True, exist_ok=True)
            try:
                os.link(file.locate(), site / file)
            except OSError:  # another file system
                shutil.copy2(file.locate(), site / file)
