"""One spelling for a card's model, whichever source names it."""

import re
from functools import lru_cache

UNKNOWN_MODEL = "unknown"

_NOT_IN_A_LABEL = re.compile(r"[^A-Za-z0-9._ -]")
_VENDOR = re.compile(r"^(NVIDIA-)+")
_SHARING_SUFFIX = re.compile(r"(-MIG-\d.*)?(-SHARED)?$")


@lru_cache(maxsize=256)
def model_name(product: str) -> str:
    """`A10` for NVML's `NVIDIA A10`, the label `NVIDIA-A10-SHARED` and HAMi's doubled vendor."""
    dashed = "-".join(_NOT_IN_A_LABEL.sub("", product).split())
    return _SHARING_SUFFIX.sub("", _VENDOR.sub("", dashed), count=1) or UNKNOWN_MODEL
