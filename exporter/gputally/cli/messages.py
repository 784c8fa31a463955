"""Messages for the user, which go to standard error so that they stay out of an answer."""

import sys

from gputally.model.text import printable


def warn(message: str) -> None:
    print(f"gputally: {printable(message)}", file=sys.stderr, flush=True)
