from enum import IntEnum


class Exit(IntEnum):
    ANSWERED = 0
    ERROR = 1
    USAGE = 2
    GAPS = 3  # The command answered, but figures are missing.
    CLOSED_PIPE = 141  # A shell reports this for SIGPIPE.
