"""Seeded random waiting pods, each with the claims and volumes that come with it."""

from typing import NamedTuple

from tests.differential import objects, rules
from tests.differential.objects import GPU, HOSTNAME, ZONE, ZONES


class Case(NamedTuple):
    """A pod that is to be placed, and everything else in the cluster."""

    pod: dict
    items: list[dict]


def random_probe(dice, cluster, name):
    node_names = [node["metadata"]["name"] for node in cluster.nodes]
    # A large pod is seldom stopped by a rule alone, so half are small and have more rules.
    small = dice.chance(0.5)
    gpus = dice.choice([0, 1, 1, 1, 2] if small else [1, 2, 2, 4, 4, 4, 4, 8, 8, 16])
    cores = dice.choice(["500m", 1, 2] if small else [2, 2, 4, 4, 8, 8, 14, 30, 48])
    gibibytes = dice.choice([1, 4] if small else [4, 8, 8, 16, 16, 32, 60, 120, 200])
    uses_dra = gpus and cluster.dra_nodes and dice.chance(0.8)
    requests = {"cpu": cores, "memory": f"{gibibytes}Gi", GPU: 0 if uses_dra else gpus}
    namespace = dice.choice(["ml", "ml", "ml", "lab"])
    pod = objects.pod(name, namespace, requests, rules.random_labels(dice))
    spec, items = pod["spec"], list(cluster.items)
    spec["priority"] = dice.choice([0, 0, 100, 500])
    if uses_dra and not (dice.chance(0.15) and _share_a_claim(dice, pod, items)):
        items.append(_device_claim(dice, pod, gpus))
    _add_containers(dice, pod)
    if dice.chance(0.5):
        spec["tolerations"] = [dict(rule) for rule in dice.some(rules.TOLERATIONS, 3)]
    if dice.chance(0.15):
        spec["runtimeClassName"] = dice.choice(["nvidia", "kata", "kata", "sandboxed"])
    if dice.chance(0.15):
        rules.add_node_selector(dice, pod, node_names)
    if dice.chance(0.15):
        rules.add_node_affinity(dice, pod, node_names)
    if dice.chance(0.3 if small else 0.1):
        rules.add_pod_affinity(dice, pod, "podAffinity")
    if dice.chance(0.45 if small else 0.15):
        rules.add_pod_affinity(dice, pod, "podAntiAffinity")
    if dice.chance(0.55 if small else 0.15):
        rules.add_topology_spread(dice, pod)
    if dice.chance(0.4 if small else 0.15):
        rules.add_host_port(dice, pod, dice.choice(rules.PORTS))
    for number in range(dice.choice([0] * 15 + [1, 1, 1, 1, 2])):
        items += _add_volume(dice, pod, cluster, f"{name}-data-{number}")
    if dice.chance(0.04):
        gates = dice.some(["example.com/approval", "example.com/dataset"])
        spec["schedulingGates"] = [{"name": gate} for gate in gates]
    return Case(pod, items)


def _device_claim(dice, pod, count):
    claim = objects.claim_devices(pod, count)
    requests = claim["spec"]["devices"]["requests"]
    request = requests[0]["exactly"]
    if dice.chance(0.1):
        requests.append({"name": "one-more", "exactly": request | {"count": 1}})
    if dice.chance(0.15):
        del request["count"]
        request["allocationMode"] = "All"
    if dice.chance(0.35):
        request["selectors"] = [{"cel": {"expression": _device_selector(dice)}}]
    if dice.chance(0.2):
        request["tolerations"] = [{"key": rules.DEVICE_TAINT, "operator": "Exists"}]
    return claim


def _device_selector(dice):
    own = f"device.attributes['{objects.DRA_DRIVER}']"
    memory = f"device.capacity['{objects.DRA_DRIVER}'].memory"
    product = dice.choice(rules.PRODUCTS).replace("-", " ")
    return dice.choice(
        [
            f"{own}.productName == '{product}'",
            f"!({own}['productName'] in ['{product}', 'none'])",
            f"{own}.productName.lowerAscii().matches('^.*{product.split()[1].lower()}.*$')",
            f"{own}.uuid.endsWith('-0') || {own}.uuid.endsWith('-3')",
            f"{memory}.compareTo(quantity('{dice.choice([40, 80, 141])}Gi')) >= 0",
        ]
    )


def _share_a_claim(dice, pod, items):
    """Names the allocated claim of a running pod of its namespace, if there is one."""
    claims = [claim["metadata"] for claim in objects.of_kind("ResourceClaim", items)]
    names = [
        claim["name"] for claim in claims if claim["namespace"] == pod["metadata"]["namespace"]
    ]
    if names:
        pod["spec"]["resourceClaims"] = [{"name": "gpus", "resourceClaimName": dice.choice(names)}]
    return bool(names)


def _add_containers(dice, pod):
    spec = pod["spec"]
    if dice.chance(0.1):
        spec["containers"].append(objects.container("logs", {"cpu": "250m", "memory": "512Mi"}))
    if dice.chance(0.1):
        main = spec["containers"][0]["resources"]["requests"]
        spec["resources"] = {"requests": {"cpu": str(dice.choice([2, 8, 15, 31]))}}
        main["cpu"] = "1"
        return
    starters = []
    if dice.chance(0.15):
        requests = {"cpu": dice.choice([1, 12, 24]), "memory": dice.choice(["1Gi", "48Gi"])}
        starters.append(objects.container("download", requests))
    if dice.chance(0.15):
        requests = {"cpu": dice.choice([1, 4]), "memory": "2Gi"}
        starters.append(objects.container("cache", requests, restartPolicy="Always"))
    # An init container runs beside only the sidecars that are listed before it.
    dice.shuffle(starters)
    spec["initContainers"] = starters


def _add_volume(dice, pod, cluster, name):
    """Mounts a claim, and returns the objects that this adds to the cluster."""
    namespace = pod["metadata"]["namespace"]
    kinds = ["missing", "immediate", "late", "late", "local", "zone", "zone", "node", "label"]
    kind = dice.choice([*kinds, "shared", "in use", "in use"])
    in_use = [
        claim["metadata"]["name"]
        for claim in objects.of_kind("PersistentVolumeClaim", cluster.items)
        if claim["metadata"]["namespace"] == namespace
        and claim["metadata"]["name"] not in objects.volume_claims_of(pod)
    ]
    if kind == "in use" and in_use:
        objects.mount(pod, dice.choice(in_use))
        return []
    objects.mount(pod, name)
    one_node = objects.nodes_with(HOSTNAME, [dice.choice(cluster.nodes)["metadata"]["name"]])
    match kind:
        case "missing":
            return []
        case "immediate":
            return [objects.volume_claim(name, namespace, "immediate")]
        case "late":
            return [objects.volume_claim(name, namespace, dice.choice(["anywhere", *ZONES]))]
        case "local":
            size = dice.choice(["50Gi", "100Gi", "500Gi"])
            disk = objects.volume(f"{name}-disk", "local", reach=one_node, size=size)
            return [objects.volume_claim(name, namespace, "local"), disk]
        case "zone":
            reach = objects.nodes_with(ZONE, dice.some(ZONES))
            return objects.bound_claim(name, namespace, reach=reach)
        case "node":
            return objects.bound_claim(name, namespace, reach=one_node)
        case "label":
            return objects.bound_claim(name, namespace, labels={ZONE: "__".join(dice.some(ZONES))})
        case _:
            return objects.bound_claim(name, namespace, "ReadWriteMany")
