"""Refusals by kube-scheduler that come from filters which gputally has no model of."""

import re
from functools import lru_cache

_REFUSALS = re.compile(r"0/\d+ nodes are available: (.*?)\.(?: |$)")
_NEXT_REFUSAL = re.compile(r", (?=\d+ )")
# A part of the words of each filter that the placement model judges too.
_JUDGED = (
    "Insufficient ",
    "Too many pods",
    "were unschedulable",
    "taint",
    "node affinity",
    "node selector",
    "NodeAffinity",
    "free ports",
    "affinity rules",
    "topology spread",
    "volume zone",
    "persistent volumes to bind",
    "persistentvolumeclaim",
    "PersistentVolumeClaim",
    "cannot allocate all claims",
    "resourceclaim",
    "ResourceClaim",
    "device class",
)


@lru_cache(maxsize=1024)
def unjudged_refusals(message: str) -> tuple[str, ...]:
    """No reason rests on the scheduler's words, but these make an answer uncertain."""
    found = _REFUSALS.match(message)
    refusals = _NEXT_REFUSAL.split(found[1]) if found else []
    return tuple(
        f"what the scheduler reports as: {refusal}"
        for refusal in refusals
        if not any(words in refusal for words in _JUDGED)
    )
