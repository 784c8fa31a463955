"""Neither an unknown amount nor a small one reads as 0."""

from gputally.console import widgets
from tests.console.test_clusters import exported
from tests.support.objects import node, pod, write_dump


def test_a_small_cost_does_not_read_as_nothing():
    assert widgets.NOTATION.money(0.004, "EUR") == "<0.01\xa0EUR"
    assert widgets.NOTATION.money(0, "EUR") == "0.00\xa0EUR"


def test_a_models_idle_gpus_are_empty_where_no_exporter_was_read(aggregator, tmp_path):
    server = aggregator("--from", write_dump(tmp_path / "dump.json", node(gpus=2), pod("a")))
    [pool] = server.items("pools").values()
    [model] = exported(server, f"/pool?name={pool['name']}&tab=models&csv=")
    assert (model["idle_gpus"], model["unmeasured_gpus"], model["free_gpus"]) == ("", "1.0", "1.0")
