"""Looks up a waiting pod's DRA claims, their templates and their classes."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property

from msgspec.structs import replace

from gputally.analysis.placement.device_selectors import required_driver
from gputally.model.maybe import total
from gputally.model.objects import ClaimUse, Container, Key, Pod, ResourceClaim
from gputally.model.placement import DeviceDemand, DeviceRequest, LimitingClaim, describe
from gputally.model.placement_objects import DeviceClass, DeviceObjects
from gputally.sharing.request_sizes import claim_uses
from gputally.vendors.known_vendors import DRA_DRIVERS

# A container can ask for devices of any class by this prefix and the class's name.
_CLASS_RESOURCE = "deviceclass.resource.kubernetes.io/"
_MOST_REQUESTS = 8

# A text names what is not judged.
_Finding = DeviceRequest | LimitingClaim | str


class ClaimResolver:
    def __init__(self, objects: DeviceObjects, pods: Sequence[Pod]) -> None:
        self._objects, self._pods = objects, pods

    @cached_property
    def extended_resources(self) -> dict[str, DeviceRequest]:
        """For each GPU resource that a class stands in for, the request for one device."""
        return {
            found.extended_resource: DeviceRequest(found.name, selectors=found.selectors)
            for found in self._objects.classes.values()
            if found.extended_resource and _selects_gpus(found.selectors)
        }

    @cached_property
    def _waiting_users(self) -> Counter[Key]:
        waiting = (pod for pod in self._pods if not pod.node and pod.needs.of_claims)
        return Counter((pod.namespace, use.claim) for pod in waiting for use in claim_uses(pod))

    @property
    def unevaluated(self) -> tuple[str, ...]:
        return self._objects.unevaluated

    @property
    def classes_known(self) -> bool:
        return bool(self._objects.classes)

    def resolved(self, pod: Pod) -> Pod:
        """The pod with `placement.devices` in the place of its claims."""
        by_class = {name: n for name, n in pod.requests.items() if name.startswith(_CLASS_RESOURCE)}
        if not pod.needs.of_claims and not by_class:
            return pod
        uses = claim_uses(pod)
        findings = [finding for use in uses for finding in self._findings(pod, use)]
        for name, count in by_class.items():
            request = DeviceRequest(name.removeprefix(_CLASS_RESOURCE), int(count))
            findings += self._with_class(request, name)
        requests = [finding for finding in findings if isinstance(finding, DeviceRequest)]
        if len(requests) > _MOST_REQUESTS:
            findings.append(f"more than {_MOST_REQUESTS} of its requests for devices")
        if requests:
            findings += self._objects.unevaluated
        claims = [self._objects.claim_of(pod.namespace, use) for use in uses]
        gpus = [claim.requested_gpus if claim else None for claim in claims]
        demand = DeviceDemand(
            requests=tuple(requests[:_MOST_REQUESTS]),
            gpus=total([*gpus, *(None for _ in by_class)]),
            limiting=tuple(found for found in findings if isinstance(found, LimitingClaim)),
            shared=tuple(use.claim for use in uses if self._may_be_shared(pod, use)),
        )
        doubts = dict.fromkeys(finding for finding in findings if isinstance(finding, str))
        unevaluated = (*pod.placement.unevaluated, *doubts)
        containers = tuple(map(_without_devices, pod.containers))
        placement = replace(pod.placement, devices=demand, unevaluated=unevaluated)
        return replace(pod, containers=containers, placement=placement)

    def _may_be_shared(self, pod: Pod, use: ClaimUse) -> bool:
        claim = self._objects.claims.get((pod.namespace, use.claim))
        is_unallocated = claim is not None and claim.nodes is None
        return is_unallocated and (not pod.uid or self._waiting_users[pod.namespace, use.claim] > 1)

    def _findings(self, pod: Pod, use: ClaimUse) -> Iterator[_Finding]:
        objects, claim = self._objects, self._objects.claim_of(pod.namespace, use)
        kind = "resourceclaim" if use.claim else "resourceclaimtemplate"
        name = f"{kind}/{use.claim or use.template}"
        if claim is None:
            if objects.claims_complete if use.claim else objects.templates_complete:
                yield LimitingClaim(name, "does not exist")
            else:
                yield f"its claim {name}, since {kind}s cannot be read"
        elif claim.terminating and use.claim:
            yield LimitingClaim(name, "is being deleted")
        elif claim.nodes is not None:
            yield from _allocated(pod, claim, name)
        else:
            if pod.uid and not use.claim:
                yield f"why no claim has been made for it from {name}"
            yield from claim.unevaluated
            for request in claim.requests:
                yield from self._with_class(request, name)

    def _with_class(self, request: DeviceRequest, claim: str) -> Iterator[_Finding]:
        name = request.device_class
        device_class = self._objects.classes.get(name)
        if device_class is None and self._objects.classes:
            yield LimitingClaim(claim, f"asks for the DeviceClass {name}, which does not exist")
            return
        if device_class is None:
            yield f"its DeviceClass {name}, since deviceclasses cannot be read"
            # A driver's own class is named after it, which is enough for a likely answer.
            device_class = DeviceClass(name, (f"device.driver == {name!r}",))
        selectors = device_class.selectors + request.selectors
        if not _selects_gpus(selectors):
            yield f"its devices of the class {name}, which are not known to be GPUs"
            return
        yield replace(request, selectors=selectors)


def _without_devices(container: Container) -> Container:
    requests = container.requests.items()
    others = {name: amount for name, amount in requests if not name.startswith(_CLASS_RESOURCE)}
    return replace(container, requests=others, claims=())


def with_shared_claims_in_doubt(pod: Pod) -> Pod:
    """The pods of a gang that name one claim need its devices once, and on one node."""
    placement = pod.placement
    doubts = tuple(f"pods that share the claim {name}" for name in placement.devices.shared)
    devices = replace(placement.devices, shared=())
    unevaluated = placement.unevaluated + doubts
    return replace(pod, placement=replace(placement, devices=devices, unevaluated=unevaluated))


def _selects_gpus(selectors: Sequence[str]) -> bool:
    return not DRA_DRIVERS.isdisjoint(map(required_driver, selectors))


def _allocated(pod: Pod, claim: ResourceClaim, name: str) -> Iterator[_Finding]:
    nodes = claim.nodes or ()
    yield LimitingClaim(name, f"is allocated on nodes with {describe(nodes)}", nodes)
    if set(claim.reserved_for) <= {pod.name}:
        yield f"whether the scheduler will allocate {name} anew, since no other pod uses it"
