"""What the pages say of uncertain answers, CPU quota, domains and cordoned nodes."""

import html
import re

import pytest

from tests.accounting.test_reason_surfaces import pending
from tests.console.conftest import running
from tests.support.objects import make, node, pod, write_dump
from tests.support.schedulers import queue

REFUSAL = "0/2 nodes are available: 2 node(s) lack <b>luck</b>."
RACK = "topology.kubernetes.io/rack"


@pytest.fixture(scope="module")
def words_on(tmp_path_factory):
    folder = tmp_path_factory.mktemp("doubts")
    dump = write_dump(
        folder / "dump.json",
        make("v1", "Namespace", "ml"),
        *queue("none", cpu=20, used={"requests.cpu": 7}),
        node("n1", labels={RACK: "r1"}, unschedulable=True),
        node("n2", labels={RACK: "r2"}),
        pod("holder", 3),
        pending(REFUSAL, gpus=9),
    )

    def read(path):
        reply = server.get(path)
        assert reply.status == 200
        return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", reply.data.decode())).split())

    with running(folder, "aggregator", "--from", dump) as server:
        server.until(lambda scrape: scrape.value("pool_nodes") == 2)
        yield read


@pytest.mark.parametrize(
    "path", ["/queue?scheduler=none&name=ml", "/workload?namespace=ml&name=job"]
)
def test_an_uncertain_answer_has_its_gaps_and_the_schedulers_words_as_text(words_on, path):
    words = words_on(path)
    assert "exceeds capacity not certain" in words
    assert "Not judged: what the scheduler reports as" in words
    assert f"The scheduler says: {REFUSAL}" in words


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("/", "exceeds capacity (not certain)"),
        ("/workloads", "exceeds capacity not certain"),
        ("/queues", "7 of 20"),
        ("/queue?scheduler=none&name=ml", "CPU allocated 7, limit 20"),
        ("/pool?name=unknown", "n1 is cordoned. Its cards are still held by ml/holder (3 GPUs)"),
        ("/pool?name=unknown&tab=domains", "rack r2 1 8"),
        ("/nodes", "rack r1 ml/holder (3 GPUs)"),
        ("/node?name=n1", "It is cordoned. Its cards are still held by ml/holder (3 GPUs)"),
        ("/node?name=n2", "rack r2"),
    ],
)
def test_a_page_shows(words_on, path, expected):
    assert expected in words_on(path)
