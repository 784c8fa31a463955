"""`gputally advise` on the demo's week, whose script says what is waste and what only looks so."""

import csv
import io
import time

import pytest

from gputally.config.prometheus import TenantPrometheus
from gputally.config.settings import Config
from gputally.history.advice.question import ADVICE
from gputally.vendors.known_vendors import VENDORS
from tests.support.asking import answer, call

MIB = 2**20


def name_of(subject):
    return "/".join(filter(None, (subject["namespace"], subject["name"])))


def not_judged(found):
    return {
        (group["type"], group["reason"]): {name_of(subject) for subject in group["subjects"]}
        for group in found["not_judged"]
    }


def test_it_finds_the_planted_waste_and_no_other(week):
    found = answer("advise", "--server", week.url, *week.period)
    advice = {name_of(one["subject"]): one for one in found["advice"]}
    keys = ("gpus", "advised_gpus", "gpu_hours_saved")
    # The gap takes 3 hours from each. ranker and probe-server end at 6d19h, and captioner at 6d23h.
    # product waits for 4 cards for 9 hours a day. On two days a preempted job waits for 4 more:
    # alone for 5 hours, and for 9 in which research has only one further card to spare.
    # vision waits for 2 cards for 9 hours on six days, and for 5 hours on the other.
    expected = {
        "l40s-inference": ["shrink_pool", 6, 4, 2 * 165, 2 * 165 * 1.5],
        "product/ranker": ["fewer_cards", 4, 2, 2 * 160, 2 * 160 * 4],
        "research": ["lower_guarantee", 8, 3, 7 * 9 * 4 + 2 * (5 * 4 + 9), None],
        "research/probe-server": ["part_of_a_card", 1, 1 / 7, 160 * 6 / 7, 160 * 6 / 7 * 4],
        "serving/captioner": ["part_of_a_card", 1, 0.25, 164 * 0.75, 164 * 0.75 * 1.5],
        "t4-batch": ["grow_pool", 4, 6, 2 * (6 * 9 + 5), None],
    }
    assert list(advice) == list(expected)
    for name, (kind, *row, cost) in expected.items():
        assert advice[name]["kind"] == kind, name
        assert advice[name]["cost_saved"] == (cost and pytest.approx(cost, rel=0.01)), name
        assert [advice[name][key] for key in keys] == pytest.approx(row, rel=0.01), name
    probe = advice["research/probe-server"]
    assert (probe["profile"], probe["since"], probe["until"], probe["recorded_hours"]) == (
        ("1g.10gb", week.iso("0d"), week.iso("6d19h"), 160)
    )
    assert "at most 9% and 7.0 GiB" in probe["evidence"][1]
    assert advice["research"]["change"].endswith("from 8 to 3, and give the rest to product")
    assert advice["l40s-inference"]["change"].endswith("such as l40s-2")

    skipped = not_judged(found)
    brief = skipped.pop(("workload", "too_little_history"))
    assert {"research/quick-test", "research/sweep"} <= brief
    assert skipped == {
        ("workload", "unmeasured"): {"research/ablation"},
        ("workload", "video_engines"): {"serving/transcode"},
    }
    # So the look-alikes were judged, and found to need what they have.
    assert not brief & {"research/kv-cache", "research/rl-rollouts", "serving/embed"}
    assert (found["judged"], found["simulated"]) == ({"workload": 12, "queue": 3, "pool": 7}, True)


def test_too_little_history_gives_no_advice_and_says_so(week):
    half_a_day = ("--since", week.iso("0d"), "--until", week.iso("12h"))
    result = call("advise", "--prometheus", week.prometheus_url, *half_a_day)
    said = " ".join(result.stdout.split())
    assert result.returncode == 0
    assert "Nothing could be judged in this period, so there is no advice." in said
    assert "No advice on 7 pools. The period has less than 5 days of history: a100-mig," in said
    assert "Cards were held for less than 24 hours of the period" in said


def test_one_namespace_as_a_table_and_by_cost_as_csv(week):
    a_day = ("--prometheus", week.prometheus_url, "--since", week.iso("3d"))
    a_day += ("--until", week.iso("4d1h"))
    said = " ".join(call("advise", *a_day, "-n", "product").stdout.split())
    assert "1. Job product/ranker Give it 2 cards in place of 4. 50.0 fewer GPU-hours held" in said
    assert "Judged: 1 workload." in said
    assert "This data is simulated." in said
    rows = csv.DictReader(io.StringIO(call("advise", *a_day, "--rank=cost", "-o", "csv").stdout))
    assert [(row["name"], round(float(row["cost_saved"]))) for row in rows] == [
        ("ranker", 25 * 2 * 4),
        ("probe-server", round(25 * 6 / 7 * 4)),
        ("captioner", round(25 * 0.75 * 1.5)),
    ]


def test_a_tenant_gets_advice_on_their_own_workloads_alone(week):
    settings = TenantPrometheus(
        week.prometheus_url, namespaces=("serving",), cluster_label="cluster", cluster=""
    )
    period = {"since": week.iso("3d"), "until": week.iso("4d1h")}
    found = ADVICE.ask(period, Config(prometheus=settings), time.time())
    assert [one.subject.name for one in found.advice] == ["captioner"]
    assert {one.namespace for group in found.not_judged for one in group.subjects} == {"serving"}
    assert found.notes == ("only your own workloads are judged, and no queue or pool",)


def test_a_wrong_ranking_is_refused_before_anything_is_asked(week):
    result = call("advise", "--server", week.url, "--rank", "size")
    assert result.returncode == 2
    assert week.server.get("/api/v1/advice?rank=size").status == 400


@pytest.mark.parametrize(
    ("model", "card_mib", "names", "smallest_mib"),
    [
        ("A100-SXM4-40GB", 40960, "1g.5gb 1g.10gb 2g.10gb 3g.20gb 4g.20gb", 4864),
        ("A100-SXM4-80GB", 81920, "1g.10gb 1g.20gb 2g.20gb 3g.40gb 4g.40gb", 9728),
        ("H100-NVL", 95830, "1g.12gb 1g.24gb 2g.24gb 3g.47gb 4g.47gb", 10875),
        ("H200", 143771, "1g.18gb 1g.35gb 2g.35gb 3g.71gb 4g.71gb", 16384),
        ("A30", 24576, "1g.6gb 2g.12gb", 5952),
        ("A10", 24576, "", 0),
        ("RTX-A3000", 24576, "", 0),
        ("L40S", 46068, "", 0),
    ],
)
def test_a_model_has_its_own_mig_profiles_with_no_more_memory_than_the_driver_gives(
    model, card_mib, names, smallest_mib
):
    parts = [part for vendor in VENDORS for part in vendor.partitions(model, card_mib * MIB)]
    assert [part.name for part in parts] == [f"MIG {name}" for name in names.split()]
    assert min((part.memory_bytes for part in parts), default=0) <= smallest_mib * MIB
