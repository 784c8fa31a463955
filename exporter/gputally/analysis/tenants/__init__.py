"""The cluster as a caller sees it who may read only some namespaces."""
