"""Each namespace as a tenant, in dumps that real schedulers wrote and in the cases."""

import json
import re

import msgspec

from gputally.analysis.tenants.hiding import SHARED_COLLECTIONS
from gputally.analysis.tenants.visible import VisibleCluster
from gputally.cli.sources import join_without_exporters, load_dump
from gputally.config.loading import ConfigFile
from gputally.model.fleet import Accounts
from gputally.model.viewer import Viewer
from gputally.model.workload_name import WorkloadName
from tests.support.tiers import DATA


def dumps():
    for path in sorted(DATA.glob("**/*.json")):
        content = json.loads(path.read_text())
        if isinstance(content, dict) and "items" in content:
            named = [item["metadata"] for item in content["items"]]
            names = {(each.get("namespace", ""), each.get("name", "")) for each in named}
            if len({namespace for namespace, _ in names} - {""}) > 1:
                yield path, names


def test_no_row_or_explanation_names_another_namespaces_object():
    hidden = 0
    for path, names in dumps():
        joined = join_without_exporters(load_dump(path), ConfigFile(None))
        for own in {row.namespace for row in joined.fleet.accounts.workloads}:
            seen = VisibleCluster(joined, Viewer("ann", frozenset({own})))
            accounts = seen.fleet.accounts
            asked = [WorkloadName(own, row.name, row.kind) for row in accounts.workloads]
            answers = [*map(seen.explain, asked)]
            # Hiding names changes no verdict and no figure.
            assert [(a.reason, a.certain, a.numbers, a.queue_length) for a in answers] == [
                (a.reason, a.certain, a.numbers, a.queue_length) for a in map(joined.explain, asked)
            ]
            text = msgspec.json.encode([seen.fleet, answers, *map(seen.cards, accounts.nodes)])
            words = set(re.findall(r"[\w.-]*\w/?", text.decode()))
            shared = {name for namespace, name in names if namespace in ("", own)}
            # A name that is a plain word, such as `waiting`, is also in our own sentences.
            theirs = {name for _, name in names if "-" in name} - shared
            theirs |= {f"{namespace}/" for namespace, _ in names} - {f"{own}/"}
            assert words & theirs == set(), (path.name, own)
            hidden += sum("another tenant" in a.message + a.remedy for a in answers)
    assert hidden > 10


def test_each_collection_is_by_namespace_or_is_known_to_be_shared():
    """Any other would be empty for a tenant."""
    rows = {field.name: field.type.__args__[0] for field in msgspec.structs.fields(Accounts)}
    without = {name for name, row in rows.items() if "namespace" not in row.__struct_fields__}
    assert without == set(SHARED_COLLECTIONS)
