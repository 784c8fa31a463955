"""The forms in which `why` takes a name."""

import difflib
from unittest import mock

import pytest

from tests.support.asking import Dump, answer, call, pick
from tests.support.lifecycle import batch_job, cluster, controller
from tests.support.objects import node, pod


@pytest.fixture
def flags(tmp_path):
    objects = [
        batch_job("train", suspend=True),
        controller("Deployment", "train", replicas=0),
        pod("only"),
        pod("twice"),
        pod("twice", namespace="lab"),
    ]
    return Dump(tmp_path, [*cluster(), *objects]).flags


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("only", ("ml", "Pod")),
        ("lab/twice", ("lab", "Pod")),
        ("-n lab twice", ("lab", "Pod")),
        ("-n ml lab/twice", ("lab", "Pod")),
        ("-n lab pod/twice", ("lab", "Pod")),
        ("job/train", ("ml", "Job")),
        ("deploy/train", ("ml", "Deployment")),
        ("ml/Deployment/train", ("ml", "Deployment")),
        ("ml/jobs.batch/train", ("ml", "Job")),
    ],
)
def test_a_name_that_fits_one_workload(flags, name, expected):
    found = answer("why", *name.split(), *flags)
    assert pick(found, "namespace", "kind", "namesakes") == (*expected, [])


def test_a_name_that_two_kinds_have_is_answered_and_says_so(flags):
    assert answer("why", "ml/train", *flags)["namesakes"] == ["ml/Deployment/train"]
    assert "ml/Deployment/train" in call("why", "train", *flags).stdout


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("twice", "Give one of lab/twice and ml/twice"),
        ("lab/only", "Did you mean ml/only?"),
        ("onyl", "there is no job, workload, pod group or pod onyl"),
        ("ml/job/only", "Did you mean ml/Pod/only?"),
        ("a/b/c/d", "NAMESPACE/KIND/NAME"),
        ("ml/", "NAMESPACE/KIND/NAME"),
    ],
)
def test_a_name_that_fits_none_or_several_is_an_error(flags, name, words):
    result = call("why", name, *flags)
    assert result.returncode
    assert not result.stdout
    assert words in " ".join(result.stderr.split())


@pytest.mark.parametrize(
    "slip", ["ml/xrain-0123-resnet", "ml/train-0123-resnte", "lm/train-0123-resnet"]
)
def test_the_right_name_is_suggested_among_many(tmp_path, slip):
    pods = [pod(f"train-{number:04}-resnet") for number in range(300)]
    result = call("why", slip, *Dump(tmp_path, [node(), *pods]).flags)
    assert "Did you mean ml/train-0123-resnet?" in result.stderr


def test_an_unknown_name_is_compared_with_only_a_few_of_many(tmp_path):
    """Comparing it with every name would take the time that an aggregator's cycle needs."""
    pods = [pod(f"train-{number:04}-resnet") for number in range(1000)]
    with mock.patch.object(difflib, "get_close_matches", wraps=difflib.get_close_matches) as spy:
        result = call("why", "ml/train-0123-resnte", *Dump(tmp_path, [node(), *pods]).flags)
    assert "Did you mean ml/train-0123-resnet?" in result.stderr
    assert 0 < sum(len(asked.args[1]) for asked in spy.call_args_list) <= 200
