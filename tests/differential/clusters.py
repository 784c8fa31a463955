"""Seeded random clusters: nodes, and the pods that already hold them."""

import random
from dataclasses import dataclass, field

from tests.differential import objects, rules
from tests.differential.objects import GPU, PRODUCT, ZONE


@dataclass
class Room:
    """What a node has left, so that no pod is put where a kubelet would refuse it."""

    node: str
    gpus: list[str]
    cores: int
    gibibytes: int
    pods: int
    ports: set[int] = field(default_factory=set)


@dataclass
class Cluster:
    items: list[dict] = field(default_factory=list)
    dra_nodes: set[str] = field(default_factory=set)

    @property
    def nodes(self):
        return objects.of_kind("Node", self.items)


class Dice(random.Random):
    def chance(self, probability):
        return self.random() < probability

    def some(self, values, most=2):
        return self.sample(list(values), self.randint(1, min(most, len(values))))


def random_cluster(dice):
    cluster = Cluster()
    zones = objects.ZONES[: dice.randint(1, 3)]
    dra_share = dice.choice([0, 0, 0, 0, 0, 0.5, 1])
    fullness = dice.choice([0.4, 0.7, 0.9, 1])
    most_holders = dice.choice([1, 3, 3])  # one on each node leaves free cards scattered
    trouble = dice.choice([0, 0.15, 0.4])
    for index in range(dice.randint(2, 8)):
        gpus = dice.choice([2, 4, 4, 8, 8, 0] if index else [2, 4, 4, 8, 8])
        room = Room(
            node=f"node-{index}",
            gpus=[f"gpu-{number}" for number in range(gpus)],
            cores=dice.choice([16, 32, 64]),
            gibibytes=dice.choice([64, 128, 256]),
            pods=dice.choice([2, 3] + [110] * 10),
        )
        if gpus and dice.chance(dra_share):
            cluster.dra_nodes.add(room.node)
        node = _add_node(dice, cluster, room, zones)
        if dice.chance(trouble):
            _make_unavailable(dice, node)
        _fill(dice, cluster, room, fullness, most_holders)
    return cluster


def _add_node(dice, cluster, room, zones):
    allocatable = {"cpu": room.cores, "memory": f"{room.gibibytes}Gi", "pods": room.pods}
    labels = {ZONE: dice.choice(zones)} if dice.chance(0.88) else {}
    taints = []
    if room.gpus:
        labels[PRODUCT] = dice.choice(rules.PRODUCTS)
        labels["nvidia.com/gpu.count"] = str(len(room.gpus))
        if room.node in cluster.dra_nodes:
            cluster.items.append(_random_slice(dice, room, labels[PRODUCT]))
        else:
            allocatable[GPU] = len(room.gpus)
    if dice.chance(0.3):
        labels["spot"] = "true"
    if dice.chance(0.25):
        taints.append(dict(dice.choice(rules.POOL_TAINTS)))
    if dice.chance(0.2):
        labels["sandbox"] = "true"
        if dice.chance(0.4):
            taints.append({"key": "sandbox", "value": "true", "effect": "NoSchedule"})
    node = objects.node(room.node, allocatable, labels)
    node["spec"]["taints"] = taints
    cluster.items.append(node)
    return node


def _random_slice(dice, room, product):
    devices = objects.resource_slice(room.node, len(room.gpus), product)
    if dice.chance(0.3):
        for device in dice.some(devices["spec"]["devices"]):
            device["taints"] = [{"key": rules.DEVICE_TAINT, "value": "79", "effect": "NoSchedule"}]
    return devices


def _make_unavailable(dice, node):
    """Sets a state, with the taints that the node controller adds for it."""
    state = dice.choice(["cordoned"] * 3 + ["not-ready", "unreachable", *objects.PRESSURES])
    if state == "cordoned":
        node["spec"]["unschedulable"] = True
        key, effects = "node.kubernetes.io/unschedulable", ["NoSchedule"]
    elif state in objects.PRESSURES:
        objects.set_condition(node, state, "True")
        key, effects = objects.PRESSURES[state], ["NoSchedule"]
    else:
        objects.set_condition(node, "Ready", "False" if state == "not-ready" else "Unknown")
        key, effects = f"node.kubernetes.io/{state}", ["NoSchedule", "NoExecute"]
    node["spec"]["taints"] += [{"key": key, "effect": effect} for effect in effects]


def _fill(dice, cluster, room, fullness, most_holders):
    shares = []
    unheld = len(room.gpus)
    while unheld and len(shares) < most_holders and dice.chance(fullness):
        part = [1, max(unheld // 2, 1), max(unheld - 1, 1)]
        shares.append(dice.choice(part if most_holders == 1 else [*part, unheld, unheld, unheld]))
        unheld -= shares[-1]
    shares += [0] * dice.choice([0, 0, 1, 1, 2])
    for number, gpus in enumerate(shares[: room.pods]):
        holder = _add_running_pod(dice, cluster, room, f"work-{room.node[5:]}-{number}", gpus)
        if "deletionGracePeriodSeconds" in holder["metadata"] and gpus and dice.chance(0.5):
            _add_nominated_pod(dice, cluster, holder, gpus + len(room.gpus))
    if dice.chance(0.08):
        requests = {"cpu": 8, GPU: 0 if room.node in cluster.dra_nodes else len(room.gpus)}
        labels = rules.random_labels(dice)
        ended = objects.pod(f"ended-{room.node}", "ml", requests, labels, nodeName=room.node)
        ended["spec"]["restartPolicy"] = "Never"
        cluster.items.append(ended | {"status": {"phase": dice.choice(["Succeeded", "Failed"])}})


def _add_running_pod(dice, cluster, room, name, gpus):
    cores = int(room.cores * dice.choice([0.1, 0.1, 0.25, 0.5, 0.9]))
    gibibytes = int(room.gibibytes * dice.choice([0.1, 0.1, 0.25, 0.5, 0.9]))
    devices, room.gpus = room.gpus[:gpus], room.gpus[gpus:]
    room.cores -= cores
    room.gibibytes -= gibibytes
    uses_dra = room.node in cluster.dra_nodes
    requests = {"cpu": cores, "memory": f"{gibibytes}Gi", GPU: 0 if uses_dra else gpus}
    namespace = dice.choice(["ml", "ml", "ml", "ml", "lab", "web"])
    pod = objects.pod(name, namespace, requests, rules.random_labels(dice), nodeName=room.node)
    pod["spec"]["tolerations"] = [{"operator": "Exists"}]
    if uses_dra and gpus:
        cluster.items.append(objects.claim_devices(pod, gpus, devices))
    if dice.chance(0.1):
        pod["spec"]["resources"] = {"requests": {"cpu": str(cores)}}
        pod["spec"]["containers"][0]["resources"]["requests"].pop("cpu", None)
    elif room.cores >= 2 and room.gibibytes >= 4 and dice.chance(0.1):
        pod["spec"]["runtimeClassName"] = "kata"
        room.cores -= 2
        room.gibibytes -= 4
    if dice.chance(0.3) and (port := dice.choice(rules.PORTS)) not in room.ports:
        room.ports.add(port)
        rules.add_host_port(dice, pod, port)
    if dice.chance(0.08):
        rules.add_pod_affinity(dice, pod, "podAntiAffinity")
    if dice.chance(0.08):
        mode = dice.choice(["ReadWriteOncePod", "ReadWriteOncePod", "ReadWriteMany"])
        cluster.items += objects.bound_claim(f"{name}-data", namespace, mode)
        objects.mount(pod, f"{name}-data")
    if dice.chance(0.1):
        pod["metadata"]["deletionGracePeriodSeconds"] = 3600
    cluster.items.append(pod)
    return pod


def _add_nominated_pod(dice, cluster, victim, gpus):
    """A pod that waits for the cards of a terminating one, and so cannot be bound yet."""
    node = victim["spec"]["nodeName"]
    if node in cluster.dra_nodes:
        return
    pod = objects.pod(
        f"after-{victim['metadata']['name']}",
        "lab",
        {"cpu": dice.choice([1, 4]), GPU: gpus},
        rules.random_labels(dice),
        priority=dice.choice([100, 1000]),
        nodeSelector={objects.HOSTNAME: node},
        tolerations=[{"operator": "Exists"}],
    )
    cluster.items.append(pod | {"status": {"nominatedNodeName": node}})
