"""The NVML worker's entry point: `[FIXTURE NODE EPOCH | --driver-dir DIR] [--record JOURNAL]`.

With no arguments, pynvml loads libnvidia-ml.so.1 itself.
"""

import sys
from pathlib import Path

from gputally.cli.memory import use_one_heap
from gputally.node.nvml import loading, worker


def _load_library() -> None:
    arguments, journal = sys.argv[1:], None
    if arguments[-2:-1] == ["--record"]:
        arguments, journal = arguments[:-2], Path(arguments[-1])
    if arguments[:1] == ["--driver-dir"]:
        loading.load_from(Path(arguments[1]))
    elif arguments:
        from gputally.sim.nvml.library import install
        from gputally.sim.script import Script

        fixture, node, epoch = arguments
        install(Script(Path(fixture), float(epoch)), node)
    if journal:
        from gputally.sim.nvml_recording import recorder

        recorder.install(journal)


if __name__ == "__main__":
    use_one_heap()
    worker.run(_load_library)
