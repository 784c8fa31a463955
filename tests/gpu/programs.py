"""The programs that the tier runs: nvidia-smi, the exporter and the loads."""

import http.client
import json
import os
import re
import select
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from tests.gpu.observation import Snapshot

# Without persistence mode, a program's first call to the driver initialises every card.
PATIENCE_SECONDS = 120

_GPUTALLY = (sys.executable, "-m", "gputally")


class ExporterError(Exception):
    pass


def _environment(**extra):
    """The host's own gputally settings and cluster stay out of the run."""
    foreign = ("GPUTALLY_", "KUBERNETES_")
    kept = {name: value for name, value in os.environ.items() if not name.startswith(foreign)}
    return kept | {"KUBECONFIG": os.devnull, "LC_ALL": "C"} | extra


def _run(command):
    """Returns the exit status and all the output, since an error's text is evidence too."""
    try:
        done = subprocess.run(
            list(map(str, command)),
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            errors="replace",
            env=_environment(),
            timeout=PATIENCE_SECONDS,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        return 1, str(error)
    return done.returncode, done.stdout


def nvidia_smi(*arguments):
    return _run(["nvidia-smi", *arguments])[1]


def snapshot(index):
    query, links = nvidia_smi("-q", "-i", index), nvidia_smi("nvlink", "-s", "-i", index)
    if "Link 0" not in links:
        return Snapshot(query, links)
    errors = nvidia_smi("nvlink", "-e", "-i", index)
    return Snapshot(query, links, errors, nvidia_smi("nvlink", "-gt", "d", "-i", index))


def capture(path, flags):
    """Returns what went wrong, or an empty text."""
    path.unlink(missing_ok=True)
    status, output = _run([*_GPUTALLY, "capture", "--out", path, *flags])
    if down := re.search("nvml is down.*", output):
        return down[0]
    last_line = output.strip().rpartition("\n")[2]
    return f"exit status {status}: {last_line}" if status else ""


def _stop(process):
    process.terminate()
    try:
        process.wait(20)
    except subprocess.TimeoutExpired:
        process.kill()


@contextmanager
def running_load(load, device):
    """Yields a function that returns the load with its PID, and its problem if it has one."""
    script = Path(__file__).with_name("load.py")
    command = [sys.executable, "-I", script, str(load.memory_mib), str(load.busy_ratio)]
    process = subprocess.Popen(
        command,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
        env=_environment(CUDA_VISIBLE_DEVICES=device),
    )

    def next_problem():
        line = process.stdout.readline()
        return json.loads(line)["problem"] if line else f"it ended with status {process.wait()}"

    def state():
        nonlocal problem
        if not problem and process.poll() is not None:
            problem = next_problem()
        return replace(load, pid=process.pid, problem=problem)

    try:
        answered = select.select([process.stdout], [], [], PATIENCE_SECONDS)[0]
        problem = next_problem() if answered else "the CUDA driver did not answer"
        yield state
    finally:
        # A process that is killed in a kernel can leave an Xid, so it is first asked to end.
        process.stdin.close()
        with suppress(subprocess.TimeoutExpired):
            process.wait(10)
        _stop(process)
        process.stdout.close()


class ExporterProcess:
    def __init__(self, log_path, interval, flags):
        self.interval = interval
        self._log_path = log_path
        self._taken_at = 0
        options = ["--listen", "127.0.0.1:0", "--interval", str(interval), "--per-process"]
        with log_path.open("w") as log:
            self._process = subprocess.Popen(
                [*_GPUTALLY, "exporter", *options, *map(str, flags)],
                stdout=log,
                stderr=log,
                env=_environment(),
            )

    def close(self):
        _stop(self._process)

    def next_collection(self):
        """Waits for a collection with cards that is newer than the last one returned."""
        deadline, report = time.monotonic() + PATIENCE_SECONDS, {}
        time.sleep(min(self.interval, max(0, self._taken_at + self.interval + 0.2 - time.time())))
        while time.monotonic() < deadline and self._process.poll() is None:
            report = json.loads(self._get("/api/v1/node") or "{}")
            fresh = report.get("cards") and report["taken_at"] > self._taken_at
            if fresh and (metrics := self._get("/metrics")):
                self._taken_at = report["taken_at"]
                return metrics, report
            time.sleep(0.25)
        down = [source["message"] for source in report.get("sources", ()) if not source["up"]]
        raise ExporterError("; ".join(down) or self._log_path.read_text()[-1000:])

    def _get(self, path):
        announced = re.search(r"http://127.0.0.1:(\d+)", self._log_path.read_text())
        if not announced:
            return ""
        connection = http.client.HTTPConnection("127.0.0.1", int(announced[1]), timeout=30)
        try:
            connection.request("GET", path)
            reply = connection.getresponse()
            return reply.read().decode() if reply.status == 200 else ""
        except (OSError, http.client.HTTPException):
            return ""
        finally:
            connection.close()

    def usage(self):
        """The CPU seconds and resident bytes of the exporter and its worker together.

        Only /proc/PID/stat is read, because sandboxed kernels lack the more exact files.
        """
        ticks = pages = 0
        for path in Path("/proc").glob("[0-9]*/stat"):
            with suppress(OSError, IndexError):
                fields = path.read_text(errors="replace").rpartition(")")[2].split()
                if str(self._process.pid) in (path.parent.name, fields[1]):
                    ticks += sum(map(int, fields[11:15]))
                    pages += int(fields[21])
        return ticks / os.sysconf("SC_CLK_TCK"), pages * os.sysconf("SC_PAGE_SIZE")
