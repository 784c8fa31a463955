"""Runs one cycle, which reads every source and joins them into a report."""

import logging
import time
from collections.abc import Callable
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from gputally.config.health_rules import with_overrides
from gputally.config.loading import ConfigFile
from gputally.kube.clock import steady_time
from gputally.model.allocations import Obstacle
from gputally.model.moments import ClockSteps, shifted
from gputally.model.objects import Key, Node
from gputally.model.report import NodeReport
from gputally.model.sources import Source
from gputally.node import known_cards, reporting
from gputally.node.api import NodeApi
from gputally.node.health.kernel_log import KernelLog
from gputally.node.kubelet import KubeletError, KubeletListing, read_kubelet
from gputally.node.maintenance import Maintenance, driver_loaded
from gputally.node.nvml.messages import DriverSample, Problem
from gputally.node.nvml.supervisor import Supervisor
from gputally.node.owners import LogLinks, has_host_pids, identify
from gputally.node.reporting import Inputs, ReportMemory, Settings
from gputally.node.sysfs.watch import SysfsWatcher
from gputally.sharing.node_context import NodeContext

log = logging.getLogger(__name__)


class Paths(Struct, frozen=True):
    kubelet_socket: Path = Path("/var/lib/kubelet/pod-resources/kubelet.sock")
    proc_root: Path = Path("/proc")
    container_log_dir: Path = Path("/var/log/containers")
    kernel_log: Path = Path("/dev/kmsg")
    sys_root: Path = Path("/sys")
    driver_dir: Path | None = None
    release_file: Path | None = None


KERNEL_LOG_OFF = Path("off")


class Collector:
    def __init__(
        self,
        settings: Settings,
        paths: Paths,
        nvml: Supervisor,
        api: NodeApi | None,
        maintenance: Maintenance,
        config: ConfigFile,
    ) -> None:
        self.settings = settings
        self._paths = paths
        self._nvml = nvml
        self._api = api
        self._maintenance = maintenance
        self._config = config
        self._kernel_log = (
            None if paths.kernel_log == KERNEL_LOG_OFF else KernelLog(paths.kernel_log)
        )
        self._sys = SysfsWatcher(paths.sys_root, settings.simulated)
        self._memory = ReportMemory()
        self._clock = ClockSteps()
        self._unreadable: set[tuple[Key, str]] = set()
        self._unreadable_count = 0

    def wait_for_driver(self, say: Callable[[str], None]) -> None:
        if not self._reason_to_let_go():
            self._nvml.wait_for_start(say)

    def release_file_exists(self) -> bool | None:
        """Returns None if no release file is configured."""
        return self._maintenance.release_file_exists if self._maintenance.release_file else None

    def _reason_to_let_go(self) -> str:
        return self._maintenance.reason(self._api.node() if self._api else Node(""))

    def collect(self) -> NodeReport:
        self._follow_pci_bus()
        # NVML is read before the kubelet, so that the pod of every process is listed by then.
        sample, released = self._read_nvml()
        links = LogLinks(self._paths.container_log_dir)
        pids = {process.pid for card in sample.cards for process in card.processes or ()}
        owners = {pid: identify(pid, self._paths.proc_root, links) for pid in pids}
        listing, kubelet = self._read_kubelet(links)
        config_sources = self._config.refresh()
        config = self._config.config
        context, sources = self._read_api(config.max_view_age_seconds)
        events = None
        if self._kernel_log:
            logged, source = self._kernel_log.read()
            events, sources = logged if source.up else None, [*sources, source]
        sources += config_sources
        rules = with_overrides(config.health.rules)
        self.settings = replace(self.settings, idle_threshold=config.idle.threshold, rules=rules)
        host_pids = has_host_pids(self._paths.proc_root)
        inputs = Inputs(
            sample=sample,
            owners=owners,
            kubelet=listing,
            api=context,
            sources=(kubelet, *sources),
            log_events=events,
            host_pids=host_pids,
        )
        now = time.time()
        if step := self._clock.since_last_look(now, steady_time()):
            self._memory = shifted(self._memory, step)
            self._sys.shift(step)
        self._memory, report = reporting.step(self._memory, inputs, self.settings, now)
        self._note_unreadable(report)
        report = self._sys.complete(report, listing, config.health)
        return replace(
            report,
            unreadable_annotations=self._unreadable_count,
            nvml_released=released,
            worker_starts=self._nvml.starts,
        )

    def _follow_pci_bus(self) -> None:
        if self._sys.read_bus():
            self._nvml.release()  # NVML finds the cards only as it starts
        kept = known_cards.without_lent_out(self._memory.cards, self._sys.lent_out)
        self._memory = replace(self._memory, cards=kept)

    def _read_nvml(self) -> tuple[DriverSample, bool]:
        """Returns the sample, and whether NVML has been let go of for maintenance."""
        if reason := self._reason_to_let_go():
            released = self._nvml.release()
            return DriverSample(problem=f"let go of for maintenance: {reason}"), released
        sample = self._nvml.read()
        # On a node with no driver, a container gets no library, so NVML itself cannot say so.
        if sample.problem == Problem.NO_LIBRARY and driver_loaded(self._paths.proc_root) is False:
            sample = replace(sample, unloaded=True)
        self._maintenance.check_library(sample, self._paths.proc_root)
        self._maintenance.check_access(sample, time.monotonic())
        return sample, False

    def _read_api(self, max_age: float) -> tuple[NodeContext, list[Source]]:
        if self._api is None:
            return NodeContext(Node(self.settings.node)), []
        return self._api.read(max_age)

    def close(self) -> None:
        self._nvml.release()

    def _read_kubelet(self, links: LogLinks) -> tuple[KubeletListing | None, Source]:
        try:
            listing = read_kubelet(self._paths.kubelet_socket)
        except KubeletError as error:
            return None, Source("kubelet", False, str(error))
        if _still_starting(listing, links):
            message = "the kubelet lists no pod from the API server: it has not synced yet"
            return None, Source("kubelet", False, message)
        return listing, Source("kubelet", True)

    def _note_unreadable(self, report: NodeReport) -> None:
        if report.unresolved is None:
            return
        current = {
            (unresolved.holder.pod_key, unresolved.detail)
            for unresolved in report.unresolved
            if unresolved.reason == Obstacle.UNREADABLE_ANNOTATION
        }
        for pod, detail in current - self._unreadable:
            log.warning("pod %s has an unreadable annotation: %r", "/".join(pod), detail)
            self._unreadable_count += 1
        self._unreadable = current


def _still_starting(listing: KubeletListing, links: LogLinks) -> bool:
    """A restarted kubelet lists nothing, or only static pods, until it reaches the API server."""
    if listing.assignments or listing.grants:
        return False
    expected = links.pods_from_api()
    if not listing.containers:
        return bool(expected or links.problem)
    return bool(expected) and not expected & {holder.pod_key for holder in listing.containers}
