"""Kueue's objects in the states that its controllers leave them in."""

import copy

from tests.support.objects import GPU, KUEUE, kueue_queue, make
from tests.support.schedulers import at, job, only

PREFIX = "kueue.x-k8s.io/"
VERSIONS = ("v1beta2", "v1beta1")
PROVISIONING, MULTI_KUEUE = f"{PREFIX}provisioning-request", f"{PREFIX}multikueue"


def in_version(version, items):
    """Returns v1beta2 objects as the API server gives them in that version."""
    converted = copy.deepcopy(list(items))
    for item in converted:
        if version == "v1beta1" and item["apiVersion"] == KUEUE:
            item["apiVersion"], spec = PREFIX + version, item.get("spec", {})
            if "cohortName" in spec:
                spec["cohort"] = spec.pop("cohortName")
            # That version also has a plain list, for checks that apply to every flavor.
            rules = spec.get("admissionChecksStrategy", {}).get("admissionChecks", [])
            if rules and not any("onFlavors" in rule for rule in rules):
                del spec["admissionChecksStrategy"]
                spec["admissionChecks"] = [rule["name"] for rule in rules]
    return converted


def condition(name, status, reason="", message=""):
    moment = {"lastTransitionTime": at(0)["creationTimestamp"]}
    return {"type": name, "status": str(status), "reason": reason, "message": message} | moment


def refused(code, message=""):
    return condition("QuotaReserved", False, code, message)


def work(name="job", gpus=1, count=1, *, status=None, spec=None, marks=None, topology=None, **rest):
    """A Job, its Workload and any pods. `marks` are the Workload's annotations, less the prefix."""
    items = job("kueue", name, gpus, count, **rest)
    workload = only(items, "Workload")
    workload["status"] = workload.get("status", {}) | (status or {})
    workload["spec"] |= spec or {}
    workload["metadata"]["annotations"] = prefixed(marks or {})
    if topology is not None:
        workload["spec"]["podSets"][0]["topologyRequest"] = topology
    return items


def prefixed(marks):
    return {PREFIX + key: value for key, value in marks.items()}


def summed(resources, code="WaitingForQuota", message=""):
    """The status of a Workload that Kueue has tried to admit."""
    requests = [{"name": "main", "resources": resources}]
    return {"resourceRequests": requests, "conditions": [refused(code, message)]}


def charged(resources, flavor="default"):
    """The part of a status that records what an admission is charged."""
    flavors = dict.fromkeys(resources, flavor)
    assignment = {"name": "main", "flavors": flavors, "resourceUsage": resources}
    return {"admission": {"clusterQueue": "q", "podSetAssignments": [assignment]}}


def queue_of(flavors, **spec):
    """The queue q. `flavors` has for each flavor its GPUs, or its quota by resource."""
    quotas = {name: own if isinstance(own, dict) else {GPU: own} for name, own in flavors.items()}
    listed = [
        {"name": name, "resources": [{"name": key, "nominalQuota": own[key]} for key in own]}
        for name, own in quotas.items()
    ]
    return kueue_queue("q", [{"flavors": listed}], **spec)


def checked_by(name, **rule):
    return {"admissionChecksStrategy": {"admissionChecks": [{"name": name, **rule}]}}


def admission_check(name, controller):
    return make(KUEUE, "AdmissionCheck", name, spec={"controllerName": controller})


def topology_of(name, *levels):
    return make(KUEUE, "Topology", name, spec={"levels": [{"nodeLabel": key} for key in levels]})


def namespace(name="ml", **labels):
    return make("v1", "Namespace", name, metadata={"labels": labels})


def gates(*names):
    return [{"name": name if "/" in name else PREFIX + name} for name in names]
