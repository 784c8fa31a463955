import pytest

from tests.differential.judge import Judge

pytestmark = pytest.mark.xdist_group("differential")


def test_certain_answers_are_true_and_their_remedies_get_the_pod_bound(cluster, tmp_path):
    judge = Judge(cluster, tmp_path)
    for seed in range(6):
        judge.judge_seed(seed)
    summary = judge.summary
    assert not summary.failures, "\n".join(summary.failures)
    assert summary.certain >= 0.8 * summary.blocked
    assert summary.remedies_applied > 0
