import pytest
import yaml

from tests.support.asking import answer
from tests.support.objects import write_dump

LISTS = ("starts", "still_waiting", "uncertain", "displaced")


class Planned(dict):
    """A plan's JSON."""

    def row(self, name, where=None):
        [found] = [row for key in [where] if key for row in self[key] if row["name"] == name] or [
            row for key in LISTS for row in self[key] if row["name"] == name
        ]
        return found

    @property
    def outcomes(self):
        """By name: `starts`, a waiting reason, or a doubt with a question mark."""
        return (
            {row["name"]: "starts" for row in self["starts"]}
            | {row["name"]: row["reason"] for row in self["still_waiting"]}
            | {row["name"]: f"{row['reason']}?" for row in self["uncertain"]}
        )


def plan_of(dump, flags):
    return Planned(answer("plan", "--from", dump, *flags.split()))


@pytest.fixture
def plan(tmp_path):
    def ask(items, flags="", submit=()):
        if submit:
            (tmp_path / "work.yaml").write_text(yaml.safe_dump_all(submit))
            flags += f" --submit {tmp_path / 'work.yaml'}"
        return plan_of(write_dump(tmp_path / "dump.json", *items), flags)

    return ask
