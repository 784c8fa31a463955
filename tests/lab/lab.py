"""The Kubernetes that cluster/up.sh starts, from Python."""

import json
import os
import platform
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

from tests.support.scrapes import until
from tests.support.tiers import CACHE, ROOT

HERE = Path(__file__).parent
INSTALLS = ("kubernetes", "containerd", "prometheus", "helm", "discovering")
CTR = ("ctr", "--namespace=k8s.io")


def obstacle():
    """Says why this machine cannot run the lab, or nothing if it can."""
    if (platform.system(), platform.machine()) != ("Linux", "x86_64"):
        return "the lab needs x86-64 Linux"
    if os.geteuid():
        return "the lab needs root"
    if not Path("/sys/fs/cgroup/memory").is_dir():
        return "the lab needs cgroup v1"
    return ""


def missing_installs():
    return [name for name in INSTALLS if not (CACHE / f"{name}.done").exists()]


def eventually(read, holds=bool):
    """This polls less often than `until`, since every read starts programs that use CPU."""
    return until(read, lambda result: holds(result) or time.sleep(0.25), seconds=90)


def script(name):
    """Returns the command that runs a file of node/."""
    return sys.executable, HERE / "node" / f"{name}.py"


@contextmanager
def running(directory):
    # It waits for its input to close, so the lab ends even if this process is killed.
    undertaker = subprocess.Popen(
        ["bash", "-c", 'read -r _; exec bash "$@"', "-", HERE / "cluster/down.sh", directory],
        stdin=subprocess.PIPE,
        start_new_session=True,
    )
    try:
        _run("bash", HERE / "cluster/up.sh", directory, CACHE, ROOT, sys.prefix, sys.base_prefix)
        yield Lab(directory)
    finally:
        undertaker.communicate()
    assert undertaker.returncode == 0, f"{directory} was not torn down"


def _run(*command, stdin=""):
    result = subprocess.run([*map(str, command)], input=stdin, capture_output=True, text=True)
    assert result.returncode == 0, f"{command}: {result.stderr}"
    return result.stdout


class Lab:
    def __init__(self, directory):
        self.directory = directory

    def run(self, tool, *arguments, stdin=""):
        """Runs a program of cluster/bin."""
        return _run(self.directory / "bin" / tool, *arguments, stdin=stdin)

    def start(self, service, *command):
        self.run("svc", "start", service, *command)

    def pid(self, service):
        """Returns None if the service is not running."""
        return self.run("svc", "pid", service).strip() or None

    @contextmanager
    def stopped(self, service):
        self.run("svc", "stop", service)
        try:
            yield
        finally:
            self.start(service)

    def log(self, service):
        return (self.directory / "log" / f"{service}.log").read_text()

    def write(self, name, text):
        """Replaces a file at once, and returns its path on the node."""
        new = self.directory / "etc" / f"{name}.new"
        new.write_text(text)
        new.replace(new.with_name(name))
        return f"/run/lab/etc/{name}"

    def kubectl(self, *arguments, stdin=""):
        return self.run("kubectl", *arguments, stdin=stdin)

    def get(self, *arguments):
        return json.loads(self.kubectl("get", "--output=json", *arguments))

    def apply(self, *objects, flags=()):
        items = json.dumps({"apiVersion": "v1", "kind": "List", "items": objects})
        self.kubectl("apply", "--server-side", *flags, "--filename=-", stdin=items)

    def kubeconfig(self, namespace, account):
        token = self.kubectl("create", "token", "-n", namespace, account, "--duration=24h")
        template = (HERE / "cluster/etc/kubeconfig.template").read_text()
        return self.write(f"{account}.conf", template.replace("TOKEN", token.strip()))

    def container_pid(self, namespace, pod, container):
        """Waits for the container to run, and returns its PID in the lab's PID namespace."""

        def started():
            status = self.get("pod", "-n", namespace, pod)["status"]
            both = status.get("initContainerStatuses", []) + status.get("containerStatuses", [])
            return status, [s for s in both if s["name"] == container and "running" in s["state"]]

        _, [found] = eventually(started, lambda result: result[1])
        tasks = self.run("node", *CTR, "tasks", "list").splitlines()
        pids = dict(line.split()[:2] for line in tasks)
        return int(pids[found["containerID"].removeprefix("containerd://")])
