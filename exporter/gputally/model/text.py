"""Text from a cluster or a user stays text."""

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def printable(text: str) -> str:
    """With control characters spelt out, so that a terminal does not act on them."""
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)


def spreadsheet_text(text: str) -> str:
    return f"'{text}" if text.startswith(_FORMULA_STARTS) else text
