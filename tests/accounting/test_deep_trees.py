"""Trees and chains of any depth are read without recursion."""

import pytest

from tests.support.asking import Dump, call
from tests.support.objects import (
    KUEUE,
    in_group,
    kueue_queue,
    make,
    node,
    owned_by,
    pod,
    pod_group,
    quota,
    volcano_queue,
    workload,
)
from tests.support.schedulers import kai_queue

DEPTH = 500
LINKS = [(f"level-{level + 1}", f"level-{level}") for level in range(DEPTH)]
LEAF = LINKS[-1][0]


def test_a_queue_borrows_from_the_root_of_a_deep_tree_of_cohorts(tmp_path):
    objects = [
        node(),
        make(KUEUE, "ResourceFlavor", "default"),
        make(KUEUE, "Cohort", "level-0", spec={"resourceGroups": quota(4)}),
        *(make(KUEUE, "Cohort", name, spec={"parentName": above}) for name, above in LINKS),
        *kueue_queue("q", quota(0), cohortName=LEAF),
        *kueue_queue("at-the-root", quota(0), cohortName="level-0"),
        workload("job", "q", gpus=5),
    ]
    cluster = Dump(tmp_path, objects)
    assert cluster.queues()["q"]["limit_gpus"] == 4
    assert cluster.why()["reason"] == "exceeds_quota"


TREES = {
    "volcano": lambda: [
        volcano_queue("level-0", parent="root"),
        *(volcano_queue(name, parent=above) for name, above in LINKS),
        pod_group("job", LEAF, "Inqueue", minMember=1),
        pod("job", 9, on="", phase="Pending", metadata=in_group("job")),
    ],
    "kai": lambda: [
        kai_queue("level-0", 8),
        *(kai_queue(name, 8, parentQueue=above) for name, above in LINKS),
        make("scheduling.run.ai/v2alpha2", "PodGroup", "job", "ml", spec={"queue": LEAF}),
        pod("job", 9, on="", phase="Pending", metadata={"annotations": {"pod-group-name": "job"}}),
    ],
    "owners": lambda: [
        *(make("batch/v1", "Job", name, "ml", owned_by("Job", above)) for name, above in LINKS),
        pod("job", 9, on="", phase="Pending", metadata=owned_by("Job", LEAF)),
    ],
}


@pytest.mark.parametrize("tree", TREES)
def test_work_at_the_bottom_of_a_deep_tree_is_explained(tmp_path, tree):
    cluster = Dump(tmp_path, [node(), *TREES[tree]()])
    assert cluster.why()["waiting_gpus"] == 9
    assert call("queues", *cluster.flags).returncode == 0
