"""What a release made public keeps working. tests/data/releases/README.md says how to add one."""

import json
import os
import re
import time
from contextlib import contextmanager

import pytest
import yaml

from tests.promises import files, history, servers
from tests.promises.names import broken_promises
from tests.support import chart
from tests.support.commands import Server, rows
from tests.support.scrapes import until
from tests.support.tiers import ROOT

pytestmark = pytest.mark.xdist_group("promises")

RELEASES = sorted(path for path in (ROOT / "tests/data/releases").iterdir() if path.is_dir())
PATIENCE_SECONDS = 30


def is_being_recorded(release):
    return os.environ.get("RECORD_RELEASE") == release.name


def keeps(release, part, read, live=False):
    """Holds `read()` against the release's record. Servers may need some cycles to show it all."""
    path = release / "names" / f"{part}.yaml"
    if is_being_recorded(release):
        record(path, read, live)
    recorded = yaml.load(path.read_text(), yaml.CSafeLoader)
    released = {subject: names.split() for subject, names in recorded.items()}
    deadline = time.monotonic() + (PATIENCE_SECONDS if live else 0)
    while (broken := broken_promises(released, read())) and time.monotonic() < deadline:
        time.sleep(0.25)
    assert not broken, f"against release {release.name}:\n" + "\n".join(broken)


def record(path, read, live):
    surface, earlier = read(), None
    while live and surface != earlier:
        time.sleep(3)
        surface, earlier = read(), surface
    path.parent.mkdir(exist_ok=True)
    # Names are stored with spaces between them, so one that holds a space is data, not a name.
    words = {
        subject: " ".join(sorted(name for name in names if " " not in name))
        for subject, names in surface.items()
    }
    path.write_text(yaml.safe_dump(words, width=100))


@contextmanager
def running(log_path, *arguments):
    server = Server(arguments, log_path)
    try:
        yield server
    finally:
        server.stop()


@pytest.fixture(scope="module", params=RELEASES, ids=lambda path: path.name)
def release(request):
    return request.param


@pytest.fixture(scope="module")
def generated(tmp_path_factory):
    return files.generate(tmp_path_factory.mktemp("generated"))


@pytest.fixture(scope="module")
def starting_demo(release, tmp_path_factory):
    log_path = tmp_path_factory.mktemp("demo") / "log"
    with running(log_path, "demo", "--fixture", release / "fixture.yaml") as server:
        yield server


@pytest.fixture(scope="module")
def demo(starting_demo):
    until(lambda: starting_demo.items("idle"))
    return starting_demo


# The demo needs some seconds to find its idle holders, and these pass meanwhile.
@pytest.mark.usefixtures("starting_demo")
def test_commands_flags_and_variables_remain(release):
    keeps(release, "commands", files.commands)


def test_metrics_keep_their_names_types_and_exact_labels(release):
    keeps(release, "catalogue", files.catalogue)


def test_rules_alerts_and_dashboard_uids_remain(release, generated):
    keeps(release, "generated", lambda: files.generated(generated))


def test_the_releases_configuration_file_opens_and_takes_effect(release, tmp_path):
    keeps(release, "configuration", files.configuration)
    config = release / "config.yaml"
    files.generate(tmp_path, "--config", config)
    written = "".join(path.read_text() for path in tmp_path.glob("alerts/*.yaml"))
    markers = re.findall(r"promised[\w-]+", config.read_text(), re.IGNORECASE)
    unescaped = written.replace("\\", "")
    assert [marker for marker in markers if marker not in unescaped] == []
    assert "GputallyUnlicensed" not in {rule.get("alert") for rule in files.rules_in(tmp_path)}
    source = ("--from", release / "dump.json", "--config", config)
    assert "L40S inference" in json.dumps(rows("pools", *source)["l40s-inference"])
    assert "Pretraining and sweeps" in json.dumps(rows("queues", *source)["research"])


def test_chart_values_remain_and_reach_the_manifests(release):
    keeps(release, "chart", lambda: files.chart_values(release))
    values = release / "values.yaml"
    objects = chart.render(f"--values={values}")
    rendered = json.dumps(objects)
    markers = re.findall(r"promised-[\w-]+", values.read_text())
    markers += ['"Never"', '"7"', '"11"', '"13s"', "dcgm,cce", "/dev/kmsg", "SYS_ADMIN"]
    assert [marker for marker in markers if marker not in rendered] == []
    pod = objects["DaemonSet/gputally-exporter"]["spec"]["template"]["spec"]
    assert (pod["hostPID"], pod["automountServiceAccountToken"]) == (False, False)


def test_the_releases_capture_replays_with_every_reading(release, serve):
    exporter = serve("exporter", "--fixture", release / "capture.yaml", "--interval=0.25")
    keeps(release, "capture", lambda: servers.replay(exporter), live=True)


def test_the_exporter_keeps_its_routes_keys_and_series_on_the_releases_fixture(release, serve):
    flags = ("--fixture", release / "fixture.yaml", "--compat=dcgm,cce", "--per-process")
    exporters = [
        serve("exporter", *flags, "--interval=0.5", "--node-name", node)
        for node in ("h100-2", "a100-mig-1", "l40s-hami-1")
    ]
    keeps(release, "exporter", lambda: servers.exporters(exporters), live=True)


def test_the_aggregator_keeps_its_routes_keys_columns_and_series(release, demo):
    keeps(release, "aggregator", lambda: servers.aggregator(demo), live=True)


def test_terminal_commands_keep_their_keys_and_columns(release, demo):
    keeps(release, "terminal", lambda: servers.terminal(demo, release), live=True)


def test_recorded_series_keep_their_labels(release, demo, generated, tmp_path):
    with history.recording_from(demo, files.rules_in(generated), tmp_path) as prometheus:
        until(lambda: history.recorded_labels(prometheus))
        keeps(release, "recorded", lambda: history.recorded_labels(prometheus), live=True)
        if is_being_recorded(release):
            history.save(prometheus, release / "history.txt")


def test_reports_on_the_releases_history_keep_their_keys_and_columns(release, serve, tmp_path):
    with history.replaying(release / "history.txt", tmp_path) as prometheus:
        config = tmp_path / "config.json"
        config.write_text(json.dumps({"version": 1, "prometheus": {"url": prometheus.url}}))
        console = serve("aggregator", "--from", release / "dump.json", "--config", config)
        keeps(release, "reports", lambda: history.reports(prometheus, console))


@pytest.mark.parametrize(
    ("changed", "expected"),
    [
        ({"gputally top": {"--once", "--new"}, "labels of new": {"a"}}, []),
        ({"gputally top": {"--one"}}, ["gputally top: lost --once"]),
        ({"labels of up": {"node", "zone"}}, ["labels of up: gained zone"]),
        ({"labels of up": set()}, ["labels of up: lost node"]),
        ({"labels of up": None}, ["labels of up: gone"]),
    ],
)
def test_additions_pass_but_removals_renames_and_new_labels_do_not(changed, expected):
    released = {"gputally top": {"--once"}, "labels of up": {"node"}}
    current = {key: names for key, names in (released | changed).items() if names is not None}
    assert broken_promises(released, current) == expected
