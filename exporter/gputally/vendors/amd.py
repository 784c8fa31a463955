"""AMD: whole cards and compute partitions, under both of the device plugin's naming strategies."""

import math
import re
from collections.abc import Sequence

from gputally.model.devices import Card
from gputally.model.objects import Node
from gputally.vendors.label_values import gibibytes, whole_number
from gputally.vendors.vendor import PARTITION_MODE, ResourceUnit, Vendor, unit_of_unknown_size

GPU = "amd.com/gpu"

_PARTITION_LABEL = "amd.com/gpu.compute-memory-partition"
_OPERATOR_PARTITION_LABEL = "amd.com/compute-memory-partition"
# The mixed strategy names a resource after its compute and memory partitioning.
_MIXED_RESOURCE = re.compile(r"amd\.com/(?P<compute>[a-z]px)_nps[0-9]")
# The metrics exporter sets this for each device that it finds unhealthy.
_HEALTH_LABEL = re.compile(r"metricsexporter\.amd\.com\.gpu\.[0-9]+\.state")
_VENDOR_PREFIX = re.compile(r"AMD[-_]")

_PARTITIONS_PER_CARD = {"spx": 1, "dpx": 2, "tpx": 3, "qpx": 4}
# CPX makes a partition of each compute die, so their number depends on the model.
_DIES_AND_COMPUTE_UNITS = {
    "MI300A": (6, 228),
    "MI300X": (8, 304),
    "MI325X": (8, 304),
    "MI350X": (8, 256),
    "MI355X": (8, 256),
}
_MOST_DIES = 8
_MOST_CARDS = 8  # of those models, in one server
_PRODUCT_OF_DEVICE_ID = {"74a0": "AMD_Instinct_MI300A", "74a1": "AMD_Instinct_MI300X_OAM"}


class Amd(Vendor):
    def owns(self, resource: str) -> bool:
        return resource in self.resources or bool(_MIXED_RESOURCE.fullmatch(resource))

    def unit(self, resource: str, node: Node, cards: Sequence[Card]) -> ResourceUnit:
        if compute := _compute_partitioning(resource, node):
            partitions = self._partitions_in(compute, node)
            doubt = f"the number of {compute.upper()} partitions on this model is not known"
        else:
            partitions = self._partitions_without_label(node, cards)
            doubt = f"the cards are partitioned, and no {_PARTITION_LABEL} label says how"
        if partitions is None:
            return unit_of_unknown_size(doubt)
        mode = PARTITION_MODE if partitions > 1 else ""
        return ResourceUnit(device_share=1 / partitions, partition_mode=mode)

    def product(self, node: Node) -> str:
        by_device_id = _PRODUCT_OF_DEVICE_ID.get(_label(node, "device-id"), self.model)
        return _label(node, "product-name") or by_device_id

    def short_model(self, product: str) -> str:
        prefix = _VENDOR_PREFIX.match(product)
        return product[prefix.end() :].replace("_", "-") if prefix else product

    def card_memory(self, node: Node) -> int | None:
        return None if self.labels_describe_partitions(node) else gibibytes(_label(node, "vram"))

    def labels_describe_partitions(self, node: Node) -> bool:
        """On a partitioned node they may describe either, so they are not relied on."""
        live = (name for name, count in node.capacity.items() if count and self.owns(name))
        return any(self.unit(name, node, ()).device_share != 1 for name in live)

    def faulty_cards(self, node: Node, cards: Sequence[Card]) -> float:
        """Where devices differ in size, the smallest stands for each."""
        faulty = [key for key, state in node.labels.items() if state == "unhealthy"]
        live = (name for name, count in node.capacity.items() if count and self.owns(name))
        share = min((self.unit(name, node, cards).device_share for name in live), default=0)
        return share * sum(1 for key in faulty if _HEALTH_LABEL.fullmatch(key))

    def cards_in_capacity(self, node: Node, cards: Sequence[Card]) -> int:
        # All partitions of a card have one name, so two names never add up to one card.
        return sum(
            math.ceil(round(count * self.unit(name, node, cards).device_share, 6))
            for name, count in node.capacity.items()
            if self.owns(name)
        )

    def _dies_and_compute_units(self, node: Node) -> tuple[int, int] | None:
        product = self.product(node)
        known = (sizes for model, sizes in _DIES_AND_COMPUTE_UNITS.items() if model in product)
        return next(known, None)

    def _partitions_in(self, compute: str, node: Node) -> int | None:
        if compute != "cpx":
            return _PARTITIONS_PER_CARD.get(compute)
        if sizes := self._dies_and_compute_units(node):
            return sizes[0]
        return None if "MI308" in self.product(node) else _MOST_DIES  # that one has fewer

    def _partitions_without_label(self, node: Node, cards: Sequence[Card]) -> int | None:
        """The label is off by default, while `amd.com/gpu` counts partitions by default."""
        sizes = self._dies_and_compute_units(node)
        devices = int(node.capacity.get(GPU, 0))
        if cards and devices >= len(cards) and devices % len(cards) == 0:
            return devices // len(cards)
        if devices == _MOST_CARDS * _MOST_DIES:
            return _MOST_DIES
        if sizes is None:
            # Sixteen is eight boards of two chips each, as with the MI250.
            return 1 if devices <= 2 * _MOST_CARDS else None
        dies, compute_units = sizes
        labelled_units = whole_number(_label(node, "cu-count"))
        if labelled_units and labelled_units < compute_units and not compute_units % labelled_units:
            return compute_units // labelled_units
        if devices <= _MOST_CARDS:
            return 1
        # Only CPX gives more than four devices for each card that a server can hold.
        return dies if devices > 4 * _MOST_CARDS else None


VENDOR = Amd(name="amd", resources=(GPU,), model="Unknown-AMD", model_label=f"{GPU}.product-name")


def _compute_partitioning(resource: str, node: Node) -> str:
    """Such as `cpx`, or "" if neither the resource's name nor a label gives it."""
    if mixed := _MIXED_RESOURCE.fullmatch(resource):
        return mixed["compute"]
    labelled = node.labels.get(_PARTITION_LABEL) or node.labels.get(_OPERATOR_PARTITION_LABEL, "")
    return labelled.partition("_")[0].lower()


def _label(node: Node, name: str) -> str:
    """The labeller's value, or "" if the cards differ in it. It can be the end of the key."""
    key = f"{GPU}.{name}"
    if key in node.labels:
        return node.labels[key]
    values = {
        label.removeprefix("beta.").removeprefix(f"{key}.")
        for label in node.labels
        if label.startswith((f"{key}.", f"beta.{key}."))
    }
    return values.pop() if len(values) == 1 else ""
