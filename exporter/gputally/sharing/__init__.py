"""Pure: device IDs, sharing annotations and the share rule."""
