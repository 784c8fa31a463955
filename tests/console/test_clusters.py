"""The console over clusters that a test makes and changes."""

import csv
import html
import io
import json
import re

import pytest
from playwright.sync_api import expect

from gputally.sim.store import address_of
from tests.support.objects import (
    in_group,
    kueue_queue,
    node,
    pod,
    pod_group,
    quota,
    volcano_queue,
    workload,
    write_dump,
)

pytestmark = pytest.mark.xdist_group("console")

HOSTILE = '<img src=x onerror="window.ran=1"><script>window.ran=1</script>'


def text_of(server, path):
    return html.unescape(re.sub(r"\s*(<[^>]*>\s*)+", " ", server.get(path).data.decode()))


def exported(server, path):
    data = server.get(path).data
    assert data.startswith(b"\xef\xbb\xbf")  # what makes Excel read UTF-8
    return list(csv.DictReader(io.StringIO(data.decode("utf-8-sig"))))


def test_text_from_the_cluster_and_the_configuration_stays_text(page, aggregator, tmp_path):
    stuck = pod("stuck", on="", phase="Pending")
    stuck["status"]["conditions"] = [
        {"type": "PodScheduled", "status": "False", "message": HOSTILE}
    ]
    nodes = [node(name, labels={"team": name}) for name in "abc"]
    pools = [
        {"name": "a/../?&#", "display_name": HOSTILE, "description": HOSTILE},
        {"name": "b", "display_name": "训练资源池"},
        {"name": "c", "display_name": '=HYPERLINK("http://x")', "workspace": "@SUM(1)"},
    ]
    pools = [pool | {"node_selector": f"team={n}"} for pool, n in zip(pools, "abc", strict=True)]
    dump = write_dump(tmp_path / "dump.json", *nodes, stuck)
    server = aggregator("--from", dump, config=f"pools: {json.dumps(pools, ensure_ascii=False)}")
    server.json("/api/v1/pools")

    def shows_it_as_text(where):
        expect(page.locator(where)).to_contain_text(HOSTILE)
        assert page.locator("main img, main script").count() == 0

    page.goto(f"{server.url}/workload?namespace=ml&name=stuck")
    shows_it_as_text("#why")
    page.goto(f"{server.url}/pools")
    page.get_by_role("searchbox").fill(HOSTILE)
    expect(page.locator("#table tbody tr")).to_have_count(1)
    page.reload()
    shows_it_as_text("#table tbody")
    page.locator("#table tbody a").click()
    shows_it_as_text("h1")
    assert page.evaluate("window.ran") is None
    assert [(e["display_name"], e["workspace"]) for e in exported(server, "/pools?csv=")] == [
        (HOSTILE, ""),
        ("训练资源池", ""),
        ('\'=HYPERLINK("http://x")', "'@SUM(1)"),
    ]


def test_a_refresh_keeps_ones_place_and_an_outage_is_shown(page, api, aggregator):
    api.forbidden.add("pods")
    api.store.put(*(node(f"n{n}") for n in range(1, 121)))
    server = aggregator("--kubeconfig", api.kubeconfig)
    assert page.goto(f"{server.url}/nodes").status == 503
    expect(page.locator("main")).to_contain_text("pods is forbidden")
    api.forbidden.clear()
    page.get_by_role("link", name="Next").click()
    first = page.locator("#table tbody tr").first
    expect(first.locator("a").first).to_have_text("n51")
    expect(page.locator("#table-pager")).to_contain_text("51\u2013100 of 120")
    page.get_by_text("Columns").click()
    page.get_by_label("Hide Pool").focus()
    page.evaluate("scrollTo(0, 150)")

    api.store.put(pod("new", 3, on="n51"))
    expect(first.locator(".cell")).to_have_text(list("???FFFFF"))
    expect(page.get_by_label("Hide Pool")).to_be_focused()
    assert page.evaluate("scrollY") == 150

    server.stop()
    expect(page.get_by_role("alert")).to_contain_text("no longer current")
    page.close()
    assert all("Failed to load resource" in error for error in page.errors)
    page.errors.clear()


def test_with_no_exporter_it_does_not_say_which_card_is_held(aggregator, tmp_path):
    server = aggregator("--from", write_dump(tmp_path / "dump.json", node(gpus=2), pod("a")))
    cards = server.json("/api/v1/cards")["items"]
    assert [(c["certain"], c["gpu"], c["holders"]) for c in cards] == [(False, None, [])] * 2
    assert "Holders whose card is not known 1 ml/a" in text_of(server, "/node?name=n1")
    assert "use and health are unknown" in text_of(server, "/")
    assert exported(server, "/workloads?csv=")[0]["idle_gpus"] == ""
    for path in ("pool?name=x", "queue", "node", "workload", "pools?csv=x", "pool?cluster=x"):
        assert server.get(f"/{path}").status == 404
        assert "Search for it" in text_of(server, f"/{path}")
    for query in ("page=-1", "page=" + "9" * 5000, "sort=-", "hide=name,,x", "q=%ff%00"):
        assert server.get(f"/nodes?{query}").status == 200


def test_peers_show_under_their_names_and_one_that_is_down_as_down(
    page, demo, serve, aggregator, tmp_path
):
    west = serve("aggregator", "--from", write_dump(tmp_path / "west.json", node(), node("n2")))
    peers = [{"name": "east", "url": demo.url}, {"name": "west", "url": west.url}]
    own = write_dump(tmp_path / "own.json", node())
    server = aggregator("--from", own, config=f"cluster_name: home\npeers: {json.dumps(peers)}")
    server.json("/api/v1/pools")
    page.goto(f"{server.url}/pools")
    tabs = page.locator("#tabs a")
    expect(tabs).to_have_text(["All clusters 9", "home 1", "east 7", "west 1"])
    expect(page.get_by_text("Simulated data")).to_be_visible()
    assert server.scrape().by("peer_up", "peer") == {"east": 1, "west": 1}
    assert list(server.items("pools")) == ["unknown"]  # a peer's rows are not passed on

    west.stop()
    expect(tabs).to_have_text(["All clusters 8", "home 1", "east 7", "west down"])
    expect(page.locator("main .notice.bad")).to_contain_text("west is down")
    assert server.get("/pool?cluster=west&name=unknown").status == 502
    server.until(lambda scrape: scrape.value("peer_up", peer="west") == 0)

    page.get_by_role("link", name="H100 training").click()
    page.locator("#tabs").get_by_role("link", name="Queues").click()
    page.locator("#table").get_by_role("link", name="product").click()
    page.get_by_role("link", name="product/giant").click()
    expect(page.locator("#why h2")).to_contain_text("exceeds quota")
    assert page.url.startswith(demo.url)


def test_admissions_and_preemptions_outlast_their_workloads(api, aggregator):
    def dated(name, *conditions):
        made = workload(name, "k", conditions=[kind for kind, _, _ in conditions])
        for condition, (_, reason, time) in zip(
            made["status"]["conditions"], conditions, strict=True
        ):
            condition |= {"reason": reason, "lastTransitionTime": f"2026-01-01T00:00:{time}Z"}
        return made

    old = dated("old", ("Admitted", "Admitted", "05"))
    api.store.put(node(), *kueue_queue("k", quota(4)), old, volcano_queue("v"))
    api.store.put(pod_group("before", "v", "Running"), pod("b", metadata=in_group("before")))
    server = aggregator("--kubeconfig", api.kubeconfig)
    server.json("/api/v1/events")
    api.store.put(
        dated("low", ("Evicted", "Preempted", "10"), ("Preempted", "InClusterQueue", "10"))
    )
    api.store.put(pod_group("after", "v", "Inqueue"))
    server.after(3)
    api.store.delete(address_of(old))
    server.after(3)
    rows = exported(server, "/queue?scheduler=kueue&name=k&csv=events")
    assert [tuple(row.values()) for row in rows] == [
        ("ml/low", "preempted", "InClusterQueue", "2026-01-01 00:00:10 UTC"),
        ("ml/old", "admitted", "", "2026-01-01 00:00:05 UTC"),
    ]
    rows = exported(server, "/queue?scheduler=volcano&name=v&csv=events")
    assert [(row["workload"], row["event"]) for row in rows] == [("ml/after", "admitted")]


def test_on_5000_nodes_no_page_sends_every_card_and_the_map_still_has_each(page, serve, tmp_path):
    nodes = [node(f"gpu-node-{n}", labels={"nvidia.com/gpu.product": "H100"}) for n in range(5000)]
    group = in_group("huge")
    pods = [pod(f"rank-{n}", 6, on=f"gpu-node-{n}", metadata=group) for n in range(5000)]
    waiting = [pod_group(f"w{n}", "v", "Pending") for n in range(2000)]
    queue = [volcano_queue("v"), pod_group("huge", "v", "Running")]
    dump = write_dump(tmp_path / "dump.json", *nodes, *pods, *queue, *waiting)
    server = serve("aggregator", "--from", dump, "--interval", 3600)
    assert server.items("pools")["H100"]["gpus"] == 40_000
    pages = ["", "pools", "queues", "workloads", "nodes", "idle", "incidents"]
    pages += [f"pool?name=H100&tab={tab}" for tab in ("nodes", "models", "cards", "queues")]
    pages += ["queue?scheduler=volcano&name=v", "workload?namespace=ml&name=huge"]
    for path in (*pages, "node?name=gpu-node-7"):
        reply = server.get(f"/{path}")
        assert reply.status == 200, path
        assert len(reply.data) < 500_000, path
        assert reply.data.count(b'class="cell') < 1000, path
    assert "One square is up to 50 cards" in text_of(server, "/")
    assert "39,951\u201340,000 of 40,000" in text_of(server, "/pool?name=H100&tab=cards&page=800")

    page.goto(server.url)
    canvas, readout = page.locator("#map canvas"), page.locator("#map-readout")
    assert canvas.bounding_box()["height"] < 1200
    canvas.hover(position={"x": 1, "y": 1})
    expect(readout).to_have_text("gpu-node-0, a card: unmeasured, use not measured")
    first_pixel = "canvas => [...canvas.getContext('2d').getImageData(1, 1, 1, 1).data]"
    assert canvas.evaluate(first_pixel) == [0x9A, 0xA0, 0xA6, 255]
    canvas.focus()
    for _ in range(15):  # The last card of the second node is not held.
        page.keyboard.press("ArrowRight")
    expect(readout).to_contain_text("gpu-node-1, a card: free")
    page.get_by_label("Search: Node").fill("gpu-node-499")
    expect(page.locator("#map .cell[title]")).to_have_count(11 * 8)
    page.go_back()
    canvas.hover(position={"x": 1, "y": 1})
    canvas.click(position={"x": 1, "y": 1})
    expect(page.locator("h1")).to_contain_text("gpu-node-0")
