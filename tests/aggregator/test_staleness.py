"""Nothing old is served as current, and a quiet cluster is not taken for a dead one."""

import time

from tests.support.objects import node, pod


def has_ledger(scrape):
    return bool(scrape.find("pool_gpus"))


def lists_of_pods(api):
    return sum("/pods?limit" in request for request in list(api.requests))


def test_silent_watches_age_the_view_until_a_new_list_replaces_it(api, aggregator):
    api.store.put(node(), pod("a"))
    server = aggregator("--kubeconfig", api.kubeconfig, config="max_view_age_seconds: 3")
    server.until(has_ledger)
    api.silent = True
    api.store.put(pod("b"))
    withdrawn = server.until(lambda scrape: not has_ledger(scrape))
    assert withdrawn.value("cluster_view_age_seconds") > 3
    server.until(lambda scrape: scrape.value("pool_gpus", state="unmeasured") == 2)
    assert "accepted the watch, and sent nothing" in server.log


def test_a_quiet_cluster_stays_current_without_bookmarks_or_new_lists(api, aggregator):
    api.store.put(node(), pod("a"))
    api.bookmarks = False
    server = aggregator("--kubeconfig", api.kubeconfig, config="max_view_age_seconds: 4")
    server.until(has_ledger)
    end = time.monotonic() + 5
    while time.monotonic() < end:
        assert has_ledger(server.after(1))
    assert lists_of_pods(api) == 1
