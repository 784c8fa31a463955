"""Our image, laid out as the Containerfile does. With no base to pull, it has this Python."""

import json
import re
import subprocess
import sys
import sysconfig
from pathlib import Path

from gputally import __version__
from tests.lab.lab import CTR, HERE
from tests.support import packaging
from tests.support.chart import DAEMONSET

_PREFIX = "/opt/gputally"
_UNUSED = ("site-packages", "test", "config-*", "idlelib", "*.opt-?.pyc")


def load(lab):
    directory = lab.directory / "gputally-image"
    wheel = packaging.build_wheel(directory / "wheel")
    program = packaging.install(wheel, directory / _PREFIX[1:], compiled=True)
    program.write_text(program.read_text().replace(str(directory), ""))
    python, library = Path(sys.executable).resolve(), Path(sysconfig.get_path("stdlib"))
    extensions = [*(library / "lib-dynload").iterdir(), *(directory / "opt").rglob("*.so")]
    shared = [path for path in _needed_by(python, *extensions) if str(directory) not in path]
    layer = directory / "layer.tar"
    _run("tar", "-C", directory, "-cf", layer, "opt")
    _run(
        "tar",
        "-rhf",
        layer,
        *(f"--exclude={pattern}" for pattern in _UNUSED),
        library,
        python,
        *shared,
    )
    _run(
        "bash", HERE / "cluster/image.sh", directory, f"localhost/gputally:{__version__}", _config()
    )
    lab.run("node", *CTR, "images", "import", "/run/lab/gputally-image/image.tar")


def _run(*command, check=True):
    return subprocess.run(command, check=check, capture_output=True, text=True).stdout


def _needed_by(*binaries):
    return sorted(set(re.findall(r"(/\S+) \(0x", _run("ldd", *binaries, check=False))))


def _config():
    lines = (DAEMONSET / "Containerfile").read_text().splitlines()
    last = dict(line.split(" ", 1) for line in lines if line[:1].isupper())
    return json.dumps(
        {
            "Entrypoint": json.loads(last["ENTRYPOINT"]),
            "User": last["USER"],
            "Env": [last["ENV"].replace("$PATH", "/usr/bin")],
        }
    )
