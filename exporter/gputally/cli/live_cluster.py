"""Lists a cluster once: all of it, or the one namespace that the credentials may read."""

import re
import time
from contextlib import suppress
from pathlib import Path

from gputally.analysis import join
from gputally.analysis.join import Joined
from gputally.analysis.waiting.lookup import AmbiguousNameError, NoSuchWorkloadError, find
from gputally.config.settings import Config
from gputally.kube.client import ApiClient
from gputally.kube.one_namespace import list_within
from gputally.kube.views import ApiView, list_once
from gputally.kube.watch import EVERYWHERE
from gputally.model.cluster import Cluster
from gputally.model.errors import UserError
from gputally.model.workload_name import WorkloadName, is_known_kind
from gputally.schedulers.assembly import KINDS
from gputally.schedulers.partial_views import NoAccessError, assemble_partial, refused_core_kinds

_NAMESPACE = re.compile(r"[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?")


class LiveCluster:
    def __init__(self, kubeconfig: Path | None) -> None:
        self._client = ApiClient(kubeconfig)
        listings = list_once(self._client, dict.fromkeys(KINDS, EVERYWHERE))
        self.view = ApiView(time.time(), listings)
        self.is_limited = bool(refused_core_kinds(self.view))
        self.own_namespace = self._client.namespace or "default"

    def within(self, namespace: str, config: Config) -> Joined:
        """An empty `namespace` asks for the work of all."""
        view = self.view
        if namespace:
            if not _NAMESPACE.fullmatch(namespace):
                raise UserError(
                    "these credentials can read only one namespace at a time, and"
                    f" {namespace!r} is not the name of one"
                )
            view = ApiView(time.time(), list_within(self._client, namespace, view.listings))
        cluster = assemble_partial(view, self.view, namespace, config)
        return join.step(join.JoinMemory(), cluster, None, config, view.now)[1]

    def around(self, name: WorkloadName, config: Config) -> tuple[Joined, WorkloadName]:
        """Reads the namespace that this workload would be in, and gives its name there."""
        in_own = self._in_own_namespace(name)
        if in_own and (not name.namespace or is_known_kind(name.namespace)):
            return self.within(self.own_namespace, config), in_own
        try:
            return self.within(name.namespace, config), name
        except NoAccessError as refusal:
            # What was taken for a namespace can be a kind, as in pytorchjob/train.
            if in_own is None or name.namespace == self.own_namespace:
                raise
            try:
                joined = self.within(self.own_namespace, config)
                find(joined.cluster, in_own)
            except (NoAccessError, NoSuchWorkloadError):
                raise refusal from None
            return joined, in_own

    def unambiguous(self, name: WorkloadName, cluster: Cluster) -> WorkloadName:
        """Of several namespaces that have this name, the one that the context names is meant."""
        try:
            find(cluster, name)
        except AmbiguousNameError:
            if self._client.namespace and (in_own := self._in_own_namespace(name)):
                with suppress(NoSuchWorkloadError):
                    find(cluster, in_own)
                    return in_own
        except NoSuchWorkloadError:
            pass  # `why` words that, with what could not be read.
        return name

    def _in_own_namespace(self, name: WorkloadName) -> WorkloadName | None:
        """Reads NAME or KIND/NAME as kubectl would."""
        return None if name.kind else WorkloadName(self.own_namespace, name.name, name.namespace)
