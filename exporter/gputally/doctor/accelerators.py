"""Checks that every accelerator that the nodes advertise is counted."""

from collections import Counter
from collections.abc import Iterator, Sequence

from gputally.doctor.checks import Check, CheckStatus
from gputally.model.text import join_names
from gputally.sharing.inventory import inventory
from gputally.sharing.node_context import NodeContext
from gputally.sharing.unknown_resources import unknown_resources

_NAME = "accelerators"
_FIX = "See the section on what is not understood, in docs/reference/accelerators.md."


def check_accelerators(contexts: Sequence[NodeContext]) -> Iterator[Check]:
    cards = Counter(context.vendor.name for context in contexts for _ in inventory(context))
    if cards:
        counts = (f"{count} of {vendor}" for vendor, count in sorted(cards.items()))
        yield Check(_NAME, CheckStatus.OK, f"it counts {join_names(counts, most=10)}")
    for unknown in unknown_resources(contexts):
        yield Check(_NAME, CheckStatus.WARNING, unknown.message, _FIX)
