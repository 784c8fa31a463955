"""The chart's values for tenants. tests/lab runs an aggregator with the role that they give."""

from tests.support.chart import render, template

ROLE, AGGREGATOR = "ClusterRole/gputally-aggregator", "Deployment/gputally-aggregator"
ACCESS = {"tokenSecret": "gputally-token"}


def test_they_add_two_reviews_and_the_flags_and_nothing_else():
    tenants = {"enabled": True, "cacheSeconds": 10, "proxy": {"secret": "s", "groupPrefix": "sso:"}}
    # `--reuse-values` from an earlier release has no such key.
    before = render("--set=tenants=null", access=ACCESS)
    after = render(access=ACCESS, tenants=tenants)
    assert {name for name in after if after[name] != before[name]} == {ROLE, AGGREGATOR}
    added = [rule for rule in after[ROLE]["rules"] if rule not in before[ROLE]["rules"]]
    assert [(*rule["verbs"], *rule["resources"]) for rule in added] == [
        ("create", "tokenreviews"),
        ("create", "subjectaccessreviews"),
    ]
    old, new = (found[AGGREGATOR]["spec"]["template"]["spec"] for found in (before, after))
    [old_container], [container] = old["containers"], new["containers"]
    assert {e["name"]: e["value"] for e in container["env"] if e not in old_container["env"]} == {
        "GPUTALLY_TENANTS": "true",
        "GPUTALLY_TENANT_CACHE": "10",
        "GPUTALLY_PROXY_SECRET_FILE": "/etc/gputally/proxy/secret",
        "GPUTALLY_PROXY_USER_HEADER": "X-Forwarded-User",
        "GPUTALLY_PROXY_GROUPS_HEADER": "X-Forwarded-Groups",
        "GPUTALLY_PROXY_GROUP_PREFIX": "sso:",
    }
    mount, volume = container["volumeMounts"][-1], new["volumes"][-1]
    assert (mount["name"], mount["mountPath"]) == (volume["name"], "/etc/gputally/proxy")
    assert volume["secret"]["secretName"] == "s"


def test_they_are_refused_while_the_exporters_are_open():
    assert "needs access.tokenSecret" in template(tenants={"enabled": True}).stderr
