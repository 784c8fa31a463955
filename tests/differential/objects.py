"""The Kubernetes objects that clusters are made of, and those that every cluster shares."""

GPU = "nvidia.com/gpu"
DRA_DRIVER = "gpu.nvidia.com"
HOSTNAME = "kubernetes.io/hostname"
ZONE = "topology.kubernetes.io/zone"
PRODUCT = "nvidia.com/gpu.product"
CSI_DRIVER = "disk.csi.example.com"
BIND_COMPLETED = {"pv.kubernetes.io/bind-completed": "yes"}
ZONES = ("zone-a", "zone-b", "zone-c")
NAMESPACES = {"ml": {"team": "research"}, "lab": {"team": "research"}, "web": {"team": "product"}}
PRESSURES = {
    "DiskPressure": "node.kubernetes.io/disk-pressure",
    "MemoryPressure": "node.kubernetes.io/memory-pressure",
    "PIDPressure": "node.kubernetes.io/pid-pressure",
}
# Each kind's API version and plural. Objects are created in this order.
KINDS = {
    "Namespace": ("v1", "namespaces"),
    "StorageClass": ("storage.k8s.io/v1", "storageclasses"),
    "RuntimeClass": ("node.k8s.io/v1", "runtimeclasses"),
    "DeviceClass": ("resource.k8s.io/v1", "deviceclasses"),
    "Node": ("v1", "nodes"),
    "ResourceSlice": ("resource.k8s.io/v1", "resourceslices"),
    "PersistentVolume": ("v1", "persistentvolumes"),
    "PersistentVolumeClaim": ("v1", "persistentvolumeclaims"),
    "Pod": ("v1", "pods"),
    "ResourceClaim": ("resource.k8s.io/v1", "resourceclaims"),
    "Event": ("v1", "events"),
}


def make(kind, name, namespace=None, metadata=None, **body):
    names = {"name": name} | ({"namespace": namespace} if namespace else {})
    return {"apiVersion": KINDS[kind][0], "kind": kind, "metadata": names | (metadata or {})} | body


def key_of(item):
    return item["kind"], item["metadata"].get("namespace"), item["metadata"]["name"]


def full_name(item):
    return f"{item['metadata']['namespace']}/{item['metadata']['name']}"


def of_kind(kind, items):
    return [item for item in items if item["kind"] == kind]


def node(name, allocatable, labels=None):
    conditions = [{"type": "Ready", "status": "True"}]
    conditions += [{"type": pressure, "status": "False"} for pressure in PRESSURES]
    amounts = {resource: str(amount) for resource, amount in allocatable.items()}
    status = {"capacity": amounts, "allocatable": dict(amounts), "conditions": conditions}
    metadata = {"labels": {HOSTNAME: name, "kubernetes.io/os": "linux"} | (labels or {})}
    return make("Node", name, None, metadata, spec={"taints": []}, status=status)


def set_condition(node, name, status):
    for condition in node["status"]["conditions"]:
        if condition["type"] == name:
            condition["status"] = status


def container(name, requests, **fields):
    amounts = {resource: str(amount) for resource, amount in requests.items() if amount}
    limits = {GPU: amounts[GPU]} if GPU in amounts else {}
    resources = {"requests": amounts, "limits": limits}
    return {"name": name, "image": "example.com/job", "resources": resources, **fields}


def pod(name, namespace, requests, labels=None, **spec):
    """Running if it has a `nodeName`. It never preempts, so a verdict changes no other pod."""
    main = container("main", requests)
    spec = {"containers": [main], "priority": 0, "preemptionPolicy": "Never"} | spec
    status = {"status": {"phase": "Running"}} if "nodeName" in spec else {}
    return make("Pod", name, namespace, {"labels": labels or {}}, spec=spec, **status)


def containers_of(pod):
    return pod["spec"]["containers"] + pod["spec"].get("initContainers", [])


def volume_claims_of(pod):
    return [disk["persistentVolumeClaim"]["claimName"] for disk in pod["spec"].get("volumes", [])]


def device_claims_of(pod):
    return [claim["resourceClaimName"] for claim in pod["spec"].get("resourceClaims", [])]


def mount(pod, claim_name):
    volume = {"name": claim_name, "persistentVolumeClaim": {"claimName": claim_name}}
    pod["spec"].setdefault("volumes", []).append(volume)


def nodes_with(key, values, operator="In"):
    expression = {"key": key, "operator": operator, "values": list(values)}
    return {"nodeSelectorTerms": [{"matchExpressions": [expression]}]}


def volume(name, storage_class, mode="ReadWriteOnce", reach=None, labels=None, size="100Gi"):
    spec = {
        "capacity": {"storage": size},
        "accessModes": [mode],
        "storageClassName": storage_class,
        "csi": {"driver": CSI_DRIVER, "volumeHandle": name},
    } | ({"nodeAffinity": {"required": reach}} if reach else {})
    metadata = {"labels": labels or {}}
    return make("PersistentVolume", name, None, metadata, spec=spec, status={"phase": "Available"})


def volume_claim(name, namespace, storage_class, mode="ReadWriteOnce"):
    resources = {"requests": {"storage": "100Gi"}}
    spec = {"accessModes": [mode], "storageClassName": storage_class, "resources": resources}
    return make("PersistentVolumeClaim", name, namespace, spec=spec)


def bound_claim(name, namespace, mode="ReadWriteOnce", reach=None, labels=None):
    """A claim and its volume, as the volume controller leaves them."""
    disk = volume(f"{namespace}-{name}", "immediate", mode, reach, labels)
    disk["spec"]["claimRef"] = {"namespace": namespace, "name": name}
    claim = volume_claim(name, namespace, "immediate", mode)
    claim["spec"]["volumeName"] = disk["metadata"]["name"]
    claim["metadata"]["annotations"] = dict(BIND_COMPLETED)
    return [claim | {"status": {"phase": "Bound"}}, disk | {"status": {"phase": "Bound"}}]


def resource_slice(node_name, count, product):
    devices = [
        {
            "name": f"gpu-{index}",
            "attributes": {
                "type": {"string": "gpu"},
                "productName": {"string": product.replace("-", " ")},
                "uuid": {"string": f"GPU-{node_name}-{index}"},
            },
            "capacity": {"memory": {"value": "80Gi"}},
        }
        for index in range(count)
    ]
    pool = {"name": node_name, "generation": 1, "resourceSliceCount": 1}
    spec = {"driver": DRA_DRIVER, "nodeName": node_name, "pool": pool, "devices": devices}
    return make("ResourceSlice", f"{node_name}-gpus", spec=spec)


def claim_devices(pod, count, allocated=()):
    """Gives the pod a ResourceClaim, and returns it. `allocated` names devices on its node."""
    name, namespace = f"{pod['metadata']['name']}-gpus", pod["metadata"]["namespace"]
    pod["spec"]["resourceClaims"] = [{"name": "gpus", "resourceClaimName": name}]
    pod["spec"]["containers"][0]["resources"]["claims"] = [{"name": "gpus"}]
    request = {"name": "gpu", "exactly": {"deviceClassName": DRA_DRIVER, "count": count}}
    claim = make("ResourceClaim", name, namespace, spec={"devices": {"requests": [request]}})
    if allocated:
        node_name = pod["spec"]["nodeName"]
        results = [
            {"request": "gpu", "driver": DRA_DRIVER, "pool": node_name, "device": device}
            for device in allocated
        ]
        field = {"key": "metadata.name", "operator": "In", "values": [node_name]}
        selector = {"nodeSelectorTerms": [{"matchFields": [field]}]}
        claim["status"] = {
            "allocation": {"devices": {"results": results}, "nodeSelector": selector},
            "reservedFor": [{"resource": "pods", "name": pod["metadata"]["name"]}],
        }
    return claim


def _storage_class(name, mode, provisioner=CSI_DRIVER, **fields):
    return make("StorageClass", name, provisioner=provisioner, volumeBindingMode=mode, **fields)


_WHOLE_GPU = f"device.driver == '{DRA_DRIVER}' && device.attributes['{DRA_DRIVER}'].type == 'gpu'"
SHARED = [
    *(make("Namespace", name, None, {"labels": labels}) for name, labels in NAMESPACES.items()),
    _storage_class("immediate", "Immediate"),
    _storage_class("anywhere", "WaitForFirstConsumer"),
    _storage_class("local", "WaitForFirstConsumer", "kubernetes.io/no-provisioner"),
    *(
        _storage_class(
            zone,
            "WaitForFirstConsumer",
            allowedTopologies=[{"matchLabelExpressions": [{"key": ZONE, "values": [zone]}]}],
        )
        for zone in ZONES
    ),
    make("RuntimeClass", "nvidia", handler="nvidia"),
    make(
        "RuntimeClass", "kata", handler="kata", overhead={"podFixed": {"cpu": 2, "memory": "4Gi"}}
    ),
    make(
        "RuntimeClass",
        "sandboxed",
        handler="runsc",
        overhead={"podFixed": {"cpu": "250m"}},
        scheduling={
            "nodeSelector": {"sandbox": "true"},
            "tolerations": [{"key": "sandbox", "operator": "Exists"}],
        },
    ),
    make("DeviceClass", DRA_DRIVER, spec={"selectors": [{"cel": {"expression": _WHOLE_GPU}}]}),
]
