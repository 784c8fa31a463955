"""Tells from an extended resource's name alone whether it may stand for an accelerator."""

import re
from functools import lru_cache

# Their cards are hardware of their own, and never another name for a card that we count.
_OTHER_MAKERS = (
    *("intel.com", "habana.ai", "aws.amazon.com", "google.com", "cambricon.com", "hygon.com"),
    *("iluvatar.ai", "iluvatar.com", "mthreads.com", "metax-tech.com", "enflame.com"),
    *("kunlunxin.com", "birentech.com", "graphcore.ai", "tenstorrent.com", "furiosa.ai"),
    *("rebellions.ai", "xilinx.com", "qualcomm.com"),
)
# These sell accelerators, and use their domains for little else.
_ACCELERATOR_DOMAINS = (
    *("nvidia.com", "amd.com", "huawei.com"),
    *(name for name in _OTHER_MAKERS if name not in ("intel.com", "aws.amazon.com", "google.com")),
)
_ACCELERATOR_WORD = re.compile(
    r".*gpu.*|v?(npu|tpu|xpu|ppu|ipu|hpu|mlu|dcu|gcu)([0-9].*|mem|cores?|num)?"
    r"|(ascend|gaudi|neuron|vcuda|accelerator|fpga).*"
)
_OTHER_DEVICE_WORD = re.compile(
    r".*(rdma|sriov|roce|infiniband|mlnx|hostdev|kubevirt|vfio|nvswitch|hugepages|gpudirect).*"
    r"|(ib|eth|nic|nics|net|rail|vf|pf|sf|cx|efa|eni|fuse|priority|pgpu|imex)[0-9]*"
)
# KubeVirt's device plugin names a card for virtual machines after its PCI or vGPU type.
_FOR_VIRTUAL_MACHINES = re.compile(r"(nvidia|amd)\.com/[A-Z0-9]+_[A-Z0-9_.-]+")


def words_of(text: str) -> list[str]:
    return re.split(r"[-_./]", text.lower())


def is_other_device(resource: str) -> bool:
    """Whether it is a network device, a card for virtual machines or the like."""
    return bool(_FOR_VIRTUAL_MACHINES.fullmatch(resource)) or any(
        map(_OTHER_DEVICE_WORD.fullmatch, words_of(resource))
    )


@lru_cache(maxsize=1024)
def names_an_accelerator(resource: str) -> bool:
    has_the_word = any(map(_ACCELERATOR_WORD.fullmatch, words_of(resource)))
    return "/" in resource and has_the_word and not is_other_device(resource)


@lru_cache(maxsize=1024)
def is_in_accelerator_domain(resource: str) -> bool:
    return _is_under(resource, _ACCELERATOR_DOMAINS) and not is_other_device(resource)


def is_of_another_maker(resource: str) -> bool:
    return _is_under(resource, _OTHER_MAKERS)


def domain_of(resource: str) -> str:
    return resource.partition("/")[0]


def _is_under(resource: str, domains: tuple[str, ...]) -> bool:
    domain = domain_of(resource)
    return any(domain == name or domain.endswith(f".{name}") for name in domains)


@lru_cache(maxsize=1024)
def may_be_card(resource: str) -> bool:
    """For uses in which it does no harm to take another extended resource for a card."""
    return "/" in resource and not is_other_device(resource)
