"""Which vendor each resource and node of one cluster belongs to."""

import dataclasses
from collections.abc import Iterable, Mapping, Sequence

from gputally.config.accelerators import Accelerator
from gputally.model.objects import Node
from gputally.vendors.known_vendors import VENDORS
from gputally.vendors.vendor import Vendor


class Vendors:
    """The built-in vendors, with the resources that a site has renamed or declared."""

    def __init__(self, vendors: Sequence[Vendor], declared_models: Mapping[str, str]) -> None:
        self._vendors = vendors
        self._declared_models = declared_models  # by resource
        self._owners: dict[str, Vendor | None] = {}

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Vendors)
            and self._vendors == other._vendors
            and self._declared_models == other._declared_models
        )

    def of_resource(self, resource: str) -> Vendor | None:
        if resource not in self._owners:
            owners = (vendor for vendor in self._vendors if vendor.owns(resource))
            self._owners[resource] = next(owners, None)
        return self._owners[resource]

    def owns(self, resource: str) -> bool:
        """Whether a vendor's own device plugin advertises it."""
        return self.of_resource(resource) is not None

    def named(self, name: str) -> Vendor:
        known = (vendor for vendor in self._vendors if vendor.name == name)
        return next(known, None) or Vendor(name=name, resources=())

    def of_node(self, node: Node) -> Vendor:
        """A node has one vendor. If it offers the cards of two, the one listed first counts."""
        # The kubelet keeps a resource that is gone at 0, so only those above 0 count.
        owners = [self.of_resource(name) for name, count in node.capacity.items() if count]
        offering = (vendor for vendor in self._vendors if vendor in owners)
        labelled = (vendor for vendor in self._vendors if vendor.model_label in node.labels)
        lapsed = filter(None, map(self.of_resource, node.capacity))
        return next(offering, None) or next(labelled, None) or next(lapsed, self._vendors[0])

    def declared_model(self, node: Node, vendor: Vendor) -> str:
        models = (
            model
            for resource, model in self._declared_models.items()
            if node.capacity.get(resource) and self.of_resource(resource) is vendor
        )
        return next(models, "")


BUILT_IN = Vendors(VENDORS, {})


def cluster_vendors(nodes: Iterable[Node], declared: Sequence[Accelerator]) -> Vendors:
    """A resource that is built in keeps its vendor and its units, even if it is declared."""
    added: dict[str, str] = {}  # the vendor's name, by resource
    for node in nodes:
        for vendor in VENDORS:
            added |= dict.fromkeys(vendor.renamed_resources(node), vendor.name)
    added |= {accelerator.resource: accelerator.vendor.lower() for accelerator in declared}
    vendors = {vendor.name: vendor for vendor in VENDORS}
    for resource, name in added.items():
        if not any(vendor.owns(resource) for vendor in VENDORS):
            vendor = vendors.get(name) or Vendor(name=name, resources=())
            vendors[name] = dataclasses.replace(vendor, resources=(*vendor.resources, resource))
    models = {accelerator.resource: accelerator.model for accelerator in declared}
    return Vendors(list(vendors.values()), models)
