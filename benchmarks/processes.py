"""What a running process costs, from /proc."""

import os
import re
import time
from pathlib import Path

AS_PROMETHEUS = {"Accept": "application/openmetrics-text;version=1.0.0", "Accept-Encoding": "gzip"}


def cpu_seconds(pid):
    """Counts all its threads, ended ones too. This is the clock of clock_getcpuclockid(3)."""
    return time.clock_gettime(~pid << 3 | 2)


def _mib(path, key):
    return int(re.search(rf"^{key}:\s+(\d+) kB", Path(path).read_text(), re.MULTILINE)[1]) / 1024


def peak_mib(pid):
    return _mib(f"/proc/{pid}/status", "VmHWM")


def pss_mib(pid):
    return _mib(f"/proc/{pid}/smaps_rollup", "Pss")


def unshared_mib(pids):
    """Returns their resident memory if no other program had their libraries, as in a container."""
    of_files = {}
    for pid in pids:
        text = Path(f"/proc/{pid}/smaps").read_text()
        for mapping in re.split(r"\n(?=[0-9a-f]+-[0-9a-f]+ )", text):
            offset_and_file = tuple(mapping.split(maxsplit=5)[2:5])
            sizes = dict(re.findall(r"^(Rss|Anonymous): +(\d+) kB", mapping, re.MULTILINE))
            mib = (int(sizes["Rss"]) - int(sizes["Anonymous"])) / 1024
            of_files[offset_and_file] = max(mib, of_files.get(offset_and_file, 0))
    return sum(map(anonymous_mib, pids)) + sum(of_files.values())


def percentile(values, part):
    return sorted(values)[min(len(values) - 1, int(part * len(values)))]


def anonymous_mib(pid):
    """Returns what it has allocated. Unlike PSS, this does not move when another process starts."""
    return _mib(f"/proc/{pid}/status", "RssAnon")


def threads(pid):
    return len(list(Path(f"/proc/{pid}/task").iterdir()))


def descriptors(pid):
    return len(list(Path(f"/proc/{pid}/fd").iterdir()))


def connections_to(port, pid):
    opened = {os.path.realpath(link) for link in Path(f"/proc/{pid}/fd").iterdir()}
    rows = (line.split() for line in Path(f"/proc/{pid}/net/tcp").read_text().splitlines())
    inodes = {row[9] for row in rows if row[2].endswith(f":{port:04X}")}
    return sum(f"/proc/{pid}/fd/socket:[{inode}]" in opened for inode in inodes)
