"""`top --local` looks where the exporter was told to look."""

from tests.support.asking import call
from tests.support.commands import run
from tests.support.fixtures import FIXTURES

TOP = ("top", "--local", "--once", "--strict", "--fixture", FIXTURES / "whole-cards.yaml")


def test_it_takes_the_exporters_paths_as_flags_and_variables(tmp_path):
    absent = str(tmp_path / "absent")
    flags = ("--kubelet-socket", absent, "--kernel-log", "off", "--proc-root", absent)
    flags += ("--sys-root", absent)
    assert f"not in {absent}" in run(*TOP, "-o", "json", *flags).stderr
    result = run(*TOP, "-o", "json", GPUTALLY_CONTAINER_LOG_DIR=absent)
    assert (result.returncode, f"cannot read {absent}" in result.stderr) == (3, True)


def test_a_path_with_another_source_is_refused(tmp_path):
    result = call("top", "--from", tmp_path / "dump.json", "--proc-root", tmp_path)
    assert result.returncode == 2
    assert "--proc-root is for --local" in result.stderr
