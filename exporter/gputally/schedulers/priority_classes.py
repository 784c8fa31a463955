"""PriorityClasses, from which a PodGroup takes its priority."""

from collections.abc import Sequence

from msgspec import Struct

from gputally.kube.kinds import Kind, Metadata, Shape, reading


class PriorityClass(Struct, frozen=True):
    name: str
    value: int
    global_default: bool


class _PriorityClassShape(Shape, frozen=True):
    metadata: Metadata
    value: int = 0
    global_default: bool = False


def _to_priority_class(shape: _PriorityClassShape) -> PriorityClass:
    return PriorityClass(shape.metadata.name, shape.value, shape.global_default)


PRIORITY_CLASSES = Kind(
    "PriorityClass",
    "scheduling.k8s.io",
    ("v1",),
    "priorityclasses",
    reading(_PriorityClassShape, _to_priority_class),
    supplementary=True,
)


class Priorities:
    def __init__(self, classes: Sequence[PriorityClass]) -> None:
        # Every cluster has two built-in classes, so none at all means that they were not read.
        self.known = bool(classes)
        self._values = {found.name: found.value for found in classes}
        self._default = next((found.value for found in classes if found.global_default), None)

    def has(self, name: str) -> bool:
        return name in self._values

    def of_class(self, name: str, otherwise: int) -> int:
        """A class that does not exist counts as the global default, if there is one."""
        return self._values.get(name, otherwise if self._default is None else self._default)
