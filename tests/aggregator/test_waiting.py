"""`why`, `idle` and pools where they need a running aggregator."""

import json
import re
from http import HTTPStatus

import pytest
import yaml

from gputally.sim import apiserver
from tests.support.asking import answer, by_name, call, nonzero, pick
from tests.support.objects import kueue_queue, node, pod, quota
from tests.support.schedulers import flavor, job, queue
from tests.support.scrapes import until

PRICED = """
idle: {window_seconds: 1}
currency: EUR
pools: [{name: a100, node_selector: agentpool=a100, price_per_gpu_hour: 3}]
"""
FRAGMENTS = """
nodes:
  - name: gpu-17
    labels: &pool {agentpool: a100}
    cards: [{profile: a100, count: 8}]
    pods: [{namespace: research, name: notebook-3, containers: [{devices: [$gpu0, $gpu1]}]}]
  - name: gpu-18
    labels: *pool
    cards: [{profile: a100, count: 4}]
    pods:
      - namespace: research
        name: busy
        containers: [{devices: [$gpu0, $gpu1], processes: [{card: 0, sm: 90}]}]
jobs:
  - {namespace: ml, name: train, unplaced_pods: 1, requests: {nvidia.com/gpu: 8}}
  - {namespace: ml, name: huge, unplaced_pods: 1, requests: {nvidia.com/gpu: 9}}
"""
SPELL = r"idle for (at least )?\d+ s"


def idle(simulation, holders):
    return until(lambda: simulation.aggregator.items("idle"), lambda rows: rows.keys() == holders)


def test_an_idle_holder_is_named_with_its_cost_and_what_would_start(cluster):
    simulation = cluster(FRAGMENTS, config=PRICED)
    server = simulation.aggregator
    idle(simulation, {"notebook-3", "busy"})
    found = json.loads(call("why", "ml/train", "--server", server.url, "-o", "json").stdout)
    assert re.fullmatch(
        r"Needs 8 GPUs on one node\. 8 are unallocated \(stranded\) in pool a100,"
        r" at most 6 on one node \(gpu-17\)\."
        rf" The other 2 there are held by research/notebook-3, {SPELL}\.",
        found["message"],
    )
    assert pick(found, "reason", "use_measured") == ("fragmented", True)
    assert server.json("/api/v1/why/ml/train")["items"][0]["numbers"] == found["numbers"]
    assert server.get("/api/v1/why/ml/absent").status == HTTPStatus.NOT_FOUND

    rows = by_name(answer("idle", "--server", server.url))
    keys = ("idle_gpus", "allocated_gpus", "cost_per_hour", "currency", "would_start_count")
    assert pick(rows["notebook-3"], *keys) == (2, 2, 6, "EUR", 1)
    assert pick(rows["busy"], *keys) == (1, 2, 3, "EUR", 0)
    assert rows["notebook-3"]["would_start"][0]["name"] == "train"
    assert rows["busy"]["cost"] == pytest.approx(3 * rows["busy"]["idle_seconds"] / 3600)
    states = nonzero(server.items("pools")["a100"]["states"])
    assert states == {"active": 1, "idle": 3, "stranded": 8}
    by_reason = nonzero(server.scrape().by("queue_waiting_gpus", "reason", queue="ml"))
    assert by_reason == {"fragmented": 8, "exceeds_capacity": 9}

    alone = answer("why", "ml/train", "--kubeconfig", simulation.kubeconfig)
    assert pick(alone, "reason", "use_measured") == ("fragmented", False)
    assert alone["message"].endswith("held by research/notebook-3.")
    blind = call("idle", "--kubeconfig", simulation.kubeconfig, "-o", "json")
    assert "unmeasured" in blind.stderr
    assert "notebook-3" not in blind.stdout

    crowded, other = simulation.fixture.data["nodes"]
    crowded["pods"] += [
        yaml.safe_load(f"{{namespace: a, name: {name}, containers: [{container}]}}")
        for name, container in (
            ("works", "{devices: [$gpu2], processes: [{card: 2, sm: 90}]}"),
            ("half", "{devices: [$gpu3, $gpu4], processes: [{card: 3, sm: 90}]}"),
        )
    ]
    other["pods"][0]["containers"] = [{}]
    other["cards"][0]["count"] = 3
    simulation.fixture.data["jobs"][0]["requests"] = {"nvidia.com/gpu": 4}
    simulation.fixture.save()
    each_its_own = (
        rf"by research/notebook-3 \({SPELL}\), a/half \(1 GPU of them {SPELL}\) and a/works\."
    )
    until(
        lambda: server.json("/api/v1/why/ml/train")["items"][0]["message"],
        lambda message: re.search(each_its_own, message),
    )


def test_idle_quota_starts_only_the_work_that_could_take_it(cluster, fixture):
    played = fixture("""
        labels: {model: a}
        cards: [{profile: t4, count: 8}]
        pods:
          - {namespace: ml, name: asleep-0, job: asleep, containers: [{devices: [$gpu0, $gpu1]}]}
    """)
    flavors = [quota(2, name)[0]["flavors"][0] for name in "ab"]
    on_a, on_b = ({"nodeSelector": {"model": name}} for name in "ab")
    asleep = {"namespace": "ml", "name": "asleep", "scheduler": "kueue", "queue": "q"}
    objects = [
        node("no-exporter", labels={"model": "b"}),
        *(flavor(name, {"model": name}) for name in "ab"),
        *kueue_queue("q", [{"flavors": flavors}]),
        *kueue_queue("apart", quota(1, "a")),
        *job("kueue", "fills-b", 2, on=["no-exporter"], flavor="b"),
        *job("kueue", "fills-apart", on=["no-exporter"], flavor="a", queue="apart"),
        *job("kueue", "first", 2, **on_a),
        *job("kueue", "second", 1, created=1, **on_a),
        *job("kueue", "other-flavor", 2, created=2, **on_b),
        *job("kueue", "other-queue", queue="apart"),
    ]
    played.save(objects=objects, jobs=[asleep | {"flavor": "a", "requests": {"nvidia.com/gpu": 2}}])
    simulation = cluster(played)

    def starters():
        return [
            waiting["name"] for waiting in idle(simulation, {"asleep"})["asleep"]["would_start"]
        ]

    assert starters() == ["first", "second"]
    assert idle(simulation, {"asleep"})["asleep"]["cost"] is None
    conditions = by_name(simulation.aggregator.items("pools")["unknown"]["conditions"])
    assert conditions["ExportersReporting"]["ok"] is False
    assert "no-exporter" in conditions["ExportersReporting"]["message"]
    objects[3]["spec"]["queueingStrategy"] = "StrictFIFO"
    played.save()
    until(starters, ["first"].__eq__)


def test_a_holder_is_not_idle_while_another_container_of_its_pod_works(cluster):
    simulation = cluster("""
        cards: [{profile: t4, count: 2}]
        pods:
          - namespace: ml
            name: helped
            containers:
              - {name: main, devices: [$gpu0]}
              - {name: helper, processes: [{card: 0, sm: 80}]}
          - {namespace: ml, name: asleep, containers: [{devices: [$gpu1]}]}
    """)
    idle(simulation, {"asleep"})
    simulation.aggregator.after(2)
    assert nonzero(simulation.aggregator.items("workloads")["helped"]["states"]) == {"active": 1}


def test_a_failed_card_stays_unhealthy_while_its_exporter_is_dead(cluster):
    simulation = cluster("""
        cards: [{profile: h100, values: {remap_failed: 1}}, {profile: h100}]
    """)
    server = simulation.aggregator
    server.until(lambda scrape: scrape.value("pool_gpus", state="unhealthy"))

    def reporting():
        [pool] = server.items("pools").values()
        return by_name(pool["conditions"])["ExportersReporting"]

    before = reporting()
    simulation.exporters["n1"].stop()
    after = until(reporting, lambda condition: condition["ok"] is False)
    assert (before["ok"], after["or_earlier"]) == (True, False)
    assert after["changed_at"] > before["changed_at"]
    assert nonzero(server.after(2).by("pool_gpus", "state")) == {"unhealthy": 1, "free": 1}
    assert reporting()["changed_at"] == after["changed_at"]
    [incident] = server.json("/api/v1/incidents")["items"]
    assert incident["reason"] == "last_seen_failed"


def test_a_watch_that_only_fails_does_not_keep_the_view_current(api, aggregator, monkeypatch):
    def failing(handler, selection, query):
        handler.send_response(HTTPStatus.OK)
        handler.send_header("Transfer-Encoding", "chunked")
        handler.end_headers()
        handler._event("ERROR", {"kind": "Status", "code": 500, "message": "etcd is away"})
        handler.wfile.write(b"0\r\n\r\n")

    monkeypatch.setattr(apiserver._Handler, "_watch", failing)
    api.store.put(node(), pod("a", 1))
    server = aggregator("--kubeconfig", api.kubeconfig, config="max_view_age_seconds: 2")
    server.until(lambda scrape: scrape.value("queue_gpus", state="unmeasured") == 1)
    api.store.put(pod("b", 2))  # only a new list can bring this
    server.until(lambda scrape: scrape.value("queue_gpus", state="unmeasured") == 3)
    monkeypatch.setattr(
        apiserver._Handler, "_list", lambda handler, *_: handler._refuse(HTTPStatus(500), "away")
    )
    scrape = server.until(lambda scrape: not scrape.find("pool_gpus"))
    assert scrape.value("source_up", source="api_server") == 0


def test_a_bad_reload_keeps_the_last_good_configuration(aggregator, dump, tmp_path):
    def save(*pools):
        new = tmp_path / "new.yaml"
        new.write_text(f"version: 1\npools: [{', '.join(pools)}]")
        new.replace(tmp_path / "config.yaml")

    def refusal():
        sources = server.json("/api/v1/pools")["sources"]
        return by_name(sources)["config"]["message"]

    path = dump(node(labels={"a": "1", "b": "2"}), *queue("none"))
    server = aggregator("--from", path, config="pools: [{name: good, node_selector: a}]")
    assert server.items("pools").keys() == {"good"}
    for pools, message in [
        (["{name: bad, node_selecter: a}"], "Did you mean `node_selector`?"),
        (["{name: x, node_selector: a}", "{name: y, node_selector: b}"], "both select node n1"),
    ]:
        save(*pools)
        until(refusal, lambda text, wanted=message: wanted in text)
        assert server.items("pools").keys() == {"good"}
        assert server.scrape().value("source_up", source="config") == 0
    save("{name: better, node_selector: b}")
    until(lambda: "better" in server.items("pools"))
    assert refusal() == ""


def test_the_demo_shows_every_state_and_five_reasons(serve):
    def shown(scrape):
        states = {sample.labels["state"] for sample in scrape.find("pool_gpus") if sample.value}
        waiting = scrape.find("queue_waiting_workloads")
        return len(states), len({e.labels["reason"] for e in waiting if e.value} - {"unknown"})

    server = serve("demo")
    _, reasons = shown(server.until(lambda scrape: shown(scrape)[0] == 7))
    assert reasons >= 5
