"""The NVML worker's entry point. With no arguments it loads the real library."""

import sys

from gputally.node.nvml import worker


def _load_library() -> None:
    if len(sys.argv) == 1:
        return  # pynvml loads libnvidia-ml.so.1 itself
    from pathlib import Path

    from gputally.sim.nvml.library import install
    from gputally.sim.script import Script

    fixture, node, epoch = sys.argv[1:]
    install(Script(Path(fixture), float(epoch)), node)


if __name__ == "__main__":
    worker.run(_load_library)
