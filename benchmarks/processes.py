"""What a running process costs, from /proc."""

import os
import re
from pathlib import Path


def cpu_seconds(pid):
    """Of all its threads, ended ones too."""
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def _mib(path, key):
    return int(re.search(rf"^{key}:\s+(\d+) kB", Path(path).read_text(), re.MULTILINE)[1]) / 1024


def peak_mib(pid):
    return _mib(f"/proc/{pid}/status", "VmHWM")


def pss_mib(pid):
    return _mib(f"/proc/{pid}/smaps_rollup", "Pss")


def percentile(values, part):
    return sorted(values)[min(len(values) - 1, int(part * len(values)))]
