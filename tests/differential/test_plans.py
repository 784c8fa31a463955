import pytest

from tests.differential.plans import PlanJudge, plan

pytestmark = pytest.mark.xdist_group("differential")


def test_what_a_plan_starts_is_bound_and_what_it_leaves_waiting_is_not(cluster, tmp_path):
    judge = PlanJudge(cluster, tmp_path)
    for seed in (0, 181, 198):  # In the last two, a change frees the devices of a claim.
        judge.judge_seed(seed)
    assert not judge.summary.failures, "\n".join(judge.summary.failures)
    assert {"starts", "still_waiting"} <= judge.summary.listed.keys()


def test_the_judge_finds_a_plan_that_is_false(cluster, tmp_path):
    def the_reverse(*question):
        true = plan(*question)
        return true | {"starts": true["still_waiting"], "still_waiting": true["starts"]}

    judge = PlanJudge(cluster, tmp_path, the_reverse)
    judge.judge_seed(0)
    assert any("is in starts, and was bound to no node" in one for one in judge.summary.failures)
