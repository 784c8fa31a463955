"""Whatever a reply holds, it is read or refused with a cause."""

import random

import pytest

from gputally.model.report import _contradiction
from tests.support.objects import node, pod
from tests.support.other_exporters import START, ScrapedCluster, amd, dcgm, dcgm_labels, lines, npu

UTIL = "DCGM_FI_DEV_GPU_UTIL"
GOOD = dcgm(START, 0, "job", 50)
REFUSED = {
    "a page": ("<html>Welcome</html>", "not in Prometheus's text format"),
    "binary": (b"\x1f\x8b\x08\xff\xfe", "not in Prometheus's text format"),
    "another program": ("go_goroutines 7\n", "no series of a card"),
    "only comments": (f"# HELP {UTIL} Use.\n# TYPE {UTIL} gauge\n", "no series of a card"),
    "ours": ('gputally_build_info{version="1"} 1\n' + GOOD, "gputally's own exporter"),
    "cut short": (GOOD + UTIL + '{gpu="1",UU', "cannot be parsed"),
    "a stray brace": (UTIL + '{gpu="0"},UUID="a"} 1', "cannot be parsed"),
    "not a number": (dcgm(START, 0, util="high"), "cannot be parsed"),
    "not UTF-8": (GOOD.encode().replace(b"job", b"\xff"), "cannot be parsed"),
    "one long line": ("x" * 2**15, "a line is over"),
    "many lines": ("\n" * 100_001, "more than 100,000 lines"),
    "many repeats": (GOOD * 3000, "over 2 MiB"),
    "many series": (
        "".join(lines({UTIL: 0}, dcgm_labels(0, f"pod-{n}")) for n in range(5000)),
        "far more series",
    ),
    "a huge index": (dcgm(START, 999), "more than 256 cards"),
    "two nodes": (GOOD + dcgm(START, 0, labels={"UUID": "GPU-x"}), "several nodes"),
    "old AMD": ('gpu_usage{GPU_UUID="1",SERIAL_NUMBER="2"} 0\n', "obsolete names"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_it_is_refused_with_its_cause(scraped, name):
    text, cause = REFUSED[name]
    cluster = scraped(node(gpus=2), pod("job")).run(text)
    assert cause in cluster.node.exporter_message
    assert cluster.states == {"unmeasured": 1, "free": 1}


def test_awkward_label_values_and_line_ends_are_read(scraped):
    text = dcgm(START, 0, "job", 50, labels={"err_msg": r"a \"b\", c} {d=\\"})
    cluster = scraped(node(gpus=1), pod("job")).run(text.replace("\n", "\r\n").rstrip())
    assert cluster.states == {"active": 1}


MIG = {"GPU_I_ID": 1, "GPU_I_PROFILE": "3g.40gb"}
SCRAPES = {
    "nvidia.com/gpu": GOOD + dcgm(START, 1, "job", labels=MIG, PROF_GR_ENGINE_ACTIVE=0.5),
    "huawei.com/Ascend910": npu(START, 0, "job", 50) + npu(START, 1),
    "amd.com/gpu": amd(START, 0, "job", 50) + amd(START, 1),
}
PIECES = ['"', "\\", "{", "}", ",", "=", " ", "\n", "-", "9" * 400, "e999", "NaN", "٣", "1", ""]


@pytest.mark.parametrize("resource", SCRAPES)
def test_no_damage_to_a_scrape_breaks_the_reader_or_the_ledger(tmp_path, resource):
    cluster = ScrapedCluster(
        tmp_path, node(capacity={resource: 2}), pod("job", requests={resource: 1})
    )
    chance = random.Random(1)
    for _ in range(300):
        text = SCRAPES[resource]
        for _ in range(chance.randint(1, 3)):
            start = chance.randrange(len(text))
            text = text[:start] + chance.choice(PIECES) + text[start + chance.randint(0, 3) :]
        cluster.now = START
        cluster.run(text)
        assert "gputally failed" not in cluster.node.exporter_message, text
        assert not any(map(_contradiction, cluster.polls.reports.values())), text
        assert sum(cluster.node.states.values()) == pytest.approx(cluster.node.gpus), text
