"""Programs that need a card closed do not wait for the exporter's next cycle."""

from pathlib import Path

from tests.support.scrapes import until

NODE = "{cards: [{profile: h100, count: 2}], faults: [{kind: unbind, card: 1, start: 10}]}"
SHUT_DOWN = "simulated NVML: shut down"
ONE_CYCLE_ONLY = 3600


def test_it_lets_go_while_hamis_lock_exists(exporter, tmp_path):
    lock = tmp_path / "hami-mig-apply.lock"
    server = exporter(NODE, "--release-file", lock, interval=ONE_CYCLE_ONLY)
    server.until(lambda scrape: scrape.value("source_up", source="nvml"))
    lock.touch()
    server.until(lambda scrape: scrape.value("nvml_released"))
    assert SHUT_DOWN in server.log
    assert server.children() == []
    assert lock.name in server.get("/").data.decode()
    lock.unlink()
    server.until(lambda scrape: scrape.by("gpu_up", "gpu") == {"0": 1, "1": 1})


def test_the_worker_ends_as_soon_as_a_card_is_being_unbound(exporter):
    server = exporter(NODE, interval=ONE_CYCLE_ONLY)
    server.until(lambda scrape: scrape.value("source_up", source="nvml"))
    [worker] = server.children()
    server.fixture.save(clock=10)
    until(lambda: "State:\tZ" in Path(f"/proc/{worker}/status").read_text(), seconds=15)
    assert SHUT_DOWN in server.log


def test_after_an_unbind_the_cards_are_read_again_and_the_driver_is_not_blamed(exporter):
    server = exporter(NODE)
    server.settled()
    server.fixture.save(clock=10)

    def restarted(scrape):
        assert not server.json("/api/v1/node").get("driver_failed")
        return scrape.value("nvml_worker_starts_total") == 2 and scrape.value("gpu_up", gpu=0)

    server.until(restarted)
    assert "being unbound" in server.log
