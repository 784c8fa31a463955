"""`gputally doctor` and `gputally capture`: they look as the servers themselves would."""

import sys
import time
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

import yaml
from msgspec.structs import replace

from gputally.access.client import Credentials
from gputally.cli import exporter
from gputally.cli.exporter import ExporterOptions
from gputally.config.prometheus import Prometheus
from gputally.config.settings import Config
from gputally.doctor.checks import Check, CheckStatus, Diagnosis
from gputally.doctor.node import diagnose_node
from gputally.kube.client import ApiClient, in_container
from gputally.model.errors import UserError
from gputally.model.objects import Node
from gputally.model.text import printable


def diagnose_here(plan: ExporterOptions, fixture: Path | None) -> Diagnosis:
    with ExitStack() as stack:
        wiring = exporter.wire(replace(plan, per_process=True), fixture, stack)
        collector = wiring.started_collector(stack)
        collector.collect()
        time.sleep(plan.nvml.interval)  # rates and activity are the difference of two readings
        has_kubelet = "kubelet_socket" in plan.paths
        return diagnose_node(collector.collect(), wiring.paths, in_container(), has_kubelet)


def diagnose_cluster(
    kubeconfig: Path | None,
    config: Config,
    exporters: Sequence[str],
    credentials: Credentials,
    prometheus: Prometheus,
) -> Diagnosis:
    # Imported here: beside an exporter, the doctor shares its memory limit.
    from gputally.cli.sources import checked_url
    from gputally.doctor.cluster import check_cluster, check_exporters
    from gputally.doctor.prometheus import check_prometheus

    urls = [checked_url(each, "--exporter") for each in exporters]
    try:
        checks = [*check_cluster(ApiClient(kubeconfig), config.discovery, urls, credentials)]
    except UserError as error:
        if kubeconfig or not (urls or prometheus.url):
            raise
        checks = [Check("API server", CheckStatus.SKIPPED, str(error).partition(". ")[0])]
        checks += check_exporters(urls, credentials)
    checks += check_prometheus(prometheus, config.monitoring)
    return Diagnosis(subject="cluster", checks=tuple(checks))


def capture(
    plan: ExporterOptions, fixture: Path | None, out: Path | None, key: Path | None
) -> None:
    from gputally.sim.capture.taking import Reader, take

    if out and key and out.resolve() == key.resolve():
        raise UserError("--out and --key need different files: the key must not be sent")
    for path in filter(None, (out, key)):
        if path.exists():
            raise UserError(f"{path} exists: name another file, or remove it")
    with ExitStack() as stack:
        wiring = exporter.wire(plan, fixture, stack)
        api = wiring.api()
        if reason := plan.maintenance().reason(api.node() if api else Node("")):
            raise UserError(f"opening NVML now could block maintenance: {reason}")
        reader = Reader(wiring.worker, plan.nvml, plan.start_timeout, exporter.say)
        taken = take(wiring.plan.node, reader, wiring.paths, api)
    if wiring.stage:
        taken.fixture["about"] += ", from a simulation"
    text = yaml.safe_dump(taken.fixture, sort_keys=False, default_flow_style=None, width=200)
    if out:
        _write(out, text)
    else:
        sys.stdout.write(text)
    if key:
        _write(key, yaml.safe_dump(taken.key, allow_unicode=True), 0o600)
    for source in (each for each in taken.sources if not each.up):
        exporter.say(f"{source.name} is down: {printable(source.message)}")
    if not taken.cards:
        raise UserError("the capture was written, but it holds no card")


def _write(path: Path, text: str, mode: int = 0o666) -> None:
    try:
        path.touch(mode, exist_ok=False)
        path.write_text(text, encoding="utf-8")
    except OSError as error:
        raise UserError(f"cannot write {path}: {error.strerror}") from None
