"""Starts gputally in a process of its own, forked from one that has done the imports.

Importing takes longer than all else that most tests' commands do. The new process has its own
environment, output, signals and exit status. It cannot show what gputally imports, how much memory
it takes or how Python itself starts and ends: tests of those name the installed program.
"""

import atexit
import multiprocessing
import os
import signal
import subprocess
import sys
import threading
from multiprocessing import connection, forkserver
from unittest import mock

_CONTEXT = multiprocessing.get_context("forkserver")
_CONTEXT.set_forkserver_preload(["tests.support.preloaded"])
# An exit status can be read only once, and each start reads those of all other processes.
_STATUS_LOCK = threading.Lock()
ENVIRONMENT_LOCK = threading.RLock()
# Python or a library reads these once, as it is loaded.
_READ_AT_START = ("PYTHON", "LD_", "LC_", "LANG", "TZ", "TERMINAL_WIDTH", "FORCE_COLOR", "GRPC_")


def can_fork_with(variables):
    return not any(name.startswith(_READ_AT_START) for name in variables)


def start_parent(environment, root):
    """Libraries note KUBECONFIG as they are loaded, so the parent gets a safe environment too.

    The caller holds `ENVIRONMENT_LOCK`, since this process has that environment meanwhile.
    """
    own = {"PYTHONPATH": str(root), "GRPC_ENABLE_FORK_SUPPORT": "0"}
    with mock.patch.dict(os.environ, environment | own, clear=True):
        forkserver.ensure_running()


class Forked:
    """Offers the part of `subprocess.Popen` that tests use. Its output goes to two paths."""

    def __init__(self, command, stdout, stderr, env, cwd):
        self.args = command
        self._process = _CONTEXT.Process(target=_run, args=(command, stdout, stderr, env, cwd))
        self._process.daemon = True  # If pytest is interrupted, it then ends this process too.
        with _STATUS_LOCK:
            self._process.start()
        self.pid = self._process.pid

    @property
    def returncode(self):
        with _STATUS_LOCK:
            return self._process.exitcode

    def poll(self):
        return self.returncode

    def wait(self, timeout=None):
        if self.returncode is None:
            connection.wait([self._process.sentinel], timeout)
        if self.returncode is None:
            raise subprocess.TimeoutExpired(self.args, timeout)
        return self.returncode

    def send_signal(self, number):
        if self.poll() is None:
            os.kill(self.pid, number)

    def terminate(self):
        self._process.terminate()

    def kill(self):
        self._process.kill()


def _run(command, stdout, stderr, env, cwd):
    from gputally.cli.main import main

    for descriptor, path in ((1, stdout), (2, stderr)):
        opened = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_APPEND)
        os.dup2(opened, descriptor)
        os.close(opened)
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    sys.argv = command
    try:
        main()
    except SystemExit as end:
        if not isinstance(end.code, str):
            raise
        print(end.code, file=sys.stderr)
        sys.exit(1)
    finally:
        atexit._run_exitfuncs()  # multiprocessing skips them, and one of them drains the log.
        sys.stderr = sys.__stderr__
