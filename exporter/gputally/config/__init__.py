"""The configuration file, and the reading of any file that users write."""
