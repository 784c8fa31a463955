"""Where much waits, a plan leaves out the work that no change bears on, and stays true."""

from tests.support.objects import node, pod


def test_work_that_no_change_bears_on_keeps_its_reason_or_is_uncertain(plan):
    def waiting(name, pool, gpus, namespace):
        return pod(name, gpus, "", "Pending", None, namespace, nodeSelector={"pool": pool})

    cluster = [node(f"node-{pool}", labels={"pool": pool}) for pool in "ab"]
    cluster += [pod("holder", 8, "node-a"), pod("other", 4, "node-b")]
    cluster += [waiting("near", "a", 8, "ml"), waiting("fits", "b", 4, "far")]
    cluster += [waiting(f"far-{number}", "b", 8, "far") for number in range(510)]
    found = plan(cluster, "--remove ml/holder").outcomes
    assert (found.pop("near"), found.pop("fits")) == ("starts", "not_judged?")
    assert (len(found), set(found.values())) == (510, {"waiting_for_gpus"})
    # Whichever pod takes the four free cards, the new one cannot count on them.
    work = waiting("new", "b", 4, "ml")
    assert plan(cluster, submit=[work]).outcomes["new"] == "order?"
