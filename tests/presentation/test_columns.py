"""One declaration of a column serves the terminal, the console and both their CSVs."""

import csv
import io
from types import SimpleNamespace

import pytest

from gputally.cli import grid
from gputally.console.tables import Table, TableSpec
from gputally.console.view import PageAddress
from gputally.model.fleet import IdleRow
from gputally.presentation import idle
from gputally.presentation.columns import ColumnSet, amount, text
from gputally.presentation.exports import as_csv
from gputally.presentation.units import Notation


def records(data):
    return list(csv.DictReader(io.StringIO(data.decode("utf-8-sig"), newline="")))


def page_table(columns, rows, **parameters):
    return Table(TableSpec(columns, empty=""), rows, PageAddress("pools", parameters))


def test_a_column_that_no_view_names_is_in_all_of_them():
    columns = ColumnSet(
        [text("name", "Pool"), amount("power_watts", "Power", unit=Notation.watts)],
        terminal=["name"],
        csv=["name"],
        console=["name"],
    )
    watts = {"a": None, "b": 1250.25, "c": 90}
    rows = [SimpleNamespace(name=name, power_watts=power) for name, power in watts.items()]

    lines = [line.plain for line in grid.lay_out(columns.terminal, rows, 80)]
    assert lines[:1] + lines[2:] == ["Pool   Power", "a          -", "b     1250 W", "c       90 W"]
    assert [row["power_watts"] for row in records(as_csv(columns.csv, rows))] == [
        "",
        "1250.25",
        "90",
    ]

    table = page_table(columns.console, rows, sort="power_watts")
    assert [table.cell(table.columns[1], row) for row in table.rows[:2]] == [
        "90\xa0W",
        "1,250\xa0W",
    ]
    assert [row["power_watts"] for row in records(table.csv())] == ["90", "1250.25", ""]


def test_two_columns_cannot_share_a_key():
    with pytest.raises(ValueError, match="same key"):
        ColumnSet([text("name", "Pool"), text("name", "Name")], terminal=(), csv=(), console=())


@pytest.mark.parametrize("start", ["=", "+", "-", "@", "\t", "\r", "\n", "\uff1d"])
def test_text_is_never_a_formula_and_a_negative_amount_stays_a_number(start):
    columns = [text("name", "Name"), text("pools", "Pools"), amount("priority", "Priority")]
    row = SimpleNamespace(name=f"{start}1", pools=(f"{start}2", "b"), priority=-5)
    assert records(as_csv(columns, [row])) == [
        {"name": f"'{start}1", "pools": f"'{start}2, b", "priority": "-5"}
    ]


def test_a_small_idle_cost_is_exact_in_csv_and_above_zero_in_tables():
    row = IdleRow("ml", "nap", "Pod", (), ("a",), 0.1, 0.1, 60, False, 0.004, 0.0004, "EUR", (), 0)
    table = page_table(idle.COLUMNS.console, [row])
    for data in (as_csv(idle.COLUMNS.csv, [row]), table.csv()):
        [record] = records(data)
        assert (record["cost_per_hour"], record["cost"]) == ("0.004", "0.0004")
    assert table.cell(idle.COLUMNS["cost"], row) == "<0.01\xa0EUR"
    assert grid.lay_out(idle.COLUMNS.terminal, [row], 80)[2].plain.endswith("<0.01 EUR  <0.01 EUR")
