from msgspec import Struct


class Source(Struct, frozen=True):
    """Whether one input is being read, and if not, why."""

    name: str
    up: bool
    message: str = ""


def changes(before: tuple[Source, ...], after: tuple[Source, ...]) -> list[str]:
    """One log line for each source that has gone down or come back."""
    was_up = {each.name: each.up for each in before}
    return [
        f"{each.name} is up" if each.up else f"{each.name} is down: {each.message!r}"
        for each in after
        if each.up != was_up.get(each.name, True)
    ]
