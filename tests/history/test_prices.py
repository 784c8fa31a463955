"""The aggregator prices what each holder has, so that a report need not guess its pools."""

from tests.support.objects import node, pod, write_dump

CONFIG = """\
version: 1
pools:
  - {name: dear, node_selector: tier=dear, price_per_gpu_hour: 4}
  - {name: cheap, node_selector: tier=cheap, price_per_gpu_hour: 0.5}
  - {name: gift, node_selector: tier=gift, price_per_gpu_hour: 0}
  - {name: unpriced, node_selector: tier=unpriced}
"""


def test_each_card_costs_what_its_own_pool_does(serve, tmp_path):
    (tmp_path / "config.yaml").write_text(CONFIG)
    dump = write_dump(
        tmp_path / "dump.json",
        *(node(tier, 8, {"tier": tier}) for tier in ("dear", "cheap", "gift", "unpriced")),
        pod("a", 2, on="dear"),
        pod("b", 3, on="cheap"),
        pod("c", 1, on="unpriced"),
        pod("d", 1, on="gift", namespace="guests"),
    )
    server = serve("aggregator", "--from", dump, "--config", tmp_path / "config.yaml")
    scrape = server.until(lambda scrape: scrape.value("pool_nodes", pool="dear"))

    def priced(kind, **labels):
        names = ("allocated_cost_per_hour", "priced_gpus")
        return tuple(scrape.value(f"{kind}_{name}", **labels) for name in names)

    assert priced("namespace", namespace="ml") == priced("queue", queue="ml") == (9.5, 5)
    assert priced("namespace", namespace="guests") == (0, 1)
    assert priced("workload", workload="c") == priced("pool", pool="unpriced") == (None, None)
    assert priced("workload", workload="a") == priced("pool", pool="dear") == (8, 2)
    assert scrape.value("pool_cost_per_hour", pool="dear") == 32
    assert scrape.value("pool_cost_per_hour", pool="unpriced") is None
    assert scrape.value("pool_allocated_gpus", pool="cheap") == 3
