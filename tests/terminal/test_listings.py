"""`pools`, `queues` and `why` over a dump, and what all the commands share."""

import csv
import os
import subprocess
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gputally.cli import bars, grid
from gputally.model.fleet import State
from gputally.presentation.columns import amount
from gputally.presentation.columns import text as text_column
from tests.support.commands import GPUTALLY, environment, run
from tests.support.objects import (
    KUEUE,
    kueue_queue,
    make,
    node,
    pod,
    quota,
    volcano_queue,
    workload,
    write_dump,
)

LONG = "large-language-model-pretraining-shared-between-research-and-product"
CHINESE = "大模型预训练与推理共享资源池华北二区"
CONFIG = f"""version: 1
pools:
  - {{name: {CHINESE}, node_selector: team=a, scheduler: kueue, labels: {{tier: gold}}}}
  - {{name: small, display_name: 推理, node_selector: team=b, scheduler: volcano}}
  - {{name: empty, node_selector: team=c, labels: {{tier: iron}}}}
"""


def cells(text):
    return sum(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in text)


@pytest.fixture
def source(tmp_path):
    (tmp_path / "config.yaml").write_text(CONFIG, encoding="utf-8")
    dump = write_dump(
        tmp_path / "dump.json",
        node("n1", 8, {"team": "a"}),
        node("n2", 4, {"team": "b"}),
        pod("train", 3),
        make(KUEUE, "ResourceFlavor", "default"),
        *kueue_queue(LONG, quota(6)),
        *kueue_queue("tiny", quota(1)),
        workload("big", "tiny", 2),
        volcano_queue("shut", {"state": "Closed"}),
    )
    return "--from", dump, "--config", tmp_path / "config.yaml"


def test_long_and_chinese_names_stay_whole_at_80_columns(ask, source):
    pools, queues = ask("pools", *source), ask("queues", *source)
    assert max(map(cells, (pools.stdout + queues.stdout).splitlines())) <= 80
    # 8 GPUs, of which 3 are held and 5 are free. Active, idle and busy are unknown, not 0.
    assert f"{CHINESE} 8 - - 3 0 0 0 5 -" in " ".join(pools.words)
    assert f"kueue {LONG}" in queues.words
    assert "shut (volcano) admits no work: its state is closed." in queues.words
    heading, _, *rows = pools.stdout.split("\n\n")[0].splitlines()
    assert {cells(row) for row in rows if row != CHINESE} == {cells(heading)}


def test_a_wide_terminal_gets_more_columns(ask, source):
    assert "推理" not in ask("pools", *source).stdout.split("\n\n")[0].replace(CHINESE, "")
    assert "small 推理 ready volcano 1 4" in " ".join(ask("pools", *source, COLUMNS="200").words)


@pytest.mark.parametrize(
    ("command", "names"),
    [
        ("pools --name 推理", ["small"]),
        ("pools --name sm* --name empty --sort name", ["empty", "small"]),
        ("pools --scheduler kueue", [CHINESE]),
        ("pools --status ready --scheduler volcano", ["small"]),
        ("pools -l tier -l tier!=gold", ["empty"]),
        ("pools --sort free", [CHINESE, "small", "empty"]),
        ("pools --sort gpus --reverse", ["empty", "small", CHINESE]),
        ("pools --mode mig", []),
        ("queues --waiting", ["tiny"]),
        ("queues --status closed", ["shut"]),
        ("queues --scheduler none --pool 大*", ["ml"]),
        ("queues --name uid-tiny", ["tiny"]),
        # The guarantee of `ml` is not set, which is not the smallest.
        ("queues --status open --sort guaranteed", [LONG, "tiny", "ml"]),
        ("queues --status open --sort guaranteed --reverse", ["tiny", LONG, "ml"]),
    ],
)
def test_filters_and_order(listed, source, command, names):
    assert [row["name"] for row in listed(*command.split(), *source)] == names


def test_filters_apply_to_tables_and_csv(ask, source):
    table = ask("pools", *source, "--name", "none")
    assert (table.exit_code, table.stdout) == (0, "Nothing matches the filters, out of 3.\n")
    text = ask("pools", *source, "--scheduler", "kueue", "-o", "csv").stdout
    (row,) = csv.DictReader(text.splitlines())
    assert (row["name"], row["free_gpus"], row["busy_gpus"]) == (CHINESE, "5.0", "")


@pytest.mark.parametrize(
    ("command", "status", "message"),
    [
        ("why ml/big", 0, ""),
        ("why big -n ml", 0, ""),
        ("pools --strict", 0, ""),
        ("idle", 0, "unmeasured"),
        ("idle --strict", 3, "unmeasured"),
        ("why ml/nobody", 1, ""),
        ("why big", 0, ""),
        ("why ml/", 2, "NAMESPACE/NAME"),
        ("pools --server http://127.0.0.1:1", 2, "give --server or --from, not both"),
        ("top --local", 2, "give --from or --local, not both"),
        ("pools --status fine", 2, "degraded"),
        ("pools -l a=(", 2, "is not a selector"),
        ("queues --sort size", 2, "guaranteed"),
        ("idle --longer-than 5", 2, "such as 90s"),
    ],
)
def test_exit_status(ask, source, command, status, message):
    result = ask(*command.split(), *source)
    assert result.exit_code == status
    assert message in result.stderr


def test_a_dump_that_lacks_a_kind_is_an_answer_with_gaps(ask, tmp_path):
    dump = write_dump(tmp_path / "partial.json", node(), *kueue_queue("tiny", quota(1)))
    plain, strict = ask("queues", "--from", dump), ask("queues", "--from", dump, "--strict")
    assert (plain.exit_code, strict.exit_code) == (0, 3)
    assert strict.stderr.count("the dump has no pods") == 1
    assert "! the dump has no pods" in ask("top", "--from", dump).stdout


def test_a_flag_overrides_the_server_in_the_environment(listed, source):
    assert len(listed("pools", *source, GPUTALLY_SERVER="not a URL")) == 3


@pytest.mark.parametrize("output", ["table", "json"])
def test_a_closed_pipe_ends_it_quietly(source, output):
    reader, writer = os.pipe()
    os.close(reader)
    command = [GPUTALLY, "queues", *source, "-o", output]
    result = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE, env=environment())
    os.close(writer)
    assert (result.returncode, result.stderr) == (141, b"")


def test_an_ascii_terminal_still_gets_its_figures(source):
    assert "small 4 0 0 0 0 0 0 4" in " ".join(
        run("pools", *source, PYTHONIOENCODING="ascii").stdout.split()
    )


@pytest.mark.parametrize("command", ["top", "pools", "queues", "idle", "why"])
def test_the_examples_in_the_help_use_flags_that_exist(ask, command):
    before, options = ask(command, "--help").stdout.split("Options:")
    examples = [line for line in before.splitlines() if line.startswith(f"    gputally {command} ")]
    flags = {word for line in examples for word in line.split() if word.startswith("-")}
    assert len(examples) >= 2
    assert flags <= set(options.replace(",", " ").split())


def test_bash_completes_the_values_of_a_flag(ask):
    script = f"""{ask("completion", "bash").stdout}
        COMP_WORDS=(gputally top --state un); COMP_CWORD=3
        _gputally_completion {GPUTALLY}; echo "${{COMPREPLY[@]}}"
    """
    result = subprocess.run(
        ["bash"], input=script, capture_output=True, text=True, env=environment()
    )
    assert result.stdout.split() == ["unhealthy", "unmeasured", "unavailable"]


@pytest.mark.parametrize("shell", ["zsh", "fish"])
def test_other_shells_are_answered(ask, shell):
    assert f"_GPUTALLY_COMPLETE=complete_{shell}" in ask("completion", shell).stdout
    asked = {"_TYPER_COMPLETE_ARGS": "gputally que", "_TYPER_COMPLETE_FISH_ACTION": "get-args"}
    assert "queues" in ask(_GPUTALLY_COMPLETE=f"complete_{shell}", **asked).stdout


NAMES = st.text("ab-池大", min_size=1, max_size=70)


@settings(max_examples=40)
@given(
    st.lists(st.tuples(NAMES, st.integers(1, 10**5), NAMES), min_size=1, max_size=4),
    st.integers(40, 120),
    st.booleans(),
)
def test_a_table_fits_and_no_figure_is_cut(rows, width, shorten):
    columns = [
        text_column("name", "Name", lambda row: row[0]),
        amount("gpus", "GPUs", lambda row: row[1]),
        text_column("pod", "Pod", lambda row: row[2]),
    ]
    lines = [line.plain for line in grid.lay_out(columns, rows, width, shorten)[2:]]
    assert max(map(cells, lines)) <= width
    assert [int(word) for word in " ".join(lines).split() if word.isdigit()] == [r[1] for r in rows]
    if shorten:
        assert len(lines) == len(rows)
    else:
        assert "".join("".join(lines).split()) == "".join(f"{a}{n}{b}" for a, n, b in rows)


@settings(max_examples=40)
@given(
    st.dictionaries(st.sampled_from(State), st.floats(0.01, 40000), min_size=1), st.integers(8, 99)
)
def test_a_bar_fills_its_width_and_shows_every_state_without_colour(states, width):
    marks = bars.state_bar(states, width).plain
    assert (len(marks), len(set(marks))) == (width, len(states))
