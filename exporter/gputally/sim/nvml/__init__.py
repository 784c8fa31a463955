"""A stand-in for libnvidia-ml.so.1, called by the real pynvml with its real structs."""
