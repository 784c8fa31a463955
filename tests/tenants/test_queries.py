"""The rewriting of a tenant's queries, as a real PromQL parser reads the result."""

import promql_parser
import pytest
import yaml

from gputally.config.prometheus import TenantPrometheus
from gputally.history.tenant_queries import limited_to_tenant
from gputally.model.viewer import NotAllowedError
from tests.support.metric_names import labels_by_metric
from tests.support.tiers import ROOT

TENANT = TenantPrometheus(namespaces=("a", "b"), cluster_label="site", cluster="here")


def selectors(query):
    found = []

    def keep(node):
        node = getattr(node, "vector_selector", node)
        if isinstance(node, promql_parser.VectorSelector):
            found.append((node.name, {(m.name, m.value) for m in node.matchers.matchers}))

    promql_parser.walk(promql_parser.parse(query), pre_visit=keep)
    return found


def test_every_selector_of_every_rule_is_limited_or_the_query_is_refused():
    """The rules stand in for the queries of pages that are still to be written."""
    groups = yaml.load((ROOT / "alerts/rules.yaml").read_text(), yaml.CSafeLoader)["groups"]
    queries = [rule["expr"] for group in groups for rule in group["rules"]]
    queries.append('gputally_workload_gpus{workload="x\\"} or up{a=\\""}[5m] offset 1h')
    by_namespace = {name for name, labels in labels_by_metric().items() if "namespace" in labels}
    limited = 0
    for query in queries:
        try:
            rewritten = limited_to_tenant(query, TENANT)
        except NotAllowedError:
            continue
        for (name, before), (same, after) in zip(
            selectors(query), selectors(rewritten), strict=True
        ):
            assert (same, after >= {*before, ("site", "|here")}) == (name, True)
            if by_namespace.intersection(name.split(":")):
                assert ("namespace", "a|b") in after
                limited += 1
    assert limited > 30


@pytest.mark.parametrize(
    "query",
    [
        "up",
        '{__name__=~".+"}',
        "sum by (value) (gputally_attributed_gpus)",
        "gputally_pool_gpus or gputally_not_in_the_catalogue",
        "gputally_pool_gpus{pool='a'}",
    ],
)
def test_what_cannot_be_limited_is_refused(query):
    with pytest.raises(NotAllowedError):
        limited_to_tenant(query, TENANT)
