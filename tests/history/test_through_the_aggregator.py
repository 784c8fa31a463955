"""`report --server` and `statement --server`, on the demo's week."""

import json

import pytest

from tests.support.asking import answer, call
from tests.support.fixtures import FIXTURES
from tests.support.objects import node, write_dump

DEMO_CONFIG = FIXTURES / "config/demo.yaml"


def first_day(week):
    return "--since", week.iso("0d"), "--until", week.iso("1d")


@pytest.mark.parametrize("output", ["table", "csv", "json"])
def test_a_report_is_the_same_as_from_prometheus(week, output):
    flags = (*first_day(week), "--timezone", "Asia/Shanghai", "--by", "team,pool", "-o", output)
    flags += ("--where", "team=vision", "--where", "team=assistant")
    through = call("report", "--server", week.url, *flags)
    direct = call("report", "--prometheus", week.prometheus_url, "--config", DEMO_CONFIG, *flags)
    assert (through.returncode, through.stdout) == (0, direct.stdout)
    assert all(team in through.stdout for team in ("vision", "assistant"))


def test_a_statement_has_a_reports_hours_and_a_gap_sets_the_status(week):
    month = ("--month", week.iso("1d")[:7], "--where", "team=vision")
    found = answer("statement", "--server", week.url, *month)
    period = ("--since", found["since"], "--until", found["until"], *month[2:])
    [row] = answer("report", "--prometheus", week.prometheus_url, "--by=team", *period)["rows"]
    assert found["total"]["gpu_hours"] == pytest.approx(row["allocated_gpu_hours"])
    gap = ("--since", week.iso("2d"), "--until", week.iso("2d5h"))
    result = call("report", "--server", week.url, *gap, "-o", "json")
    assert (result.returncode, json.loads(result.stdout)["coverage"]) == (3, {"": 2 / 5})


def test_a_prometheus_that_is_named_comes_before_a_server_in_the_environment(week, tmp_path):
    (config := tmp_path / "config.yaml").write_text(
        f"version: 1\nprometheus: {{url: '{week.prometheus_url}'}}"
    )
    for flags, variables in (
        (("--config", config), {}),
        (("--prometheus", week.prometheus_url), {}),
        ((), {"GPUTALLY_PROMETHEUS": week.prometheus_url}),
        ((), {"GPUTALLY_SERVER": week.url}),
        (("--server", week.url), {"GPUTALLY_PROMETHEUS": "not a URL"}),
    ):
        variables = {"GPUTALLY_SERVER": "not a URL"} | variables
        result = call("report", *first_day(week), *flags, **variables)
        assert (result.returncode, "t4-batch" in result.stdout) == (0, True), result.stderr


def test_wrong_usage_is_told_from_an_error(week):
    for flags, said in (
        (("--tenant", "one"), "give --server or --tenant, not both"),
        (("--by", "taem", *first_day(week)), "there is no dimension taem"),
    ):
        result = call("report", "--server", week.url, *flags)
        assert (result.returncode, said in result.stderr) == (2, True), result.stderr
    for path in ("report?since=soon", "report?where=team=a&where=", "statement?spread=perhaps"):
        assert week.server.get(f"/api/v1/{path}").status == 400


def test_an_aggregator_with_no_prometheus_says_what_to_set(serve, tmp_path):
    server = serve("aggregator", "--from", write_dump(tmp_path / "dump.json", node()))
    server.json("/api/v1/pools")
    result = call("report", "--server", server.url)
    assert (result.returncode, "set prometheus.url" in result.stderr) == (1, True)
