"""A simulated day in a real Prometheus, and its true hours.

    with simulated_day(directory) as prometheus: ...   # prometheus.url, from SINCE to UNTIL

Cluster `east` has two aggregator replicas that disagree, a restart, a change of price and two
outages. `west` has one replica and no gap. The rules' interval changes at noon.

One job changes its team at 14:00. West's aggregator knows no teams before 06:00, and the dimension
`project` is configured at noon.
"""

import json
import subprocess
import time
from collections import Counter, defaultdict
from itertools import pairwise
from typing import NamedTuple

import yaml

from gputally.config.prometheus import Prometheus as Connection
from gputally.config.settings import Config
from gputally.history.building import build_report
from gputally.history.period import parse_period
from gputally.history.request import Request
from gputally.monitoring.products import PRODUCTS
from gputally.monitoring.recording import CHOSEN, GROUP_TOTAL
from tests.support.prometheus import Prometheus
from tests.support.tiers import program

SINCE, UNTIL = "2026-03-02", "2026-03-03"
MIDNIGHT = 1772409600
SCRAPE_SECONDS = 60
HELD = ("unhealthy", "active", "idle", "unmeasured")
STATES = (*HELD, "unavailable", "stranded", "free")


def at(clock):
    """Returns seconds into the day."""
    return sum(
        int(part) * size for part, size in zip(clock.split(":"), (3600, 60, 1), strict=False)
    )


FIRST, NOON, LAST = -at("1"), at("12"), at("25")


class Hold(NamedTuple):
    """Some cards of one pool, in one state, for a while."""

    cluster: str
    namespace: str
    workload: str
    queues: tuple
    pool: str
    gpus: float
    start: int
    end: int
    state: str
    busy: float | None  # of each card

    @property
    def watts(self):
        return None if self.busy is None else 100 + 500 * self.busy


RESEARCH, SERVING = (("kueue", "research"),), (("volcano", "serving"),)
BOTH = (*RESEARCH, *SERVING)
HOSTILE = '=1+1 [red]<b>"训练"</b>.*'
HOLDS = [
    Hold("east", "ml", "pretrain", RESEARCH, "h100", 8, FIRST, at("19:41:07"), "active", 0.9),
    Hold("east", "ml", "notebook", RESEARCH, "h100", 4, at("1:10"), at("6:10:13"), "active", 0.2),
    Hold("east", "ml", "notebook", RESEARCH, "h100", 4, at("6:10:13"), at("18:10:13"), "idle", 0),
    Hold("east", "ml", "notebook", RESEARCH, "h100", 4, at("18:10:13"), LAST, "unmeasured", None),
    Hold("east", "ml", "brief", RESEARCH, "h100", 2, at("16:02:20"), at("16:09:20"), "active", 1),
    Hold("east", "web", "chat", BOTH, "l4", 2.5, at("3:33:33"), at("22:22:22"), "active", 0.4),
    Hold("east", "web", "chat", BOTH, "lab", 1, at("3:33:33"), at("22:22:22"), "active", 0.4),
    Hold("east", "web", "stuck", SERVING, "l4", 1, at("13:00:41"), LAST, "unhealthy", None),
    Hold("east", "lab", HOSTILE, (("none", "lab"),), "lab", 2, FIRST, at("8:15:50"), "active", 0.5),
    Hold("west", "ml", "pretrain", RESEARCH, "h100", 6, at("2:00:30"), at("23:01"), "active", 0.8),
]  # fmt: skip
CARDS = {("east", "h100"): 16, ("east", "l4"): 8, ("east", "lab"): 4, ("west", "h100"): 8}
# cluster, pool, state, cards, start, end: cards that nobody holds and that are not free
SIDELINED = [
    ("east", "h100", "unhealthy", 1, at("4:20:09"), at("14:50:09")),
    ("east", "l4", "unavailable", 2, at("15:05:55"), LAST),
    ("east", "l4", "stranded", 1.5, FIRST, at("7:47:31")),
]
# East's Prometheus is down. The second outage is shorter than the lookback.
OUTAGES = [(at("9:00"), at("10:30")), (at("20:00"), at("20:04"))]
# cluster, instance, second of each minute at which it is scraped, age of its view, its lives
REPLICAS = [
    ("east", "a:9421", 7, 0, [(FIRST - 900, at("5:30")), (at("5:37"), LAST)]),
    ("east", "b:9421", 38, 25, [(FIRST - 300, at("17:00")), (at("17:20"), LAST)]),
    ("west", "a:9421", 21, 0, [(FIRST - 600, LAST)]),
]


RELABELLED, WEST_UPGRADED = at("14:00"), at("6:00")


def attribution(hold, when):
    teams = {"notebook": "", "stuck": "", "chat": "search", HOSTILE: HOSTILE}
    moved = (hold.cluster, hold.workload) == ("east", "pretrain") and when >= RELABELLED
    project = {"project": "apollo" if hold.namespace == "ml" else "(other)"} if when >= NOON else {}
    return project | {"team": "speech" if moved else teams.get(hold.workload, "vision")}


def price(pool, when):
    return {"h100": 4 if when < NOON else 5, "l4": 1}.get(pool)


def _names(hold):
    """Returns the rows that it counts in, for each grouping."""
    return {
        "pool": [(hold.pool,)],
        "queue": hold.queues,
        "namespace": [(hold.namespace,)],
        "workload": [(hold.namespace, hold.workload, "Job")],
    }


def truth(by, start=0, end=86400):
    """Hours by (cluster, *row's labels), from the lengths of the holds: nothing is sampled."""

    def hours(cluster, since, until):
        since, until = max(since, start), min(until, end)
        lost = (max(0, min(until, b) - max(since, a)) for a, b in OUTAGES if cluster == "east")
        return max(0, until - since - sum(lost)) / 3600

    def spent(cluster, pool, since, until):
        halves = ((since, min(until, NOON)), (max(since, NOON), until))
        return sum(hours(cluster, *half) * (price(pool, half[0]) or 0) for half in halves)

    rows = defaultdict(Counter)
    for hold in HOLDS:
        held = hold.gpus * hours(hold.cluster, hold.start, hold.end)
        for name in _names(hold)[by] if held else ():
            row = rows[hold.cluster, *name]
            row.update({hold.state: held, "allocated_gpu_hours": held})
            if hold.busy is not None:
                row["busy_gpu_hours"] += held * hold.busy
                row["measured_gpu_hours"] += held
                row["energy_kwh"] += held * hold.watts / 1000
            if price(hold.pool, 0):
                row["priced_gpu_hours"] += held
                row["cost"] += hold.gpus * spent(hold.cluster, hold.pool, hold.start, hold.end)
    if by == "pool":
        for cluster, pool, state, cards, *during in SIDELINED:
            rows[cluster, pool][state] += cards * hours(cluster, *during)
        for (cluster, pool), cards in CARDS.items():
            row = rows[cluster, pool]
            row["free"] = cards * hours(cluster, start, end) - sum(row[state] for state in STATES)
            spare = cards * hours(cluster, start, end) - row["allocated_gpu_hours"]
            row["measured_gpu_hours"] += spare
            row["energy_kwh"] += spare * 0.1
            row["capacity_cost"] = cards * spent(cluster, pool, start, end)
    return dict(rows)


_KEYS = {
    "pool": ("pool",),
    "queue": ("scheduler", "queue"),
    "namespace": ("namespace",),
    "workload": ("namespace", "workload", "workload_kind"),
}


def _gauges(cluster, when):
    """Returns what an aggregator would serve: name, labels and value."""
    groups = {("pool", (pool,)): [] for own, pool in CARDS if own == cluster}
    for hold in (hold for hold in HOLDS if hold.cluster == cluster):
        groups |= {("queue", q): groups.get(("queue", q), []) for q in hold.queues}
        for by, names in _names(hold).items() if hold.start <= when < hold.end else ():
            for name in names:
                groups.setdefault((by, name), []).append(hold)
    for (by, name), holds in groups.items():
        labels = dict(zip(_KEYS[by], name, strict=True))
        states = {state: sum(h.gpus for h in holds if h.state == state) for state in HELD}
        allocated, spare = sum(states.values()), 0
        priced = [h for h in holds if price(h.pool, when)]
        has_price = bool(priced or not holds)
        if by == "pool":
            cards, has_price = CARDS[cluster, *name], bool(price(*name, when))
            spare = cards - allocated
            states |= dict.fromkeys(STATES[len(HELD) :], 0)
            for *where, state, amount, start, end in SIDELINED:
                states[state] += amount if where == [cluster, *name] and start <= when < end else 0
            states["free"] = cards - sum(states.values())
            yield "pool_nodes", labels, 1
            yield "pool_allocated_gpus", labels, allocated
            if has_price:
                yield "pool_cost_per_hour", labels, cards * price(*name, when)
        for state, gpus in states.items():
            yield f"{by}_gpus", labels | {"state": state}, gpus
        seen = [h for h in holds if h.busy is not None]
        yield f"{by}_measured_gpus", labels, spare + sum(h.gpus for h in seen)
        use = {
            "busy_gpus": sum(h.gpus * h.busy for h in seen),
            "power_watts": 100 * spare + sum(h.gpus * h.watts for h in seen),
        }
        yield from ((f"{by}_{k}", labels, v) for k, v in use.items() if v or seen == holds)
        if has_price:
            cost = sum(h.gpus * price(h.pool, when) for h in priced)
            yield f"{by}_allocated_cost_per_hour", labels, cost
            yield f"{by}_priced_gpus", labels, sum(h.gpus for h in priced)


def _usage_gauges(cluster, when):
    """Returns the series by team, which an aggregator of an older release does not have."""
    if cluster == "west" and when < WEST_UPGRADED:
        return
    for dimension in ("pool", "team", *(["project"] if when >= NOON else [])):
        yield "dimension_info", {"dimension": dimension}, 1
    sums = Counter()
    for hold in (h for h in HOLDS if h.cluster == cluster and h.start <= when < h.end):
        (scheduler, queue), each = hold.queues[0], price(hold.pool, when)
        values = json.dumps(attribution(hold, when), separators=(",", ":"), ensure_ascii=False)
        place = (
            *(("namespace", hold.namespace), ("scheduler", scheduler), ("queue", queue)),
            *(("pool", hold.pool), ("model", hold.pool.upper()), ("attribution", values)),
        )
        own = (*place, ("workload", hold.workload), ("workload_kind", "Job"))
        for family, labels in (("usage", place), ("workload_usage", own)):
            sums[f"{family}_gpus", (*labels, ("state", hold.state))] += hold.gpus
            if each:
                sums[f"{family}_allocated_cost_per_hour", labels] += hold.gpus * each
                sums[f"{family}_priced_gpus", labels] += hold.gpus
        if each:
            sums["usage_idle_cost_per_hour", place] += hold.gpus * each * (hold.state == "idle")
        sums["usage_measured_gpus", place] += hold.gpus * (hold.busy is not None)
        if hold.busy is not None:
            sums["usage_busy_gpus", place] += hold.gpus * hold.busy
            sums["usage_power_watts", place] += hold.gpus * hold.watts
    yield from ((name, dict(labels), value) for (name, labels), value in sums.items())


def series(name, **labels):
    inside = ",".join(f"{k}={json.dumps(v, ensure_ascii=False)}" for k, v in labels.items())
    return f"{name}{{{inside}}}"


def _scrapes():
    changes = {NOON, RELABELLED, WEST_UPGRADED, *(t for h in HOLDS for t in (h.start, h.end))}
    changes = sorted(
        {FIRST, LAST, *changes, *(t for sidelined in SIDELINED for t in sidelined[-2:])}
    )
    for cluster, instance, second, age, lives in REPLICAS:
        target = {"cluster": cluster, "instance": instance, "job": "gputally-aggregator"}
        down = OUTAGES if cluster == "east" else ()
        ticks = range(FIRST + second, LAST, SCRAPE_SECONDS)
        ticks = [t for t in ticks if not any(start <= t < end for start, end in down)]
        for born, died in lives:
            alive = [t for t in ticks if born <= t < died]
            yield (
                series("gputally_ledger_since_timestamp_seconds", **target),
                MIDNIGHT + born,
                alive,
            )
            yield series("gputally_simulated", **target), 1, alive
            for start, end in pairwise(changes):
                times = [t for t in alive if start <= t - age < end]
                for name, labels, value in (
                    *_gauges(cluster, start),
                    *_usage_gauges(cluster, start),
                ):
                    yield series(f"gputally_{name}", **labels, **target), value, times


def _promtool(*arguments, cwd=None):
    command = [program("promtool"), "tsdb", "create-blocks-from", "-q", "--max-block-duration=999h"]
    done = subprocess.run([*command, *map(str, arguments)], capture_output=True, text=True, cwd=cwd)
    assert done.returncode == 0, done.stderr


def load(directory, samples):
    """Makes history of triples: a series, a value, and the seconds of the day when it had it."""
    directory.mkdir(exist_ok=True)
    path = directory / "samples.txt"
    with path.open("w") as file:
        for name, value, times in samples:
            start = f"{name} {value} "
            file.writelines(f"{start}{MIDNIGHT + t}\n" for t in times)
        file.write("# EOF\n")
    _promtool("openmetrics", path, directory / "data")
    path.unlink()


def scrape_day(directory):
    load(directory, _scrapes())


def record_day(directory):
    """Runs the generated rules over what was scraped. Those whose input is absent are skipped."""
    groups = yaml.safe_load(PRODUCTS["alerts"](Config())["rules.yaml"])["groups"]
    scraped = {name.partition("{")[0] for name, _, _ in _scrapes()}
    gauges = {f"cluster:{name}:{how}" for name in scraped for how in ("chosen", "with_usage")}
    path = directory / "rules.yaml"
    # promtool's rules cannot see each other's results, so there are two passes. Its data has no
    # staleness markers either, and a lookback of one scrape stands in for them. Like Prometheus,
    # it evaluates each group at an offset that comes from the group's name and file. A relative
    # path makes those offsets the same in every run.
    for stage in ({CHOSEN, GROUP_TOTAL}, gauges):
        kept = [g | {"rules": [r for r in g["rules"] if r.get("record") in stage]} for g in groups]
        path.write_text(yaml.safe_dump({"groups": [group for group in kept if group["rules"]]}))
        with Prometheus(directory, f"--query.lookback-delta={SCRAPE_SECONDS}s") as server:
            for start, end, interval in ((FIRST, NOON, 60), (NOON, LAST, 40)):
                _promtool(
                    *("rules", f"--url={server.url}", f"--eval-interval={interval}s"),
                    *(f"--start={MIDNIGHT + start}", f"--end={MIDNIGHT + end}"),
                    *(f"--output-dir={directory}/data", path.name),
                    cwd=directory,
                )


def simulated_day(directory, *flags):
    """Returns a Prometheus, to be entered. Building it takes some seconds, so share it."""
    scrape_day(directory)
    record_day(directory)
    return Prometheus(directory, *flags)


def report_of(url, by="pool", since=SINCE, until=UNTIL, zone="UTC", timelines=False, **filters):
    """Builds the report as the console asks for it. Each filter has one value."""
    period = parse_period(since, until, zone, time.time())
    request = Request(period, by, {k: (v,) for k, v in filters.items()}, timelines)
    return build_report(Connection(url), request, Config())
