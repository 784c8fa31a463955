"""A DRA device that is made on demand is found by the placement in its name."""

import pytest


def test_a_profile_with_a_suffix_is_found_in_its_instance(exporter, fixture):
    played = fixture("dra.yaml")
    names = {
        "gpu-2-mig-1g10gb-me-20-0": "1g.10gb+me",
        "gpu-2-mig-1g10gb-me-67-1": "1g.10gb-me",
        "gpu-2-mig-1g10gb-meall-65-2": "1g.10gb+me.all",
        "gpu-2-mig-1g10gb-gfx-47-3": "1g.10gb+gfx",
        "gpu-2-mig-19-4-1": "1g.10gb",
    }
    played.node["cards"][1]["mig"] = ["1g.10gb"] * len(names)
    played.node["objects"][0]["spec"]["devices"] = [
        {"name": name, "attributes": {"parentUUID": {"string": "$gpu2"}, "profile": {"string": p}}}
        for name, p in names.items()
    ]
    played.node["pods"] = [
        {"namespace": "ml", "name": n, "containers": [{"claims": [{"name": n, "devices": [n]}]}]}
        for n in names
    ]
    played.save()
    scrape = exporter(played).until(lambda s: len(s.find("container_allocated_gpus")) == len(names))
    assert scrape.by("mig_container_info", "pod", "gpu_instance") == {
        (name, str(instance)): 1 for instance, name in enumerate(names, 1)
    }
    assert scrape.by("container_allocated_gpus", "pod") == pytest.approx(
        dict.fromkeys(names, 1 / 7)
    )
