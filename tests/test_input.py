"""Files as people save them, and text that must stay text."""

import csv
import json
import re

import pytest
import yaml

from tests.support.asking import answer, by_name, call
from tests.support.commands import run
from tests.support.objects import node, owned_by, pod, pod_group, volcano_queue, write_dump
from tests.support.schedulers import job, queue, without

ITEMS = [node(), pod("a", 2, namespace="研发")]
LIST = {"apiVersion": "v1", "kind": "List", "items": ITEMS}
YAML = yaml.safe_dump(LIST, allow_unicode=True)
MULTIPLYING = "a0: &a0 [x, x]\n" + "".join(
    f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(30)
)
POOLS = """\
version: 1
pools:
  - name: 训练池
    node_selector: {zone: a}
"""


@pytest.mark.parametrize(
    "data",
    [
        json.dumps(LIST).encode("utf-8-sig"),
        json.dumps(LIST, indent=4).replace("\n", "\r\n").encode("utf-16"),
        YAML.encode(),
        YAML.replace("\n", "\r\n").encode("utf-16"),
        yaml.safe_dump_all(ITEMS, explicit_start=True).encode() + b"---\n",
        "\n".join(json.dumps(item, indent=4) for item in ITEMS).encode(),
        json.dumps(ITEMS[1]).encode(),
    ],
    ids=["bom", "powershell", "yaml", "powershell-yaml", "documents", "appended", "one-object"],
)
def test_forms_of_a_dump(tmp_path, data):
    (tmp_path / "dump").write_bytes(data)
    assert by_name(answer("queues", "--from", tmp_path / "dump"))["研发"]["allocated_gpus"] == 2


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "is empty"),
        (b"NAME READY STATUS\na 1/1 Running\n", "does not hold Kubernetes objects"),
        (json.dumps(LIST, indent=1).encode()[:300], "line"),
        (b"\x1f\x8b\x08\x00\xff\xfe", "not UTF-8"),
        (b"[" * 100_000, "nest"),
        (b"[" * 500 + b"]" * 500, "more than 100 levels"),
        (b"kind: List\nitems: &all [*all]", "an alias stands for a value that contains it"),
        (MULTIPLYING.encode(), "aliases stand for more than"),
        (b'{"kind": "List", "items": 3}', "must be a list"),
    ],
    ids=["empty", "table", "cut-short", "binary", "deep", "lists", "loop", "aliases", "items"],
)
def test_a_bad_dump_names_the_cause(tmp_path, data, message):
    (tmp_path / "dump").write_bytes(data)
    result = call("queues", "--from", tmp_path / "dump")
    assert (result.returncode, result.stdout) == (1, "")
    assert message in result.stderr
    assert str(tmp_path / "dump") in result.stderr


def test_one_bad_object_in_a_dump_is_named_and_skipped(tmp_path):
    path = write_dump(tmp_path / "dump", node(), pod("good"), pod("bad", "lots"))
    result = call("queues", "--from", path, "-o", "json")
    assert json.loads(result.stdout)[0]["allocated_gpus"] == 1
    assert "skipped Pod ml/bad: 'lots' is not a quantity" in result.stderr


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("idle: {}", "add the line `version: 1`"),
        ("version: 2", "has version 2"),
        ("version: 1\nidle: {treshold: 0.1}", "Did you mean `threshold`?"),
        ("version: 1\nidle: {threshold: 5}", "`idle.threshold`"),
        ("version: 1\nidle: {}\nidle: {}", "line 3"),
        ("version: 1\n\tidle: {}", "line 2"),
        ("version: 1\nidle:\n\tthreshold: 1", "Indent with spaces"),
        ("```yaml\nversion: 1\n```", "Remove the lines"),
        ("version:\u00a01\nidle: {}", "no-break"),
        ("version\uff1a1\nidle: {}", "full-width colon"),
        ("version: 1\npools: &all [*all]", "line 2: not valid YAML or JSON: an alias stands"),
        (POOLS + "    lendng: true", "line 5, in `pools[0]`: there is no key `lendng`. Did you"),
        (POOLS + "    scheduler: Volcano", "Did you mean `volcano`?"),
        (POOLS + "    price_per_gpu_hour: -1", "line 5, in `pools[0].price_per_gpu_hour`"),
        (POOLS + "  - {name: b}", "line 5, in `pools[1]`: add the key `node_selector`"),
        (POOLS + "  - {name: b, node_selector: zone in a}", "not a selector: write `key=value`"),
        (POOLS + "  - {name: b, node_selector: {zone: a b}}", "line 5, in `pools[1]`: `a b`"),
        (POOLS + "  - {name: b, node_selector: zone}", "`训练池` and `b` overlap"),
        (POOLS + "  - {name: 训练池, node_selector: zone=b}", "two pools are named"),
    ],
)
def test_a_bad_configuration_names_the_place(tmp_path, text, message):
    (tmp_path / "config.yaml").write_text(text)
    dump = write_dump(tmp_path / "dump", *ITEMS)
    result = call("pools", "--from", dump, "--config", tmp_path / "config.yaml")
    assert result.returncode == 1
    assert message in result.stderr
    assert "config.yaml" in result.stderr


def test_a_server_refuses_a_bad_configuration_too(tmp_path):
    (tmp_path / "config.yaml").write_text("version: 2")
    result = run("exporter", "--config", tmp_path / "config.yaml")
    assert result.returncode == 1
    assert "has version 2" in result.stderr


@pytest.mark.parametrize(
    "data",
    [
        POOLS.encode("utf-8-sig"),
        POOLS.replace("\n", "\r\n").encode("utf-16"),
        f"---\n{POOLS}---\n".encode(),
        json.dumps(yaml.safe_load(POOLS), indent="\t").encode(),
        f"{POOLS}    description:\nqueues:\n#  - name: a\n".encode(),
    ],
    ids=["bom", "powershell", "markers", "json", "empty-keys"],
)
def test_forms_of_a_configuration(tmp_path, data):
    (tmp_path / "config").write_bytes(data)
    dump = write_dump(tmp_path / "dump", node(labels={"zone": "a"}))
    [pool] = answer("pools", "--from", dump, "--config", tmp_path / "config")
    assert (pool["name"], pool["gpus"]) == ("训练池", 8)


@pytest.mark.parametrize(("flag", "mib"), [("--from", 1024), ("--config", 4)])
def test_a_file_past_the_size_limit_is_refused(tmp_path, flag, mib):
    with (tmp_path / "large").open("wb") as file:
        file.truncate(mib * 2**20 + 1)
    flags = {"--from": write_dump(tmp_path / "dump", *ITEMS), flag: tmp_path / "large"}
    result = call("pools", *(item for pair in flags.items() for item in pair))
    assert f"large is larger than the limit of {mib} MiB" in result.stderr


@pytest.mark.parametrize(
    ("scheduler", "kinds", "resource"),
    [
        ("none", ["Node"], "nodes"),
        ("kueue", ["Pod"], "pods"),
        ("kueue", ["Workload"], "workloads.kueue.x-k8s.io"),
        ("kueue", ["LocalQueue"], "localqueues.kueue.x-k8s.io"),
        ("kueue", ["ClusterQueue"], "clusterqueues.kueue.x-k8s.io"),
        ("kueue", ["ResourceFlavor"], "resourceflavors.kueue.x-k8s.io"),
        ("volcano", ["Queue"], "queues.scheduling.volcano.sh"),
        ("volcano", ["PodGroup"], "podgroups.scheduling.volcano.sh"),
        ("volcano", ["PodGroup", "Pod"], "podgroups.scheduling.volcano.sh"),
        ("volcano", ["Job"], "jobs.batch.volcano.sh"),
        ("kai", ["Queue"], "queues.scheduling.run.ai"),
        ("kai", ["PodGroup"], "podgroups.scheduling.run.ai"),
    ],
)
def test_a_missing_kind_is_named_with_the_command_that_gets_it(
    tmp_path, scheduler, kinds, resource
):
    def warning(items):
        result = call("queues", "--from", write_dump(tmp_path / "dump", *items), "-o", "json")
        assert isinstance(json.loads(result.stdout), list)
        return re.search(r"has no (.*), though.*kubectl get (\S+) -A -o json", result.stderr)

    whole = [node(), *queue(scheduler), *job(scheduler, on=["n1"])]
    assert warning(whole) is None
    missing, command = warning(without(whole, *kinds)).groups()
    assert resource in missing
    assert {resource, "nodes", "pods", "jobs.batch", "resourcequotas"} <= set(command.split(","))


def test_a_batch_job_under_volcano_implies_no_volcano_job(tmp_path):
    group = pod_group("podgroup-uid-j", "q", "Pending")
    group["metadata"] |= owned_by("Job", "j")
    path = write_dump(tmp_path / "dump", node(), volcano_queue("q"), group)
    assert "kubectl" not in call("queues", "--from", path).stderr


@pytest.mark.parametrize(
    ("node_text", "message"),
    [
        ("cards: [{profile: h1000}]", "no card profile `h1000`"),
        ("cards: [{profile: t4, values: {heat: 1}}]", "no value `heat`"),
        ("cards: [{profile: t4, mig: [1g.10gb]}]", "no MIG profile"),
        ("processes: [{card: 1}]", "card 1"),
        ("rdma: [{device: ib0}, {device: ib0}]", "the same `device`"),
        ("faults: [{kind: port_down, device: ib9}]", "`ib9`, which `rdma` lacks"),
    ],
)
def test_a_bad_fixture_names_the_cause(fixture, node_text, message):
    result = run("exporter", "--fixture", fixture(node_text).path)
    assert result.returncode == 1
    assert message in result.stderr


def test_names_stay_text_in_tables_and_csv(tmp_path):
    path = write_dump(tmp_path / "dump", volcano_queue("=1+1"), volcano_queue("[red]\x1b[2J"))
    assert "[red]\\x1b[2J" in call("queues", "--from", path).stdout
    lines = call("queues", "--from", path, "-o", "csv").stdout.splitlines()
    first = next(csv.DictReader(lines))
    assert (first["name"], first["limit_gpus"], first["allocated_gpus"]) == ("'=1+1", "", "0.0")


def test_with_no_source_the_command_says_what_to_give():
    result = run("queues")
    assert result.returncode == 1
    assert "--from FILE" in result.stderr
