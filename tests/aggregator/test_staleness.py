"""Nothing old is served as current, and a quiet cluster is not taken for a dead one."""

import time

import pytest

from tests.support.asking import answer, by_name, call
from tests.support.clock import SettableClock
from tests.support.lifecycle import batch_job
from tests.support.objects import GPU, kueue_queue, make, node, pod, quota
from tests.support.scrapes import until


def has_ledger(scrape):
    return bool(scrape.find("pool_gpus"))


def lists_of_pods(api):
    return sum("/pods?limit" in request for request in list(api.requests))


def test_silent_watches_age_the_view_until_a_new_list_replaces_it(api, aggregator):
    api.store.put(node(), pod("a"))
    server = aggregator("--kubeconfig", api.kubeconfig, config="max_view_age_seconds: 3")
    server.until(has_ledger)
    api.silent = True
    api.store.put(pod("b"))
    withdrawn = server.until(lambda scrape: not has_ledger(scrape))
    assert withdrawn.value("cluster_view_age_seconds") > 3
    server.until(lambda scrape: scrape.value("pool_gpus", state="unmeasured") == 2)
    assert "accepted the watch, and sent nothing" in server.log


def test_a_quiet_cluster_stays_current_without_bookmarks_or_new_lists(api, aggregator):
    api.store.put(node(), pod("a"))
    api.bookmarks = False
    server = aggregator("--kubeconfig", api.kubeconfig, config="max_view_age_seconds: 4")
    server.until(has_ledger)
    end = time.monotonic() + 5
    while time.monotonic() < end:
        assert has_ledger(server.after(1))
    assert lists_of_pods(api) == 1


@pytest.mark.parametrize("refused", ["jobs", "resourcequotas"])
def test_work_in_no_queue_is_not_counted_without_jobs_and_quotas(api, refused):
    limit = make("v1", "ResourceQuota", "q", "ml", spec={"hard": {f"requests.{GPU}": "1"}})
    api.store.put(node(), limit, pod("runs"), batch_job("job", gpus=2), *kueue_queue("k", quota(1)))
    source = ("--kubeconfig", api.kubeconfig)
    assert by_name(answer("queues", *source))["ml"]["pending_workloads"] == 1
    api.forbidden.add(refused)
    assert list(by_name(answer("queues", *source))) == ["k"]
    assert refused in call("queues", *source).stderr
    assert answer("pools", *source)[0]["waiting_workloads"] is None
    assert not answer("why", "ml/job", *source)["certain"]
    assert answer("why", "ml/runs", *source)["reason"] == "not_waiting"


def test_jobs_that_can_no_longer_be_watched_go_stale(api, aggregator):
    api.store.put(node(), pod("runs"))
    server = aggregator("--kubeconfig", api.kubeconfig, config="max_view_age_seconds: 2")
    server.until(lambda scrape: scrape.value("queue_pending_workloads") == 0)
    api.forbidden.add("jobs")
    scrape = server.until(lambda s: has_ledger(s) and not s.find("queue_pending_workloads"))
    assert scrape.value("source_up", source="api_server") == 0
    api.forbidden.clear()
    server.until(lambda scrape: scrape.value("queue_pending_workloads") == 0)


def test_a_clock_that_steps_back_revives_no_ledger(api, serve, tmp_path):
    api.store.put(node())
    clock, config = SettableClock(tmp_path), tmp_path / "config.yaml"
    config.write_text("{version: 1, max_view_age_seconds: 1}")
    flags = ("--interval", 0.25, "--config", config, "--kubeconfig", api.kubeconfig)
    server = serve("aggregator", *flags, **clock.environment)
    server.until(has_ledger)
    api.down = True
    server.until(lambda scrape: not has_ledger(scrape))
    clock.set_off_by(-3600)
    scrape = server.until(lambda s: s.value("snapshot_timestamp_seconds") < time.time() - 3000)
    assert not has_ledger(scrape)
    assert scrape.value("cluster_view_age_seconds") > 1


def test_a_step_of_a_nodes_clock_changes_no_age(exporter, tmp_path):
    clock = SettableClock(tmp_path)
    pods = "[{namespace: ml, name: p, containers: [{devices: [$gpu0]}]}]"
    server = exporter(f"{{cards: [{{profile: t4}}], pods: {pods}}}", **clock.environment)
    server.settled()
    server.fixture.save(faults=[{"kind": "xid", "card": 0, "xid": 13}])
    until(lambda: server.json("/api/v1/node")["health"][0]["findings"])
    ages = []
    for offset in (0, 3 * 86400, -3600):
        clock.set_off_by(offset)
        server.after(2)
        report = server.json("/api/v1/node")
        assert report["taken_at"] == pytest.approx(time.time() + offset, abs=60)
        [finding] = report["health"][0]["findings"]
        ages.append(report["taken_at"] - finding["since"])
    assert 0 < ages[0] < ages[1] < ages[2] < 600


def test_a_node_that_is_made_again_inherits_nothing(api, exporter, aggregator):
    faults = "[{kind: lost, card: 0}]"
    old = exporter(f"{{cards: [{{profile: a100, count: 4}}], faults: {faults}}}")
    api.store.put(node(gpus=4))
    server = aggregator("--kubeconfig", api.kubeconfig, "--exporter", old.url)
    server.until(lambda scrape: scrape.value("pool_gpus", state="unhealthy") == 1)
    old.stop()
    server.until(lambda scrape: scrape.value("node_exporter_up") == 0)
    assert len(server.json("/api/v1/incidents")["items"]) == 1
    new = node(gpus=2)
    new["metadata"]["uid"] = "another"
    api.store.put(new)
    server.until(lambda scrape: scrape.value("pool_gpus", state="free") == 2)
    assert server.items("nodes")["n1"]["gpus"] == 2
    assert server.json("/api/v1/incidents")["items"] == []
