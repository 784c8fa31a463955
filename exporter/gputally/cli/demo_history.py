"""The demo's Prometheus: it holds the simulated week, and goes on to scrape the live demo."""

import socket
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import msgspec
import urllib3
import yaml
from msgspec import Struct

from gputally.config.files import load_versioned
from gputally.config.settings import Config
from gputally.model.errors import UserError
from gputally.sim.fixture import Fixture
from gputally.sim.machine import shipped
from gputally.sim.week import rules
from gputally.sim.week.cycles import SETTLING_SECONDS
from gputally.sim.week.playing import (
    AGGREGATOR_INSTANCE,
    AGGREGATOR_JOB,
    EXPORTER_JOB,
    play,
    sample_times,
)
from gputally.sim.week.script import SAMPLE_SECONDS, WEEK_SECONDS, WEEK_VERSION, WeekScript
from gputally.sim.week.series import Series, with_staleness
from gputally.sim.week.timestamps import Timestamps
from gputally.sim.week.tsdb import write_block

_START_SECONDS = 120
_POLL_SECONDS = 0.05


class StoppedError(Exception):
    """The user stopped the demo before it had started."""


class DemoHistory(Struct, frozen=True):
    url: str
    start: int  # This is the Unix time at which the week starts.
    timestamps: Timestamps  # With these, the live objects are as old as the week says.


class _RangeSeries(Struct, frozen=True):
    metric: dict[str, str]
    values: list[tuple[float, str]]


class _RangeData(Struct, frozen=True):
    result: list[_RangeSeries]


class _RangeReply(Struct, frozen=True):
    data: _RangeData


@contextmanager
def demo_history(
    program: str,
    live: Fixture,
    config: Config,
    aggregator: str,
    exporters: Mapping[str, str],
    stop: threading.Event,
) -> Iterator[DemoHistory]:
    """`aggregator` and `exporters`, which is by node, are the URLs to scrape."""

    def check() -> None:
        if stop.is_set():
            raise StoppedError

    week = load_versioned(shipped("demo-week.yaml"), WeekScript, WEEK_VERSION)
    # A report ends a minute ago, so this makes the first `--since 7d` start with the week.
    start = int(time.time()) // 60 * 60 - 60 - WEEK_SECONDS
    times, groups = sample_times(week, start), rules.rule_groups(config)
    with tempfile.TemporaryDirectory(prefix="gputally-history-") as name:
        directory = Path(name)

        def store(series: Series) -> None:
            end = start + WEEK_SECONDS
            marked = {
                labels: [*with_staleness(runs, times, end)] for labels, runs in series.items()
            }
            write_block(directory / "data", marked)

        # A program that cannot start is then reported before the user has waited for the week.
        with _prometheus(program, directory, {}, check):
            series = play(live, week, config, start, check)
        series |= rules.copied(series)
        for stage in rules.stages(groups):
            store(series)
            with _prometheus(program, directory, {}, check) as url:
                series |= rules.evaluated(stage, partial(_over_week, url, start), times)
        store(series)
        (directory / "rules.yaml").write_bytes(msgspec.json.encode({"groups": groups}))
        with _prometheus(program, directory, _live_settings(aggregator, exporters), check) as url:
            yield DemoHistory(url, start, Timestamps(week, start - SETTLING_SECONDS, WEEK_SECONDS))


def _live_settings(aggregator: str, exporters: Mapping[str, str]) -> dict[str, Any]:
    def job(name: str, urls: Mapping[str, str]) -> dict[str, Any]:
        targets = [
            {"targets": [url.removeprefix("http://")], "labels": {"instance": instance}}
            for instance, url in urls.items()
        ]
        return {"job_name": name, "honor_labels": True, "static_configs": targets}

    return {
        "global": {"scrape_interval": "5s", "evaluation_interval": "10s"},
        "rule_files": ["rules.yaml"],
        "scrape_configs": [
            job(EXPORTER_JOB, exporters),
            job(AGGREGATOR_JOB, {AGGREGATOR_INSTANCE: aggregator}),
        ],
    }


@contextmanager
def _prometheus(
    program: str, directory: Path, settings: Mapping[str, Any], check: Callable[[], None]
) -> Iterator[str]:
    (directory / "prometheus.yaml").write_text(yaml.safe_dump(settings), encoding="utf-8")
    log_path = directory / "prometheus.log"
    # Before 2.40, Prometheus does not say which port it was given if it is left to choose.
    with socket.create_server(("127.0.0.1", 0)) as unused:
        address = f"127.0.0.1:{unused.getsockname()[1]}"
    command = [
        program,
        f"--config.file={directory}/prometheus.yaml",
        f"--storage.tsdb.path={directory}/data",
        "--storage.tsdb.retention.time=30d",
        f"--web.listen-address={address}",
    ]
    try:
        with log_path.open("w") as log:
            process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=log, stderr=log)
    except OSError as error:
        raise _cannot_start(program, str(error.strerror)) from None
    try:
        deadline = time.monotonic() + _START_SECONDS
        while True:
            ended = process.poll() is not None
            said = log_path.read_text(errors="replace")
            check()
            if "Server is ready" in said:
                break
            if ended or time.monotonic() > deadline:
                raise _cannot_start(program, said.strip().rpartition("\n")[2] or "it said nothing")
            time.sleep(_POLL_SECONDS)
        yield f"http://{address}"
    finally:
        process.kill()  # Its data is about to be rewritten or deleted, so it has nothing to save.
        process.wait()


def _cannot_start(program: str, cause: str) -> UserError:
    return UserError(f"{program} did not start: {cause}. --no-history runs the demo without it")


def _over_week(
    url: str, start: int, expr: str
) -> list[tuple[dict[str, str], list[tuple[float, str]]]]:
    period = {"start": start, "end": start + WEEK_SECONDS, "step": SAMPLE_SECONDS}
    fields = {"query": expr} | {name: str(value) for name, value in period.items()}
    try:
        reply = urllib3.request("GET", f"{url}/api/v1/query_range", fields=fields, timeout=150)
        found = msgspec.json.decode(reply.data, type=_RangeReply).data.result
    except (urllib3.exceptions.HTTPError, msgspec.DecodeError) as error:
        raise UserError(f"Prometheus could not evaluate the week's rules: {error}") from None
    return [(series.metric, series.values) for series in found]
