"""NVIDIA: its device plugin's resources, and the labels of GPU feature discovery and of GKE."""

import math
import re
from collections.abc import Sequence
from functools import lru_cache

from msgspec import Struct

from gputally.model.devices import MIB, Card
from gputally.model.objects import Node
from gputally.vendors.label_values import whole_number
from gputally.vendors.nvidia_mig import mig_profiles
from gputally.vendors.resource_names import is_other_device, words_of
from gputally.vendors.vendor import CardPart, ResourceUnit, Vendor

GPU = "nvidia.com/gpu"
DRA_DRIVER = "gpu.nvidia.com"
MIG_MODE = "mig"

_PREFIX = "nvidia.com/"
_MIG_RESOURCE_PREFIX = f"{_PREFIX}mig-"
_PRODUCT_LABEL = "nvidia.com/gpu.product"
_MEMORY_LABEL = "nvidia.com/gpu.memory"
_FABRIC_LABEL = "nvidia.com/gpu.clique"
_STRATEGY_LABELS = ("nvidia.com/gpu.sharing-strategy", "cloud.google.com/gke-gpu-sharing-strategy")
_LABEL_PREFIXES = ("nvidia.com/", "cloud.google.com/gke-gpu-", "cloud.google.com/gke-accelerator")

_MIG_PROFILE = re.compile(
    r"(?:(?P<compute_slices>[1-8])c\.)?(?P<slices>[1-8])g\.(?P<gb>[1-9][0-9]{0,3})gb"
)
# The device plugin can rename its resources, and sites usually name them after the model.
_MODEL_WORD = re.compile(
    r"(a(2|10g?|16|30|40|[18]00|[2-6]000)|h(20|[128]00)|g?b[123]00|gh200|v100s?|p(4|40|100)|t4"
    r"|l(4|20|40s?)|k80|rtx.*|gtx.*|tesla.*)(sxm[0-9]?|pcie|nvl)?"
)
# Those of sharing schedulers, such as nvidia.com/gpumem, give a slice's size.
_SLICE_SIZE_WORD = re.compile(r".*(mem|memory|cores?|percentage)")
_FOUR_SLICE_MODELS = re.compile(r"A30\b|RTX.PRO.6000")
_MEMORY_IN_NAME = re.compile(r"([0-9]{1,4})GB")
# HAMi puts "NVIDIA-" before the driver's name for the card, so the word can come twice.
_VENDOR_PREFIX = re.compile(r"^(NVIDIA-)+")
_SHARING_SUFFIX = re.compile(r"(-MIG-\d.*)?(-SHARED)?$")

# GKE runs no GPU feature discovery, and has its own names for the models.
_GKE_MODELS = {
    "nvidia-tesla-t4": "Tesla-T4",
    "nvidia-tesla-p4": "Tesla-P4",
    "nvidia-tesla-p100": "Tesla-P100-PCIE-16GB",
    "nvidia-tesla-v100": "Tesla-V100-SXM2-16GB",
    "nvidia-l4": "L4",
    "nvidia-tesla-a100": "A100-SXM4-40GB",
    "nvidia-a100-80gb": "A100-SXM4-80GB",
    "nvidia-h100-80gb": "H100-80GB-HBM3",
    "nvidia-h100-mega-80gb": "H100-80GB-HBM3",
    "nvidia-h200-141gb": "H200",
    "nvidia-b200": "B200",
}


class MigProfileSize(Struct, frozen=True):
    slices: int
    memory_gb: int


class Nvidia(Vendor):
    def owns(self, resource: str) -> bool:
        if resource in self.resources or resource.startswith(_MIG_RESOURCE_PREFIX):
            return True
        return _may_be_renamed(resource) and any(map(_MODEL_WORD.fullmatch, words_of(resource)))

    def renamed_resources(self, node: Node) -> list[str]:
        """Network adapters have this prefix too, so a name that is no model's needs evidence."""
        live = [name for name, count in node.capacity.items() if count and _may_be_renamed(name)]
        others = [name for name in live if not self.owns(name)]
        if not others:
            return []
        if labelled := [name for name in others if _has_own_labels(name, node)]:
            return labelled
        # The kubelet keeps the plain name while the device plugin restarts.
        is_the_only_name = len(live) == 1 and not any(map(self.owns, node.capacity))
        cards = whole_number(node.labels.get(self.count_label, ""))
        return live if is_the_only_name and cards and node.capacity[live[0]] % cards == 0 else []

    def unit(self, resource: str, node: Node, cards: Sequence[Card]) -> ResourceUnit:
        replicas = self._replicas(resource, node, cards)
        profile = _mig_profile_of(resource, node, cards)
        if profile is None:
            return ResourceUnit(replicas=replicas)
        slices = mig_slices_per_card(cards, node.labels.get(_PRODUCT_LABEL, ""))
        share = min(1.0, profile.slices / slices)
        return ResourceUnit(device_share=share, replicas=replicas, partition_mode=MIG_MODE)

    def product(self, node: Node) -> str:
        if _PRODUCT_LABEL in node.labels:
            return node.labels[_PRODUCT_LABEL]
        by_resource = (
            node.labels.get(f"{name}.product") for name in filter(self.owns, node.capacity)
        )
        if product := next(filter(None, by_resource), ""):
            return product
        return _GKE_MODELS.get(node.labels.get("cloud.google.com/gke-accelerator", ""), "")

    def short_model(self, product: str) -> str:
        return _SHARING_SUFFIX.sub("", _VENDOR_PREFIX.sub("", product), count=1)

    def partitions(self, model: str, card_bytes: int) -> Sequence[CardPart]:
        return mig_profiles(model, card_bytes)

    def card_memory(self, node: Node) -> int | None:
        mib = whole_number(node.labels.get(_MEMORY_LABEL, ""))
        return mib * MIB if mib else None

    def labels_describe_partitions(self, node: Node) -> bool:
        return _uniform_mig_profile(node) is not None

    def cards_in_labels(self, node: Node, cards: Sequence[Card]) -> int | None:
        count = super().cards_in_labels(node, cards)
        # Under MIG's single strategy the label counts instances, not cards.
        if count and (profile := _uniform_mig_profile(node)):
            return math.ceil(count / _instances_per_card(profile, node, cards))
        return count

    def cards_in_capacity(self, node: Node, cards: Sequence[Card]) -> int:
        whole_cards = 0.0
        instances: dict[MigProfileSize, float] = {}
        for resource, count in node.capacity.items():
            if count and self.owns(resource):
                devices = count / self._replicas(resource, node, cards)
                if profile := _mig_profile_of(resource, node, cards):
                    instances[profile] = instances.get(profile, 0) + devices
                else:
                    whole_cards += devices
        if len(instances) == 1:
            [(profile, devices)] = instances.items()
            mig_cards = devices / _instances_per_card(profile, node, cards)
        else:
            slices = sum(profile.slices * devices for profile, devices in instances.items())
            mig_cards = slices / mig_slices_per_card(cards, node.labels.get(_PRODUCT_LABEL, ""))
        return math.ceil(whole_cards) + math.ceil(mig_cards)

    def _replicas(self, resource: str, node: Node, cards: Sequence[Card]) -> int:
        if labelled := labelled_replicas(node, resource):
            return labelled
        card_count = len(cards) or whole_number(node.labels.get(self.count_label, ""))
        if not card_count or _mig_profile_of(resource, node, cards):
            return 1
        replicas, remainder = divmod(int(node.capacity.get(resource, 0)), card_count)
        return replicas if replicas and not remainder else 1


VENDOR = Nvidia(
    name="nvidia",
    resources=(GPU, f"{GPU}.shared"),
    model_label=_PRODUCT_LABEL,
    count_label="nvidia.com/gpu.count",
    driver_version_label="nvidia.com/cuda.driver-version.full",
    dra_driver=DRA_DRIVER,
    dra_classes_without_cards=("compute-domain",),
)


@lru_cache(maxsize=1024)
def _may_be_renamed(resource: str) -> bool:
    if not resource.startswith(_PREFIX) or is_other_device(resource):
        return False
    return not any(map(_SLICE_SIZE_WORD.fullmatch, words_of(resource)))


def _has_own_labels(resource: str, node: Node) -> bool:
    """GPU feature discovery describes each resource in labels that begin with its name."""
    return f"{resource.removesuffix('.shared')}.product" in node.labels


def is_safe_to_capture(label: str) -> bool:
    """Whether a node label describes the cards, and names nothing of the site."""
    return label.startswith(_LABEL_PREFIXES) and label != _FABRIC_LABEL


@lru_cache(maxsize=1024)
def find_mig_profile(text: str) -> MigProfileSize | None:
    """Reads `1g.10gb` or `1c.3g.40gb` out of a resource name, label or product name."""
    match = _MIG_PROFILE.search(text)
    if not match:
        return None
    return MigProfileSize(int(match["compute_slices"] or match["slices"]), int(match["gb"]))


def mig_slices_per_card(cards: Sequence[Card], product: str = "") -> int:
    measured = next((card.mig_slices for card in cards if card.mig_slices), None)
    return measured or (4 if _FOUR_SLICE_MODELS.search(product) else 7)


def _instances_per_card(profile: MigProfileSize, node: Node, cards: Sequence[Card]) -> int:
    product = node.labels.get(_PRODUCT_LABEL, "")
    instances = mig_slices_per_card(cards, product) // profile.slices
    if memory := _MEMORY_IN_NAME.search(product):
        instances = min(instances, int(memory[1]) // profile.memory_gb)
    return max(1, instances)


def _uniform_mig_profile(node: Node) -> MigProfileSize | None:
    """The profile that nvidia.com/gpu stands for under MIG's single strategy, and on GKE."""
    return find_mig_profile(node.labels.get(_PRODUCT_LABEL, "")) or find_mig_profile(
        node.labels.get("cloud.google.com/gke-gpu-partition-size", "")
    )


def _mig_profile_of(resource: str, node: Node, cards: Sequence[Card]) -> MigProfileSize | None:
    product = node.labels.get(f"{resource}.product", "")
    if (
        named := find_mig_profile(resource)
        or find_mig_profile(product)
        or _uniform_mig_profile(node)
    ):
        return named
    if cards and all(card.instances for card in cards):
        return find_mig_profile(cards[0].instances[0].profile)
    return None


def is_labelled_mps(node: Node) -> bool:
    return any(node.labels.get(key) == "mps" for key in _STRATEGY_LABELS)


def labelled_replicas(node: Node, resource: str) -> int | None:
    if _shared_cards_are_renamed(node, resource):
        return 1  # The cards that keep this name are the ones that are not shared.
    keys = (
        f"{resource}.replicas",
        f"{resource.removesuffix('.shared')}.replicas",
        "cloud.google.com/gke-max-shared-clients-per-gpu",
    )
    return next(filter(None, (whole_number(node.labels.get(key, "")) for key in keys)), None)


def _shared_cards_are_renamed(node: Node, resource: str) -> bool:
    capacity = node.capacity.get(f"{resource}.shared")
    if capacity != 0:
        return capacity is not None
    # A capacity of 0 is a kubelet that has just restarted, or a name that is no longer used.
    # Feature discovery marks the product only where shared cards keep the plain name.
    return not node.labels.get(f"{resource}.product", "").endswith("-SHARED")
