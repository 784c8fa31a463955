"""NVML, read in a supervised worker process."""
