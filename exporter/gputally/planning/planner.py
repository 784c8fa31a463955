"""`gputally plan`: applies changes to a copy of the cluster, and says what would start."""

import math
import time
from collections.abc import Iterable

from msgspec import Struct

from gputally.analysis.join import Joined
from gputally.config.settings import Config
from gputally.kube.views import ApiView
from gputally.model.errors import UserError
from gputally.model.objects import Pod
from gputally.model.plan import Changes, Plan
from gputally.model.reuse import KeptResults
from gputally.planning import edits
from gputally.planning.answer import Answer
from gputally.planning.changed_cluster import changed_cluster
from gputally.planning.draft import Draft
from gputally.planning.evictions import drain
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
        deadline, joined = time.monotonic() + seconds, self.joined

        def check_time() -> None:
            if time.monotonic() > deadline:
                raise PlanTooSlowError(
                    f"the plan was stopped after {seconds:g} s: make it with --from or --kubeconfig"
                )

        if unread := joined.cluster.unread_schedulers:
            raise UserError(f"no plan can be made without {unread[0]}")
        # 1. Apply the changes.
        view = self.view.without_stale(self.config.max_view_age_seconds)
        draft = Draft(view, joined.cluster, joined.waiting.sizer)
        pods_on: dict[str, Iterable[Pod]] = {n.name: n.context.pods for n in joined.ledger.nodes}
        for name in dict.fromkeys(changes.uncordon):
            edits.uncordon(draft, name)
        for name in dict.fromkeys(changes.remove):
            edits.remove(draft, name)
            check_time()
        drain(draft, dict.fromkeys(changes.drain), pods_on)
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
        return Answer(draft, changed, works, simulation).plan(joined, scope.bystanders)
