"""Reads other projects' exporters, and makes of each scrape the NodeReport that ours gives."""
