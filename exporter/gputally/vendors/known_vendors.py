"""The list of vendors, and how to find the one that a resource or a node belongs to."""

import re
from functools import lru_cache
from importlib import import_module

from gputally.model.objects import Node
from gputally.vendors.vendor import Vendor

# The files of this package. A node that shows no vendor is read as the first, whose cards our
# own exporter measures.
_FILES = (
    "nvidia",
    "ascend",
    "amd",
)
VENDORS: tuple[Vendor, ...] = tuple(
    import_module(f"{__package__}.{name}").VENDOR for name in _FILES
)

DRA_DRIVERS = frozenset(vendor.dra_driver for vendor in VENDORS if vendor.dra_driver)
DRA_CLASSES_WITHOUT_CARDS = tuple(
    prefix for vendor in VENDORS for prefix in vendor.dra_classes_without_cards
)
UNKNOWN_MODEL = "unknown"

_NOT_IN_A_LABEL = re.compile(r"[^A-Za-z0-9._ -]")


@lru_cache(maxsize=1024)
def vendor_of_resource(resource: str) -> Vendor | None:
    return next((vendor for vendor in VENDORS if vendor.owns(resource)), None)


def vendor_of_node(node: Node) -> Vendor:
    # The kubelet keeps a resource that is gone at 0, so only those above 0 count.
    for resource, count in node.capacity.items():
        if count and (vendor := vendor_of_resource(resource)):
            return vendor
    for vendor in VENDORS:
        if vendor.model_label in node.labels:
            return vendor
    return VENDORS[0]


@lru_cache(maxsize=256)
def model_name(product: str) -> str:
    """Gives a model one spelling, whether a driver, a label or an annotation named it."""
    name = "-".join(_NOT_IN_A_LABEL.sub("", product).split())
    for vendor in VENDORS:
        name = vendor.short_model(name)
    return name or UNKNOWN_MODEL
