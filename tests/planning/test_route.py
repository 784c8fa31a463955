"""The aggregator's route, which `--server` asks."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from gputally.aggregator import plans
from gputally.cli.plan import manifests_in
from gputally.cli.sources import DataSource
from gputally.model.plan import Changes
from gputally.planning.planner import PlanTooSlowError
from tests.planning.test_submit import CLUSTER, manifest
from tests.support.asking import answer, call
from tests.support.commands import Server
from tests.support.objects import pod, write_dump
from tests.support.scrapes import until


@pytest.fixture(scope="module")
def dump(tmp_path_factory):
    path = tmp_path_factory.mktemp("plans") / "dump.json"
    return write_dump(path, *CLUSTER, pod("other", 8, "n2"), pod("job", 8, "", "Pending"))


def test_the_server_gives_the_plan_that_the_dump_does_and_refuses_what_it_must(dump, tmp_path):
    work = tmp_path / "work.json"
    work.write_text(json.dumps(manifest("PyTorchJob", 2)))
    flags = ("--remove", "ml/holder", "--add-node", "n1:2", "--drain", "n2", "--submit", work)
    server = Server(["aggregator", "--from", dump], tmp_path / "server.log")
    try:
        until(lambda: server.get("/readyz").status == 200)
        found = answer("plan", "--server", server.url, *flags)
        assert found == answer("plan", "--from", dump, *flags)
        assert [row["name"] for row in found["starts"]] == ["new", "job"]
        assert "no node n9" in call("plan", "--server", server.url, "--drain", "n9").stderr
        statuses = {"remove=ml/absent": 404, "drain=n9": 400, "drian=n1": 400, "submit=%5B": 400}
        assert {query: server.get(f"/api/v1/plan?{query}").status for query in statuses} == statuses
        with ThreadPoolExecutor(12) as callers:
            replies = list(callers.map(server.get, ["/api/v1/plan?add_node=n1:1000"] * 12))
        assert {reply.status for reply in replies} == {200, 429}
        assert server.get("/api/v1/plan").json()["items"][0]["still_waiting"][0]["name"] == "job"
    finally:
        server.stop()
    assert "Traceback" not in server.log


def test_a_plan_that_passes_its_time_limit_is_stopped(dump):
    planner = DataSource(None, dump, None, None, None, None).planner()
    assert planner.plan(Changes(), plans.MOST_SECONDS * 100).still_waiting
    with pytest.raises(PlanTooSlowError, match="--from or --kubeconfig"):
        planner.plan(Changes(), seconds=-1)


def test_a_manifests_variables_and_commands_are_not_sent(tmp_path):
    work = manifest("Job", 1)
    secrets = {"env": [{"name": "TOKEN", "value": "hush"}], "args": ["--password=hush"]}
    work["spec"]["template"]["spec"]["containers"][0] |= secrets
    secret = {"apiVersion": "v1", "kind": "Secret", "stringData": {"token": "hush"}}
    (tmp_path / "work.json").write_text(json.dumps([secret, work]))
    sent = manifests_in(tmp_path / "work.json", None)
    assert "nvidia.com/gpu" in sent
    assert "hush" not in sent
