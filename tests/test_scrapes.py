"""The helper through which the other tests read /metrics."""

import pytest

from tests.support.scrapes import Scrape

SCRAPE = Scrape('gputally_source_up{node="n1",source="nvml"} 1\n')


@pytest.mark.parametrize("metric", ["gpu_up", "DCGM_FI_DEV_GPU_TEMP", "cce_gpu_temperature"])
def test_a_real_metric_can_be_absent(metric):
    assert SCRAPE.value(metric) is None


@pytest.mark.parametrize(
    "ask",
    [
        lambda: SCRAPE.value("sourse_up"),
        lambda: SCRAPE.find("DCGM_FI_DEV_GPU_TMEP"),
        lambda: SCRAPE.value("source_up", sourse="nvml"),
        lambda: SCRAPE.by("source_up", "sourse"),
    ],
)
def test_a_misspelt_metric_or_label_is_an_error(ask):
    with pytest.raises(LookupError):
        ask()
