"""Turns what a node answered into a fixture that names nobody."""
