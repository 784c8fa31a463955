"""python -m benchmarks [NAME...]: runs them, and prints their tables. All data is simulated."""

import importlib
import os
import platform
import re
import sys
from pathlib import Path

BENCHMARKS = ("exporter", "aggregator", "other_exporters", "plans", "soak", "differential")

if unknown := set(sys.argv[1:]) - set(BENCHMARKS):
    sys.exit(f"there is no benchmark {unknown.pop()}: there are {', '.join(BENCHMARKS)}")
model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
cores = len(os.sched_getaffinity(0))
machine = model[1] if model else platform.machine()
print(f"{machine}, {cores} cores, Python {platform.python_version()}")
print(f"Load before starting: {os.getloadavg()[0]:.1f}")
for name in sys.argv[1:] or BENCHMARKS:
    importlib.import_module(f"benchmarks.{name}").main()
