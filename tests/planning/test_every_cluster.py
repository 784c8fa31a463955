"""What must hold for any plan, on the clusters of the other commands' cases."""

import json
import random

import pytest

from gputally.cli.sources import DataSource
from gputally.model.plan import Changes
from gputally.model.reasons import Reason
from tests.planning.test_submit import manifest, pods
from tests.support.tiers import ROOT

DUMPS = sorted(
    path
    for folder in ("cases/*", "schedulers")
    for path in ROOT.glob(f"tests/data/{folder}/*.json")
    if path.stem not in ("cases", "expected")
)


def names(*lists):
    return [(row.namespace, row.kind, row.name) for rows in lists for row in rows]


def total(plan, side):
    return sum(getattr(pool, side).gpus for pool in plan.ledger)


@pytest.mark.parametrize("dump", DUMPS[::3], ids=lambda path: path.stem)
def test_a_plan_agrees_with_why_lists_all_work_once_and_loses_no_card(dump):
    planner = DataSource(None, dump, None, None, None, None).planner()
    joined, dice = planner.joined, random.Random(dump.name)
    waits = {
        (
            wait.submission.workload.namespace,
            wait.submission.workload.kind,
            wait.submission.workload.name,
        ): wait
        for wait in joined.waiting.waits
    }
    as_it_is = planner.plan(Changes())
    for name, row in zip(names(as_it_is.starts), as_it_is.starts, strict=True):
        assert waits[name].reason is Reason.UNKNOWN or row.pods_starting < row.pods, name
    for name in names(as_it_is.still_waiting):
        assert waits[name].reason is not Reason.UNKNOWN or waits[name].gpus > 1, name
    for node in dice.sample(joined.cluster.nodes, min(2, len(joined.cluster.nodes))):
        held = [f"{p.namespace}/pod/{p.name}" for p in joined.cluster.pods if p.node == node.name]
        work = manifest("Job", 2, pods(1), {"name": "submitted"})
        plans = [
            planner.plan(Changes(drain=(node.name,), submit=(json.dumps(work),))),
            planner.plan(Changes(remove=tuple(held), uncordon=(node.name,))),
            planner.plan(Changes(add_node=(f"{node.name}:2",))),
        ]
        listed = [names(plan.starts, plan.still_waiting, plan.uncertain) for plan in plans]
        assert all(len(own) == len(set(own)) for own in listed)
        assert {*waits, ("ml", "Job", "submitted")} <= set(listed[0])
        assert set(listed[2]) == set(waits)
        cards = (
            len(joined.ledger.gpu_nodes[node.name].cards)
            if node.name in joined.ledger.gpu_nodes
            else 0
        )
        added = [total(plan, "after") - total(plan, "before") for plan in plans]
        assert added == pytest.approx([0, 0, 2 * cards], abs=1e-6)
    assert planner.plan(Changes()) == as_it_is
