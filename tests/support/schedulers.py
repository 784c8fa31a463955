"""The same queue or job, as the objects that item scheduler would have for it."""

from datetime import UTC, datetime, timedelta

from gputally.sim import manifests
from tests.support.objects import (
    GPU,
    in_group,
    kueue_queue,
    make,
    owned_by,
    template,
    volcano_queue,
    with_uid,
)

QUEUED = ("kueue", "volcano", "kai")
SCHEDULERS = (*QUEUED, "none")
VOLCANO_JOBS = manifests.VOLCANO_JOBS


def at(seconds):
    moment = datetime(2026, 1, 1, tzinfo=UTC) + timedelta(seconds=seconds)
    return {"creationTimestamp": moment.strftime("%Y-%m-%dT%H:%M:%SZ")}


def clock(seconds):
    """A dump's newest time is its present."""
    return make("v1", "Event", "newest", "ml", at(seconds))


def flavor(name="default", labels=None, **spec):
    return with_uid(manifests.resource_flavor(name, nodeLabels=labels or {}, **spec))


def kai_queue(name, quota=0, limit=-1, cpu=-1, **spec):
    resources = {
        "gpu": {"quota": quota, "limit": limit},
        "cpu": {"quota": -1, "limit": cpu},
        "memory": {"quota": -1, "limit": -1},
    }
    return make("scheduling.run.ai/v2", "Queue", name, spec={"resources": resources, **spec})


def priority_class(name, value, **fields):
    return make("scheduling.k8s.io/v1", "PriorityClass", name, value=value, **fields)


def queue(scheduler, name="q", gpus=1000, cpu=10_000, more=None, **spec):
    """Makes a queue with those limits. With no scheduler, the queue is the namespace ml."""
    limits = {GPU: gpus, "cpu": cpu} | (more or {})
    if scheduler == "kueue":
        groups = manifests.resource_groups("default", limits)
        return [flavor(), *kueue_queue(name, groups, **{"namespaceSelector": {}} | spec)]
    if scheduler == "volcano":
        return [volcano_queue(name, capability=limits, **spec)]
    if scheduler == "kai":
        return [kai_queue(name, limit=gpus, cpu=cpu * 1000, **spec)]
    hard = {f"requests.{resource}": amount for resource, amount in limits.items()}
    return [make("v1", "ResourceQuota", name, "ml", spec={"hard": hard}, status=spec)]


def job(
    scheduler,
    name="job",
    gpus=1,
    count=1,
    *,
    on=(),
    admitted=None,
    queue="q",
    created=0,
    priority=0,
    least=None,
    flavor="default",
    annotations=None,
    group=None,
    **pod_spec,
):
    """Its first pods run `on` those nodes. It is admitted if any does, unless told otherwise."""
    admitted = bool(on) if admitted is None else admitted
    least = least or count
    pod_template = template(gpus, priority=priority, **pod_spec)
    pod_template["metadata"] = {"annotations": annotations or {}}
    pods = {"template": pod_template, "count": count}
    owned = owned_by("Job", name) | at(created)
    pod_count = count if admitted or scheduler in ("kai", "none") else 0
    group_spec = {"queue": queue, "minMember": least} | (group or {})
    group_annotations = {}
    batch_job = manifests.job(
        name, "ml", metadata=at(created), status={"active": pod_count}, **pods
    )
    items = [batch_job]
    if scheduler == "kueue":
        batch_job["metadata"]["labels"] = {manifests.KUEUE_QUEUE_LABEL: queue}
        batch_job["spec"]["suspend"] = not admitted
        resources = pod_template["spec"]["containers"][0]["resources"]["limits"]
        workload = manifests.workload(
            name,
            "ml",
            metadata=owned,
            queue=queue,
            pods=manifests.pod_set(**pods, minCount=least),
            status=manifests.admitted_status(queue, flavor, resources) if admitted else {},
            priority=priority,
        )
        workload["spec"] |= group or {}
        items.append(workload)
    elif scheduler == "volcano":
        phase = "Running" if len(on) >= least else "Inqueue" if admitted else "Pending"
        status = {"state": {"phase": "Running" if on else "Pending"}}
        items = [
            manifests.volcano_job(
                name,
                "ml",
                metadata=at(created),
                queue=queue,
                minAvailable=least,
                status=status,
                **pods,
            ),
            manifests.pod_group(f"{name}-g", "ml", metadata=owned, phase=phase, **group_spec),
        ]
        group_annotations = in_group(f"{name}-g")["annotations"]
    elif scheduler == "kai":
        version = "scheduling.run.ai/v2alpha2"
        items.append(make(version, "PodGroup", f"pg-{name}", "ml", owned, spec=group_spec))
        group_annotations = {"pod-group-name": f"pg-{name}"}
    if pod_count:
        metadata = owned | {"annotations": group_annotations | (annotations or {})}
        nodes = [*on, *[""] * (count - len(on))]
        items += _pods(name, nodes, pod_template["spec"], metadata)
    return [with_uid(item) for item in items]


def _pods(job_name, nodes, spec, metadata):
    """A pod whose node is "" is pending."""
    return [
        manifests.pod(
            f"{job_name}-{number}",
            "ml",
            metadata=metadata,
            spec=spec | {"nodeName": node},
            phase="Running" if node else "Pending",
        )
        for number, node in enumerate(nodes)
    ]


def only(items, kind):
    [found] = [item for item in items if item["kind"] == kind]
    return found


def without(items, *kinds):
    return [item for item in items if item["kind"] not in kinds]
