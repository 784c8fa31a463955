"""The exporter: NVML, the kubelet and processes, joined into a NodeReport."""
