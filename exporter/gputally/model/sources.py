from msgspec import Struct


class Source(Struct, frozen=True):
    """Whether one input is being read, and if not, why."""

    name: str
    up: bool
    message: str = ""


def changes(before: tuple[Source, ...], after: tuple[Source, ...]) -> list[str]:
    """One log line for each source that has gone down or come back."""
    was_up = {source.name: source.up for source in before}
    return [
        f"{source.name} is up" if source.up else f"{source.name} is down: {source.message!r}"
        for source in after
        if source.up != was_up.get(source.name, True)
    ]
