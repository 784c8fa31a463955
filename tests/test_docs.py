"""What can be checked of the manual without running it."""

import re

import pytest

from gputally.config.loading import ConfigFile
from gputally.sim.script import Scene
from tests.support.tiers import ROOT

PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").rglob("*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def anchors(page):
    titles = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles}


@each_page
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), (path, anchor)


def test_every_example_of_a_configuration_or_a_fixture_loads(tmp_path):
    text = "".join(page.read_text() for page in PAGES)
    examples = re.findall(r"```yaml\n(version: 1\n.*?)```", text, re.S)
    assert len(examples) > 5
    for example in examples:
        (path := tmp_path / "example.yaml").write_text(example)
        (Scene if "\nnodes:" in example else ConfigFile)(path)
