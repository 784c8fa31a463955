"""A stand-in for nvidia-smi, for one H100 whose processes the stand-in libcuda has recorded."""

import os
import sys
from pathlib import Path

UUID = "GPU-5ade0000-0000-4000-8000-000000000000"
CONTEXT_MIB = 520
WATTS = 200


def processes(directory):
    """Returns each process's ID, its memory in MiB and its percent of use."""
    recorded = ((path.name, *path.read_text().split()) for path in sorted(directory.iterdir()))
    return [(int(pid), int(mib) + CONTEXT_MIB, int(percent)) for pid, mib, percent in recorded]


def query(running):
    listed = "".join(
        f"        Process ID : {pid}\n            Used GPU Memory : {mib} MiB\n"
        for pid, mib, _ in running
    )
    return f"""
Driver Version : 590.48.01
GPU 00000000:10:00.0
    Product Name : NVIDIA H100 80GB HBM3
    GPU UUID : {UUID}
    GPU Recovery Action : None
    FB Memory Usage
        Total : 81559 MiB
        Used : {sum(mib for _, mib, _ in running)} MiB
    Compute Mode : Default
    Utilization
        GPU : {sum(percent for _, _, percent in running)} %
    GPU Power Readings
        Average Power Draw : {WATTS}.00 W
    Processes
{listed}"""


def answer(arguments, running):
    links = range(18)
    match arguments:
        case ["-L"]:
            return f"GPU 0: NVIDIA H100 80GB HBM3 (UUID: {UUID})"
        case ["-q", "-i", "0"]:
            return query(running)
        case ["nvlink", "-s", "-i", "0"]:
            return "\n".join(f"\t Link {link}: 26.562 GB/s" for link in links)
        case ["nvlink", "-e", "-i", "0"]:
            return "\n".join(f"\t Link {link}: CRC Errors: {link % 2}" for link in links)
        case ["nvlink", "-gt", "d", "-i", "0"]:
            return "\n".join(f"\t Link {link}: Data Tx: N/A" for link in links)
        case ["pmon", "-i", "0", "-c", _]:
            rows = (f"    0 {pid} C {percent} 0 - - python" for pid, _, percent in running)
            return "\n".join(["# gpu pid type sm mem enc dec command", *rows])
        case ["dmon", "-i", "0", "-c", _, "--gpm-metrics", _]:
            busy = sum(percent for _, _, percent in running)
            return f"# gpu pwr gract\n# Idx W GPM:%\n    0 {WATTS} -\n    0 {WATTS} {busy}"
    sys.exit("Invalid combination of input arguments.")


if __name__ == "__main__":
    print(answer(sys.argv[1:], processes(Path(os.environ["STAND_IN_CARD"]))))
