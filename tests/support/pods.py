"""Runs gputally as in a pod: with a service account's files, and an API server behind TLS."""

import shlex
import shutil
import ssl
import subprocess
from pathlib import Path
from typing import NamedTuple

import trustme

from gputally.kube.credentials import SERVICE_ACCOUNT
from tests.support.commands import GPUTALLY

_OWN_MOUNTS = ["unshare", "--map-root-user", "--mount"]


class PodSetting(NamedTuple):
    program: Path  # It takes gputally's arguments, and keeps its PID.
    environment: dict[str, str]
    account: Path  # The pod sees this folder as its service account.


def can_make_pods():
    command = [*_OWN_MOUNTS, "mount", "-t", "tmpfs", "none", "/var/run"]
    return bool(shutil.which("unshare")) and not subprocess.run(command).returncode


def pod_setting(api, directory):
    """From here on, the API server speaks only TLS."""
    authority, account = trustme.CA(), directory / "serviceaccount"
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    api.socket = context.wrap_socket(api.socket, server_side=True, do_handshake_on_connect=False)
    account.mkdir()
    authority.cert_pem.write_to_path(account / "ca.crt")
    (account / "token").write_text(api.token)
    steps = (
        ["mount", "-t", "tmpfs", "none", "/var/run"],
        ["mkdir", "-p", str(SERVICE_ACCOUNT)],
        ["mount", "--bind", str(account), str(SERVICE_ACCOUNT)],
    )
    inside = " && ".join([*map(shlex.join, steps), 'exec "$0" "$@"'])
    program = directory / "gputally-in-a-pod"
    command = shlex.join([*_OWN_MOUNTS, "sh", "-c", inside, GPUTALLY])
    program.write_text(f'#!/bin/sh\nexec {command} "$@"\n')
    program.chmod(0o755)
    address = {"HOST": "127.0.0.1", "PORT": str(api.server_port)}
    environment = {f"KUBERNETES_SERVICE_{part}": value for part, value in address.items()}
    return PodSetting(program, environment, account)
