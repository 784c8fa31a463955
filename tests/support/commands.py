"""Runs gputally as a user would."""

import json
import os
import re
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import urllib3

from tests.support import forking
from tests.support.scrapes import Scrape, until
from tests.support.tiers import ROOT

GPUTALLY = str(Path(sys.executable).with_name("gputally"))
FORKED = None  # In place of a program, this saves gputally's imports: see `forking.py`.


def environment(**extra):
    """The result has no way to the machine's own cluster or proxy."""
    foreign = ("GPUTALLY_", "KUBERNETES_", "HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY")
    foreign += ("PYTHONDONTWRITEBYTECODE",)  # hundreds of starts would each compile the source
    with forking.ENVIRONMENT_LOCK:
        kept = {
            key: text for key, text in os.environ.items() if not key.upper().startswith(foreign)
        }
    return kept | {"KUBECONFIG": os.devnull, "COLUMNS": "80", "SIMULATED_NVML_TRACE": "1"} | extra


def _start(program, arguments, stdout, stderr, cwd, env):
    command = [str(program or GPUTALLY), *map(str, arguments)]
    with stdout.open("a") as out, stderr.open("a") as err:
        if program is not FORKED or not forking.can_fork_with(env):
            return subprocess.Popen(
                command, stdout=out, stderr=err, env=environment(**env), cwd=cwd
            )
    with forking.ENVIRONMENT_LOCK:
        forking.start_parent(environment(), ROOT)
    variables = {name: os.fspath(value) for name, value in environment(**env).items()}
    return forking.Forked(command, stdout, stderr, variables, cwd)


def run(*arguments, **env):
    with tempfile.TemporaryDirectory() as folder:
        out, err = Path(folder, "out"), Path(folder, "err")
        process = _start(FORKED, arguments, out, err, Path.cwd(), env)
        try:
            status = process.wait()
        finally:
            process.kill()
        result = subprocess.CompletedProcess(process.args, status, out.read_text(), err.read_text())
    assert "Traceback" not in result.stderr
    return result


def rows(*arguments):
    """Returns the JSON output of `queues` or `pools`, by name."""
    result = run(*arguments, "-o", "json")
    assert result.returncode == 0, result.stderr
    return {row["name"]: row for row in json.loads(result.stdout)}


def children(parent):
    found = []
    for task in Path(f"/proc/{parent}/task").iterdir():
        with suppress(FileNotFoundError, ProcessLookupError):  # a thread that has just ended
            found += map(int, (task / "children").read_text().split())
    return found


class Server:
    """A running exporter, aggregator or demo."""

    def __init__(self, arguments, log_path, program=GPUTALLY, **env):
        self._log_path = log_path
        log_path.write_text("")
        arguments = [*arguments, "--listen", "127.0.0.1:0"]
        self.process = _start(program, arguments, log_path, log_path, log_path.parent, env)
        self._url = None

    @property
    def url(self):
        def announced():
            assert self.process.poll() is None, self.log
            return re.search(r"(?:serving.* on|Console) +(https?://127.0.0.1:\d+)", self.log)

        self._url = self._url or until(announced)[1]
        return self._url

    @property
    def log(self):
        return self._log_path.read_text()

    def get(self, path, **headers):
        headers = {name.replace("_", "-"): value for name, value in headers.items()}
        return urllib3.request(
            "GET", self.url + path, headers=headers, decode_content=False, retries=False, timeout=30
        )

    def json(self, path):
        return until(lambda: self.get(path), lambda reply: reply.status == 200).json()

    def items(self, collection):
        return {row["name"]: row for row in self.json(f"/api/v1/{collection}")["items"]}

    def scrape(self):
        return Scrape(self.get("/metrics").data.decode())

    def until(self, holds):
        return until(self.scrape, holds)

    def after(self, cycles):
        """Returns a scrape taken that many collections from now."""
        seen = set()

        def counted(scrape):
            seen.add(scrape.value("snapshot_timestamp_seconds"))
            return len(seen - {None}) > cycles

        return self.until(counted)

    def settled(self):
        """Scrapes once every source is up and the readings that need two cycles are there."""
        self.until(lambda scrape: scrape.value("source_up", source="nvml"))
        return self.after(2)

    def children(self):
        return children(self.process.pid)

    def stop(self):
        self.process.terminate()
        try:
            return self.process.wait(30)
        finally:
            self.process.kill()
