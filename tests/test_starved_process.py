"""Commands whose output is closed, full or unread, or whose memory is limited."""

import fcntl
import os
import re
import signal
import subprocess

import pytest
import urllib3

from tests.support.commands import GPUTALLY, environment
from tests.support.fixtures import FIXTURES
from tests.support.objects import node, pod, write_dump
from tests.support.scrapes import Scrape, until

NODE = FIXTURES / "whole-cards.yaml"


@pytest.fixture
def shell(tmp_path):
    write_dump(tmp_path / "dump.json", node(), pod("train"))

    def run(line, **env):
        result = subprocess.run(
            ["bash", "-c", line.replace("gputally", GPUTALLY)],
            capture_output=True,
            text=True,
            cwd=tmp_path,
            env=environment(NODE=str(NODE), **env),
        )
        assert "Traceback" not in result.stderr
        assert "Exception" not in result.stderr
        return result

    return run


@pytest.mark.parametrize(
    ("command", "redirection", "cause"),
    [
        ("--help", ">&-", "it is closed"),
        ("pools --from dump.json", ">&-", "it is closed"),
        ("queues --from dump.json -o csv", ">&-", "it is closed"),
        ("pools --from dump.json", ">/dev/full", "No space left on device"),
        ("why ml/train --from dump.json -o json", ">/dev/full", "No space left on device"),
        ("doctor --fixture $NODE", ">/dev/full", "No space left on device"),
    ],
)
def test_an_answer_that_cannot_be_written_is_an_error(shell, command, redirection, cause):
    result = shell(f"gputally {command} {redirection}")
    assert result.returncode == 1
    assert result.stderr.endswith(f"gputally: cannot write to standard output: {cause}\n")


def test_an_answer_that_is_cut_short_is_an_error_even_without_buffering(shell):
    line = "ulimit -f 1; gputally top --from dump.json -o json > cut.json"
    result = shell(line, PYTHONUNBUFFERED="1", PYTHONDONTWRITEBYTECODE="1")
    assert result.returncode == 1
    assert "cannot write to standard output: File too large" in result.stderr


def test_no_room_for_temporary_files_is_an_error(shell):
    result = shell("ulimit -f 0; gputally doctor --fixture $NODE", PYTHONDONTWRITEBYTECODE="1")
    assert result.returncode == 1
    assert "No usable temporary directory" in result.stderr


def test_warnings_stay_out_of_the_answer_when_standard_error_is_closed(shell):
    expected = shell("gputally idle --from dump.json -o json")
    assert expected.stderr
    assert shell("gputally idle --from dump.json -o json 2>&- <&-").stdout == expected.stdout


def test_a_dump_that_outgrows_the_address_space_is_an_error(shell):
    result = shell("truncate -s 1020M big.json; ulimit -v 1048576; gputally pools --from big.json")
    assert result.returncode == 1
    assert "out of memory" in result.stderr
    assert "limited to 1024 MiB" in result.stderr


def test_the_demo_runs_in_a_gigabyte_of_address_space(serve, tmp_path):
    program = tmp_path / "limited"
    program.write_text(f'#!/bin/sh\nulimit -v 1000000\nexec {GPUTALLY} "$@"\n')
    program.chmod(0o755)
    server = serve("demo", program=program)
    until(lambda: server.items("nodes"))
    server.after(1)
    assert "out of memory" not in server.log


@pytest.mark.parametrize("command", ["exporter", "aggregator"])
def test_a_server_goes_on_and_ends_while_nobody_reads_its_log(tmp_path, command):
    config = tmp_path / "config.yaml"
    config.write_text("version: 1")
    source = ("--fixture", NODE)
    if command == "aggregator":
        source = ("--from", write_dump(tmp_path / "dump.json", node()))
    flags = ("--listen=127.0.0.1:0", "--interval=0.2", "--config", config, *source)
    reader, writer = os.pipe()
    quiet = environment(SIMULATED_NVML_TRACE="")
    with (
        subprocess.Popen([GPUTALLY, command, *flags], stderr=writer, env=quiet) as process,
        os.fdopen(reader) as log,
    ):
        try:
            url = next(found[0] for line in log if (found := re.search(r"http://\S+", line)))
            # Filling the pipe takes a descriptor of our own, as the server's must still block.
            filler = os.open(f"/proc/self/fd/{writer}", os.O_WRONLY | os.O_NONBLOCK)
            for _ in range(fcntl.fcntl(writer, fcntl.F_GETPIPE_SZ)):
                try:
                    os.write(filler, b"\n")
                except BlockingIOError:
                    break
            os.close(filler)

            def config_is_up():
                text = urllib3.request("GET", f"{url}/metrics", timeout=30).data.decode()
                return Scrape(text).value("source_up", source="config")

            for text, up in (("version: [", 0), ("version: 1 ", 1)):  # Each change is logged.
                config.write_text(text)
                until(config_is_up, lambda value, up=up: value == up)
            process.terminate()
            assert process.wait(30) in (0, -signal.SIGTERM)
        finally:
            process.kill()
            os.close(writer)
