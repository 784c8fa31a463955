"""Reads what `kubectl get … -A -o json` or `-o yaml` printed."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from gputally.config.files import parse_documents, read_text
from gputally.config.yaml_limits import MAX_DEPTH
from gputally.kube.kinds import MALFORMED, Kind, Listing, read_header
from gputally.kube.placement_objects import NAMESPACES
from gputally.kube.views import ApiView
from gputally.model.errors import UserError
from gputally.model.grouping import group_by
from gputally.model.objects import Key

MAX_DUMP_BYTES = 1024 * 2**20

_TIMESTAMP = re.compile(rb'"(?:creationTimestamp|lastTransitionTime)":"([^"]{20,40})"')


class ParsedDump(Struct, frozen=True):
    view: ApiView
    warnings: tuple[str, ...]


def read_dump(path: Path, kinds: Sequence[Kind[Any]]) -> ParsedDump:
    documents = parse_documents(read_text(path, MAX_DUMP_BYTES), path)
    if not documents:
        raise UserError(f"{path} is empty: save the output of `kubectl get … -A -o json` in it")
    by_type = group_by(kinds, lambda kind: (kind.group, kind.name))
    objects: dict[Kind[Any], dict[Key, Any]] = {kind: {} for kind in kinds}
    malformed: Counter[Kind[Any]] = Counter()
    warnings = []
    timestamps: set[bytes] = set()
    for item in _items(documents, path):
        # Events are read as two kinds, which select different ones.
        matching = by_type[str(item.get("apiVersion")).rpartition("/")[0], str(item.get("kind"))]
        name = "with no readable name"
        try:
            raw = msgspec.Raw(msgspec.json.encode(item))
            timestamps.update(_TIMESTAMP.findall(raw))
            for kind in matching:
                key = read_header(raw).key
                name = "/".join(filter(None, key))
                objects[kind][key] = kind.decode(raw)
        except (*MALFORMED, TypeError) as error:
            if matching:
                malformed.update(matching)
                warnings.append(f"{path}: skipped {matching[0].name} {name}: {error}")
    # A dump does not say when it was taken, so its newest timestamp stands for now.
    now = max(map(_unix_seconds, timestamps), default=0.0)
    # Every cluster has namespaces, so a dump with none was made without the supplementary kinds.
    has_namespaces = bool(objects.get(NAMESPACES))
    listings = {
        kind: Listing(
            items=tuple(found[key] for key in sorted(found) if found[key] is not None),
            age=0.0,
            served=bool(found) or (has_namespaces if kind.supplementary else not kind.optional),
            malformed=malformed[kind],
        )
        for kind, found in objects.items()
    }
    return ParsedDump(ApiView(now, listings), tuple(warnings))


def _items(documents: list[Any], path: Path, depth: int = 0) -> Iterator[dict[str, Any]]:
    if depth > MAX_DEPTH:
        raise UserError(f"{path} is nested more than {MAX_DEPTH} levels deep")
    for document in documents:
        if isinstance(document, list):
            yield from _items(document, path, depth + 1)
        elif not isinstance(document, dict) or not document.keys() & {"kind", "items"}:
            raise UserError(
                f"{path} does not hold Kubernetes objects:"
                " save the output of `kubectl get … -A -o json` in it"
            )
        elif "items" not in document:
            yield document
        else:
            # The API server's own lists name the kind once, at the top.
            kind = str(document.get("kind", "")).removesuffix("List")
            type_fields = {"apiVersion": document.get("apiVersion"), "kind": kind}
            items = document["items"] or []
            if not isinstance(items, list):
                raise UserError(f"{path}: `items` must be a list of Kubernetes objects")
            items = [type_fields | item if isinstance(item, dict) else item for item in items]
            yield from _items(items, path, depth + 1)


def _unix_seconds(text: bytes) -> float:
    try:
        return datetime.fromisoformat(text.decode()).timestamp()
    except ValueError:
        return 0.0
