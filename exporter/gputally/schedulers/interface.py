"""What a scheduler's folder declares, as the `ADAPTER` in its `__init__.py`.

Code outside that folder asks these fields, and never tests a scheduler's name.
"""

from collections.abc import Callable
from typing import Any

from msgspec import Struct

from gputally.kube.kinds import Kind
from gputally.kube.views import ApiView
from gputally.model.cluster import Schedule
from gputally.schedulers.inputs import SchedulerInputs
from gputally.schedulers.planning import Planning


class DumpContents(Struct, frozen=True):
    """A file of objects, as `kubectl get -o json` writes it."""

    view: ApiView
    pod_keys: frozenset[str]  # the names of the labels and annotations on unfinished pods


class DumpNeeds(Struct, frozen=True, kw_only=True):
    """What one scheduler's objects in a dump show that the dump must also hold."""

    kinds: frozenset[Kind[Any]] = frozenset()  # of the scheduler's own
    has_work: bool = False  # the dump holds this scheduler's records of workloads
    has_pods: bool = False  # some of those workloads must have pods by now


class SchedulerAdapter(Struct, frozen=True, kw_only=True):
    title: str  # its name in a sentence
    # These kinds are watched, and the chart's role allows that. `read` is called only while all of
    # them are current. A kind whose CRD is not installed counts as current, and is empty.
    kinds: tuple[Kind[Any], ...]
    read: Callable[[SchedulerInputs], Schedule]
    # These are watched too, but `read` is called without them, as with an older role or dump.
    supplementary_kinds: tuple[Kind[Any], ...] = ()
    # This lets us warn about a dump that lacks one of the kinds.
    dump_needs: Callable[[DumpContents], DumpNeeds] = lambda dump: DumpNeeds()
    # `doctor` does not report these as missing, since older releases do not have them.
    newer_kinds: tuple[Kind[Any], ...] = ()
    # A pod's annotations are dropped as it is read, unless they start with one of these.
    pod_annotation_prefixes: tuple[str, ...] = ()
    # Of `kinds`, those that own pods, and those whose keys are its submissions'. A dimension's
    # value can come from their labels and annotations, so their objects have a field `meta`.
    owner_kinds: tuple[Kind[Any], ...] = ()
    record_kinds: tuple[Kind[Any], ...] = ()
    # A batch Job with this label is suspended and resumed by the scheduler, and not by its owner.
    job_queue_label: str = ""
    # The node label by which the scheduler groups nodes. It names a pool that is not configured.
    node_pool_label: str = ""
    # It only admits work, and its pods can then be in another scheduler's queue as well.
    admits_to_other_schedulers: bool = False
    # It fills in the evictions of a Submission.
    records_evictions: bool = False
    # Without this, a plan finds all of its waiting work uncertain.
    planning: Planning | None = None

    @property
    def own_kinds(self) -> tuple[Kind[Any], ...]:
        """With `SchedulerInputs.partial`, `read` is called as long as these can be read."""
        return tuple(kind for kind in self.kinds if kind.namespaced)
