"""The same queue or job, as the objects that each scheduler would have for it."""

from datetime import UTC, datetime, timedelta

from tests.support.objects import (
    GPU,
    KUEUE,
    in_group,
    kueue_queue,
    make,
    owned_by,
    template,
    volcano_queue,
)
from tests.support.objects import VOLCANO as POD_GROUPS

QUEUED = ("kueue", "volcano", "kai")
SCHEDULERS = (*QUEUED, "none")
VOLCANO_JOBS = "batch.volcano.sh/v1alpha1"


def at(seconds):
    moment = datetime(2026, 1, 1, tzinfo=UTC) + timedelta(seconds=seconds)
    return {"creationTimestamp": moment.strftime("%Y-%m-%dT%H:%M:%SZ")}


def clock(seconds):
    """A dump's newest time is its present."""
    return make("v1", "Event", "newest", "ml", at(seconds))


def flavor(name="default", labels=None, **spec):
    return make(KUEUE, "ResourceFlavor", name, spec={"nodeLabels": labels or {}, **spec})


def kai_queue(name, quota=0, limit=-1, cpu=-1, **spec):
    resources = {
        "gpu": {"quota": quota, "limit": limit},
        "cpu": {"quota": -1, "limit": cpu},
        "memory": {"quota": -1, "limit": -1},
    }
    return make("scheduling.run.ai/v2", "Queue", name, spec={"resources": resources, **spec})


def queue(scheduler, name="q", gpus=1000, cpu=10_000, more=None, **spec):
    """With those limits. In no scheduler, the queue is the namespace ml."""
    limits = {GPU: gpus, "cpu": cpu} | (more or {})
    if scheduler == "kueue":
        resources = [{"name": each, "nominalQuota": n} for each, n in limits.items()]
        groups = [{"flavors": [{"name": "default", "resources": resources}]}]
        return [flavor(), *kueue_queue(name, groups, **{"namespaceSelector": {}} | spec)]
    if scheduler == "volcano":
        return [volcano_queue(name, capability=limits, **spec)]
    if scheduler == "kai":
        return [kai_queue(name, limit=gpus, cpu=cpu * 1000, **spec)]
    hard = {f"requests.{each}": n for each, n in limits.items()}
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
    shape = template(gpus, priority=priority, **pod_spec)
    shape["metadata"] = {"annotations": annotations or {}}
    owned, least = owned_by("Job", name) | at(created), least or count
    has_pods = admitted or scheduler in ("kai", "none")
    marks, spec = {}, {"parallelism": count, "template": shape}
    status = {"active": count * has_pods}
    found = [make("batch/v1", "Job", name, "ml", at(created), spec=spec, status=status)]
    if scheduler == "kueue":
        found[0]["metadata"]["labels"] = {"kueue.x-k8s.io/queue-name": queue}
        spec["suspend"] = not admitted
        pod_sets = [{"name": "main", "count": count, "minCount": least, "template": shape}]
        asked = {"queueName": queue, "priority": priority, "podSets": pod_sets} | (group or {})
        state = _admission(queue, shape, flavor) if admitted else {}
        found.append(make(KUEUE, "Workload", f"job-{name}", "ml", owned, spec=asked, status=state))
    elif scheduler == "volcano":
        tasks = [{"replicas": count, "template": shape}]
        spec = {"queue": queue, "minAvailable": least, "tasks": tasks}
        phase = "Running" if len(on) >= least else "Inqueue" if admitted else "Pending"
        asked = {"queue": queue, "minMember": least} | (group or {})
        state = {"state": {"phase": "Running" if on else "Pending"}}
        found = [
            make(VOLCANO_JOBS, "Job", name, "ml", at(created), spec=spec, status=state),
            make(
                POD_GROUPS,
                "PodGroup",
                f"{name}-g",
                "ml",
                owned,
                spec=asked,
                status={"phase": phase},
            ),
        ]
        marks = in_group(f"{name}-g")["annotations"]
    elif scheduler == "kai":
        asked = {"queue": queue, "minMember": least} | (group or {})
        version = "scheduling.run.ai/v2alpha2"
        found.append(make(version, "PodGroup", f"pg-{name}", "ml", owned, spec=asked))
        marks = {"pod-group-name": f"pg-{name}"}
    metadata = owned | {"annotations": marks | (annotations or {})}
    for n, node in enumerate([*on, *[""] * (count - len(on))] if has_pods else ()):
        body = {"spec": shape["spec"] | {"nodeName": node}}
        body["status"] = {"phase": "Running" if node else "Pending"}
        found.append(make("v1", "Pod", f"{name}-{n}", "ml", metadata, **body))
    return found


def _admission(queue, shape, flavor):
    resources = shape["spec"]["containers"][0]["resources"]["limits"]
    assignment = {"name": "main", "flavors": dict.fromkeys(resources, flavor)}
    return {
        "admission": {"clusterQueue": queue, "podSetAssignments": [assignment]},
        "conditions": [{"type": each, "status": "True"} for each in ("QuotaReserved", "Admitted")],
    }


def only(items, kind):
    [found] = [each for each in items if each["kind"] == kind]
    return found


def without(items, *kinds):
    return [each for each in items if each["kind"] not in kinds]
