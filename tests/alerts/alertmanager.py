"""A real Alertmanager on loopback, whose receivers all post to a webhook of the test's own."""

import json
import os
import re
import shutil
import subprocess
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
import urllib3
import yaml

from tests.support.scrapes import until
from tests.support.tiers import CACHE, program


def _command():
    """Debian's build reads its templates from a fixed path. A private mount puts them there."""
    binary, templates = program("prometheus-alertmanager"), "usr/share/prometheus/alertmanager"
    if Path("/", templates, "default.tmpl").exists():
        return [binary]
    mount = (
        f'mount -t tmpfs none /usr/share && mkdir -p /{templates} && cp "$0"/*.tmpl /{templates}'
    )
    private = ["unshare", "--map-root-user", "--mount", "sh", "-c", f'{mount} && exec "$@"']
    private.append(CACHE / "deb" / templates)
    if not shutil.which("unshare") or subprocess.run([*private, "true"]).returncode:
        reason = "Alertmanager needs user namespaces, or its Debian package installed"
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
    return [*private, binary]


@contextmanager
def _webhook(received):
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            received.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(200)
            self.end_headers()

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


class Alertmanager:
    def __init__(self, address, received):
        self.address, self._received, self._markers = address, received, 0

    def post(self, alerts):
        body = [{"labels": labels} for labels in alerts]
        reply = urllib3.request("POST", f"http://{self.address}/api/v2/alerts", json=body)
        assert reply.status == 200, reply.data

    def notifications(self):
        """Returns all that it has sent once an alert raised now has waited its turn."""
        self._markers += 1
        marker = {"alertname": "GputallyMarker", "cluster": f"marker-{self._markers}"}
        self.post([marker])
        until(
            lambda: any(notification["commonLabels"] == marker for notification in self._received)
        )
        return [e for e in self._received if e["commonLabels"].get("alertname") != "GputallyMarker"]


@contextmanager
def alertmanager(directory, generated):
    """Runs the generated text with its receivers filled in, and its waits cut to seconds."""
    command, received = _command(), []
    path, log_path = directory / "alertmanager.filled.yaml", directory / "alertmanager.log"
    with _webhook(received) as url, log_path.open("w") as log:
        config = yaml.safe_load(generated)
        config["route"]["routes"][0] |= {"group_wait": "2s", "group_interval": "1s"}
        for receiver in config["receivers"]:
            receiver["webhook_configs"] = [{"url": url}]
        path.write_text(yaml.safe_dump(config))
        flags = [f"--config.file={path}", f"--storage.path={directory}/alertmanager"]
        flags += ["--web.listen-address=127.0.0.1:0", "--cluster.listen-address="]
        process = subprocess.Popen([*command, *flags], stdout=log, stderr=log)

        def listening():
            assert process.poll() is None, log_path.read_text()
            return re.search(r'msg="Listening on" address=(\S+)', log_path.read_text())

        try:
            yield Alertmanager(until(listening)[1], received)
        finally:
            process.kill()
            process.wait()
