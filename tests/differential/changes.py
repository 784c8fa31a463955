"""What a person would do to follow a remedy, and the experiments that test a reason."""

import copy
from decimal import Decimal

from tests.differential import objects
from tests.differential.objects import DRA_DRIVER, GPU, full_name, key_of, of_kind

REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"
UNITS = {"m": Decimal("0.001"), "Mi": 2**20, "Gi": 2**30}


class CannotFollow(Exception):
    """The change has an unknown action, or names something that is not there."""


def changed(case, *changes):
    """A copy of the case with these changes of `why`'s answer made."""
    case = copy.deepcopy(case)
    for change in changes:
        if change["action"] not in ACTIONS:
            raise CannotFollow(f"unknown action {change['action']}")
        argument = "amounts" if change["action"] == "lower_requests" else "targets"
        ACTIONS[change["action"]](case, change.get(argument) or [])
    return case


def emptied(case, keep=()):
    """Every node is restored, and every other pod has gone but those named."""
    case = copy.deepcopy(case)
    end_pods(case, {full_name(pod) for pod in of_kind("Pod", case.items)} - set(keep))
    restore_nodes(case, [node["metadata"]["name"] for node in of_kind("Node", case.items)])
    return case


def with_every_gpu_free(case):
    """The other pods stay, with their CPU, ports and labels, and hold no GPU."""
    case = copy.deepcopy(case)
    for pod in gpu_holders(case):
        _drop_device_claims(case, pod)
        for container in objects.containers_of(pod):
            _drop_request(container, GPU)
    return case


def gpu_holders(case):
    return [
        pod
        for pod in of_kind("Pod", case.items)
        if objects.device_claims_of(pod)
        or GPU in pod["spec"]["containers"][0]["resources"]["limits"]
    ]


def end_pods(case, names):
    for pod in _find(names, {full_name(pod): pod for pod in of_kind("Pod", case.items)}):
        _drop_device_claims(case, pod)
        case.items.remove(pod)


def restore_nodes(case, names):
    nodes = {node["metadata"]["name"]: node for node in of_kind("Node", case.items)}
    for node in _find(names, nodes):
        spec = node["spec"]
        spec.pop("unschedulable", None)
        spec["taints"] = [
            taint for taint in spec["taints"] if not taint["key"].startswith("node.kubernetes.io/")
        ]
        for condition in node["status"]["conditions"]:
            condition["status"] = str(condition["type"] == "Ready")
    for devices in of_kind("ResourceSlice", case.items):
        for device in devices["spec"]["devices"] if devices["spec"]["nodeName"] in names else ():
            device.pop("taints", None)


def lower_requests(case, amounts):
    """The whole of each new total, less the runtime's overhead, goes to the first container."""
    spec = case.pod["spec"]
    for resource in amounts:
        amount = Decimal(str(amounts[resource])) - _overhead(case.pod, resource)
        if amount < 0:
            raise CannotFollow(f"{amounts[resource]} of {resource} is less than the overhead")
        if resource in (GPU, DRA_DRIVER) and objects.device_claims_of(case.pod):
            _lower_device_count(case, int(amount))
            continue
        for container in objects.containers_of(case.pod):
            _drop_request(container, resource)
        resources = spec["containers"][0]["resources"]
        if resource in spec.get("resources", {}).get("requests", {}):
            resources = spec["resources"]
        resources["requests"][resource] = f"{amount:f}"
        if "/" in resource:
            resources["limits"][resource] = f"{amount:f}"


def tolerate(case, taints):
    for taint in taints:
        name, _, effect = taint.rpartition(":")
        key, _, value = name.partition("=")
        match = {"value": value} if value else {"operator": "Exists"}
        case.pod["spec"].setdefault("tolerations", []).append(
            {"key": key, "effect": effect} | match
        )


def drop_node_selector(case, _targets):
    case.pod["spec"].pop("nodeSelector", None)
    _drop_affinity(case.pod, "nodeAffinity")


def drop_rules(case, names):
    removers = {
        "pod_affinity": lambda pod: _drop_affinity(pod, "podAffinity"),
        "pod_anti_affinity": lambda pod: _drop_affinity(pod, "podAntiAffinity"),
        "topology_spread": lambda pod: pod["spec"].pop("topologySpreadConstraints", None),
        "host_ports": _drop_host_ports,
    }
    for remove in _find(names, removers):
        remove(case.pod)


def replace_claims(case, names):
    sources = [volume["persistentVolumeClaim"] for volume in case.pod["spec"].get("volumes", [])]
    for source in _find(names, {source["claimName"]: source for source in sources}):
        source["claimName"] += "-replacement"
        namespace = case.pod["metadata"]["namespace"]
        case.items.extend(objects.bound_claim(source["claimName"], namespace, "ReadWriteMany"))


def remove_gates(case, names):
    gates = case.pod["spec"].get("schedulingGates", [])
    for gate in _find(names, {gate["name"]: gate for gate in gates}):
        gates.remove(gate)


ACTIONS = {
    action.__name__: action
    for action in (
        end_pods,
        restore_nodes,
        lower_requests,
        tolerate,
        drop_node_selector,
        drop_rules,
        replace_claims,
        remove_gates,
    )
}


def _find(names, known):
    if missing := set(names) - known.keys():
        raise CannotFollow(f"there is no {', '.join(sorted(missing))}")
    return [known[name] for name in dict.fromkeys(names)]


def _device_claims(case, pod):
    namespace = pod["metadata"]["namespace"]
    keys = {("ResourceClaim", namespace, name) for name in objects.device_claims_of(pod)}
    return [item for item in case.items if key_of(item) in keys]


def _drop_device_claims(case, pod):
    for claim in _device_claims(case, pod):
        if pod is not case.pod and claim in _device_claims(case, case.pod):
            claim.pop("status", None)  # as the controller does once no bound pod uses it
        else:
            case.items.remove(claim)
    pod["spec"].pop("resourceClaims", None)
    pod["spec"]["containers"][0]["resources"].pop("claims", None)


def _lower_device_count(case, count):
    if count == 0:
        _drop_device_claims(case, case.pod)
    for claim in _device_claims(case, case.pod):
        claim["spec"]["devices"]["requests"][0]["exactly"]["count"] = count


def _drop_request(container, resource):
    for side in ("requests", "limits"):
        container["resources"][side].pop(resource, None)


def _drop_affinity(pod, kind):
    pod["spec"].get("affinity", {}).get(kind, {}).pop(REQUIRED, None)


def _drop_host_ports(pod):
    pod["spec"].pop("hostNetwork", None)
    for container in objects.containers_of(pod):
        container.pop("ports", None)


def _overhead(pod, resource):
    for runtime in of_kind("RuntimeClass", objects.SHARED):
        if runtime["metadata"]["name"] == pod["spec"].get("runtimeClassName"):
            quantity = str(runtime.get("overhead", {}).get("podFixed", {}).get(resource, 0))
            number = quantity.rstrip("mMGi")
            return Decimal(number) * UNITS.get(quantity[len(number) :], 1)
    return 0
