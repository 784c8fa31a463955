"""These modules read NVIDIA's management library (NVML) from a worker process."""
