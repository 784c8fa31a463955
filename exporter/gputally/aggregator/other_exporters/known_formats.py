"""The list of the exporters that the aggregator can read besides its own."""

from gputally.aggregator.other_exporters.exporter_format import ExporterFormat
from gputally.aggregator.other_exporters.formats import amd, dcgm, npu

FORMATS: tuple[ExporterFormat, ...] = (
    dcgm.FORMAT,
    npu.FORMAT,
    amd.FORMAT,
)
