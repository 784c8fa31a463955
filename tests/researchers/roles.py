"""What common roles may list, as Kubernetes' and Kueue's own manifests define them."""

KUEUES_OWN = {"localqueues.kueue.x-k8s.io", "workloads.kueue.x-k8s.io"}
# Kueue adds its two kinds to the built-in roles. `edit` reads no more of what we use than `view`.
VIEW = KUEUES_OWN | {
    "pods", "events", "resourcequotas", "persistentvolumeclaims", "jobs.batch", "deployments.apps",
    "replicasets.apps", "statefulsets.apps",
}  # fmt: skip
BATCH_USER = KUEUES_OWN | {"jobs.batch"}
GROUPS = {
    "podgroups.scheduling.volcano.sh",
    "jobs.batch.volcano.sh",
    "podgroups.scheduling.run.ai",
}
SHARED_QUEUES = {
    *(f"{name}.kueue.x-k8s.io" for name in ("clusterqueues", "resourceflavors", "cohorts")),
    "queues.scheduling.volcano.sh",
    "queues.scheduling.run.ai",
}

# Each has the kinds that it may list in its own namespace, and those that it may list anywhere.
ROLES = {
    "view": (VIEW, set()),
    "batch-user": (BATCH_USER, set()),
    "view without Kueue": (VIEW - KUEUES_OWN, set()),
    "view and groups": (VIEW | GROUPS, set()),
    "view and nodes": (VIEW | GROUPS, {"nodes"}),
    "view and queues": (VIEW | GROUPS, SHARED_QUEUES),
    "view, nodes and queues": (VIEW | GROUPS, {"nodes", *SHARED_QUEUES}),
}
