"""The records of jobs, admissions and faults, from a Prometheus API."""
