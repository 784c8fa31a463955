"""After any events, a cycle that reuses results gives what a cycle that reuses nothing gives."""

import random

import pytest
from msgspec.structs import replace

from gputally.analysis import join
from gputally.analysis.placement.assumptions import Assumptions, HostRoom
from gputally.config.settings import Config, Health, Idle
from gputally.kube.dump import read_dump
from gputally.kube.nodes import NODES
from gputally.kube.views import ApiView
from gputally.model.allocations import Holder
from gputally.model.devices import Card, CardState, Reading, Use
from gputally.model.polls import Polls
from gputally.model.report import Holding, NodeReport
from gputally.model.reuse import KeptResults, Reuse
from gputally.schedulers.assembly import KINDS, PODS, assemble
from tests.support.tiers import ROOT

DUMPS = sorted(
    path
    for path in ROOT.glob("tests/data/cases/*/*.json")
    if path.stem != "cases" and path.parent.name != "plan"
)


class ChangingCluster:
    """It starts from a dump. An object that no event touches stays the same object."""

    def __init__(self, dump):
        self.random = random.Random(dump.name)
        view = read_dump(dump, KINDS).view
        self.now, self.listings, self.config = view.now, dict(view.listings), Config()
        self.objects = {kind: list(view.items(kind)) for kind in KINDS if view.items(kind)}
        self.deleted, self.reports = set(), {}

    def view(self):
        for kind, objects in self.objects.items():
            kept = (one for n, one in enumerate(objects) if (kind, n) not in self.deleted)
            self.listings[kind] = replace(self.listings[kind], items=tuple(kept))
        return ApiView(self.now, dict(self.listings))

    def polls(self):
        return Polls({name: self._read_now(report) for name, report in self.reports.items()})

    def _read_now(self, report):
        def moved(card):
            busy = {Reading.UTILIZATION: self.random.random(), Reading.POWER: self.random.random()}
            return replace(card, readings=card.readings | busy)

        def used(holding):
            busy = self.random.choice([0.0, 0.0, 0.7])
            return replace(holding, use=Use(1, busy), last_active=self.now if busy else None)

        cards, holdings = tuple(map(moved, report.cards)), tuple(map(used, report.holdings))
        return replace(report, taken_at=self.now, cards=cards, holdings=holdings)

    def happen(self, ledgers):
        events = (self._delete_or_restore, self._change_node, self._move_pod, self._reconfigure)
        self.random.choice([*events, self._delete_or_restore, self._expire, lambda: None])()
        if ledgers and self.random.random() < 0.4:
            self._change_report(self.random.choice(ledgers))
        self.now += self.random.choice([0, 15, 15, 70, 700])

    def _pick(self, kind):
        return self.random.randrange(len(self.objects[kind]))

    def _delete_or_restore(self):
        kind = self.random.choice([*self.objects])
        self.deleted ^= {(kind, self._pick(kind))}

    def _expire(self):
        kind = self.random.choice([*self.objects])
        for own in self.objects:
            age = 1e6 if own is kind and self.random.random() < 0.3 else 0.0
            self.listings[own] = replace(self.listings[own], age=age)

    def _change_node(self):
        if NODES in self.objects:
            node = self.objects[NODES][place := self._pick(NODES)]
            fewer = {name: max(0, amount - 1) for name, amount in node.allocatable.items()}
            changes = [
                *({"cordoned": not node.cordoned}, {"ready": not node.ready}),
                *({"allocatable": fewer}, {"allocatable": node.capacity}),
                *({"labels": node.labels | {"agentpool": str(self.now)}}, {"uid": str(self.now)}),
                {"annotations": {}},
            ]
            self.objects[NODES][place] = replace(node, **self.random.choice(changes))

    def _move_pod(self):
        if PODS in self.objects:
            pod = self.objects[PODS][place := self._pick(PODS)]
            node = self.random.choice(["", *(node.name for node in self.objects.get(NODES, ()))])
            changes = [{"node": node}, {"finished": not pod.finished}, {"created": self.now}]
            self.objects[PODS][place] = replace(pod, **self.random.choice(changes))

    def _reconfigure(self):
        window, grace = self.random.choice([10, 600]), self.random.choice([0, 60])
        self.config = Config(idle=Idle(0.05, window), health=Health(withheld_after_seconds=grace))

    def _change_report(self, ledger):
        """The exporter falls silent, or reports anew on the node's cards and pods."""
        if self.reports.pop(ledger.name, None) and self.random.random() < 0.4:
            return
        states = [*[CardState.UP] * 12, CardState.LOST, CardState.UNRESPONSIVE]
        size = {Reading.MEMORY_TOTAL: self.random.choice([40, 80]) * 2**30}
        cards = tuple(
            Card(n, card.uuid or f"GPU-{n}", self.random.choice(states), readings=size)
            for n, card in enumerate(ledger.cards)
        )
        holdings = tuple(
            Holding(Holder(*pod.key, pod.containers[-1].name), card.uuid, "unknown", processes=1)
            for pod, card in zip(ledger.pods.values(), cards, strict=False)
        )
        holdings = tuple(replace(holding, observed_since=self.now) for holding in holdings)
        self.reports[ledger.name] = NodeReport(
            1, ledger.name, 0, 15, cards=cards, holdings=holdings
        )


def answers(joined):
    nodes = joined.fleet.accounts.nodes if joined.fleet.accounts else ()
    causes = [joined.waiting.causes(wait) for wait in joined.waiting.waits]
    fits = [fit for wait in joined.waiting.waits for fit, _ in wait.diagnosis.step]
    rooms = [
        (fit.request.gpus.on(node), fit.room(node, Assumptions(host_room=extent)))
        for fit in fits
        for node in range(len(joined.ledger.nodes))
        for extent in HostRoom
    ]
    return joined.fleet, [joined.cards(node) for node in nodes], causes, rooms


@pytest.mark.parametrize("dump", DUMPS[::2], ids=lambda path: path.stem)
def test_the_kept_result_equals_a_fresh_one(dump):
    world, memory, ledgers = ChangingCluster(dump), join.JoinMemory(), []
    for _ in range(20):
        inputs = (assemble(world.view(), 120), world.polls(), world.config, world.now)
        fresh_memory, fresh = join.step(replace(memory, results=KeptResults()), *inputs)
        memory, joined = join.step(memory, *inputs)
        assert answers(joined) == answers(fresh)
        assert replace(memory, results=None) == replace(fresh_memory, results=None)
        ledgers = list(joined.ledger.gpu_nodes.values())
        world.happen(ledgers)


def test_readings_and_time_alone_leave_a_nodes_allocation_as_it_is():
    world = ChangingCluster(ROOT / "tests/data/cases/kubernetes/cordoned-and-full.json")

    def cycle(memory):
        world.now += 15
        return join.step(memory, assemble(world.view(), 120), world.polls(), Config(), world.now)

    memory, joined = cycle(join.JoinMemory())
    for ledger in joined.ledger.nodes:
        world._change_report(ledger)
    memory, _ = cycle(cycle(memory)[0])
    memory, before = cycle(memory)
    world.objects[NODES][0] = replace(world.objects[NODES][0], ready=False)
    _, after = cycle(memory)
    pairs = list(zip(before.ledger.nodes, after.ledger.nodes, strict=True))
    assert [old.allocated is new.allocated for old, new in pairs][:2] == [False, True]
    assert all(old.card_usage != new.card_usage for old, new in pairs)


def test_only_what_the_last_cycle_used_is_kept():
    calls = []

    def doubled(number):
        calls.append(number)
        return 2 * number

    kept = KeptResults()
    for inputs in ({"a": 1, "b": 2}, {"a": 1}, {"a": 3, "b": 2}):
        reuse = Reuse(kept)
        assert reuse.for_each(doubled, inputs) == {name: 2 * n for name, n in inputs.items()}
        kept = reuse.finish()
    assert calls == [1, 2, 3, 2]
