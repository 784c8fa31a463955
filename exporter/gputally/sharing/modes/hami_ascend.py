"""HAMi on Ascend: as on NVIDIA cards, but each model of chip has names of its own."""

import msgspec
from msgspec.structs import replace

from gputally.model.allocations import Allocation, Holder
from gputally.model.devices import MIB
from gputally.model.objects import Node, Pod, Resources
from gputally.sharing import vgpu
from gputally.sharing.mode import SchedulerMode
from gputally.sharing.node_context import CardShares, NodeContext
from gputally.sharing.registers import RegisteredCard
from gputally.sharing.shares import vgpu_share
from gputally.sharing.slices import CardMismatch, Slice, SliceNames, SliceRequest
from gputally.vendors import ascend

VNPU_MODE = "huawei.com/vnpu-mode"
SOFTWARE_SLICING = "hami-core"
NODE_SLICES_IN_SOFTWARE = "hami-vnpu-core"

# The MiB of each vNPU template, as HAMi's chart configures them.
_TEMPLATES = {
    "Ascend910A": (2184, 4369, 8738, 17476),
    "Ascend910B2": (8192, 16384, 32768),
    "Ascend910B3": (16384, 32768),
    "Ascend910B4": (8192, 16384),
    "Ascend910B4-1": (16384, 32768),
    "Ascend910C": (16384, 32768),
    "Ascend310P": (3072, 6144, 12288),
}
_IN_PAIRS = "Ascend910C"  # two chips are one module
_NAMES = {
    model: SliceNames(
        memory=f"{ascend.PREFIX}{model}-memory",
        cores=f"{ascend.PREFIX}{model}-core",
        slots=f"{ascend.PREFIX}{model}",
    )
    for model in _TEMPLATES
}
_NAMES_OF_RESOURCE = {
    resource: names
    for names in _NAMES.values()
    for resource in (names.slots, names.memory, names.cores)
}
_REGISTERS = {f"hami.io/node-register-{model}": model for model in _TEMPLATES}
_ALLOCATIONS = {f"hami.io/{model}-devices-allocated": model for model in _TEMPLATES}
_USE_UUID, _NO_UUID = "hami.io/use-{}-uuid", "hami.io/no-use-{}-uuid"


class HamiAscendMode(SchedulerMode):
    def registered_cards(self, node: Node) -> list[RegisteredCard] | None:
        for key in _REGISTERS.keys() & node.annotations.keys():
            try:
                cards = msgspec.json.decode(node.annotations[key], type=list[RegisteredCard])
            except (ValueError, RecursionError):
                return []
            # The register counts AI cores, while pods ask for them in percent.
            return [replace(card, cores=100, product=_REGISTERS[key]) for card in cards]
        return None

    def allocations(self, pod: Pod, context: NodeContext) -> list[Allocation] | None:
        if not pod.node:
            return self._as_requested(pod, context)
        key = next((key for key in pod.annotations if key in _ALLOCATIONS), None)
        if key is None:
            return None
        found = [
            Allocation(
                Holder(*pod.key, entry.container.name),
                chip.uuid,
                self.name,
                share=vgpu_share(chip.memory, _chip_mib(context, chip.uuid), chip.core_limit),
                memory_limit_bytes=chip.memory * MIB or None,
                core_limit=chip.core_limit,
            )
            for entry in vgpu.read_entries(pod, key, [_NAMES[_ALLOCATIONS[key]].slots])
            for chip in entry.slices
        ]
        return vgpu.held_now(pod, found)

    def _as_requested(self, pod: Pod, context: NodeContext) -> list[Allocation] | None:
        request = self.slice_request(pod, context) if self.runs_on(context) else None
        if request is None:
            return None
        shares = (wanted.cards * _share(wanted, context) for wanted in request.held)
        return [Allocation(Holder(*pod.key, ""), "", self.name, share=sum(shares))]

    def quota_resource(self, resource: str, amounts: Resources) -> str:
        memory = _NAMES_OF_RESOURCE[resource].memory
        return memory if memory in amounts else resource

    def units_per_card(self, resource: str, context: NodeContext) -> float | None:
        names = _NAMES.get(_model_on(context))
        return _chip_mib(context) if names and resource == names.memory else None

    def requested_shares(self, requests: Resources, context: NodeContext) -> list[CardShares]:
        model = _model_on(context)
        wanted = _slice_of(requests, model, context, by_template=False) if model else None
        if wanted is None:
            return []
        return [CardShares(_NAMES[model].slots, self.name, wanted.cards, _share(wanted, context))]

    def slice_request(self, pod: Pod, context: NodeContext) -> SliceRequest | None:
        if not (model := _model_on(context)):
            return None
        in_software = pod.annotations.get(VNPU_MODE) == SOFTWARE_SLICING
        request = vgpu.slice_request(
            pod,
            context,
            _NAMES[model],
            lambda requests: _slice_of(requests, model, context, by_template=not in_software),
        )
        if request is None:
            return None
        barred = _barred_chips(pod, model, context)
        doubts, mismatch = request.unevaluated, None
        node_setting = context.node.annotations.get(NODE_SLICES_IN_SOFTWARE)
        if in_software and node_setting is None:
            doubts += (f"whether HAMi has {SOFTWARE_SLICING} switched on for Ascend",)
        elif in_software and node_setting != "true":
            barred = frozenset(context.register.cards if context.register else ())
            mismatch = _NO_SOFTWARE_SLICING
        if not in_software and pod.requests.get(_NAMES[model].cores):
            doubts += (f"its cores, which HAMi refuses unless {VNPU_MODE} is {SOFTWARE_SLICING}",)
        if model == _IN_PAIRS:
            doubts += ("whether the free chips are whole modules, which HAMi may require",)
        return replace(request, barred_cards=barred, mismatch=mismatch, unevaluated=doubts)


MODE = HamiAscendMode(
    name="hami_ascend",
    spelling="HAMi on Ascend",
    vendor=ascend.VENDOR.name,
    is_vgpu=True,
    resources=tuple(_NAMES_OF_RESOURCE),
    node_annotations=(*_REGISTERS, NODE_SLICES_IN_SOFTWARE),
    pod_annotations=tuple(_ALLOCATIONS),
    sizing_annotations=(
        VNPU_MODE,
        *(form.format(model) for form in (_USE_UUID, _NO_UUID) for model in _TEMPLATES),
    ),
    sizes_waiting_pods=True,
)

_NO_SOFTWARE_SLICING = CardMismatch(
    f"It asks for {SOFTWARE_SLICING}, which every matching node has switched off.",
    f"Remove its annotation {VNPU_MODE}, or set {NODE_SLICES_IN_SOFTWARE} on a node.",
)


def _model_on(context: NodeContext) -> str:
    return next((_REGISTERS[key] for key in context.node.annotations if key in _REGISTERS), "")


def _chip_mib(context: NodeContext, uuid: str = "") -> int | None:
    """The register's size is what HAMi gives to a pod that has the whole chip."""
    card = context.registered_card(uuid)
    return card.memory if card else None


def _share(wanted: Slice, context: NodeContext) -> float:
    if not wanted.memory_units:
        return max(wanted.memory, wanted.cores)
    return vgpu_share(wanted.memory_units, _chip_mib(context), wanted.cores)


def _slice_of(
    requests: Resources, model: str, context: NodeContext, *, by_template: bool
) -> Slice | None:
    names = _NAMES[model]
    if not requests.get(names.slots):
        return None
    memory = requests.get(names.memory, 0)
    if memory and by_template:
        sizes = (*_TEMPLATES[model], _chip_mib(context) or 0)
        memory = next((size for size in sizes if size >= memory), memory)
    cores = min(100, requests.get(names.cores, 0))
    return vgpu.slice_of(
        cards=requests[names.slots], memory=memory, memory_percent=0, cores_percent=cores
    )


def _barred_chips(pod: Pod, model: str, context: NodeContext) -> frozenset[str]:
    allowed, refused = (
        vgpu.listed(pod.annotations, form.format(model)) for form in (_USE_UUID, _NO_UUID)
    )
    chips = frozenset(context.register.cards if context.register else ())
    return (chips - allowed if allowed else frozenset()) | (chips & refused)
