"""Huawei Ascend: whole chips and static vNPUs, as MindCluster's device plugin advertises them.

A "card" is one chip here, also where a board carries two, since the resources count chips.
"""

import math
import re
from collections.abc import Sequence

from msgspec.structs import replace

from gputally.model.devices import Card
from gputally.model.objects import Node, Pod
from gputally.vendors.label_values import gibibytes, whole_number
from gputally.vendors.vendor import PARTITION_MODE, ResourceUnit, Vendor, unit_of_unknown_size

PREFIX = "huawei.com/"
AI_CORE = "huawei.com/npu-core"  # the resource of dynamic vNPUs
CHIPS_ANNOTATION = "huawei.com/AscendReal"
_SOFT_SHARING_LABEL = "huawei.com/scheduler.chip1softsharedev.enable"
SOFT_SHARING_UNITS = 100

_CHIP_LABEL = "node.kubernetes.io/npu.chip.name"
_MEMORY_LABEL = "mind-cluster/npu-chip-memory"
_SERVER_TYPE_LABEL = "servertype"  # the chip's type and its AI cores, as in Ascend310P-8

_CHIP_TYPES = (
    *("Ascend910", "Ascend310", "Ascend310P", "npu"),
    *("Ascend310P-V", "Ascend310P-VPro", "Ascend310P-IPro"),
)
CHIP_RESOURCES = tuple(PREFIX + chip_type for chip_type in _CHIP_TYPES)
_STATIC_VNPU = re.compile(
    r"huawei\.com/(?P<type>Ascend[0-9]{3}[A-Z]?)-(?P<cores>[1-9][0-9]?)c"
    r"(\.[0-9]{1,2}cpu)?(\.(?P<gb>[1-9][0-9]{0,2})g)?(\.n?dvpp)?"
)
# Ascend910-3 is chip 3, and Ascend310P-2c-100-3 is a vNPU on it.
_DEVICE_NAME = re.compile(r"[A-Za-z][^,]*?(-[0-9]+c[^-]*-[0-9]+)?-(?P<chip>[0-9]{1,4})(-[0-9]+)?")
_NAME_IN_EXPORTER = re.compile(r"(?P<chip>[^-]+(-[0-9])?)-Ascend-V[0-9]+")
_AI_CORES_OF_MODEL = {"Ascend310P3": 8, "Ascend910B2": 24, "Ascend910B3": 20, "Ascend910B4": 20}
_CHIPS_IN_910B_RING = 8
# No server holds more chips. A node that advertises more runs the plugin with -shareDevCount.
_MOST_CHIPS = {"Ascend310": 64, "Ascend310P": 32}


class Ascend(Vendor):
    def owns(self, resource: str) -> bool:
        return resource in self.resources or bool(_STATIC_VNPU.fullmatch(resource))

    def unit(self, resource: str, node: Node, cards: Sequence[Card]) -> ResourceUnit:
        if vnpu := _STATIC_VNPU.fullmatch(resource):
            return self._vnpu_unit(int(vnpu["cores"]), int(vnpu["gb"] or 0), node)
        if resource == AI_CORE:
            return replace(self._vnpu_unit(1, 0, node), partition_mode="")
        if is_soft_shared(node):
            return ResourceUnit(replicas=SOFT_SHARING_UNITS)
        return self._chip_unit(resource, node, cards)

    def product(self, node: Node) -> str:
        if chip := node.labels.get(_CHIP_LABEL):
            return _with_family_name(chip)
        if server_type := node.labels.get(_SERVER_TYPE_LABEL, "").partition("-")[0]:
            return _with_family_name(server_type)
        advertised = (name for name, count in node.capacity.items() if count and self.owns(name))
        chip_type = min(advertised, default="").removeprefix(PREFIX).partition("-")[0]
        return chip_type if chip_type.startswith("Ascend") else self.model

    def short_model(self, product: str) -> str:
        named = _NAME_IN_EXPORTER.fullmatch(product)
        return _with_family_name(named["chip"]) if named else product

    def card_memory(self, node: Node) -> int | None:
        return gibibytes(node.labels.get(_MEMORY_LABEL, ""))

    def annotated_cards(self, pod: Pod) -> list[int]:
        return chip_numbers(pod.annotations.get(CHIPS_ANNOTATION, ""))

    def may_refuse_group(self, cards: float, node: Node) -> bool:
        # A pod's chips must share an HCCS ring, and only a 910B of 8 chips has them all in one.
        chips = node.capacity.get(PREFIX + "Ascend910", 0)
        is_one_ring = chips <= _CHIPS_IN_910B_RING and self.product(node).startswith("Ascend910B")
        return 1 < cards < chips and not (is_one_ring or is_soft_shared(node))

    def cards_in_capacity(self, node: Node, cards: Sequence[Card]) -> int:
        # A chip is whole or cut into vNPUs, so the two kinds never add up to one chip.
        whole_chips = cut_chips = 0.0
        for resource, count in node.capacity.items():
            if self.owns(resource):
                unit = self.unit(resource, node, cards)
                if unit.partition_mode:
                    cut_chips += count * unit.device_share
                else:
                    whole_chips += count * unit.device_share / unit.replicas
        return math.ceil(round(whole_chips, 6)) + math.ceil(round(cut_chips, 6))

    def ai_cores(self, node: Node) -> int | None:
        """The number of AI cores on one chip."""
        labelled = whole_number(node.labels.get(_SERVER_TYPE_LABEL, "").rpartition("-")[2])
        return labelled or _AI_CORES_OF_MODEL.get(self.product(node))

    def _vnpu_unit(self, cores: int, memory_gb: int, node: Node) -> ResourceUnit:
        if chip_cores := self.ai_cores(node):
            share = cores / chip_cores
        elif memory_gb and (chip_memory := self.card_memory(node)):
            share = memory_gb * 2**30 / chip_memory
        else:
            return unit_of_unknown_size(
                f"no {_SERVER_TYPE_LABEL} label says how many AI cores a chip has"
            )
        return ResourceUnit(device_share=min(1.0, share), partition_mode=PARTITION_MODE)

    def _chip_unit(self, resource: str, node: Node, cards: Sequence[Card]) -> ResourceUnit:
        most_chips = _MOST_CHIPS.get(resource.removeprefix(PREFIX).partition("-")[0])
        if most_chips is None:
            return ResourceUnit()
        advertised = int(sum(node.capacity.get(name, 0) for name in CHIP_RESOURCES))
        if cards and advertised > len(cards) and advertised % len(cards) == 0:
            return ResourceUnit(replicas=advertised // len(cards))
        if advertised > most_chips:
            return unit_of_unknown_size(
                "each chip is advertised several times (-shareDevCount), and only"
                " npu-exporter can say how many chips there are"
            )
        return ResourceUnit()


VENDOR = Ascend(
    name="ascend",
    resources=(*CHIP_RESOURCES, AI_CORE),
    model="Ascend",
    model_label=_CHIP_LABEL,
)


def is_soft_shared(node: Node) -> bool:
    """The label is set by hand, and takes effect only once the device plugin has been told too."""
    if node.labels.get(_SOFT_SHARING_LABEL) != "true":
        return False
    return sum(node.capacity.get(name, 0) for name in CHIP_RESOURCES) >= SOFT_SHARING_UNITS


def chip_numbers(devices: str) -> list[int]:
    """Reads a pod's list of devices. It is empty if any of them cannot be read."""
    matches = [_DEVICE_NAME.fullmatch(name.strip()) for name in devices.split(",")]
    return [int(match["chip"]) for match in matches if match] if all(matches) else []


def _with_family_name(chip: str) -> str:
    return chip if chip.startswith("Ascend") else f"Ascend{chip}"
