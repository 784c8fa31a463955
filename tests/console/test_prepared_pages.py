"""Parts of pages are worked out ahead, in the cycle, and must still be that cycle's."""

import re

from gputally.analysis.tenants.visible import VisibleCluster
from gputally.cli.sources import join_without_exporters, load_dump
from gputally.config.loading import ConfigFile
from gputally.model.viewer import OPERATOR
from tests.accounting.test_usage import team
from tests.support.objects import node, pod, write_dump


def test_prepared_pages_follow_the_cluster_and_outlive_their_dimension(api, serve, tmp_path):
    config = tmp_path / "config.yaml"
    config.write_text("version: 1\nattribution: [{name: unit, labels: [team]}]")
    # The map has a line for each node only past 1,024 cards.
    api.store.put(node(), *(node(f"big-{n}", gpus=64) for n in range(16)))
    api.store.put(pod("first", 1, metadata=team("vision")))
    server = serve(
        "aggregator", "--interval", 0.25, "--config", config, "--kubeconfig", api.kubeconfig
    )

    def shown(allocated):
        server.until(lambda scrape: scrape.value("pool_gpus", state="unmeasured") == allocated)
        overview, teams, queue = (
            server.get(path).data.decode()
            for path in ("/", "/teams", "/queue?scheduler=none&name=ml")
        )
        return (
            re.search(rf"{node()['metadata']['name']}\t(\S+)", overview)[1],
            set(re.findall("vision|speech", teams)),
            set(re.findall(r"ml/(first|second)", queue)),
        )

    assert shown(1) == ("?FFFFFFF", {"vision"}, {"first"})
    api.store.put(pod("second", 2, metadata=team("speech")))
    assert shown(3) == ("???FFFFF", {"vision", "speech"}, {"first", "second"})

    config.write_text("version: 1\nattribution: [{name: group, labels: [team]}]")
    server.until(lambda scrape: scrape.find("attributed_gpus", dimension="group"))
    assert shown(3)[1] == {"vision", "speech"}


def test_an_answer_is_prepared_only_for_a_while_after_it_was_asked_for(tmp_path):
    dump = load_dump(write_dump(tmp_path / "dump.json", node()))
    joined, worked_out = join_without_exporters(dump, ConfigFile(None)), []
    visible = VisibleCluster(joined, OPERATOR)
    for _ in range(2):
        visible.once_per_cycle(worked_out.append)
    assert len(worked_out) == 1
    for _ in range(50):
        earlier, visible = visible, VisibleCluster(joined, OPERATOR)
        visible.prepare_like(earlier)
    assert len(set(worked_out)) == len(worked_out) == 21
