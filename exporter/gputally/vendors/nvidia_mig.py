"""The MIG profiles of NVIDIA's models, as its MIG user guide and the GPU operator name them."""

import re

from gputally.vendors.vendor import CardPart

# The driver keeps up to a tenth of an instance's part of the memory for itself.
_USABLE_MEMORY = 0.9
# Each profile has so many of 7 compute slices, and so many of 8 memory slices.
_OF_SEVEN = ((1, 1), (1, 2), (2, 2), (3, 4), (4, 4))
_OF_FOUR = ((1, 2), (2, 4))
# Each model has the GiB that its driver reports, within a few, and the GB in its profiles' names
# for 1, 2 and 4 memory slices. A model with four compute slices has no profile of one.
_MODELS: tuple[tuple[str, int, tuple[int | None, int, int]], ...] = (
    ("A[18]00", 40, (5, 10, 20)),
    ("[AH][18]00", 80, (10, 20, 40)),
    ("H[18]00-NVL", 93, (12, 24, 47)),
    ("H20|GH200", 95, (12, 24, 48)),
    ("H200", 140, (18, 35, 71)),
    ("B200", 179, (23, 45, 90)),
    ("A30", 24, (None, 6, 12)),
    ("RTX-PRO-6000", 95, (None, 24, 48)),
)
_TOLERANCE_GIB = 2


def mig_profiles(model: str, card_bytes: int) -> tuple[CardPart, ...]:
    """Returns nothing for a model that has no MIG, or that is not in the list."""
    for pattern, gib, (eighth, quarter, half) in _MODELS:
        is_model = re.match(rf"({pattern})(-|$)", model)
        if is_model and abs(card_bytes / 2**30 - gib) <= _TOLERANCE_GIB:
            names = {1: eighth, 2: quarter, 4: half}
            sizes, slices = (_OF_SEVEN, 7) if eighth else (_OF_FOUR, 4)
            return tuple(
                CardPart(
                    name=f"MIG {compute}g.{names[memory]}gb",
                    compute=compute / slices,
                    memory_bytes=int(card_bytes * memory / 8 * _USABLE_MEMORY),
                    share=max(compute / slices, memory / 8),
                )
                for compute, memory in sizes
            )
    return ()
