"""GPU monitoring for Kubernetes. Every module here is internal: there is no Python API."""

__version__ = "0.1.0"
