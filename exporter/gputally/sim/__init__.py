"""A fake NVML library, kubelet and API server, driven by fixtures."""
