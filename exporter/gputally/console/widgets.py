"""Text, figures and links as HTML. `Markup.format` escapes all that goes into them."""

import re
from collections.abc import Iterable, Sequence

from markupsafe import Markup
from msgspec.structs import replace

from gputally.console import links
from gputally.model.cluster import QueueId
from gputally.model.fleet import Held
from gputally.model.outlooks import OUTLOOKS, Outlook
from gputally.model.peers import ClusterSummary
from gputally.presentation import ledger, names, units
from gputally.sharing.known_modes import MODE_SPELLINGS

UNKNOWN = Markup('<span class="unknown" title="Not known, or not set">&ndash;</span>')
NOTATION = replace(units.PAGE, unknown=UNKNOWN)

_TONES = {
    **dict.fromkeys(("ready", "healthy", "open", "holds", "running", "admitted"), "good"),
    "fits_elsewhere": "good",
    **dict.fromkeys(("failed", "cannot_start", "fails", "down", "not ready", "missing"), "bad"),
    **dict.fromkeys(("unknown", "preparing", "finished"), "plain"),
}
_SPELLINGS = {"gpus": "GPUs", "vgpu": "vGPU"} | MODE_SPELLINGS
_LONGEST_CELL = 300


def text(value: str | float | None) -> Markup | str:
    content = "" if value is None else str(value)
    if len(content) > _LONGEST_CELL:
        return f"{content[:_LONGEST_CELL]}…"
    return content or UNKNOWN


def words(code: str | None) -> Markup | str:
    """Writes a code such as `waiting_for_gpus` as "waiting for GPUs"."""
    spaced = (code or "").replace("_", " ")
    return text(re.sub(r"\w+", lambda word: _SPELLINGS.get(word[0], word[0]), spaced))


def badge(status: str | None) -> Markup:
    if status is None:
        return UNKNOWN
    tone = _TONES.get(status, "warn")
    return Markup('<span class="badge {}">{}</span>').format(tone, words(status))


def reason(code: str | None, certain: bool | None) -> Markup:
    """Draws why work waits. A peer of a later release may send a reason that has no outlook."""
    if code is None:
        return UNKNOWN
    outlook = OUTLOOKS.get(code, "")
    tone = "bad" if outlook is Outlook.NEEDS_A_CHANGE and certain else _TONES.get(code, "warn")
    drawn = Markup('<span class="badge {}" title="{}">{}</span>')
    if certain is False:
        doubt = drawn.format(
            "plain", "Something that could decide it was not judged.", "not certain"
        )
        return badge(code) + " " + doubt
    return drawn.format(tone, outlook, words(code))


def busy(held: Held, out_of: float | None = None) -> str:
    return ledger.write_busy(NOTATION, held, held.allocated_gpus if out_of is None else out_of)


def ago(moment: float | None, now: float, or_earlier: bool = False) -> Markup:
    if not moment:
        return UNKNOWN
    age = NOTATION.duration(now - moment, or_earlier)
    return Markup('<span title="{}">{}\xa0ago</span>').format(units.timestamp(moment) or "", age)


def link(href: str, label: str) -> Markup:
    if not href:
        return Markup("{}").format(text(label))
    return Markup('<a href="{}">{}</a>').format(href, text(label))


def listed(parts: Sequence[Markup], most: int = 4) -> Markup:
    more = f" and {len(parts) - most} more" if len(parts) > most else ""
    return Markup(", ").join(parts[:most]) + more if parts else UNKNOWN


def node_link(name: str) -> Markup:
    return link(links.node(name), name)


def queue_links(queues: Iterable[QueueId], cluster: ClusterSummary | None = None) -> Markup:
    return listed([link(links.queue(queue, cluster), names.queue_name(queue)) for queue in queues])


def workload_link(workload: links.LinkedWorkload, cluster: ClusterSummary | None = None) -> Markup:
    return link(links.workload(workload, cluster), names.workload_name(workload))
