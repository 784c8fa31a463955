"""Files as people save them, and text that must stay text."""

import csv
import json

import pytest
import yaml

from tests.support.commands import rows, run
from tests.support.objects import node, pod, volcano_queue, write_dump

ITEMS = [node(), pod("a", 2, namespace="研发")]
LIST = {"apiVersion": "v1", "kind": "List", "items": ITEMS}
YAML = yaml.safe_dump(LIST, allow_unicode=True)


@pytest.mark.parametrize(
    "data",
    [
        json.dumps(LIST).encode("utf-8-sig"),
        json.dumps(LIST, indent=4).replace("\n", "\r\n").encode("utf-16"),
        YAML.encode(),
        YAML.replace("\n", "\r\n").encode("utf-16"),
        yaml.safe_dump_all(ITEMS, explicit_start=True).encode() + b"---\n",
        "\n".join(json.dumps(each, indent=4) for each in ITEMS).encode(),
        json.dumps(ITEMS[1]).encode(),
    ],
    ids=["bom", "powershell", "yaml", "powershell-yaml", "documents", "appended", "one-object"],
)
def test_forms_of_a_dump(tmp_path, data):
    (tmp_path / "dump").write_bytes(data)
    assert rows("queues", "--from", tmp_path / "dump")["研发"]["allocated_gpus"] == 2


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "is empty"),
        (b"NAME READY STATUS\na 1/1 Running\n", "does not hold Kubernetes objects"),
        (json.dumps(LIST, indent=1).encode()[:300], "line"),
        (b"\x1f\x8b\x08\x00\xff\xfe", "not UTF-8"),
        (b"[" * 100_000, "nest"),
        (b'{"kind": "List", "items": 3}', "must be a list"),
    ],
    ids=["empty", "table", "cut-short", "binary", "deep", "items"],
)
def test_a_bad_dump_names_the_cause(tmp_path, data, message):
    (tmp_path / "dump").write_bytes(data)
    result = run("queues", "--from", tmp_path / "dump")
    assert (result.returncode, result.stdout) == (1, "")
    assert message in result.stderr
    assert str(tmp_path / "dump") in result.stderr


def test_one_bad_object_in_a_dump_is_named_and_skipped(tmp_path):
    path = write_dump(tmp_path / "dump", node(), pod("good"), pod("bad", "lots"))
    result = run("queues", "--from", path, "-o", "json")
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
    ],
)
def test_a_bad_configuration_names_the_place(tmp_path, text, message):
    (tmp_path / "config.yaml").write_text(text)
    result = run("exporter", "--config", tmp_path / "config.yaml")
    assert result.returncode == 1
    assert message in result.stderr
    assert "config.yaml" in result.stderr


@pytest.mark.parametrize(
    ("node_text", "message"),
    [
        ("cards: [{profile: h1000}]", "no card profile `h1000`"),
        ("cards: [{profile: t4, values: {heat: 1}}]", "no value `heat`"),
        ("cards: [{profile: t4, mig: [1g.10gb]}]", "no MIG profile"),
        ("processes: [{card: 1}]", "card 1"),
    ],
)
def test_a_bad_fixture_names_the_cause(fixture, node_text, message):
    result = run("exporter", "--fixture", fixture(node_text).path)
    assert result.returncode == 1
    assert message in result.stderr


def test_names_stay_text_in_tables_and_csv(tmp_path):
    path = write_dump(tmp_path / "dump", volcano_queue("=1+1"), volcano_queue("[red]\x1b[2J"))
    assert "[red]\\x1b[2J" in run("queues", "--from", path).stdout
    lines = run("queues", "--from", path, "-o", "csv").stdout.splitlines()
    first = next(csv.DictReader(lines))
    assert (first["name"], first["limit_gpus"], first["allocated_gpus"]) == ("'=1+1", "", "0.0")


def test_with_no_source_the_command_says_what_to_give():
    result = run("queues")
    assert result.returncode == 1
    assert "--from FILE" in result.stderr
