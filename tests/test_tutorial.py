"""Follows docs/tutorial.md on the demo."""

import re
import shlex

from tests.support.commands import run
from tests.support.tiers import ROOT

DEMO_URL = "http://127.0.0.1:9421"
TUTORIAL = (ROOT / "docs/tutorial.md").read_text()


def steps():
    """Returns each command or page to open, with the bold words that the text after it promises."""
    _, *parts = re.split(rf"^(gputally .*|<{DEMO_URL}/.*>)$", TUTORIAL, flags=re.M)
    return [
        (step, re.findall(r"\*\*`([^`]+)`\*\*", text))
        for step, text in zip(parts[::2], parts[1::2], strict=True)
    ]


def output_of(step, demo):
    if step.startswith("<"):
        reply = demo.get(step.strip("<>").removeprefix(DEMO_URL))
        assert reply.status == 200, step
        return reply.data.decode()
    result = run(*shlex.split(step)[1:], GPUTALLY_SERVER=demo.url)
    # The status 3 is that of an answer from history, since the week has a gap.
    assert result.returncode in (0, 3), result.stderr
    return result.stdout


def test_each_step_shows_what_the_tutorial_says(week):
    demo = week.server
    demo.until(lambda scrape: scrape.value("workload_gpus", workload="sweep", state="idle") == 2)
    demo.until(lambda scrape: scrape.value("incident_info", node="h100-2"))
    assert f"export GPUTALLY_SERVER={DEMO_URL}" in TUTORIAL
    assert len(steps()) >= 8
    for step, promised in steps():
        output = output_of(step, demo)
        assert promised, step
        assert [words for words in promised if words not in output] == [], f"{step}\n{output}"
