"""A plan for a caller who may see only some namespaces."""

import math
from collections.abc import Callable

from msgspec import Struct
from msgspec.structs import replace

from gputally.analysis.join import Joined
from gputally.analysis.tenants.visible import VisibleCluster
from gputally.analysis.waiting.lookup import full_name
from gputally.kube.pods import to_template
from gputally.model.explanation import Explanation
from gputally.model.plan import Changes, Plan
from gputally.model.prospects import Prospects
from gputally.model.viewer import ANOTHER_TENANT, NotAllowedError, Viewer
from gputally.model.workload_name import WorkloadName
from gputally.planning.draft import key_of
from gputally.planning.edits import to_remove
from gputally.planning.planner import SUBMITTED_TEXT, Planner
from gputally.planning.prospects.finding import freeing_a_node, has_prospects, prospects_of
from gputally.planning.submitting import read_submitted


class VisiblePlanner(Struct, frozen=True):
    planner: Planner
    cluster: VisibleCluster
    viewer: Viewer

    def plan(self, changes: Changes, seconds: float = math.inf) -> Plan:
        """A tenant's plan lists only their own work, and names no other."""
        if self.viewer.sees_everything:
            return self.planner.plan(changes, seconds)
        for text in changes.submit:
            self._check_submitted(text)
        names = tuple(map(self._own_name, changes.remove))
        return self.cluster.derive(
            lambda _: self.planner.plan(replace(changes, remove=names), seconds)
        )

    def prospects(self, why: Explanation, seconds: float) -> Prospects:
        """`why` must be the caller's own answer, which shows that they may see that workload."""
        if self.viewer.sees_everything or not has_prospects(why):
            return prospects_of(self.planner, why, seconds)
        name = WorkloadName(why.namespace, why.name, why.kind)
        return self._visible(
            lambda joined: prospects_of(self.planner, joined.explain(name), seconds)
        )

    def freeing_a_node(self, pool: str, seconds: float) -> Prospects:
        return self._visible(lambda _: freeing_a_node(self.planner, pool, seconds))

    def _visible(self, work_out: Callable[[Joined], Prospects]) -> Prospects:
        found = self.cluster.derive(work_out)
        fixes = (
            replace(fix, changes=None)
            if fix.changes and ANOTHER_TENANT in fix.changes.remove
            else fix
            for fix in found.fixes
        )
        return replace(found, fixes=tuple(fixes))

    def _own_name(self, text: str) -> str:
        """Another tenant's workload gets the same answer as one that does not exist."""
        found = to_remove(self.cluster.own_objects, text)
        if found.pod:
            return f"{found.pod.namespace}/Pod/{found.pod.name}"
        return full_name(found.workload)

    def _check_submitted(self, text: str) -> None:
        """What a manifest's pods are kept from would show what others run, and where."""
        submitted = read_submitted(text, SUBMITTED_TEXT)
        namespaces = {manifest.key[0] for manifest in submitted.manifests}
        namespaces |= {key_of(item)[0] or item.name for _, item in submitted.objects}
        for manifest in submitted.manifests:
            for role in manifest.roles:
                placement = to_template(role.template, manifest.key[0]).placement
                terms = (*placement.pod_affinity, *placement.pod_anti_affinity)
                if placement.host_ports or any(term.namespace_selector for term in terms):
                    raise NotAllowedError("a plan with a host port or a namespace selector")
                namespaces.update(name for term in terms for name in term.namespaces)
        for namespace in sorted(namespaces):
            if not self.viewer.sees(namespace):
                raise NotAllowedError(f"a plan that names the namespace {namespace}")
