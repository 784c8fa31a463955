"""On every case, less access may give a vaguer answer, and never a false one."""

from functools import cache

import pytest
from msgspec.structs import replace

from gputally.analysis import join
from gputally.analysis.waiting.lookup import NoSuchWorkloadError
from gputally.config.settings import Config
from gputally.kube.dump import read_dump
from gputally.kube.kinds import Listing
from gputally.kube.views import ApiView
from gputally.model.workload_name import WorkloadName
from gputally.schedulers.assembly import KINDS, assemble
from gputally.schedulers.partial_views import assemble_partial
from tests.researchers.roles import ROLES
from tests.support.tiers import ROOT

DATA = ROOT / "tests/data"
DUMPS = [
    path
    for folder in (
        "cases/kubernetes",
        "cases/kueue",
        "cases/field",
        "cases/accelerators",
        "schedulers",
    )
    for path in sorted((DATA / folder).glob("*.json"))
    if path.name not in ("cases.json", "expected.json")
]
REFUSED = Listing(problem="forbidden", forbidden=True)


def joined(cluster):
    return join.step(join.JoinMemory(), cluster, None, Config(), cluster.now)[1]


@cache
def whole(path):
    view = read_dump(path, KINDS).view
    return view, joined(assemble(view, 120))


def limited(view, namespace, role):
    own, anywhere = ROLES[role]
    groups = {kind.group for kind in KINDS if view.items(kind)}

    def listed(kind, allowed):
        listing = replace(view.listing(kind), served=True)
        if kind.optional and kind.group not in groups:
            return replace(listing, served=False)
        if kind.resource not in allowed:
            return REFUSED
        items = (i for i in listing.items if not kind.namespaced or namespace_of(i) == namespace)
        return replace(listing, items=tuple(items))

    within, beyond = (
        ApiView(view.now, {kind: listed(kind, allowed) for kind in KINDS})
        for allowed in (own | anywhere, anywhere)
    )
    return joined(assemble_partial(within, beyond, namespace, Config()))


def namespace_of(item):
    return getattr(item, "namespace", None) or item.key[0]


def answers(role):
    """Yields each workload's answer with full access, and with that role if it finds it."""
    for path in DUMPS:
        view, full = whole(path)
        work = {s.workload for one in full.cluster.schedules for s in one.submissions}
        for namespace in sorted({workload.namespace for workload in work}):
            part = limited(view, namespace, role)
            assert_rows_agree(path, full, part, namespace)
            for workload in sorted(w for w in work if w.namespace == namespace):
                name = WorkloadName(namespace, workload.name, workload.kind)
                try:
                    yield f"{path.name} {name}", full.explain(name), part.explain(name)
                except NoSuchWorkloadError as error:
                    if "is not among what these credentials can read" not in str(error):
                        raise


def assert_rows_agree(path, full, part, namespace):
    truth = {(r.scheduler, r.name): r for r in full.local_queues if r.namespace == namespace}
    for row in part.local_queues:
        assert row.namespace == namespace
        if row.state == "unknown" and (row.scheduler, row.name) not in truth:
            assert (row.scheduler, "") in truth, (path, row)  # Its queue does not exist.
            continue
        assert (row.scheduler, row.name) in truth, (path, row)
        true = truth[row.scheduler, row.name]
        figures = ["pending_workloads", "waiting_workloads"]
        if part.cluster.partial.has_nodes or "accelerators" not in path.parts:
            figures += ["allocated_gpus", "waiting_gpus", "reserved_gpus"]
            if row.quota_known and part.cluster.partial.has_nodes:
                assert row.queue_limit_gpus == true.queue_limit_gpus, (path, row)
        for figure in figures:
            assert getattr(row, figure) in (None, getattr(true, figure)), (path, figure, row)


@pytest.mark.parametrize("role", ROLES)
def test_a_certain_answer_is_the_true_one_and_no_answer_promises(role):
    certain = uncertain = 0
    for case, true, seen in answers(role):
        if seen.certain:
            assert seen.reason == true.reason, case
        else:
            assert seen.more_access, case
            assert seen.reason == "unknown" or seen.unevaluated, case
            assert "will not help" not in seen.remedy, case
        assert (seen.options, seen.position) == ((), None), case
        assert "can start" not in seen.remedy, case
        assert seen.reason != "not_waiting" or true.reason == "not_waiting", case
        assert seen.reason != "queue_missing" or true.reason == "queue_missing", case
        certain, uncertain = certain + seen.certain, uncertain + (not seen.certain)
    assert certain > 3
    assert uncertain > 20


def test_the_schedulers_last_verdicts_give_most_of_the_true_reasons():
    pairs = [
        (true, seen) for _, true, seen in answers("view") if true.scheduler in ("kueue", "none")
    ]
    told = [(true, seen) for true, seen in pairs if "last verdict" in seen.message]
    agreeing = sum(seen.reason in (true.reason, *true.also) for true, seen in told)
    assert len(told) >= 20
    assert agreeing >= 0.7 * len(told)
