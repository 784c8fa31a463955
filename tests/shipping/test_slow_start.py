"""Without persistence mode, the first client waits while the driver starts every card."""

import json
from concurrent.futures import ThreadPoolExecutor

from tests.support.commands import run

SLOW_NODE = "{cards: [{profile: t4, count: 2}], faults: [{kind: slow, card: 0, end: 16}]}"


def test_every_command_outlasts_a_slow_start(fixture, exporter):
    played = fixture(SLOW_NODE)
    played.save(clock=None)
    commands = [("doctor",), ("capture",), ("top", "--local", "--once", "-o", "json")]
    with ThreadPoolExecutor() as pool:
        results = pool.map(lambda words: run(*words, "--fixture", played.path), commands)
        server = exporter(played)

        def is_up(scrape):
            assert server.get("/healthz").status == 200
            assert not server.json("/api/v1/node").get("driver_failed")
            return scrape.by("gpu_up", "gpu") == {"0": 1, "1": 1}

        server.until(is_up)
        doctor, capture, top = results
    for result in (doctor, capture, top):
        assert result.returncode == 0, result.stdout + result.stderr
        assert "waiting up to 90 s for the NVIDIA driver" in result.stderr
    assert "2 of 2 can be read" in doctor.stdout
    assert "Tesla T4" in capture.stdout
    assert len(json.loads(top.stdout)) == 2


def test_a_capture_with_no_card_is_written_and_fails(fixture):
    result = run("capture", "--fixture", fixture("cards: []").path)
    assert result.returncode == 1
    assert "holds no card" in result.stderr
    assert "nvmlDeviceGetCount_v2" in result.stdout
