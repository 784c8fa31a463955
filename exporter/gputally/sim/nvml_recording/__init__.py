"""Records the calls into NVML's shared library, and plays them back in its place."""
