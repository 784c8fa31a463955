"""The query checker fails on each kind of fault that it is there for."""

import pytest

from tests.support.promql import check

UP, INFO = "gputally_gpu_up", "cluster:gputally_node_info:chosen"


def test_it_follows_labels_through_a_query():
    watts = 'rate(gputally_gpu_energy_joules_total{node=~"$node"}[$__rate_interval])'
    cards = f"sum by (cluster, node) ({watts})"
    joined = f"{cards} * on (cluster, node) group_left (pool) {INFO}"
    assert check(joined) == {"cluster", "node", "pool"}


@pytest.mark.parametrize(
    ("expr", "complaint"),
    [
        ("gputally_gpu_upp", "neither in the catalogue nor recorded"),
        (f'{UP}{{pod="a"}}', "no label pod"),
        (f'{INFO}{{job="a"}}', "no label job"),
        (f'{{__name__="{UP}"}}', "no metric name"),
        (f"sum by (cluster, node) (sum by (cluster) ({UP}))", "no label node"),
        (f"sum by (node) ({UP})", "mixes clusters"),
        (f"sum({UP})", "mixes clusters"),
        (f"{UP} and on (node) {INFO}", "joins across clusters"),
        (f"{UP} and on (cluster, pool) {INFO}", "no label pool"),
        (f"{UP} * on (cluster, node) group_left (queue) {INFO}", "no label queue"),
        (f'label_replace({UP}, "a", "$1", "pool", "(.*)")', "no label pool"),
        (f"rate({UP})", "expected type matrix"),
    ],
)
def test_it_refuses(expr, complaint):
    with pytest.raises(AssertionError, match=complaint):
        check(expr)
