"""`top` from each of its sources, and `idle`, which needs the same servers."""

import csv
import ctypes.util
import json
import re
import signal
import threading
import time
from email.utils import formatdate
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest
import urllib3

from tests.support.commands import Server, run
from tests.support.fixtures import FIXTURES, Editable
from tests.support.objects import node, pod, write_dump
from tests.support.scrapes import until

pytestmark = pytest.mark.xdist_group("terminal")

SLEEPER = "notebook-with-a-name-that-is-much-longer-than-any-column-0"
NODE = f"""
cards: [{{profile: h100, count: 4}}]
pods:
  - namespace: ml
    name: train
    containers: [{{devices: [$gpu0], processes: [{{card: 0, memory_mib: 10240, sm: 80}}]}}]
  - namespace: lab
    name: {SLEEPER}
    containers: [{{devices: [$gpu1, $gpu2], processes: [{{card: 1, memory_mib: 2048}}]}}]
"""
CONFIG = """version: 1
idle: {window_seconds: 1}
currency: EUR
pools: [{name: main, node_selector: team=a, price_per_gpu_hour: 2}]
"""
ACTIVE, IDLE = "38;2;0;158;115", "38;2;230;159;0"  # #009E73 and #E69F00


@pytest.fixture(scope="module")
def fleet(tmp_path_factory):
    """n1 has an exporter and 4 cards. 40 more nodes have 8 free cards each, and no exporter."""
    home = tmp_path_factory.mktemp("fleet")
    played = Editable(NODE, home / "fixture.yaml")
    (home / "config.yaml").write_text(CONFIG)
    dump = write_dump(
        home / "dump.json",
        node("n1", 4, {"team": "a"}),
        *(node(f"spare-{n:02}") for n in range(40)),
        pod("train"),
        pod(SLEEPER, 2, namespace="lab"),
    )
    servers = [Server(["exporter", "--fixture", played.path, "--interval", 0.5], home / "e.log")]
    try:
        flags = ["--from", dump, "--exporter", servers[0].url, "--config", home / "config.yaml"]
        servers.append(Server(["aggregator", "--interval", 0.5, *flags], home / "a.log"))
        until(lambda: servers[1].items("idle").get(SLEEPER, {}).get("idle_gpus") == 2)
        yield SimpleNamespace(exporter=servers[0].url, url=servers[1].url, dump=dump)
    finally:
        for server in servers:
            server.stop()


@pytest.fixture
def relay(fleet):
    """Stands before the aggregator, notes what is asked, and can fail or run a wrong clock."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.asked.append(self.path)
            if server.down:
                return
            reply = urllib3.request("GET", fleet.url + self.path)
            body = reply.json() | server.changes
            self.send_response_only(reply.status)
            self.send_header("Date", formatdate(time.time() + server.ahead, usegmt=True))
            self.end_headers()
            self.wfile.write(json.dumps(body).encode())

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.asked, server.down, server.changes, server.ahead = [], False, {}, 0
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server
        server.shutdown()


def test_a_large_cluster_is_shown_by_node_and_no_card_is_fetched(ask, relay):
    result = ask("top", "--server", relay.url)
    assert "324 GPUs on 41 nodes, 3 allocated, at least 0.8 busy" in result.words
    assert "█ 1 active ▒ 2 idle · 321 free" in result.words
    assert "n1 main 4 ██▒▒▒▒·· 3 2 0 1 0.8" in result.words
    assert "spare-39 unknown 8 ········ 0 0 0 8 -" in result.words
    assert "SIMULATED" in result.words[0]
    assert not [path for path in relay.asked if "cards" in path]


@pytest.mark.parametrize(
    ("flags", "gpus"),
    [
        ("--node n1", [0, 1, 2, 3]),
        ("--pool main --sort memory", [0, 1, 2, 3]),
        ("--state idle --sort memory --reverse", [2, 1]),
        ("-n ml", [0]),
    ],
)
def test_filters_fetch_only_the_nodes_that_they_leave(listed, relay, flags, gpus):
    cards = listed("top", "--server", relay.url, *flags.split())
    assert [(card["node"], card["gpu"]) for card in cards] == [("n1", gpu) for gpu in gpus]
    assert [path for path in relay.asked if "cards" in path] == ["/api/v1/cards?node=n1"]


def test_csv_has_every_card_and_unknown_is_empty(ask, fleet):
    rows = list(csv.DictReader(ask("top", "--server", fleet.url, "-o", "csv").stdout.splitlines()))
    wanted = ("node", "utilization", "active_gpus", "free_gpus", "pods")
    assert len(rows) == 324
    assert [rows[0][key] for key in wanted] == ["n1", "0.8", "1.0", "0.0", "ml/train"]
    assert [rows[-1][key] for key in wanted] == ["spare-39", "", "0.0", "1.0", ""]


def test_cards_of_several_nodes_fit_80_columns(ask, fleet):
    result = ask("top", "--server", fleet.url, "--node", "n1", "--node", "spare-00")
    assert max(map(len, result.stdout.splitlines())) <= 80
    assert "n1 0 active ok 80% 10.0/80 ml/train" in result.words
    assert re.search(r"n1 +1 +idle .* lab/notebook\S*…\S*column-0\n", result.stdout)
    assert "spare-00 - free - - -/-" in result.words


def test_an_exporter_has_pods_and_no_ledger(ask, listed, fleet):
    first = listed("top", "--server", fleet.exporter)[0]
    assert (first["states"], first["processes"], first["utilization"]) == (None, None, 0.8)
    assert "0 ml/train 1 80% 10.0" in ask("top", "--server", fleet.exporter).words
    refused = ask("top", "--server", fleet.exporter, "--state", "idle")
    assert "--state needs a cluster" in str(refused.exception)


def test_a_dump_shows_who_holds_each_node_and_no_use(ask, fleet):
    result = ask("top", "--from", fleet.dump, "-n", "ml")
    assert "Use is unmeasured" in result.stdout
    assert [line for line in result.words if line.startswith(("n1", "spare"))] == [
        "n1 unknown 4 ??????·· 3 - 0 1 - ml/train"
    ]


def test_age_allows_for_a_wrong_clock_and_gaps_are_told(ask, relay):
    down = [{"name": "kueue", "up": False, "message": "forbidden"}]
    relay.ahead, relay.changes = 7200, {"taken_at": time.time() + 7200 - 610, "sources": down}
    result = ask("top", "--server", relay.url, "--strict")
    assert result.words[0].endswith(" 10 min old")
    assert "! kueue is down: forbidden" in result.words
    assert result.exit_code == 3
    assert ask("pools", "--server", relay.url).exit_code == 0
    relay.changes = {"version": 2}
    assert "answers in version 2" in str(ask("pools", "--server", relay.url).exception)


def test_idle_keeps_a_long_name_whole(ask, listed, fleet):
    result = ask("idle", "--server", fleet.url)
    figures = result.words[result.words.index(f"lab/{SLEEPER}") + 1]
    assert re.fullmatch(r"(Pod )?2 2 .* 4\.00 EUR (>0|<?\d\.\d\d\+?) EUR", figures)
    for flags, count in [
        ("-n lab --pool main --scheduler none --queue lab --longer-than 1s --sort cost", 1),
        ("-n ml", 0),
        ("--longer-than 1h", 0),
    ]:
        assert len(listed("idle", "--server", fleet.url, *flags.split())) == count


def test_live_it_fits_scrolls_and_withdraws_old_figures(terminal, relay):
    top = terminal("top", "--server", relay.url, "--interval", 0.2)
    screen = top.shows("324 GPUs", "spare-00", " of 41")
    assert (len(screen.splitlines()), max(map(len, screen.splitlines()))) == (24, 80)
    assert "spare-39" not in screen
    assert all(colour in top.output for colour in (ACTIVE, IDLE))
    top.type("G")
    assert "spare-00" not in top.shows("spare-39", "-41 of 41")
    top.type("s")
    top.shows("sort: busy", "n1 ")
    relay.down = True
    screen = top.shows("NO DATA", "Cannot reach", "q quits")
    assert re.search(r"last data is \d+ s old", screen)
    assert "324" not in screen
    assert "spare" not in screen
    relay.down = False
    top.shows("324 GPUs")
    assert not [path for path in relay.asked if "cards" in path]
    assert not top.restored
    top.type("q")
    assert (top.status(), top.restored) == (0, True)


def test_live_it_follows_a_kubeconfig_without_colour(terminal, api):
    api.store.put(*(node(f"n{n}") for n in range(1, 21)))
    top = terminal("top", "--interval", 0.2, KUBECONFIG=str(api.kubeconfig), NO_COLOR="1")
    top.shows("160 free")
    api.store.put(pod("late", 2))
    top.shows("? 2 unmeasured", "ml/late")
    assert "n9 " not in top.screen()  # the last by name
    top.type("\x1b[6~")
    assert "ml/late" not in top.shows("n9 ", "-20 of 20")
    assert "38;" not in top.output
    top.process.send_signal(signal.SIGTERM)
    assert (top.status(), top.restored) == (0, True)


def test_live_it_reads_a_plain_host_until_ctrl_c(terminal, fixture):
    host = fixture("plain-host.yaml")
    top = terminal("top", "--fixture", host.path, "--interval", 0.2)
    screen = top.shows("workstation", "SIMULATED", "ffmpeg", "q quit")
    assert "kubelet" not in screen
    host.node["processes"] = [{"command": "训练\x1b[2J", "memory_mib": 3072, "sm": 55}]
    host.save()
    top.shows("训练", "55%", "3.0")
    assert "训练\x1b[2J" not in top.output
    top.type("\x03")
    assert (top.status(), top.restored) == (0, True)


def test_one_local_frame_has_the_processes():
    result = run("top", "--fixture", FIXTURES / "plain-host.yaml", "-o", "json", "--strict")
    (card,) = json.loads(result.stdout)
    uses = {p["command"]: (p["utilization"], p["memory_used_bytes"]) for p in card["processes"]}
    assert uses == {"compositor": (0, 25 * 2**20), "ffmpeg": (0.07, 503 * 2**20)}
    assert result.returncode == 0
    assert result.stderr.splitlines() == [
        "simulated NVML: shut down",
        "gputally: this data is simulated",
    ]


@pytest.mark.skipif(bool(ctypes.util.find_library("nvidia-ml")), reason="this machine has a driver")
def test_with_no_cluster_and_no_driver_it_says_what_to_give():
    result = run("top")
    assert (result.returncode, result.stdout) == (1, "")
    assert "libnvidia-ml.so.1 was not found" in result.stderr
    assert "--server URL" in result.stderr
