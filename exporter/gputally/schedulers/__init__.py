"""Turns API objects into a Cluster. Each scheduler has a folder, which follows interface.py."""
