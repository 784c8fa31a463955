"""A node's cards, from the best source that has them."""

from msgspec import Struct

from gputally.model.devices import MAX_CARDS_PER_NODE
from gputally.model.names import UNKNOWN_MODEL, model_name
from gputally.sharing import mig
from gputally.sharing.node_context import NodeContext
from gputally.sharing.resources import (
    GPU,
    PRODUCT_LABEL,
    cards_in_capacity,
    is_plugin_resource,
    uniform_mig_profile,
)
from gputally.sharing.text import whole_number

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


class PhysicalCard(Struct, frozen=True, gc=False):
    """One physical card."""

    uuid: str  # empty when it is only counted
    model: str


def inventory(context: NodeContext) -> list[PhysicalCard]:
    model = _labelled_model(context)
    if context.cards:
        named = next((model_name(card.name) for card in context.cards if card.name), model)
        return [
            PhysicalCard(c.uuid, model_name(c.name) if c.name else named) for c in context.cards
        ]
    if context.register and context.register.cards:
        return [
            PhysicalCard(c.uuid, model_name(c.product)) for c in context.register.cards.values()
        ]
    published = [d for d in context.dra_devices.values() if d.parent_uuid or d.uuid]
    products = {device.parent_uuid or device.uuid: device.product for device in published}
    cards = [
        PhysicalCard(uuid, model_name(name) if name else model) for uuid, name in products.items()
    ]
    if cards and not any(map(is_plugin_resource, context.node.capacity)):
        return cards
    # Cards that a device plugin serves beside a DRA driver are in no ResourceSlice.
    return cards + [PhysicalCard("", model)] * (
        min(MAX_CARDS_PER_NODE, _counted(context)) - len(cards)
    )


def _labelled_model(context: NodeContext) -> str:
    labels = context.node.labels
    if PRODUCT_LABEL in labels:
        return model_name(labels[PRODUCT_LABEL])
    return _GKE_MODELS.get(labels.get("cloud.google.com/gke-accelerator", ""), UNKNOWN_MODEL)


def _counted(context: NodeContext) -> int:
    labels = context.node.labels
    count = whole_number(labels.get(f"{GPU}.count", ""))
    if not count:
        # Under a vGPU plugin whose register is unreadable, capacity counts slots.
        return 0 if context.register else cards_in_capacity(context)
    if profile := uniform_mig_profile(labels):  # the label then counts instances
        product = labels.get(PRODUCT_LABEL, "")
        per_card = mig.instances_per_card(profile, mig.slices_per_card(context, product), product)
        return -(-count // per_card)
    return count
