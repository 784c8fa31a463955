"""Sets the wall clock of a server's process, and of no other."""

_HOOK = """
import pathlib, time
real, offset = time.time, pathlib.Path(__file__).with_name("offset")
time.time = lambda: real() + float(offset.read_text())
"""


class SettableClock:
    def __init__(self, folder):
        self._folder = folder / "clock"
        self._folder.mkdir()
        (self._folder / "sitecustomize.py").write_text(_HOOK)
        self.environment = {"PYTHONPATH": str(self._folder)}
        self.set_off_by(0)

    def set_off_by(self, seconds):
        (self._folder / "next").write_text(str(seconds))
        (self._folder / "next").replace(self._folder / "offset")
