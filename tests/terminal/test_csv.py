"""In CSV, what is not known is an empty cell, and what is known is exact."""

import csv
import json

import msgspec
import pytest

from gputally.cli import report
from gputally.history.report import Report
from gputally.model.fleet import ALLOCATED_STATES
from tests.support.objects import node, pod, write_dump


@pytest.mark.parametrize("command", ["pools", "queues", "top"])
def test_idle_gpus_are_empty_where_no_exporter_was_read(ask, tmp_path, command):
    dump = write_dump(tmp_path / "dump.json", node(gpus=1), pod("train"))
    [row] = csv.DictReader(ask(command, "--from", dump, "-o", "csv").stdout.splitlines())
    assert (row["idle_gpus"], row["active_gpus"]) == ("", "")
    assert (row["unmeasured_gpus"], row["unhealthy_gpus"]) == ("1.0", "0.0")


def test_a_reports_unmeasured_idle_hours_are_empty_and_a_small_cost_is_exact(capsys):
    row = {
        "cluster": "east",
        "labels": {"namespace": "ml"},
        "gpu_hours": dict.fromkeys(ALLOCATED_STATES, 0) | {"unmeasured": 2},
        "allocated_gpu_hours": 2,
        "cost": 0.0004,
        "priced_gpu_hours": 2,
        "capacity_priced": False,
        **dict.fromkeys(("busy_gpu_hours", "measured_gpu_hours", "energy_kwh", "capacity_cost")),
    }
    saved = {
        "since": "2026-03-01T00:00:00Z",
        "until": "2026-03-02T00:00:00Z",
        "timezone": "UTC",
        "by": "namespace",
        "filters": {},
        "currency": "EUR",
        "simulated": True,
        "coverage": {"east": 1},
        "rows": [row],
        **{key: [] for key in ("gaps", "warnings", "notes", "totals", "timelines")},
    }
    report.show(msgspec.json.decode(json.dumps(saved), type=Report), "csv")
    [line] = csv.DictReader(capsys.readouterr().out.splitlines())
    assert (line["idle_gpu_hours"], line["active_gpu_hours"]) == ("", "")
    assert (line["unmeasured_gpu_hours"], line["cost"]) == ("2.0", "0.0004")


@pytest.mark.parametrize("output", ["csv", "json"])
def test_control_characters_are_spelt_out_for_a_terminal_only(terminal, ask, tmp_path, output):
    name = "n\x1b[2J\x9b2J\u202e1"
    dump = write_dump(tmp_path / "dump.json", node(name, gpus=1))
    shown = terminal("top", "--from", dump, "-o", output)
    assert shown.status() == 0
    assert r"n\u001b[2J\u009b2J\u202e1" in shown.output
    assert not set("\x1b\x9b\u202e") & set(shown.output)
    assert "\x9b2J\u202e1" in ask("top", "--from", dump, "-o", output).stdout
