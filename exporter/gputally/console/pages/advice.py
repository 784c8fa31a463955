"""What to change, judged from history."""

from markupsafe import Markup

from gputally.console import links, widgets
from gputally.console.pages.records import ask, page_of
from gputally.console.tables import Table, TableSpec
from gputally.console.view import ConsolePage, ConsoleView, Tab
from gputally.history.advice.advice import Advice, AdviceList
from gputally.history.advice.question import ADVICE
from gputally.model.cluster import QueueId
from gputally.presentation import advice as words

_RANKINGS = {"gpu-hours": "By GPU-hours", "cost": "By cost"}


def advice(view: ConsoleView) -> ConsolePage:
    context = ask(view, ADVICE, view.address.parameters)
    found: AdviceList | None = context["answer"]
    if found:
        spec = TableSpec(list(words.csv_columns(found)), empty="")
        pinned = {"since": found.since.isoformat(), "until": found.until.isoformat()}
        ranking = context["asked"]["rank"].lower().replace("_", "-")
        context |= {
            "table": Table(spec, found.advice, view.address, pinned=pinned),
            "tabs": [
                Tab(title, view.address.changed({"rank": rank, "page": None}), rank == ranking)
                for rank, title in _RANKINGS.items()
            ],
            "words": words,
            "subject_link": lambda one: _subject_link(one, view.config.cluster_name),
        }
    return page_of("advice.html", "Advice", context)


def _subject_link(one: Advice, own_cluster: str) -> Markup:
    """A workload may have ended, so its link is to its record, which any cluster's work has."""
    subject = one.subject
    if subject.type == "workload":
        address = links.job(subject, one.since, cluster=one.cluster or None)
    elif one.cluster not in ("", own_cluster):
        address = ""
    elif subject.type == "queue":
        address = links.queue(QueueId(subject.scheduler, subject.name))
    else:
        address = links.pool(subject.name)
    return widgets.link(address, words.subject_title(one))
