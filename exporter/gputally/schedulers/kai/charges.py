"""What KAI charges a queue for a pod. Its GPUs are not always physical cards."""

import re
from collections.abc import Iterable

from gputally.kube.dra import CLAIMS
from gputally.model.cluster import PodSet
from gputally.model.objects import Pod, ResourceClaim, Resources
from gputally.schedulers import gangs
from gputally.schedulers.inputs import SchedulerInputs
from gputally.schedulers.kai.objects import GPU
from gputally.sharing.modes.kai import FRACTION, MEMORY

_MIG_RESOURCE = re.compile(r"nvidia\.com/mig-(\d{1,3})g\.")
_WHOLE_GPUS = (GPU, "amd.com/gpu")


def mig_slices(amounts: Resources) -> float:
    profiles = ((_MIG_RESOURCE.match(name), count) for name, count in amounts.items())
    return sum(int(profile[1]) * count for profile, count in profiles if profile)


def asks_for_cards(pod: Pod) -> bool:
    return bool(pod.requests.get(GPU)) or _asks_for_a_fraction(pod)


def _asks_for_a_fraction(pod: Pod) -> bool:
    return FRACTION in pod.annotations or MEMORY in pod.annotations


class KaiCharges:
    def __init__(self, inputs: SchedulerInputs) -> None:
        self._sizer = inputs.sizer
        self._claims = {(c.namespace, c.name): c for c in inputs.view.items(CLAIMS)}

    def of(self, pod_sets: Iterable[PodSet]) -> Resources:
        sets = list(pod_sets)
        gpus = sum(pod_set.count * self._gpus(pod_set.template) for pod_set in sets)
        return gangs.requests_of(sets) | {GPU: gpus}

    def _gpus(self, pod: Pod) -> float:
        """Each advertised GPU counts 1, even a time-sliced one, as does each MIG compute slice."""
        if _asks_for_a_fraction(pod):
            return self._sizer.demand(pod) or 0
        names = {use.claim for container in pod.containers for use in container.claims}
        claims = filter(None, (self._claims.get((pod.namespace, name)) for name in names))
        whole = sum(pod.requests.get(name, 0) for name in _WHOLE_GPUS)
        return whole + mig_slices(pod.requests) + sum(map(_claimed_gpus, claims))


def _claimed_gpus(claim: ResourceClaim) -> int:
    """KAI goes by the class's name, and charges 1 for a request for all of a node's devices."""
    of_gpus = (request for request in claim.requests if "gpu" in request.device_class.lower())
    return sum(request.count or 1 for request in of_gpus)
