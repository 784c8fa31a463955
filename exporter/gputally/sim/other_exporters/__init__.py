"""Simulated exporters of other projects, which write their real formats."""
