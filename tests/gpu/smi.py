"""Reads the text that nvidia-smi prints. It shares no code with the exporter.

`nvidia-smi -q` is used, and not `--query-gpu`, which refuses a whole query for one unknown name.
"""

import re
from dataclasses import dataclass, field

UNITS = {
    "": 1,
    "x": 1,
    "C": 1,
    "W": 1,
    "%": 0.01,
    "us": 1e-6,
    "MHz": 1e6,
    "MiB": 2**20,
    "KiB": 2**10,
    "GB/s": 1e9,
}
FLAGS = {"Yes": 1, "No": 0, "Active": 1, "Not Active": 0}
_NOT_GIVEN = re.compile(r"\[?(N/A|Not Supported|Unknown Error|Insufficient Permissions|$)")


@dataclass
class SmiSection:
    """One line of `nvidia-smi -q`, with the lines that are indented under it."""

    name: str
    value: str = ""
    children: list["SmiSection"] = field(default_factory=list)

    def all(self, name):
        return [child for child in self.children if child.name.lower() == name.lower()]

    def text(self, path):
        """Returns the value at a path such as `Clocks/SM`, or None if nvidia-smi gives none."""
        name, _, rest = path.partition("/")
        for child in self.all(name):
            if rest:
                return child.text(rest)
            return None if _NOT_GIVEN.match(child.value) else child.value
        return None

    def number(self, path):
        return number(self.text(path))


def number(text):
    """Parses a figure such as `1980 MHz`, `16x`, `P0` or `Yes` to base units, or else None."""
    if text in FLAGS:
        return FLAGS[text]
    match = re.fullmatch(r"P?(-?\d+(?:\.\d+)?) ?(\S*)", text or "")
    return float(match[1]) * UNITS[match[2]] if match and match[2] in UNITS else None


def parse_query(text):
    root = SmiSection("")
    open_sections = [(-1, root)]
    for line in filter(str.strip, text.splitlines()):
        depth = len(line) - len(line.lstrip())
        name, _, value = f"{line} ".partition(" : ")
        while open_sections[-1][0] >= depth:
            open_sections.pop()
        section = SmiSection(name.strip(), value.strip())
        open_sections[-1][1].children.append(section)
        open_sections.append((depth, section))
    return root


def cards(root):
    return [section for section in root.children if section.text("GPU UUID")]


def processes(card):
    """Returns each listed process's ID and memory. An ID can be listed more than once."""
    listed = [entry for section in card.all("Processes") for entry in section.all("Process ID")]
    return [
        (int(entry.value), entry.number("Used GPU Memory"))
        for entry in listed
        if entry.value.isdigit()
    ]


def mig_memory(card):
    """Returns the memory section of each GPU instance, by the instance's ID."""
    return {
        device.text("GPU Instance ID"): section
        for device in card.all("MIG Device")
        for section in device.all("Shared FB Memory Usage") + device.all("FB Memory Usage")
    }


def parse_listing(text):
    """Reads each card's index, UUID and MIG devices' UUIDs from `nvidia-smi -L`."""
    listed = []
    for line in text.splitlines():
        if card := re.match(r"GPU (\d+):.*\(UUID: (\S+)\)", line):
            listed.append((int(card[1]), card[2], []))
        elif listed and (device := re.match(r"\s+MIG .*\(UUID: (\S+)\)", line)):
            listed[-1][2].append(device[1])
    return listed


def parse_monitor(text):
    """Reads `pmon` or `dmon` by column name, since the columns vary with the driver."""
    lines = text.splitlines()
    header = next((line for line in lines if re.match(r"#\s*gpu\s", line)), "#")
    names = header[1:].split()
    rows = (line.split() for line in lines if re.match(r"\s*\d+\s", line))
    return [dict(zip(names, row, strict=False)) for row in rows]


def link_speeds(text):
    """Reads each link's speed from `nvlink -s`. It is None for an inactive link."""
    return [number(speed.strip()) for speed in re.findall(r"Link \d+: ([^:\n]+)$", text, re.M)]


def link_total(text, *counters):
    """Sums these counters of `nvlink -e` or `nvlink -gt d` over all links."""
    values = [
        number(value.strip())
        for counter in counters
        for value in re.findall(rf"Link \d+: {counter}: (.*)", text, re.I)
    ]
    return sum(values) if values and None not in values else None
