"""A key that takes one of a few words lists them when it is given anything else."""

import pytest

from tests.support.asking import call
from tests.support.commands import run
from tests.support.objects import node, write_dump

POOL = "pools:\n  - name: a\n    node_selector: zone=a\n    "
SCHEDULERS = "Use one of `hami`, `kai`, `kueue`, `none`, `volcano`"


@pytest.mark.parametrize(
    ("text", "place", "choices"),
    [
        (POOL + "scheduler: slurm", "line 5, in `pools[0].scheduler`", SCHEDULERS),
        (POOL + "scheduler: Volcano", "Did you mean `volcano`?", SCHEDULERS),
        (POOL + "scheduler: false", "line 5, in `pools[0].scheduler`", SCHEDULERS),
        (POOL + 'scheduler: "it\'s"', "line 5, in `pools[0].scheduler`", SCHEDULERS),
        (POOL + "sharing: kueue", "line 5", "Use one of `dedicated`, `shared`"),
        (
            POOL + "business_types: [training, batch]",
            "`pools[0].business_types[1]`",
            "Use one of `container`, `development`, `inference`, `training`",
        ),
        (
            "health:\n  rules:\n    lost: {verdict: bad}",
            "`health.rules[...].verdict`",
            "Use one of `degraded`, `failed`, `healthy`",
        ),
    ],
)
def test_a_wrong_choice_in_the_configuration_lists_the_right_ones(tmp_path, text, place, choices):
    (tmp_path / "config.yaml").write_text(f"version: 1\n{text}")
    dump = write_dump(tmp_path / "dump", node())
    result = call("pools", "--from", dump, "--config", tmp_path / "config.yaml")
    assert result.returncode == 1
    assert place in result.stderr
    assert result.stderr.strip().endswith(choices)


def test_a_wrong_choice_in_a_fixture_lists_the_right_ones(fixture):
    result = run("exporter", "--fixture", fixture("cgroups: v2").path)
    assert result.returncode == 1
    assert "`nodes[0].cgroups`" in result.stderr
    assert result.stderr.strip().endswith("Use one of `cgroupfs`, `systemd`")
