"""A tenant learns no more from a plan than from the other routes."""

import json
from urllib.parse import urlencode

import pytest

from tests.planning.test_submit import manifest, pods
from tests.support.walk import get

pytestmark = pytest.mark.xdist_group("tenants")


def plan(console, token="hush-ann", **changes):
    reply = get(f"{console.url}/api/v1/plan?{urlencode(changes)}", token)
    return reply.status, reply.data.decode()


def test_a_tenants_plan_lists_and_names_only_their_own_work(console):
    changes = {"drain": "gpu-1", "add_node": "gpu-2", "quota": "shared=6", "remove": "big"}
    assert "zebra" in plan(console, "hush-root", **changes | {"remove": "ours/big"})[1]
    status, text = plan(console, **changes)
    assert (status, "zebra" in text, "notebook" in text) == (200, False, True)


def test_another_tenants_workload_is_one_that_does_not_exist(console):
    for theirs, absent in (("zebra/zebra-train", "yak/yak-train"), ("zebra-train", "yak-train")):
        status, text = plan(console, remove=theirs)
        assert (status, text.replace(theirs, absent)) == plan(console, remove=absent)
        assert status == 404


def test_a_tenant_submits_only_what_shows_nothing_of_others(console):
    def status(namespace, **spec):
        work = manifest("Job", 1, pods(1, **spec), {"namespace": namespace})
        return plan(console, submit=json.dumps(work))[0]

    def near(**term):
        terms = [{"topologyKey": "zone", "labelSelector": {}} | term]
        return {"podAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": terms}}

    assert (status("ours"), status("zebra"), status("yak")) == (200, 403, 403)
    assert status("ours", affinity=near()) == 200
    assert status("ours", affinity=near(namespaces=["zebra"])) == 403
    assert status("ours", affinity=near(namespaceSelector={})) == 403


def test_a_fix_names_no_other_tenants_work_and_has_no_plan_that_would(console):
    def first_fix(token):
        reply = get(f"{console.url}/api/v1/why/zebra/zebra-small?fixes=true", token)
        return reply.json()["items"][0]["fixes"][0], "ours/" in reply.data.decode()

    assert first_fix("hush-root")[0]["changes"]["remove"] == ["ours/Pod/notebook"]
    fix, leaks = first_fix("hush-zed")
    assert (fix["changes"], leaks) == (None, False)
    assert fix["message"].startswith("End another tenant (1 GPU, idle")
