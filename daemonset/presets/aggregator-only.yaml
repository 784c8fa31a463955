# No DaemonSet and no privilege. Use is measured by the dcgm-exporter, npu-exporter or AMD exporter
# that the cluster already runs: see docs/guides/other-exporters.md.
exporter:
  enabled: false
