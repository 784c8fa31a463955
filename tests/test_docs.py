"""What can be checked of the manual without running it."""

import re
import tomllib

import pytest

from gputally.config.loading import ConfigFile
from gputally.sim.script import Script
from tests.support.tiers import ROOT

MANUAL = sorted((ROOT / "docs").rglob("*.md"))
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *MANUAL]
OTHER_PAGES = sorted([*ROOT.glob("alerts/runbooks/*.md"), *ROOT.glob("tests/data/*/README.md")])
# What users read besides the manual: messages, chart notes, comments in manifests and scripts.
SHIPPED = ("exporter/gputally", "daemonset", "alerts", "dashboards", "fixtures", "tests/gpu")


def anchors(page):
    prose = re.sub(r"```.*?```", "", page.read_text(), flags=re.S)
    titles = re.findall(r"^#+ (.*)", prose, re.M)
    return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles}


def links(page):
    """Returns each link to a file of the project, as that file and the anchor in it."""
    found = re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text())
    return [((page.parent / path).resolve() if path else page, anchor) for path, anchor in found]


def resolves(target, anchor):
    return target.exists() and (not anchor or anchor in anchors(target))


@pytest.mark.parametrize("page", PAGES + OTHER_PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    assert [link for link in links(page) if not resolves(*link)] == []


def test_every_page_that_a_message_or_a_manifest_names_exists():
    files = [ROOT / "Makefile", *(path for top in SHIPPED for path in (ROOT / top).rglob("*"))]
    named = {
        (str(path.relative_to(ROOT)), page, anchor)
        for path in files
        if path.is_file() and path.suffix != ".pyc"
        for page, anchor in re.findall(
            r"(?<![\w/])(docs/[\w/.-]+\.(?:md|json))#?([\w-]*)", path.read_text(errors="replace")
        )
    }
    assert len(named) > 10
    assert [found for found in named if not resolves(ROOT / found[1], found[2])] == []


def test_every_runbook_that_an_alert_links_to_exists():
    urls = re.findall(r"runbook_url: /(\S+)", (ROOT / "alerts/rules.yaml").read_text())
    assert len(urls) > 30
    assert [url for url in urls if not (ROOT / url).exists()] == []


def test_the_readme_lists_every_page():
    listed = {target for target, _ in links(ROOT / "README.md")}
    assert [page for page in MANUAL if page.resolve() not in listed] == []


def test_every_example_of_a_configuration_or_a_fixture_loads(tmp_path):
    text = "".join(page.read_text() for page in PAGES)
    examples = re.findall(r"```yaml\n(version: 1\n.*?)```", text, re.S)
    assert len(examples) > 5
    for example in examples:
        (path := tmp_path / "example.yaml").write_text(example)
        (Script if "\nnodes:" in example else ConfigFile)(path)


def test_the_architecture_shows_the_layers_that_import_linter_enforces():
    contracts = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["importlinter"]
    page = (ROOT / "docs/architecture.md").read_text()
    shown = [
        [" | ".join(re.findall(r"`(\w+)`", row.split("|")[1])) for row in rows.splitlines()]
        for rows in re.findall(r"^\| \w+ \| Job \|\n.*\n((?:\|.*\n)+)", page, re.M)
    ]
    by_package = {
        contract["containers"][0]: contract["layers"]
        for contract in contracts["contracts"]
        if "containers" in contract
    }
    assert shown == [by_package["gputally"], by_package["gputally.analysis"]]


@pytest.mark.parametrize("page", ["docs/architecture.md", "CONTRIBUTING.md"])
def test_the_code_that_a_page_points_to_exists(page):
    """A page points to code as `path.py`, or as `name` in `path.py`."""
    text = (ROOT / page).read_text()
    pointers = re.findall(r"(?:`(\w+)`,?\s+in\s+)?`(\w+/[\w/]+\.py)`", text)
    assert pointers
    for name, path in pointers:
        source = ROOT / path if path.startswith("tests/") else ROOT / "exporter/gputally" / path
        assert source.exists(), path
        assert re.search(rf"\b{name}\b", source.read_text()), (name, path)
