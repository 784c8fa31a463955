"""Amounts of cards and resources, which are floats and so carry rounding errors."""

# Two amounts that differ by less than this are equal.
EPSILON = 1e-9
# The same for a sum of figures that were each rounded to EPSILON.
ROUNDING_ERROR = 1e-6
