"""The commands of release 0.1.0 fail on a `would_start_count` that is null."""

from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from gputally.model.fleet import IdleRow

# Later commands send this header.
READS_NULL_COUNTS = "Gputally-Reads-Null-Counts"


def idle_rows_for(headers: Mapping[str, str], rows: Sequence[IdleRow]) -> tuple[IdleRow, ...]:
    """Those commands get the count of the work that is known, and warn of the source themselves."""
    is_a_command = headers.get("User-Agent", "").startswith("gputally/")
    if not is_a_command or READS_NULL_COUNTS in headers:
        return tuple(rows)
    counts = (row.would_start_count or len(row.would_start) for row in rows)
    return tuple(replace(row, would_start_count=n) for row, n in zip(rows, counts, strict=True))
