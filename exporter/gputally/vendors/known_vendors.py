"""The list of vendors, and what is asked of all of them together."""

import re
from functools import lru_cache
from importlib import import_module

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


@lru_cache(maxsize=256)
def model_name(product: str) -> str:
    """Gives a model one spelling, whether a driver, a label or an annotation named it."""
    name = "-".join(_NOT_IN_A_LABEL.sub("", product).split())
    for vendor in VENDORS:
        name = vendor.short_model(name)
    return name or UNKNOWN_MODEL
