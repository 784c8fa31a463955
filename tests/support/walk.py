"""Asks for every route and page as an operator and as a tenant, and looks for what leaks.

The routes come from the application itself, and their parameters from the pages' own links. A route
that no link leads to, and that needs parameters, gets a line in `_queries`.
"""

import html
import json
import re
import time
from collections import Counter
from dataclasses import dataclass
from itertools import product
from unittest import mock
from urllib.parse import parse_qsl, unquote_plus, urlencode, urljoin, urlsplit

import urllib3
from starlette.routing import Mount

from gputally.aggregator.app import create_app
from gputally.console.routes import add_console
from gputally.monitoring.queries import recorded_name
from gputally.monitoring.recording import RECORDED
from tests.support import history

# A tenant is refused these, and must be given every other route.
OPERATORS_ONLY = {"/metrics", "/dashboards/{name:path}", "/alerts/{name:path}"}

_LINK = re.compile(r'\b(?:href|src|action|data-[\w-]+)="([^"#]+)')
_ONLY_REARRANGES = re.compile(r"(.*\.)?(sort|hide|page)")
_MOST_ALIKE = 3


@dataclass(frozen=True)
class Work:
    """A workload that holds a GPU."""

    namespace: str
    kind: str
    name: str
    team: str
    node: str


def cost(amount):
    """Returns a pattern for that figure alone, which the digits of an age or a date do not fit."""
    exact, below = (re.escape(f"{each:.2f}") for each in (amount, amount - 0.01))
    return rf"(?<![\d.])(?<!\d:)(?:{exact}(?:0{{6}}\d*)?|{below}9{{6}}\d*)(?!\d)"


def _queries(work):
    by = ("pool", "queue", "namespace", "workload", "team", "team,pool")
    name, where = f"{work.namespace}/{work.name}", f"team={work.team}"
    return {
        "/report": [*({"by": each, "since": "1h"} for each in by), {"where": where, "since": "1h"}],
        "/statement": [{"spread": "true"}, {"by": "namespace"}, {"by": "queue"}, {"where": where}],
        "/api/v1/report": [*({"by": each, "since": "1h"} for each in by), {"where": where}],
        "/api/v1/statement": [
            {"month": "this", "spread": "true"},
            {"month": "this", "where": where},
        ],
        "/api/v1/usage": [*({"by": each} for each in by), {"where": where}],
        "/api/v1/plan": [{"remove": name}, {"remove": name[:-1]}, {"drain": work.node}],
        "/plan": [{"remove": name}, {"remove": name[:-1]}, {"drain": work.node}],
        "/fixes": [{"namespace": work.namespace, "name": work.name}, {"pool": "main"}],
        "/waits": [{"queue": work.namespace, "gpus": 1}],
        "/api/v1/waits": [{"queue": work.namespace, "gpus": 1}],
        "/workloads": [{"q": work.name[:-1]}],
        "/workload": [{"namespace": work.namespace, "name": work.name[:-1]}],
    }


def _paths(route, work):
    values = {
        "namespace": [work.namespace],
        "kind": [work.kind],
        "name": [work.name, work.name[:-1]],  # A slip is answered with a suggestion.
        "name:path": [""],
        "workload:path": [f"{work.namespace}/{work.name}", work.name],
    }
    if isinstance(route, Mount):
        return []  # The pages link to its files.
    names = re.findall(r"\{([^}]+)\}", route.path)
    assert set(names) <= set(values), f"{route.path} needs values for its parameters"
    form = re.sub(r"\{[^}]+\}", "{}", route.path)
    return [form.format(*chosen) for chosen in product(*(values[name] for name in names))]


def routes():
    return create_app(mock.Mock(interval=1), add_console).routes


def get(url, token=None, **headers):
    headers = {name.replace("_", "-"): value for name, value in headers.items()}
    if token:
        headers["Authorization"] = f"Bearer {token}"
    return urllib3.request("GET", url, headers=headers, retries=False, timeout=60)


def crawl(base, token, starts):
    """Returns the reply to each of `starts`, and to a few of each form of link that follows."""
    replies, alike, waiting = {}, Counter(), list(dict.fromkeys(starts))
    known = set(waiting)
    while waiting:
        address = waiting.pop(0)
        replies[address] = reply = get(base + address, token)
        assert reply.status != 500, address
        is_page = reply.headers.get("Content-Type", "").startswith("text/html")
        for link in _LINK.findall(reply.data.decode()) if is_page else ():
            target = urlsplit(urljoin(address, html.unescape(link)))
            pairs = parse_qsl(target.query, keep_blank_values=True)
            query = {key: value for key, value in pairs if not _ONLY_REARRANGES.fullmatch(key)}
            found = f"{target.path}?{urlencode(query)}".rstrip("?")
            form = (target.path, query.get("csv"), query.get("tab"), *sorted(query))
            is_ours = not target.scheme and _route_of(target.path)
            if is_ours and found not in known and alike[form] < _MOST_ALIKE:
                alike[form] += 1
                known.add(found)
                waiting.append(found)
    return replies


def _route_of(address):
    path = urlsplit(address).path
    return next((route.path for route in _ROUTES if route.path_regex.match(path)), None)


_ROUTES = routes()


def walk(base, operator, tenant, own, other, secrets):
    """Fails unless every route was reached and none of `secrets`, which are patterns, leaks.

    It returns the tenant's replies.
    """
    starts = [path for work in (own, other) for route in _ROUTES for path in _paths(route, work)]
    starts += [
        f"{path}?{urlencode(query)}"
        for work in (own, other)
        for path, queries in _queries(work).items()
        for query in queries
    ]
    everything = crawl(base, operator, starts)
    # The operator's links lead to the other tenant's own pages.
    seen = crawl(base, tenant, everything)

    def answered(replies):
        return {_route_of(address) for address, reply in replies.items() if reply.status == 200}

    paths = {route.path for route in _ROUTES}
    assert paths - answered(everything) == set(), "these were never answered: see `_queries`"
    assert paths - answered(seen) == OPERATORS_ONLY
    assert {address for address, reply in seen.items() if reply.status == 502} == set()
    for secret in secrets:
        is_there = (_leak(secret, address, reply) for address, reply in everything.items())
        assert any(is_there), f"not even the operator sees {secret}, so it proves nothing"
    leaks = {address: _leak("|".join(secrets), address, reply) for address, reply in seen.items()}
    assert {address: text for address, text in leaks.items() if text} == {}
    for address, reply in seen.items():
        # Nor may the status tell a name that exists from one that does not.
        if (absent := re.sub("|".join(secrets), "absent", address)) != address:
            assert reply.status == get(base + absent, tenant).status, address
    return seen


def _leak(secret, address, reply):
    """Returns the text round a match. A reply may repeat what it was asked, but no longer name."""
    text = unquote_plus(html.unescape(f"{reply.headers}{reply.data.decode()}"))
    if not re.search(secret, text):
        return ""
    url = urlsplit(address)
    asked = " ".join((url.path, *(value for _, value in parse_qsl(url.query))))
    for word in set(re.findall(r"[\w-]+", asked)):
        text = re.sub(rf"(?<![\w.-]){re.escape(word)}(?![\w-])", "", text)
    found = re.search(secret, text)
    return text[max(0, found.start() - 60) : found.end() + 60] if found else ""


def load_history(directory, **scrapes):
    """Makes the last 38 minutes look like these scrapes, by job, and like the rules' records.

    Over that time, nobody's GPUs cost what another's do in an hour, which would read as a leak.
    """
    now = int(time.time()) - history.MIDNIGHT
    times = range(now - 2280, now, 120)
    recorded = {metric.name: recorded_name(metric) for metric in RECORDED}
    samples = []
    for job, scrape in scrapes.items():
        target = f'job="gputally-{job}",instance="one"'
        for name, labels, value in re.findall(r"^(\w+)(?:\{(.*)\})? (\S+)$", scrape, re.M):
            samples.append((f"{name}{{{','.join(filter(None, (target, labels)))}}}", value, times))
            if job == "aggregator" and name in recorded:
                samples.append((f"{recorded[name]}{{{labels}}}", value, times))
    history.load(directory, samples)


def configuration(prometheus, node_selector):
    """The price makes each amount of GPUs cost a figure that nothing else has."""
    pool = {"name": "main", "node_selector": node_selector, "price_per_gpu_hour": 7.77}
    settings = {"version": 1, "idle": {"window_seconds": 1}, "pools": [pool]}
    return json.dumps(settings | {"prometheus": {"url": prometheus}})
