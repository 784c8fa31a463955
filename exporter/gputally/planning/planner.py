"""`gputally plan`: applies changes to a copy of the cluster, and says what would start."""

import math
import time
from collections.abc import Callable, Collection, Iterable

from msgspec import Struct

from gputally.analysis.join import Joined
from gputally.config.settings import Config
from gputally.kube.views import ApiView
from gputally.model.cluster import WorkloadId
from gputally.model.errors import UserError
from gputally.model.objects import Pod
from gputally.model.plan import Changes, Plan
from gputally.model.reuse import KeptResults
from gputally.planning import edits
from gputally.planning.answer import Answer
from gputally.planning.changed_cluster import changed_cluster
from gputally.planning.draft import Draft
from gputally.planning.either_way import either_way
from gputally.planning.evictions import broken_gangs, drain
from gputally.planning.scope import scope_of
from gputally.planning.simulation import Simulation
from gputally.planning.submitting import read_submitted, submit
from gputally.planning.work import waiting_work

SUBMITTED_TEXT = "the submitted text"


class PlanTooSlowError(UserError):
    pass


class Planner(Struct, frozen=True):
    """It changes nothing that it is given, so it can be asked many times, and from any thread."""

    view: ApiView
    joined: Joined  # of that view
    config: Config
    kept: KeptResults = KeptResults()  # of that join. They only make a plan quicker.

    def plan(self, changes: Changes, seconds: float = math.inf) -> Plan:
        deadline = time.monotonic() + seconds

        def check_time() -> None:
            if time.monotonic() > deadline:
                raise PlanTooSlowError(
                    f"the plan was stopped after {seconds:g} s: make it with --from or --kubeconfig"
                )

        if unread := self.joined.cluster.unread_schedulers:
            raise UserError(f"no plan can be made without {unread[0]}")
        plan, may_end = self._plan(changes, (), check_time)
        if not may_end:
            return plan
        return either_way(plan, self._plan(changes, may_end, check_time)[0], may_end)

    def _plan(
        self, changes: Changes, ending: Collection[WorkloadId], check_time: Callable[[], None]
    ) -> tuple[Plan, set[WorkloadId]]:
        """Also gives the evicted workloads that it took to go on, though they may not."""
        joined = self.joined
        # 1. Apply the changes.
        view = self.view.without_stale(self.config.max_view_age_seconds)
        draft = Draft(view, joined.cluster, joined.waiting.sizer)
        pods_on: dict[str, Iterable[Pod]] = {n.name: n.context.pods for n in joined.ledger.nodes}
        for name in dict.fromkeys(changes.uncordon):
            edits.uncordon(draft, name)
        for name in dict.fromkeys(changes.remove):
            edits.remove(draft, name)
            check_time()
        drain(draft, dict.fromkeys(changes.drain), pods_on, ending)
        for text in changes.add_node:
            edits.add_nodes(draft, text, pods_on, joined.ledger.vendors)
        for text in changes.quota:
            edits.set_quota(draft, text)
            check_time()
        files = [read_submitted(text, SUBMITTED_TEXT) for text in changes.submit]
        held = submit(draft, files) if files else {}
        # 2. Read anew the nodes and the workloads that they touch.
        changed = changed_cluster(draft, joined, self.config, self.kept)
        scope = scope_of(draft, changed, joined.waiting.waits)
        works = waiting_work(draft, changed, scope.led, held)
        # 3. Admit and place what waits, in each scheduler's order.
        simulation = Simulation(draft, changed, works, check_time)
        simulation.run([taker for one in scope.bystanders for taker in one.takers])
        # 4. Put the outcome into words.
        plan = Answer(draft, changed, works, simulation).plan(joined, scope.bystanders)
        return plan, draft.may_end | broken_gangs(draft, plan)
