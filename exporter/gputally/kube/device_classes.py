"""DeviceClasses, claim templates and DeviceTaintRules. An older role or dump lacks them."""

from collections.abc import Sequence
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from gputally.kube.dra import GROUP, VERSIONS, ClaimShape, Selector, expressions, to_claim
from gputally.kube.kinds import Kind, Metadata, Shape, reading
from gputally.kube.views import ApiView
from gputally.model.grouping import group_by
from gputally.model.objects import DraDevice, ResourceClaim, ResourceSlice
from gputally.model.placement import BLOCKING_EFFECTS, Taint
from gputally.model.placement_objects import DeviceClass, DeviceObjects
from gputally.vendors.known_vendors import DRA_DRIVERS


class _ClassSpec(Shape, frozen=True):
    selectors: tuple[Selector, ...] | None = None
    extended_resource_name: str | None = None


class _Class(Shape, frozen=True):
    metadata: Metadata
    spec: _ClassSpec = _ClassSpec()


def _to_class(shape: _Class) -> DeviceClass:
    spec = shape.spec
    resource = spec.extended_resource_name or ""
    return DeviceClass(shape.metadata.name, expressions(spec.selectors), resource)


class _Template(Shape, frozen=True):
    metadata: Metadata
    spec: ClaimShape


def _to_template(template: _Template) -> ResourceClaim:
    return to_claim(replace(template.spec, metadata=template.metadata))


class _RuleSelector(Shape, frozen=True):
    driver: str | None = None
    pool: str | None = None
    device: str | None = None
    device_class_name: str | None = None
    selectors: tuple[Selector, ...] | None = None


class _RuleSpec(Shape, frozen=True):
    taint: Taint
    device_selector: _RuleSelector | None = None


class _Rule(Shape, frozen=True):
    metadata: Metadata
    spec: _RuleSpec


class TaintRule(Struct, frozen=True):
    """An empty driver, pool or device stands for any."""

    name: str
    taint: Taint
    driver: str
    pool: str
    device: str
    judged: bool

    def selects(self, device: DraDevice) -> bool:
        return self.driver in ("", device.driver) and self.device in ("", device.ref.name)


def _to_rule(rule: _Rule) -> TaintRule | None:
    selector = rule.spec.device_selector or _RuleSelector()
    is_for_gpus = not selector.driver or selector.driver in DRA_DRIVERS
    if not is_for_gpus or rule.spec.taint.effect not in BLOCKING_EFFECTS:
        return None
    by_class_or_cel = selector.device_class_name or selector.selectors
    return TaintRule(
        name=rule.metadata.name,
        taint=rule.spec.taint,
        driver=selector.driver or "",
        pool=selector.pool or "",
        device=selector.device or "",
        judged=rule.spec.device_selector is not None and not by_class_or_cel,
    )


def _kind(
    name: str,
    plural: str,
    decode: Any,
    versions: tuple[str, ...] = VERSIONS,
    namespaced: bool = False,
) -> Kind[Any]:
    return Kind(
        name,
        GROUP,
        versions,
        plural,
        decode,
        optional=True,
        namespaced=namespaced,
        supplementary=True,
    )


CLASSES: Kind[DeviceClass] = _kind("DeviceClass", "deviceclasses", reading(_Class, _to_class))
TEMPLATES: Kind[ResourceClaim] = _kind(
    "ResourceClaimTemplate",
    "resourceclaimtemplates",
    reading(_Template, _to_template),
    namespaced=True,
)
TAINT_RULES: Kind[TaintRule] = _kind(
    "DeviceTaintRule", "devicetaintrules", reading(_Rule, _to_rule), ("v1", "v1beta2", "v1alpha3")
)
DEVICE_KINDS: tuple[Kind[Any], ...] = (CLASSES, TEMPLATES, TAINT_RULES)


def with_rule_taints(slices: Sequence[ResourceSlice], view: ApiView) -> tuple[ResourceSlice, ...]:
    by_pool = group_by((r for r in view.items(TAINT_RULES) if r.judged), lambda rule: rule.pool)

    def tainted(device: DraDevice, rules: Sequence[TaintRule]) -> DraDevice:
        added = tuple(rule.taint for rule in rules if rule.selects(device))
        return replace(device, taints=device.taints + added) if added else device

    def with_taints(found: ResourceSlice) -> ResourceSlice:
        if rules := [*by_pool.get("", ()), *by_pool.get(found.pool, ())]:
            return replace(found, devices=tuple(tainted(device, rules) for device in found.devices))
        return found

    return tuple(map(with_taints, slices))


def device_objects(
    view: ApiView, max_age: float, slices: Sequence[ResourceSlice], claims: Sequence[ResourceClaim]
) -> DeviceObjects:
    # Every DRA driver comes with a class, so a dump with none was made without these kinds.
    classes = view.items(CLASSES) if view.readable(max_age, CLASSES) else ()
    templates = view.items(TEMPLATES) if view.usable(max_age, TEMPLATES) else None
    doubts = [f"the DeviceTaintRule {r.name}" for r in view.items(TAINT_RULES) if not r.judged]
    if not view.usable(max_age, TAINT_RULES):
        doubts.append("taints on devices, since devicetaintrules cannot be read")
    if not slices:
        doubts.append("which devices there are, since no ResourceSlice of GPUs can be read")
    if any(found.devices and not found.node for found in slices):
        doubts.append("devices that belong to no one node")
    return DeviceObjects(
        claims={claim.key: claim for claim in claims},
        templates={template.key: template for template in templates or ()},
        classes={device_class.name: device_class for device_class in classes},
        claims_complete=bool(claims or (slices and classes)),
        templates_complete=bool(templates or (templates is not None and classes)),
        unevaluated=tuple(doubts),
    )
