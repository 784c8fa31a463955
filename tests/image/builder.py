"""A private buildah that needs no registry, no daemon and no container runtime."""

import ast
import json
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.commands import environment
from tests.support.tiers import CACHE, ROOT

BASE = "localhost/python-from-debian"
_BUILDAH = CACHE / "buildah"
_TOOLS = CACHE / "image-tools"
_BASE_PACKAGES = "python3,python3-pip,python3-venv,python-is-python3,ca-certificates"
# By default buildah raises these limits, which it may not do when it runs in a container itself.
_LIMITS = ("--ulimit=nofile=4096:4096", "--ulimit=nproc=4096:4096")
_PIP_SETTINGS = ("index-url", "trusted-host", "proxy", "cert")


def _run(*command, env=None):
    result = subprocess.run(command, capture_output=True, text=True, env=env)
    assert result.returncode == 0, result.stdout[-4000:] + result.stderr[-4000:]
    return result.stdout.strip()


def _debian_mirror():
    """Returns the release and the address that this machine's apt takes Debian from."""
    targets = _run("apt-get", "indextargets", "--format=$(CODENAME) $(REPO_URI)", "Label: Debian")
    # Names with a hyphen, such as bookworm-updates, hold only a part of a release.
    releases = [line.split() for line in targets.splitlines() if "-" not in line.split()[0]]
    if not releases:
        pytest.fail("apt knows no Debian mirror: this needs Debian, after `apt-get update`")
    return releases[0]


def _debian_with_python():
    """Makes a root file system that stands in for python:3.11-slim, once, and caches it."""
    release, mirror = _debian_mirror()
    root = CACHE / f"image-base-{release}"
    stamp = root.with_suffix(".done")
    if not stamp.exists() or stamp.read_text() != _BASE_PACKAGES:
        shutil.rmtree(root, ignore_errors=True)
        # In a mount namespace of its own, an interrupted run leaves nothing mounted in the cache.
        _run(
            *("unshare", "--mount", _TOOLS / "usr/sbin/debootstrap", "--variant=minbase"),
            *(f"--include={_BASE_PACKAGES}", release, root, mirror),
            env=os.environ | {"DEBOOTSTRAP_DIR": str(_TOOLS / "usr/share/debootstrap")},
        )
        # The real base has no bytecode, and the Containerfile has a step that makes up for it.
        for unwanted in (*root.glob("usr/lib/python3.*/**/__pycache__"), root / "var/cache/apt"):
            shutil.rmtree(unwanted)
        stamp.write_text(_BASE_PACKAGES)
    return root


def _pip_mounts(directory):
    """Lends the build this machine's package index and authorities. Neither enters the image."""
    settings = {}
    listed = _run(sys.executable, "-m", "pip", "config", "list").splitlines()
    # As in pip, a variable wins over a file.
    for line in sorted(listed, key=lambda line: line.startswith(":env:")):
        key, _, value = line.partition("=")
        section, _, name = key.partition(".")
        if section in ("global", "install", ":env:") and name in _PIP_SETTINGS:
            settings[name] = " ".join(ast.literal_eval(value).split())
    mounts = [f"--volume={directory}/pip.conf:/etc/pip.conf:ro"]
    if "cert" in settings:
        mounts.append(f"--volume={Path(settings['cert']).resolve()}:/etc/pip-ca.crt:ro")
        settings["cert"] = "/etc/pip-ca.crt"
    lines = ["[global]", *(f"{name} = {value}" for name, value in settings.items())]
    (directory / "pip.conf").write_text("\n".join(lines) + "\n")
    return mounts


class Builder:
    """Keeps its images and containers in `directory`, and none in the machine's own store."""

    def __init__(self, directory):
        if os.geteuid() != 0:
            pytest.fail("debootstrap and buildah's chroot isolation need root")
        if not (_BUILDAH / "bin/buildah").exists() or not _TOOLS.exists():
            pytest.fail("buildah or debootstrap is missing: `make test-image` says why")
        self.directory = directory
        (directory / "storage.conf").write_text(
            f'[storage]\ndriver = "vfs"\ngraphroot = "{directory}/store"\n'
            f'runroot = "{directory}/run"\n'
        )
        (directory / "containers.conf").write_text(
            f'[engine]\nhelper_binaries_dir = ["{_TOOLS}/usr/lib/podman"]\n'
            f'[network]\nnetwork_config_dir = "{directory}/networks"\n'
        )
        self._policy = f"--signature-policy={_BUILDAH}/etc/containers/policy.json"
        self._variables = {
            "BUILDAH_ISOLATION": "chroot",
            "CONTAINERS_STORAGE_CONF": f"{directory}/storage.conf",
            "CONTAINERS_CONF": f"{directory}/containers.conf",
            "PATH": f"{_BUILDAH}/bin:{os.environ['PATH']}",
        }

    def buildah(self, *arguments):
        return _run("buildah", *arguments, env=environment(**self._variables))

    def make_base(self):
        container = self.buildah("from", self._policy, "scratch")
        self.buildah("add", "--quiet", container, _debian_with_python(), "/")
        self.buildah("config", "--env=PATH=/usr/local/bin:/usr/sbin:/usr/bin:/bin", container)
        self.buildah("commit", self._policy, "--quiet", "--rm", container, BASE)

    def make_image(self):
        flags = [self._policy, "--pull=never", f"--build-arg=BASE={BASE}", "--network=host"]
        flags += [*_LIMITS, *_pip_mounts(self.directory)]
        variables = environment(**self._variables)
        for name in ("IMAGE", "TAG", "MAKEFLAGS"):  # the default name is part of the check
            variables.pop(name, None)
        settings = ("BUILDER=buildah", f"BUILD_FLAGS={shlex.join(flags)}")
        _run("make", "-C", ROOT, "image", *settings, env=variables)

    def new_container(self, image):
        return self.buildah("from", self._policy, "--pull=never", *_LIMITS, image)

    def entrypoint(self, container, *flags):
        """Returns a program that runs the image's entry point, with its user and variables."""
        described = json.loads(self.buildah("inspect", container))
        command = ["env", *(f"{name}={value}" for name, value in self._variables.items())]
        command += ["buildah", "run", "--network=host", *flags, container, "--"]
        command += described["OCIv1"]["config"]["Entrypoint"]
        program = self.directory / f"entrypoint-{len([*self.directory.glob('entrypoint-*')])}"
        program.write_text(f'#!/bin/sh\nexec {shlex.join(command)} "$@"\n')
        program.chmod(0o755)
        return program
