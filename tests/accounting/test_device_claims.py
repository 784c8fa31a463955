"""DRA claims and device taints: templates, gangs, older dumps and the words of an answer.

tests/differential holds single pods with claims to a real kube-scheduler.
"""

import pytest

from tests.support.asking import nonzero, pick
from tests.support.objects import GPU, make, node, pod
from tests.support.schedulers import job, queue

DRA, DRIVER = "resource.k8s.io/v1", "gpu.nvidia.com"
OWN = f"device.attributes['{DRIVER}']"
MEMORY = f"device.capacity['{DRIVER}'].memory"
XID = {"key": f"{DRIVER}/xid", "value": "79", "effect": "NoSchedule"}
FITS = ("unknown", [])


def cel(*expressions):
    return [{"cel": {"expression": expression}} for expression in expressions]


def device_class(name=DRIVER, driver=DRIVER, **spec):
    selectors = cel(f"device.driver == '{driver}' && {OWN}.type == 'gpu'")
    return make(DRA, "DeviceClass", name, spec={"selectors": selectors} | spec)


def dra_node(name="n1", gpus=4, first=None, version=DRA, **spec):
    """`first` has further fields of its first device."""
    devices = []
    for index in range(gpus):
        attributes = {
            "type": {"string": "gpu"},
            "uuid": {"string": f"GPU-{name}-{index}"},
            "productName": {"string": "NVIDIA A100"},
            "index": {"int": index},
        }
        fields = {"attributes": attributes, "capacity": {"memory": {"value": "80Gi"}}}
        fields |= first if first and not index else {}
        body = {"basic": fields} if version.endswith("v1beta1") else fields
        devices.append({"name": f"gpu-{index}"} | body)
    offer = {"driver": DRIVER, "nodeName": name, "pool": {"name": name}, "devices": devices}
    return [
        node(name, capacity={"cpu": 64}, **spec),
        make(version, "ResourceSlice", name, spec=offer),
    ]


def asking(*requests, **devices):
    named = [
        {"name": f"r{number}", "exactly": {"deviceClassName": DRIVER} | request}
        for number, request in enumerate(requests)
    ]
    return {"devices": {"requests": named} | devices}


def user(name, claim, on=""):
    claims = [{"name": "gpus", "resourceClaimName": claim}]
    return pod(name, 0, on, "Running" if on else "Pending", requests={}, resourceClaims=claims)


def waiting(*requests, **devices):
    return [
        user("job", "own"),
        make(DRA, "ResourceClaim", "own", "ml", spec=asking(*requests, **devices)),
    ]


def held(indexes, on="n1", users=("holder",)):
    results = [
        {"request": "r0", "driver": DRIVER, "pool": on, "device": f"gpu-{n}"} for n in indexes
    ]
    term = {"matchFields": [{"key": "metadata.name", "operator": "In", "values": [on]}]}
    allocation = {"devices": {"results": results}, "nodeSelector": {"nodeSelectorTerms": [term]}}
    status = {"allocation": allocation, "reservedFor": [{"name": name} for name in users]}
    spec = asking({"count": len(results)})
    claim = make(DRA, "ResourceClaim", f"held-{on}", "ml", spec=spec, status=status)
    return [claim, *(user(name, f"held-{on}", on) for name in users)]


@pytest.fixture
def cluster(saved):
    return lambda *items: saved(make("v1", "Namespace", "ml"), device_class(), *items)


def verdict(answer):
    return answer["reason"], answer["unevaluated"]


def changes(answer):
    return [
        [pick(c, "action", "targets") for c in option["changes"]] for option in answer["options"]
    ]


@pytest.mark.parametrize(
    ("requests", "reason"),
    [
        ([{"count": 3}], "unknown"),
        ([{"count": 4}], "fragmented"),
        ([{"count": 5}], "exceeds_capacity"),
        ([{"count": 2}, {"count": 2}], "fragmented"),
        ([{"count": 2}, {"selectors": cel(f"{OWN}.index == 1")}], "unknown"),
        ([{"selectors": cel(f"{OWN}.index == 1")}] * 2, "exceeds_capacity"),
        ([{"selectors": cel(f"{OWN}.index == 0")}], "waiting_for_gpus"),
        ([{"allocationMode": "All"}], "fragmented"),
        ([{"allocationMode": "All", "selectors": cel(f"{OWN}.index > 0")}], "unknown"),
        ([{"deviceClassName": "absent"}], "volume_unavailable"),
    ],
)
def test_a_claim_needs_its_devices_on_one_node(cluster, requests, reason):
    nodes = [*dra_node("n1"), *dra_node("n2"), *held([0]), *held([0], "n2", ["other"])]
    assert verdict(cluster(*nodes, *waiting(*requests)).why()) == (reason, [])


def test_a_shared_claim_frees_its_devices_when_its_last_pod_ends(cluster):
    found = cluster(*dra_node(), *held([0, 1], users=["a", "b"]), *waiting({"count": 3})).why()
    assert pick(found, "reason", "resource", "waiting_gpus") == ("waiting_for_gpus", DRIVER, 3)
    assert found["numbers"] == {"needed": 3, "available": 2, "most_on_one_node": 2}
    assert changes(found) == [[("end_pods", ["ml/a", "ml/b"])]]


@pytest.mark.parametrize(
    ("selector", "matches"),
    [
        (f"{OWN}.productName == 'NVIDIA A100'", True),
        (f'{OWN}["productName"] != "NVIDIA A100"', False),
        (f"{OWN}.productName in ['NVIDIA H100', 'a && b']", False),
        (f"{OWN}.productName.lowerAscii().matches('^.*a100.*$')", True),
        (f"{OWN}.productName.matches('^A100')", False),
        (f"!{OWN}.productName.contains('H100') &&\n {OWN}.index >= 3", True),
        (f"{OWN}.absent == 1 || {OWN}.type.startsWith('g')", True),
        (f"{MEMORY}.compareTo(quantity('81920Mi')) >= 0", True),
        (f"{MEMORY}.isGreaterThan(quantity('80Gi'))", False),
    ],
)
def test_a_plain_selector_is_judged(cluster, selector, matches):
    found = cluster(*dra_node(), *waiting({"selectors": cel(selector)})).why()
    assert verdict(found) == (FITS if matches else ("no_matching_node", []))
    assert matches or selector in found["message"]


@pytest.mark.parametrize(
    ("items", "named"),
    [
        (waiting({"selectors": cel(f"{OWN}.productName.matches('(A|H)100')")}), "(A|H)100"),
        (waiting({"selectors": cel(f"cel.bind(a, {OWN}, a.index == 1)")}), "cel.bind"),
        (waiting({"selectors": cel(f"{OWN}.absent == 'x'")}), "may fail"),
        (waiting({"selectors": cel(f"{OWN}.index == '1'")}), "may fail"),
        (waiting({"selectors": cel("(" * 900 + "true" + ")" * 900)}), "selector"),
        (waiting({"count": 2}, constraints=[{"matchAttribute": f"{DRIVER}/numa"}]), "constraints"),
        (waiting({"adminAccess": True}), "admin access"),
        (waiting({"capacity": {"requests": {"memory": "1Gi"}}}), "amount"),
        ([*waiting({"deviceClassName": "nic"}), device_class("nic", "dra.net")], "class nic"),
        ([*waiting({}), *dra_node("n2", first={"consumesCounters": [{}]})], "overlap"),
        ([*held([0], users=[]), user("job", "held-n1")], "anew"),
    ],
)
def test_what_is_not_judged_is_named(cluster, items, named):
    found = cluster(*dra_node(), *items).why()
    assert named in " ".join(found["unevaluated"])
    assert pick(found, "certain", "options") == (False, [])


def test_an_older_dump_gives_the_likely_reason_and_names_what_it_lacks(saved):
    found = saved(*dra_node(), *held([0, 1]), *waiting({"count": 3})).why()
    assert pick(found, "reason", "certain") == ("waiting_for_gpus", False)
    assert "deviceclasses cannot be read" in found["unevaluated"][0]
    assert "resourceclaims cannot" in saved(*dra_node(), user("job", "own")).why()["unevaluated"][0]


def test_a_missing_claim_comes_before_a_shortage_and_has_no_option(cluster):
    found = cluster(*dra_node(), *held(range(4)), user("job", "gone")).why()
    assert pick(found, "reason", "certain", "options") == ("volume_unavailable", True, [])
    assert "resourceclaim/gone does not exist" in found["message"]


def test_an_allocated_claim_ties_a_pod_to_its_node_and_takes_no_more_devices(cluster):
    rest = [*dra_node("n2"), *held(range(4)), user("job", "held-n1")]
    assert verdict(cluster(*dra_node(), *rest).why()) == FITS
    found = cluster(*dra_node(unschedulable=True), *rest).why()
    assert changes(found) == [[("restore_nodes", ["n1"])]]


@pytest.mark.parametrize("version", [DRA, "resource.k8s.io/v1beta1"])
@pytest.mark.parametrize(("effect", "bars"), [("NoSchedule", 1), ("NoExecute", 1), ("None", 0)])
def test_a_tainted_device_is_not_free_and_serves_only_who_tolerates_it(
    cluster, version, effect, bars
):
    tainted = dra_node(first={"taints": [XID | {"effect": effect}]}, version=version)
    dump = cluster(*tainted, *waiting({"count": 4}))
    assert verdict(dump.why()) == (("nodes_unavailable", []) if bars else FITS)
    pool = dump.pools()["A100"]
    assert (pool["states"]["unavailable"], pool["largest_fit_gpus"]) == (bars, 4 - bars)
    tolerating = {"count": 4, "tolerations": [{"key": XID["key"], "operator": "Exists"}]}
    assert verdict(cluster(*tainted, *waiting(tolerating)).why()) == FITS


def test_a_tainted_device_that_is_held_stays_allocated(cluster):
    pool = cluster(*dra_node(first={"taints": [XID]}), *held([0])).pools()["A100"]
    assert nonzero(pool["states"]) == {"unmeasured": 1, "free": 3}


def taint_rule(selector):
    spec = {"deviceSelector": selector, "taint": XID}
    return make("resource.k8s.io/v1alpha3", "DeviceTaintRule", "drain", spec=spec)


@pytest.mark.parametrize(
    ("selector", "closed"),
    [
        ({}, 8),
        ({"pool": "n1"}, 4),
        ({"driver": DRIVER, "device": "gpu-1"}, 2),
        ({"driver": "x"}, 0),
    ],
)
def test_a_rule_taints_the_devices_that_it_selects(cluster, selector, closed):
    dump = cluster(*dra_node(), *dra_node("n2"), taint_rule(selector), *waiting({"count": 4}))
    assert dump.pools()["A100"]["states"]["unavailable"] == closed
    assert verdict(dump.why()) == (("nodes_unavailable", []) if closed in (2, 8) else FITS)


def test_a_rule_by_class_is_named(cluster):
    dump = cluster(*dra_node(), taint_rule({"deviceClassName": DRIVER}), *waiting({}))
    assert dump.why()["unevaluated"] == ["the DeviceTaintRule drain"]


def gang(count, **source):
    claims = [{"name": "gpus"} | source]
    spec = {"count": count, "requests": {"cpu": 1}, "resourceClaims": claims}
    return [*dra_node(), *dra_node("n2"), *held([0]), *queue("volcano"), *job("volcano", **spec)]


@pytest.mark.parametrize(
    ("count", "reason"), [(3, "unknown"), (4, "waiting_for_gpus"), (5, "exceeds_capacity")]
)
def test_each_pod_of_a_gang_gets_its_own_claim_from_the_template(cluster, count, reason):
    template = make(DRA, "ResourceClaimTemplate", "two", "ml", spec={"spec": asking({"count": 2})})
    found = cluster(template, *gang(count, resourceClaimTemplateName="two")).why()
    assert (*verdict(found), found["waiting_gpus"]) == (reason, [], 2 * count)


def test_a_missing_template_is_named(cluster):
    found = cluster(*gang(2, resourceClaimTemplateName="two")).why()
    assert pick(found, "reason", "also") == ("volume_unavailable", [])
    assert "resourceclaimtemplate/two does not exist" in found["message"]


def test_a_gang_that_shares_one_new_claim_is_not_judged(cluster):
    claim = make(DRA, "ResourceClaim", "own", "ml", spec=asking({"count": 4}))
    found = cluster(claim, *gang(3, resourceClaimName="own")).why()
    assert found["unevaluated"] == ["pods that share the claim own"]


@pytest.mark.parametrize("resource", [GPU, f"deviceclass.resource.kubernetes.io/{DRIVER}"])
@pytest.mark.parametrize(("count", "reason"), [(3, "unknown"), (4, "waiting_for_gpus")])
def test_a_class_serves_an_extended_resource(cluster, resource, count, reason):
    items = [device_class(extendedResourceName=GPU), *dra_node(), *held([0])]
    dump = cluster(*items, pod("job", 0, "", "Pending", requests={resource: count}))
    assert verdict(dump.why()) == (reason, [])
