"""Stand-ins for names and identifiers. The same original always gets the same one."""

import re
from collections import Counter
from typing import Any

from gputally.model.allocations import Holder
from gputally.model.objects import Key
from gputally.sharing.known_modes import placeholder_mode

# This matches a UUID, also as systemd writes it, or a container's or a static pod's ID.
_IDENTIFIER = re.compile(
    r"[0-9a-f]{8}([-_])[0-9a-f]{4}\1[0-9a-f]{4}\1[0-9a-f]{4}\1[0-9a-f]{12}|[0-9a-f]{32,}", re.I
)


class Masks:
    def __init__(self) -> None:
        self._masks: dict[tuple[str, str], str] = {}
        self._counts: Counter[str] = Counter()

    @property
    def key(self) -> dict[str, str]:
        """Maps each stand-in to its original."""
        return {mask: original for (_, original), mask in self._masks.items()}

    def name(self, kind: str, original: str) -> str:
        return original and self._mask(kind, original, f"{kind}-{{}}")

    def pod(self, namespace: str, name: str) -> Key:
        if placeholder_mode(namespace, name):  # Placeholders are recognized by their names.
            return namespace, self.name("gpu-reservation", name)
        return self.name("namespace", namespace), self.name("pod", name)

    def holder(self, holder: Holder) -> Holder:
        return Holder(*self.pod(*holder.pod_key), self.name("container", holder.container))

    def identifiers(self, value: Any) -> Any:
        """Masks the UUIDs and IDs in all text of a JSON value, its keys included."""
        if isinstance(value, dict):
            return {self.identifiers(key): self.identifiers(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return [self.identifiers(item) for item in value]
        return _IDENTIFIER.sub(self._identifier, value) if isinstance(value, str) else value

    def _identifier(self, match: re.Match[str]) -> str:
        if not match[1]:
            return self._mask("id", match[0], f"c{{:0{len(match[0]) - 1}x}}")
        uuid = self._mask("id", match[0].replace("_", "-"), "{0:08x}-0000-4000-8000-{0:012x}")
        return uuid.replace("-", match[1])

    def _mask(self, kind: str, original: str, form: str) -> str:
        if (kind, original) not in self._masks:
            self._counts[kind] += 1
            self._masks[kind, original] = form.format(self._counts[kind])
        return self._masks[kind, original]
