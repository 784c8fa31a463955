"""A private etcd, kube-apiserver and kube-scheduler on loopback, with no kubelet or controller."""

import base64
import contextlib
import http.client
import json
import re
import secrets
import socket
import ssl
import subprocess
import tempfile
import time
from pathlib import Path

import trustme

from tests.support.tiers import CACHE

PROGRAMS = CACHE / "kubernetes/bin"
HOST = "127.0.0.1"
FEATURES = "--feature-gates=DRADeviceTaints=true"
# These need controllers that do not run here, or would forbid a priority without a class.
UNUSED_ADMISSION = "ServiceAccount,TaintNodesByCondition,StorageObjectInUseProtection,Priority"
HANDLED = re.compile(
    r'scheduler_event_handling_duration_seconds_count\{event="(?:.*/)?(\w+)"\} (\S+)'
)


class Refused(Exception):
    """A server answered with an error."""


def installed():
    return all((PROGRAMS / name).exists() for name in ("etcd", "kube-apiserver", "kube-scheduler"))


def until(condition, what, seconds=60):
    """The condition's first true value. It is asked often at first, since most waits are short."""
    deadline, pause = time.monotonic() + seconds, 0.002
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {seconds} s for {what}")
        time.sleep(pause)
        pause = min(pause * 1.5, 0.1)
    return value


class Client:
    """One connection that stays open, since a handshake costs more than a request."""

    def __init__(self, port, tls=None, token=None):
        self.headers = {"Authorization": f"Bearer {token}"} if token else {}
        if tls:
            self.connection = http.client.HTTPSConnection(HOST, port, timeout=60, context=tls)
        else:
            self.connection = http.client.HTTPConnection(HOST, port, timeout=60)

    def text(self, method, path, body=None):
        media = "application/merge-patch+json" if method == "PATCH" else "application/json"
        payload = None if body is None else json.dumps(body).encode()
        try:
            self.connection.request(method, path, payload, self.headers | {"Content-Type": media})
            response = self.connection.getresponse()
            text = response.read().decode()
        except OSError:
            self.connection.close()
            raise
        if response.status >= 300:
            raise Refused(f"{method} {path}: {response.status} {text}")
        return text

    def __call__(self, method, path, body=None):
        return json.loads(self.text(method, path, body))


class ControlPlane:
    def __init__(self, folder, cleanup):
        self.folder, self.cleanup = folder, cleanup
        etcd_port, peer_port, api_port, scheduler_port = _free_ports(4)
        token = secrets.token_hex(16)
        tls = self._write_credentials(token, api_port)
        self.etcd = Client(etcd_port)
        self.api = Client(api_port, tls, token)
        self.scheduler = Client(scheduler_port, tls)
        for client in (self.etcd, self.api, self.scheduler):
            cleanup.callback(client.connection.close)
        etcd_url, peer_url = f"http://{HOST}:{etcd_port}", f"http://{HOST}:{peer_port}"
        serving = [
            f"--bind-address={HOST}",
            "--tls-cert-file=tls.crt",
            "--tls-private-key-file=tls.key",
            FEATURES,
        ]
        self._start(
            "etcd",
            lambda: self.etcd.text("GET", "/health"),
            "--data-dir=etcd",
            "--unsafe-no-fsync",
            "--heartbeat-interval=20",
            "--election-timeout=100",
            f"--listen-client-urls={etcd_url}",
            f"--advertise-client-urls={etcd_url}",
            f"--listen-peer-urls={peer_url}",
            f"--initial-advertise-peer-urls={peer_url}",
            f"--initial-cluster=default={peer_url}",
        )
        self._start(
            "kube-apiserver",
            lambda: self.api.text("GET", "/readyz"),
            *serving,
            f"--secure-port={api_port}",
            f"--etcd-servers={etcd_url}",
            f"--advertise-address={HOST}",
            "--endpoint-reconciler-type=none",
            "--service-cluster-ip-range=10.96.0.0/24",
            "--token-auth-file=tokens.csv",
            "--anonymous-auth=false",
            "--service-account-issuer=https://kubernetes.default.svc",
            "--service-account-key-file=tls.key",
            "--service-account-signing-key-file=tls.key",
            "--enable-priority-and-fairness=false",
            f"--disable-admission-plugins={UNUSED_ADMISSION}",
            "--runtime-config=resource.k8s.io/v1alpha3=true",
        )
        self._start(
            "kube-scheduler",
            lambda: self.scheduler.text("GET", "/readyz"),
            *serving,
            f"--secure-port={scheduler_port}",
            "--config=scheduler.json",
            "--authorization-always-allow-paths=/readyz,/metrics",
        )

    def erase(self, key, prefix=False):
        """Removes objects from etcd, which no finalizer or grace period can delay."""
        bounds = {"key": f"/registry/{key}"}
        if prefix:
            bounds = {"key": f"/registry/{key}/", "range_end": f"/registry/{key}0"}
        encoded = {name: base64.b64encode(text.encode()).decode() for name, text in bounds.items()}
        self.etcd("POST", "/v3/kv/deleterange", encoded)

    def events_handled(self):
        """How many changes of each type, such as NodeAdd, the scheduler has taken in."""
        metrics = self.scheduler.text("GET", "/metrics")
        return {event: int(float(count)) for event, count in HANDLED.findall(metrics)}

    def _write_credentials(self, token, api_port):
        authority = trustme.CA()
        certificate = authority.issue_cert(HOST)
        authority.cert_pem.write_to_path(self.folder / "ca.crt")
        certificate.cert_chain_pems[0].write_to_path(self.folder / "tls.crt")
        certificate.private_key_pem.write_to_path(self.folder / "tls.key")
        (self.folder / "tokens.csv").write_text(f"{token},tests,tests,system:masters\n")
        server = {"server": f"https://{HOST}:{api_port}", "certificate-authority": "ca.crt"}
        kubeconfig = {
            "apiVersion": "v1",
            "kind": "Config",
            "clusters": [{"name": "tests", "cluster": server}],
            "users": [{"name": "tests", "user": {"token": token}}],
            "contexts": [{"name": "tests", "context": {"cluster": "tests", "user": "tests"}}],
            "current-context": "tests",
        }
        scheduler = {
            "apiVersion": "kubescheduler.config.k8s.io/v1",
            "kind": "KubeSchedulerConfiguration",
            "leaderElection": {"leaderElect": False},
            "clientConnection": {"kubeconfig": "kubeconfig", "qps": 5000, "burst": 5000},
            "parallelism": 1,
        }
        (self.folder / "kubeconfig").write_text(json.dumps(kubeconfig))
        (self.folder / "scheduler.json").write_text(json.dumps(scheduler))
        return ssl.create_default_context(cafile=self.folder / "ca.crt")

    def _start(self, name, ask_ready, *flags):
        log = self.folder / f"{name}.log"
        with log.open("w") as output:
            # With an empty environment it finds no other cluster and no proxy.
            process = subprocess.Popen(
                [PROGRAMS / name, *flags],
                cwd=self.folder,
                env={"GOGC": "300"},
                stdout=output,
                stderr=output,
            )
        self.cleanup.callback(process.wait)
        self.cleanup.callback(process.kill)

        def ready():
            if process.poll() is not None:
                raise RuntimeError(f"{name} ended:\n{log.read_text()[-3000:]}")
            try:
                return ask_ready()
            except (OSError, Refused):
                return False

        until(ready, f"{name} to be ready", seconds=180)


@contextlib.contextmanager
def control_plane():
    with contextlib.ExitStack() as cleanup:
        folder = cleanup.enter_context(tempfile.TemporaryDirectory(prefix="gputally-scheduler-"))
        yield ControlPlane(Path(folder), cleanup)


def _free_ports(count):
    with contextlib.ExitStack() as held:
        listeners = [held.enter_context(socket.create_server((HOST, 0))) for _ in range(count)]
        return [listener.getsockname()[1] for listener in listeners]
