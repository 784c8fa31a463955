"""Records from a real Prometheus. Each expected figure is worked out from odd_morning.py."""

import csv
import io

import pytest

from gputally.config.prometheus import TenantPrometheus
from gputally.config.settings import Config
from gputally.history.records import questions
from gputally.history.records.job_lookup import NoRecordError
from tests.records import odd_morning
from tests.records.odd_morning import GIB, HOSTILE, PERIOD
from tests.support.asking import answer, call, pick
from tests.support.history import MIDNIGHT, load
from tests.support.prometheus import Prometheus

pytestmark = pytest.mark.xdist_group("records")


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    directory = tmp_path_factory.mktemp("morning")
    load(directory, odd_morning.samples())
    with Prometheus(directory) as prometheus:
        yield prometheus.url


@pytest.fixture
def flags(url):
    return ("--prometheus", url, *PERIOD)


def clock(*moments):
    return tuple(moment[11:16] for moment in moments)


def test_a_finished_job_has_its_waits_places_use_and_faults(flags):
    job = answer("job", "ml/train", "--at", "2026-03-02T01:00", *flags)
    assert pick(job, "version", "uid", "state", "simulated") == (1, "A", "ended", True)
    assert clock(job["since"], job["started"], job["until"]) == ("00:10", "00:50", "03:10")
    assert job["waited_seconds"] == 3600
    reasons = {"waiting_for_quota": 1800, "preempted": 1200, "fragmented": 600}
    assert job["waited_seconds_by_reason"] == reasons
    assert [wait["certain"] for wait in job["waits"]] == [True, False, True]
    places = [(p["node"], p["cards"], *clock(p["since"], p["until"])) for p in job["placements"]]
    assert places == [("n1", [0, 1], "00:50", "01:50"), ("n2", [0, 1], "02:10", "03:10")]
    figures = ("allocated_gpu_hours", "busy_gpu_hours", "busy_ratio", "energy_kwh", "cost")
    assert pick(job, *figures) == (4, 2, 0.5, 1.2, 8)
    assert [pick(peak, "used_bytes", "card_bytes") for peak in job["peak_memory"]] == [
        (60 * GIB, 80 * GIB)
    ]
    [fault] = job["faults"]
    assert pick(fault, "node", "gpu", "reasons", "verdict") == (
        "n1",
        1,
        ["xid_94", "lost"],
        "failed",
    )
    assert (job["gaps"], job["warnings"]) == ([], [])


def test_a_name_that_was_used_again_at_once_gives_the_latest_and_lists_the_other(flags):
    job = answer("job", "ml/train", *flags)
    assert pick(job, "uid", "allocated_gpu_hours", "waited_seconds") == ("B", 2, 0)
    assert job["peak_memory"][0]["used_bytes"] == 79 * GIB
    assert [fault["reasons"] for fault in job["faults"]] == [["xid_48"]]
    assert [run["uid"] for run in job["other_runs"]] == ["A"]
    report = answer("report", "--by", "workload", "--workload", "train", *flags)
    assert report["rows"][0]["allocated_gpu_hours"] == 4 + 2
    nearest = answer("job", "ml/train", "--at", "2026-03-01", *flags)
    assert (nearest["uid"], "this is the nearest" in nearest["notes"][0]) == ("A", True)


def test_a_name_of_two_kinds_or_namespaces_is_never_guessed(flags):
    refused = call("job", "ml/twin", *flags)
    assert (refused.returncode, refused.stdout) == (1, "")
    assert "ml/Deployment/twin and ml/Job/twin" in refused.stderr
    assert "web/Job/twin" in call("job", "twin", *flags).stderr
    for name in (["ml/deploy/twin"], ["deployment/twin"], ["-n", "ml", "deploy/twin"]):
        job = answer("job", *name, *flags)
        assert pick(job, "kind", "allocated_gpu_hours") == ("Deployment", 0.125)
    assert "That name belongs to ml/Job/train" in call("job", "web/train", *flags).stderr
    assert "history shows no ml/tr.*" in call("job", "ml/tr.*", *flags).stderr


def test_a_shared_card_counts_by_its_share_and_only_the_cards_own_fault_hits_all(flags):
    job = answer("job", "ml/slice", *flags)
    assert pick(job, "allocated_gpu_hours", "cost") == (0.5, 1)
    assert [fault["reasons"] for fault in job["faults"]] == [["xid_95"]]
    assert "15 GiB, 75% of its 20 GiB of a 80 GiB card" in call("job", "ml/slice", *flags).stdout


def test_unmeasured_hours_are_in_no_busy_share_and_make_energy_a_lower_bound(flags):
    job = answer("job", "ml/blind", *flags)
    assert pick(job, "allocated_gpu_hours", "measured_gpu_hours", "busy_ratio") == (2, 1, 0.8)
    text = call("job", "ml/blind", *flags).stdout
    assert "80% of the 1.00 GPU-hours that were measured" in text
    assert "Energy, kWh     0.30+\n" in text
    assert "Peak memory     -\n" in text
    first_hour = answer("job", "ml/blind", *flags, "--until", "2026-03-02T01:00")
    assert pick(first_hour, "busy_ratio", "energy_kwh", "state") == (None, None, "running")


def test_gaps_are_told_and_never_filled(flags):
    through = call("job", "ml/through", *flags)
    assert through.returncode == 3
    assert "2026-03-02 05:00:20 to 2026-03-02 06:00" in through.stdout
    assert "GPU-hours       2.01+\n" in through.stdout  # One replica was scraped 20 s later.
    # The wait's own start shows that it went on through the gap, but not why.
    patient = answer("job", "ml/patient", *flags)
    assert patient["waited_seconds_by_reason"] == {"waiting_for_gpus": 3620, "not_recorded": 3580}
    lost = answer("job", "ml/lost", *flags)
    assert pick(lost, "state", "allocated_gpu_hours") == ("unknown", pytest.approx(3620 / 3600))
    assert "the data stops" in lost["warnings"][0]
    late = answer("job", "ml/slice", *flags, "--since", "2026-03-02T01:20")
    assert "already there when the period" in late["warnings"][0]
    assert pick(late, "or_earlier", "waited_seconds") == (True, None)


def test_work_that_never_started_or_started_in_part(flags):
    never = answer("job", "ml/never", *flags)
    assert pick(never, "state", "started", "waited_seconds") == ("waiting", None, 3600)
    assert pick(never, "allocated_gpu_hours", "busy_ratio") == (0, None)
    partial = answer("job", "ml/partial", *flags)
    assert partial["waited_seconds"] == 600
    assert [pick(w, "seconds", "partly_running") for w in partial["waits"]] == [
        (600, False),
        (1800, True),
    ]


def test_history_of_an_earlier_release_has_hours_and_says_what_it_lacks(flags):
    job = answer("job", "ml/old", *flags)
    assert pick(job, "allocated_gpu_hours", "waited_seconds", "placements") == (1, None, [])
    assert len(job["other_runs"]) == 1
    assert "waits, nodes and memory were not recorded" in job["notes"][0]


def test_a_job_that_died_with_its_card_is_named_but_not_for_certain(flags):
    [fault] = answer("job", "ml/killed", *flags)["faults"]
    assert (fault["reasons"], fault["jobs"][0]["certain"]) == (["xid_79"], False)
    assert answer("job", "ml/spared", *flags)["faults"] == []


def test_a_hostile_name_stays_text(flags):
    assert f"ml/{HOSTILE} (Job): ended" in call("job", f"ml/{HOSTILE}", *flags).stdout
    [row] = csv.DictReader(io.StringIO(call("job", f"ml/{HOSTILE}", *flags, "-o", "csv").stdout))
    assert pick(row, "name", "nodes", "allocated_gpu_hours") == (f"'{HOSTILE}", "n4", "1.0")


def test_a_nodes_faults_are_counted_once_through_flaps_and_gaps(flags):
    faults = answer("faults", "--node", "n1", *flags)["faults"]
    seen = [
        (f["gpu"], *clock(f["since"], f["until"]), [job["name"] for job in f["jobs"]])
        for f in faults
    ]
    assert seen == [
        (2, "07:30", "07:40", ["killed"]),
        (1, "04:50", "06:10", []),
        (1, "03:20", "03:30", ["train"]),
        (1, "01:00", "01:30", ["train"]),
    ]
    text = call("faults", *flags, COLUMNS="140").stdout
    assert "n2 mlx5_0 port 1" in text
    assert "ml/killed ?" in text
    assert "40 min+" in text  # The moved card's fault has not ended.


def test_offenders_follow_a_card_and_count_a_nodes_common_fault_once(flags):
    cards = answer("offenders", *flags)
    [card] = cards["rows"]
    assert pick(card, "node", "gpus", "faults", "jobs_hit") == ("n5", [7], 4, 2)
    assert card["reasons"] == {"xid_48": 3, "xid_94": 1, "lost": 1}
    assert cards["left_out"] == 4  # The application's error on n3 is not a second fault.
    nodes = answer("offenders", "--by", "node", "--min-faults", "1", *flags)["rows"]
    assert [pick(row, "node", "faults") for row in nodes] == [
        ("n1", 4),
        ("n2", 2),
        ("n5", 1),
        ("n3", 1),
    ]
    [row] = csv.DictReader(io.StringIO(call("offenders", *flags, "-o", "csv").stdout))
    assert pick(row, "serial_number", "uuid", "simulated") == ("'=SN-n1-1", "GPU-n1-1", "true")


def test_time_to_admission_is_exact_by_queue_and_by_size(flags):
    rows = answer("admissions", *flags)["rows"]
    figures = ("size", "count", "median_seconds", "p95_seconds", "longest_seconds")
    assert [(row["queue"]["name"], *pick(row, *figures)) for row in rows] == [
        ("other", "", 1, 420, 420, 420),
        ("other", "under 1 GPU", 1, 420, 420, 420),
        ("q", "", 23, 12 * 60, 50 * 60, 100 * 60),
        ("q", "1 GPU", 20, 10.5 * 60, 19 * 60, 20 * 60),
        ("q", "5 to 8 GPUs", 3, 50 * 60, 100 * 60, 100 * 60),
    ]
    assert "1 h 40 min" in call("admissions", "--queue", "q", *flags).stdout
    assert "No admission" in call("admissions", "--queue", "none", *flags).stdout


def test_a_tenant_reads_only_its_own_jobs(url):
    config = Config(
        prometheus=TenantPrometheus(
            url, namespaces=("web",), cluster_label="cluster", cluster="local"
        )
    )

    def ask(question, **asked):
        return question.ask({"since": PERIOD[1], "until": PERIOD[3], **asked}, config, 2 * MIDNIGHT)

    assert ask(questions.JOB, workload="twin").namespace == "web"
    with pytest.raises(NoRecordError, match="Name the workload"):
        ask(questions.JOB, workload="ml/train")
    faults = ask(questions.FAULTS, node="n1").faults
    assert [fault.jobs for fault in faults] == [()] * 4
    times = ask(questions.ADMISSIONS)
    assert ([row.count for row in times.rows], len(times.notes)) == ([3, 3], 1)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("job", "a/b/c/d"), "NAMESPACE/NAME"),
        (("job", "ml/a", "--at", "noon"), "'noon' is not a time"),
        (("job", "ml/" + "a" * 2000), "at most 1000 characters"),
        (("job", "ml/a", "--server", "http://127.0.0.1:1"), "not both"),
        (("offenders", "--by", "rack"), "by card or by node"),
        (("offenders", "--min-faults", "0"), "a number from 1"),
        (("admissions", "--scheduler", "slurm"), "kueue, volcano"),
    ],
)
def test_wrong_usage_names_its_cause(flags, arguments, cause):
    result = call(*arguments, *flags)
    assert (result.returncode, cause in result.stderr) == (2, True), result.stderr
