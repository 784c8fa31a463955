"""Charts of the simulated day, which has two clusters, two replicas, outages and hostile names."""

import pytest

from gputally.config.prometheus import Prometheus as Connection
from gputally.config.settings import Config
from gputally.history.charts import subjects
from gputally.history.time_ranges import TimeRange
from gputally.model.cluster import WorkloadId
from gputally.model.errors import UserError
from tests.support.history import HOSTILE, MIDNIGHT, OUTAGES, at
from tests.support.prometheus import Prometheus

pytestmark = pytest.mark.xdist_group("history-day")


def charts(url, subject, since="0", until="24", cluster="east"):
    config = Config(version=1, cluster_name=cluster, prometheus=Connection(url))
    period = TimeRange(*(1000 * (MIDNIGHT + at(clock)) for clock in (since, until)))
    return subjects.read_charts(config, subject, period)


def values_at(found, key, clock):
    index = (1000 * (MIDNIGHT + at(clock)) - found.steps.start) // found.steps.size
    [chart] = [chart for chart in found.charts if chart.key == key]
    return {line.name: line.values[index] for line in chart.lines if line.values[index] != 0}


def check_the_pool(url):
    found = charts(url, subjects.pool("h100", ()))
    # At 08:00 pretrain has 8 cards at 90%, notebook idles on 4, and one card is broken.
    assert values_at(found, "ledger", "8") == {"active": 8, "idle": 4, "unhealthy": 1, "free": 3}
    expected = {"all cards": 16, "allocated": 12, "busy": 7.2}
    assert values_at(found, "allocation", "8") == pytest.approx(expected)
    assert set(values_at(found, "ledger", "9:40").values()) == {None}
    gaps = [end / 1000 - MIDNIGHT for gap in found.charts[0].gaps for end in (gap.start, gap.end)]
    assert gaps == pytest.approx([end for outage in OUTAGES for end in outage], abs=60)


def test_replicas_and_other_clusters_add_nothing_and_outages_of_any_length_are_gaps(url):
    check_the_pool(url)
    west = charts(url, subjects.pool("h100", ()), cluster="west")
    assert (values_at(west, "ledger", "9:40"), west.charts[0].gaps) == (
        {"active": 6, "free": 2},
        [],
    )
    with pytest.raises(UserError, match="has the clusters east and west, and this one is called x"):
        charts(url, subjects.whole_fleet(), cluster="x")


def test_without_the_rules_the_scraped_series_give_the_same(folder):
    with Prometheus(folder / "no-rules") as server:
        check_the_pool(server.url)


def test_a_short_job_counts_for_its_part_of_a_step_and_a_name_stays_text(url):
    brief = charts(url, subjects.workload(WorkloadId("ml", "Job", "brief")), "0", "72")
    # It held 2 cards for 7 of the step's 15 minutes.
    assert values_at(brief, "ledger", "16:05") == pytest.approx({"active": 2 * 7 / 15}, rel=0.1)
    named = charts(url, subjects.workload(WorkloadId("lab", "Job", HOSTILE)), "7", "8")
    assert values_at(named, "ledger", "7:30") == {"active": 2}
    nobody = charts(url, subjects.team("team", '.*"|'), "7", "8")
    assert values_at(nobody, "ledger", "7:30") == {}
