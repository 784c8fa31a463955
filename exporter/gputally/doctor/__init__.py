"""The checks behind `gputally doctor`, which say what is wrong with a setup and how to fix it."""
