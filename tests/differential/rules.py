"""Random placement rules, for running pods and waiting ones alike."""

from tests.differential import objects
from tests.differential.objects import GPU, HOSTNAME, PRODUCT, ZONE, ZONES

APPS = ("train", "serve", "cache")
PORTS = (8080, 29500, 29500, 29500)
PRODUCTS = ("NVIDIA-A100-SXM4-80GB", "NVIDIA-H100-80GB-HBM3")
DEVICE_TAINT = "gpu.nvidia.com/xid"
POOL_TAINTS = (
    {"key": GPU, "value": "present", "effect": "NoSchedule"},
    {"key": GPU, "effect": "NoSchedule"},
    {"key": "dedicated", "value": "research", "effect": "NoSchedule"},
    {"key": "dedicated", "value": "product", "effect": "NoExecute"},
    {"key": "spot", "value": "true", "effect": "PreferNoSchedule"},
)
TOLERATIONS = (
    {"operator": "Exists"},
    {"operator": "Exists", "effect": "NoSchedule"},
    {"key": GPU, "operator": "Exists"},
    {"key": GPU, "operator": "Exists", "effect": "NoSchedule"},
    {"key": GPU, "value": "present"},
    {"key": "dedicated", "value": "research", "effect": "NoSchedule"},
    {"key": "dedicated", "operator": "Exists"},
    {"key": "node.kubernetes.io/unschedulable", "operator": "Exists"},
    {"key": "node.kubernetes.io/not-ready", "operator": "Exists"},
    {"key": "node.kubernetes.io/disk-pressure", "operator": "Exists"},
    {"key": "node.kubernetes.io/memory-pressure", "operator": "Exists", "effect": "NoSchedule"},
)


def random_labels(dice):
    return {"app": dice.choice(["train", "train", *APPS]), "revision": dice.choice(["1", "1", "2"])}


def add_node_selector(dice, pod, node_names):
    choices = [(ZONE, ZONES), (PRODUCT, PRODUCTS), (HOSTNAME, node_names), ("spot", ["true"])]
    pod["spec"]["nodeSelector"] = {
        key: dice.choice(values) for key, values in dice.some(choices, 1)
    }


def add_node_affinity(dice, pod, node_names):
    def term():
        if dice.chance(0.15):
            name = {"key": "metadata.name", "values": [dice.choice(node_names)]}
            return {"matchFields": [name | {"operator": dice.choice(["In", "NotIn"])}]}
        expressions = [
            {"key": ZONE, "operator": dice.choice(["In", "NotIn"]), "values": dice.some(ZONES)},
            {"key": PRODUCT, "operator": "In", "values": dice.some(PRODUCTS)},
            {"key": "spot", "operator": dice.choice(["Exists", "DoesNotExist"])},
            {"key": "nvidia.com/gpu.count", "operator": dice.choice(["Gt", "Lt"]), "values": ["4"]},
        ]
        return {"matchExpressions": dice.some(expressions)}

    if dice.chance(0.15):
        rule = {
            "preferredDuringSchedulingIgnoredDuringExecution": [{"weight": 1, "preference": term()}]
        }
    else:
        terms = {"nodeSelectorTerms": [term() for _ in range(dice.choice([1, 1, 2]))]}
        rule = {"requiredDuringSchedulingIgnoredDuringExecution": terms}
    pod["spec"].setdefault("affinity", {})["nodeAffinity"] = rule


def add_pod_affinity(dice, pod, kind):
    """`kind` is podAffinity or podAntiAffinity."""

    def term():
        rule = _pod_selector(dice, pod) | {"topologyKey": dice.choice([HOSTNAME, HOSTNAME, ZONE])}
        if "matchLabelKeys" not in rule and dice.chance(0.08):
            rule["mismatchLabelKeys"] = ["revision"]
        if dice.chance(0.25):
            rule["namespaces"] = dice.some(objects.NAMESPACES)
        if dice.chance(0.3):
            teams = [{"matchLabels": labels} for labels in objects.NAMESPACES.values()]
            rule["namespaceSelector"] = dice.choice([{}, *teams])
        return rule

    if dice.chance(0.1):
        preference = {"weight": 1, "podAffinityTerm": term()}
        rule = {"preferredDuringSchedulingIgnoredDuringExecution": [preference]}
    else:
        terms = [term() for _ in range(dice.choice([1, 1, 1, 2]))]
        rule = {"requiredDuringSchedulingIgnoredDuringExecution": terms}
    pod["spec"].setdefault("affinity", {})[kind] = rule


def add_topology_spread(dice, pod):
    for key in dice.some([ZONE, HOSTNAME]):
        rule = _pod_selector(dice, pod) | {"topologyKey": key, "maxSkew": dice.choice([1, 1, 1, 2])}
        rule["whenUnsatisfiable"] = "DoNotSchedule" if dice.chance(0.9) else "ScheduleAnyway"
        if rule["whenUnsatisfiable"] == "DoNotSchedule" and dice.chance(0.35):
            rule["minDomains"] = dice.randint(2, 5)
        for policy in ("nodeAffinityPolicy", "nodeTaintsPolicy"):
            if dice.chance(0.35):
                rule[policy] = dice.choice(["Honor", "Ignore"])
        pod["spec"].setdefault("topologySpreadConstraints", []).append(rule)


def add_host_port(dice, pod, number):
    port = {"containerPort": number, "protocol": dice.choice(["TCP"] * 4 + ["UDP"])}
    if dice.chance(0.2):
        pod["spec"]["hostNetwork"] = True
    else:
        port["hostPort"] = number
        if dice.chance(0.3):
            port["hostIP"] = dice.choice(["0.0.0.0", "127.0.0.1", "192.0.2.1"])
    if dice.chance(0.25):
        # A sidecar keeps its port, and a plain init container does not.
        lifetime = {"restartPolicy": "Always"} if dice.chance(0.7) else {}
        proxy = objects.container("proxy", {}, ports=[port], **lifetime)
        pod["spec"].setdefault("initContainers", []).append(proxy)
    else:
        pod["spec"]["containers"][0]["ports"] = [port]


def _pod_selector(dice, pod):
    """Most often it selects the pod's own kind, as real rules do."""
    own = pod["metadata"]["labels"]["app"]
    if dice.chance(0.75):
        selector = {"matchLabels": {"app": own if dice.chance(0.65) else dice.choice(APPS)}}
    else:
        operator = dice.choice(["In", "In", "NotIn", "Exists"])
        values = {} if operator == "Exists" else {"values": dice.some(APPS)}
        selector = {"matchExpressions": [{"key": "app", "operator": operator} | values]}
    same_revision = {"matchLabelKeys": ["revision"]} if dice.chance(0.2) else {}
    return {"labelSelector": selector} | same_revision
