"""A file for each exporter. `known_formats.py` lists them."""
