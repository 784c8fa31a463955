"""Turns the names in a sentence, such as why a job waits, into links."""

import re
from collections.abc import Sequence
from functools import cached_property
from operator import attrgetter

from markupsafe import Markup, escape

from gputally.console import links, widgets
from gputally.model.cluster import QueueId, Scheduler
from gputally.model.fleet import Accounts, WorkloadRow
from gputally.model.grouping import group_by, of_namespace

_NAME = r"\w(?:[\w./-]*\w)?"
_WORD = re.compile(_NAME)
# A queue can be called `default` or `gpu`, so a plain word is a name only after one of these.
_INTRODUCED = re.compile(
    rf"\b(?P<what>ClusterQueue|[Qq]ueue|[Pp]ool|[Nn]ode|[Pp]od)(?:s(?: {_NAME}(?:,| and))*)? \(?$"
)
_LOOKED_BACK = 200


class Mentions:
    """Only what is in `accounts` is linked, so that every link leads to a page."""

    def __init__(self, accounts: Accounts) -> None:
        self._accounts = accounts

    def linked(self, sentence: str | None, namespace: str = "", scheduler: str = "") -> Markup:
        """A sentence about one workload names its namespace's pods and its scheduler's queues."""
        sentence, parts, done = sentence or "", [], 0
        for word in _WORD.finditer(sentence):
            start = word.start()
            introduced = _INTRODUCED.search(sentence, max(0, start - _LOOKED_BACK), start)
            what = introduced["what"].lower().removeprefix("cluster") if introduced else ""
            if address := self._address(word[0], what, namespace, scheduler):
                parts += [escape(sentence[done:start]), widgets.link(address, word[0])]
                done = word.end()
        return Markup().join([*parts, sentence[done:]])

    def _address(self, name: str, what: str, namespace: str, scheduler: str) -> str | None:
        if what == "queue":
            return self._queue(name, scheduler)
        if what == "pod":
            return self._workloads.get(f"{namespace}/{name}")
        is_no_plain_word = not (name.isalpha() or name.isdigit())
        if name in self._nodes and what != "pool" and (what == "node" or is_no_plain_word):
            return links.node(name)
        if name in self._pools and (what == "pool" or is_no_plain_word):
            return links.pool(name)
        return self._workloads.get(name) if "/" in name else None

    def _queue(self, name: str, scheduler: str) -> str | None:
        named: Sequence[QueueId] = self._queues.get(name, ())
        if len(named) > 1:
            named = [queue for queue in named if queue.scheduler == scheduler]
        return links.queue(named[0]) if named else None

    @cached_property
    def _nodes(self) -> set[str]:
        return {node.name for node in self._accounts.nodes}

    @cached_property
    def _pools(self) -> set[str]:
        return {pool.name for pool in self._accounts.pools}

    @cached_property
    def _queues(self) -> dict[str, list[QueueId]]:
        real = (row for row in self._accounts.queues if row.scheduler != Scheduler.NONE)
        return group_by((QueueId(row.scheduler, row.name) for row in real), lambda each: each.name)

    @cached_property
    def _workloads(self) -> "_WorkloadAddresses":
        return _WorkloadAddresses(self._accounts)


class _WorkloadAddresses:
    def __init__(self, accounts: Accounts) -> None:
        self._rows = accounts.workloads
        self._names: dict[str, dict[str, list[WorkloadRow]]] = {}

    def get(self, name: str) -> str | None:
        """Of two kinds with one name a sentence does not say which, so the page then asks."""
        namespace, _, own = name.partition("/")
        if namespace not in self._names:
            rows = of_namespace(self._rows, namespace)
            of_pods = {pod.name: [row] for row in rows for pod in row.pods}
            self._names[namespace] = of_pods | group_by(rows, attrgetter("name"))
        if own not in self._names[namespace]:
            return None
        first, *others = self._names[namespace][own]
        if others:
            return links.to("workload", namespace=first.namespace, name=first.name)
        return links.workload(first)
