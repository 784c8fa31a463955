"""The node labels that say which nodes share a fast interconnect or a rack."""

import re
from collections.abc import Mapping
from typing import Annotated

from msgspec import Meta

from gputally.config.pools import LABEL_KEY

# Several labels stand together where a value is unique only within those before it.
DomainLabel = str | Annotated[tuple[str, ...], Meta(min_length=1)]
DomainLabels = Mapping[str, tuple[DomainLabel, ...]]

_SUPERNODE = "huawei.com/topotree.superpodid"
DEFAULT_DOMAINS: DomainLabels = {
    "nvlink": ("nvidia.com/gpu.clique", "topology.k8s.aws/ultraserver-id"),
    "supernode": (_SUPERNODE,),
    "rack": (
        (_SUPERNODE, "huawei.com/topotree.rackid"),
        "cloud.google.com/gce-topology-subblock",
        "oci.oraclecloud.com/host.rack_id",
        "topology.kubernetes.io/rack",
    ),
}


def _keys(choice: DomainLabel) -> tuple[str, ...]:
    return (choice,) if isinstance(choice, str) else choice


def check_domains(configured: DomainLabels) -> None:
    for kind, choices in configured.items():
        for key in (key for choice in choices for key in _keys(choice)):
            if not re.fullmatch(LABEL_KEY, key):
                raise ValueError(f"`{key}` in `{kind}` is not a label's name - at `$.domains`")


def domains_of(labels: Mapping[str, str], configured: DomainLabels) -> dict[str, str]:
    """Gives a node's domain of each kind. The first choice whose labels it has decides."""
    domains: dict[str, str] = {}
    for kind, choices in {**DEFAULT_DOMAINS, **configured}.items():
        for keys in map(_keys, choices):
            if all(map(labels.get, keys)):
                domains[kind] = "/".join(labels[key] for key in keys)
                break
    return domains
