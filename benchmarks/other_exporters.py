"""The aggregator's cycle when every node is measured through dcgm-exporter."""

from benchmarks.aggregator import cpu_per_cycle, running
from benchmarks.figures import Figure, print_table
from benchmarks.processes import peak_mib

NODES = 500


def main():
    with running(NODES, on_dcgm_exporter=True) as aggregator:
        [first] = aggregator.metric("cycle_duration_seconds")
        cpu = cpu_per_cycle(aggregator)
        assert sum(aggregator.metric("node_other_exporter_info")) == NODES
        assert round(sum(aggregator.metric("pool_gpus")), 3) == 8 * NODES
        assert sum(aggregator.metric("namespace_busy_gpus")) > NODES
        figures = [
            Figure("CPU for a cycle", f"{cpu:.2f} s"),
            Figure("The first cycle, which parses every label", f"{first:.1f} s"),
            Figure("Peak memory, from the start", f"{peak_mib(aggregator.pid):.0f} MiB"),
        ]
    print_table(f"Aggregator, {NODES} nodes on dcgm-exporter", figures)
