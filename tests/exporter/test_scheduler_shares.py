"""Koordinator's and gpushare's shares through the running exporter."""

from tests.support.scrapes import MIB


def test_koordinator_names_a_card_by_its_minor_and_a_whole_card_counts_once(exporter):
    scrape = exporter("koordinator.yaml").settled()
    assert scrape.by("container_allocated_gpus", "pod", "container", "gpu") == {
        ("by-minor", "main", "0"): 0.5,
        ("whole", "main", "2"): 1,
    }
    assert scrape.value("container_memory_limit_bytes", pod="by-minor") == 7680 * MIB
    assert scrape.by("container_core_limit_ratio", "pod") == {"by-minor": 0.2, "whole": 1}
    assert scrape.find("container_unallocated_use") == []


def test_gpushare_takes_the_card_from_the_annotation(exporter):
    scrape = exporter("gpushare.yaml").settled()
    assert scrape.by("container_allocated_gpus", "pod", "gpu") == {("fifth", "1"): 0.2}
    assert scrape.value("container_memory_limit_bytes", pod="fifth") == 3072 * MIB
    assert scrape.find("container_unallocated_use") == []


def test_without_the_api_gpushare_charges_nobody(exporter, fixture):
    played = fixture("gpushare.yaml")
    played.save(api=False)
    scrape = exporter(played).settled()
    assert scrape.find("container_allocated_gpus") == []
    assert scrape.by("container_unresolved_allocations", "pod", "reason").keys() == {
        ("fifth", "needs_api")
    }
