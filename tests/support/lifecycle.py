"""Statuses, controllers and events, as the kubelet and the controllers write them."""

from datetime import UTC, datetime, timedelta

from gputally.sim import manifests
from tests.support.objects import make, node, owned_by, pod, template, with_uid

_NOW = datetime(2025, 3, 1, 12, tzinfo=UTC)
RUNNING = {"running": {}}


def ago(seconds):
    return (_NOW - timedelta(seconds=seconds)).strftime("%Y-%m-%dT%H:%M:%SZ")


def cluster(gpus=8, **fields):
    """The namespace marks a dump that has the newer kinds, and its age sets the present."""
    namespace = make("v1", "Namespace", "ml", metadata={"creationTimestamp": ago(0)})
    return [node(gpus=gpus, **fields), namespace]


def waiting(reason, message=""):
    return {"waiting": {"reason": reason, "message": message}}


def ended(code, reason="Error"):
    return {"terminated": {"exitCode": code, "reason": reason}}


def container(state, restarts=0, last=None, name="main"):
    return {"name": name, "state": state, "lastState": last or {}, "restartCount": restarts}


def pod_with(name, *containers, age=3600, status=None, metadata=None, **fields):
    built = pod(name, metadata={"creationTimestamp": ago(age)} | (metadata or {}), **fields)
    built["status"] |= {"containerStatuses": list(containers)} | (status or {})
    return built


def bad_image(name, **fields):
    return pod_with(name, container(waiting("ImagePullBackOff")), phase="Pending", **fields)


def creating(name, **fields):
    return pod_with(name, container(waiting("ContainerCreating")), phase="Pending", **fields)


def failed_pod(name, **fields):
    return pod_with(name, container(ended(1)), phase="Failed", **fields)


def deleted(name, seconds, **fields):
    metadata = {"deletionTimestamp": ago(seconds)}
    return pod_with(name, container(RUNNING), metadata=metadata, **fields)


def warning(kind, name, reason, message, age=30, uid=None):
    about = {"kind": kind, "name": name, "namespace": "ml", "uid": uid or f"uid-{name}"}
    fields = {"type": "Warning", "reason": reason, "message": message, "lastTimestamp": ago(age)}
    return make("v1", "Event", f"{name}.{reason}.{age}", "ml", involvedObject=about, **fields)


def condition(kind, reason, message=""):
    return {"type": kind, "status": "True", "reason": reason, "message": message}


def batch_job(name, count=1, gpus=1, status=None, metadata=None, **spec):
    built = manifests.job(
        name, "ml", template=template(gpus), count=count, status=status, metadata=metadata, **spec
    )
    return with_uid(built)


def controller(kind, name, replicas=2, gpus=1, failure=None, status=None, metadata=None, **spec):
    conditions = [condition("ReplicaFailure", "FailedCreate", failure)] if failure else []
    spec = {"replicas": replicas, "template": template(gpus)} | spec
    status = {"conditions": conditions} | (status or {})
    return make("apps/v1", kind, name, "ml", metadata, spec=spec, status=status)


def of_deployment(name):
    return owned_by("ReplicaSet", f"{name}-abc") | {"labels": {"pod-template-hash": "abc"}}


def resource_quota(resource, hard, used, **spec):
    spec = {"hard": {resource: str(hard)}} | spec
    status = {"used": {resource: str(used)}}
    return make("v1", "ResourceQuota", "team", "ml", spec=spec, status=status)


def over_quota(resource, asked, used, hard):
    return (
        f'pods "p" is forbidden: exceeded quota: team, requested: {resource}={asked},'
        f" used: {resource}={used}, limited: {resource}={hard}"
    )
