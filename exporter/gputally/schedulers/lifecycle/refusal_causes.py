"""Why the API server refuses a controller's pods: from its words, or from the present quotas."""

import re
from collections.abc import Iterator, Sequence

from gputally.kube.quantity import parse_resources
from gputally.model.objects import Pod
from gputally.model.reasons import Cause, Reason
from gputally.schedulers import quota_causes
from gputally.schedulers.unqueued.resource_quotas import ResourceQuota

_EXCEEDED = re.compile(r"exceeded quota: (?P<quota>[^,]+), requested: (?P<amounts>\S+), used: ")
# Each controller puts its own words before those of the API server.
_PREAMBLE = re.compile(r'^.*?(?:pods? "[^"]*" is forbidden|Error creating|failed error): ')
_ADVICE = (
    (re.compile("must specify"), "Set those requests or limits, or add a LimitRange's defaults."),
    (re.compile("usage per|ratio per"), "Bring its requests and limits within the LimitRange."),
    (re.compile("violates PodSecurity"), "Bring its pods within the namespace's security level."),
    (re.compile("failed calling webhook"), "Repair that admission webhook."),
)


def live_quota_causes(template: Pod, quotas: Sequence[ResourceQuota]) -> Iterator[Cause]:
    """Judges one more pod against the quotas that limit every pod of the namespace."""
    for quota in quotas:
        yield from _against(quota, template.requests, quota.hard, quota.used)


def causes_from_words(message: str, quotas: Sequence[ResourceQuota]) -> list[Cause]:
    """It is empty if the quota that refused the pod has made room since, or is gone."""
    exceeded = _EXCEEDED.search(message)
    try:
        pairs = (pair.partition("=") for pair in exceeded["amounts"].split(",")) if exceeded else ()
        asked = parse_resources({name.removeprefix("requests."): text for name, _, text in pairs})
    except ValueError:
        asked = {}
    if not exceeded or not asked:
        return [_refused(message)]
    # The API server has worked out the quota's scopes, and the defaults that the pod would get.
    named = (quota for quota in quotas if quota.key[1] == exceeded["quota"])
    return [c for q in named for c in _against(q, asked, q.every_limit, q.every_use)]


def _against(
    quota: ResourceQuota, asked: dict[str, float], limits: dict[str, float], used: dict[str, float]
) -> Iterator[Cause]:
    namespace, name = quota.key
    return quota_causes.against_limit(
        whole=asked,
        step=asked,
        limits=limits,
        used=used,
        holder=f"ResourceQuota {name}",
        queues=[] if quota.scoped else [namespace],
    )


def _refused(message: str) -> Cause:
    words = _PREAMBLE.sub("", _PREAMBLE.sub("", message)).rstrip(". ")
    advice = (advice for sign, advice in _ADVICE if sign.search(words))
    return Cause(
        Reason.REFUSED,
        f"Its controller cannot create its pods: {words}.",
        next(advice, "Change its pod template, or the rule that refuses it."),
    )
