"""Small clusters with their right answers. tests/data/cases/README.md has the format."""

import json

import pytest

from tests.support.asking import answer
from tests.support.tiers import ROOT

CASES = {
    f"{listing.parent.name}/{name}": (listing.parent / case.get("dump", f"{name}.json"), case)
    for listing in sorted((ROOT / "tests/data/cases").glob("*/cases.json"))
    for name, case in json.loads(listing.read_text()).items()
}
ABSENT = object()


def at(value, path):
    for key in filter(None, path.split(".")):
        value = value.get(key, ABSENT) if isinstance(value, dict) else ABSENT
    return value


def fits(row, wanted):
    return all(holds(at(row, path), want) for path, want in wanted.items())


def mentions(found, text):
    return text.lower() in json.dumps(found, ensure_ascii=False).lower()


MATCHERS = {
    "one_of": lambda found, choices: any(holds(found, choice) for choice in choices),
    "none_of": lambda found, choices: not any(holds(found, choice) for choice in choices),
    "mentions": mentions,
    "omits": lambda found, text: not mentions(found, text),
    "has": lambda rows, wanted: any(fits(row, wanted) for row in rows),
    "lacks": lambda rows, wanted: not any(fits(row, wanted) for row in rows),
}


def holds(found, want):
    if found is ABSENT:
        return False
    if isinstance(want, dict):
        return all(MATCHERS[name](found, argument) for name, argument in want.items())
    if type(want) in (int, float):
        return type(found) in (int, float) and abs(found - want) < 0.01
    return type(found) is type(want) and found == want


def assert_checks_hold(dump, case):
    for check in case["checks"]:
        found = answer(*check["run"], "--from", dump)
        if "row" in check:
            [found] = [row for row in found if fits(row, check["row"])]
        if isinstance(found, dict):
            found.pop("scheduler_message", None)  # an answer may not pass by quoting it
        assert fits(found, check["want"]), (case["about"], check, found)


@pytest.mark.parametrize("name", CASES)
def test_a_case_has_its_right_answer(name, monkeypatch):
    dump, case = CASES[name]
    monkeypatch.chdir(dump.parent)  # a check can name a file beside its dump
    assert_checks_hold(dump, case)
