"""The configuration file, read again whenever it changes."""

import logging
from collections.abc import Callable
from pathlib import Path

import msgspec

from gputally.config.files import load_versioned, located, stamp
from gputally.config.settings import CONFIG_VERSION, Config
from gputally.model.errors import UserError
from gputally.model.sources import Source

log = logging.getLogger(__name__)

# A check returns what is wrong with a configuration for this cluster, or an empty string.
Check = Callable[[Config], str]


class ConfigFile:
    def __init__(self, path: Path | None, default: Config | None = None) -> None:
        self._path = path
        self._stamp = stamp(path) if path else None
        self.config = load_versioned(path, Config, CONFIG_VERSION) if path else default or Config()
        self._reload_error = ""

    def refresh(self, check: Check = lambda _: "") -> tuple[Source, ...]:
        """Loads the file again if it has changed and is valid, and returns its status."""
        if self._path is None:
            return ()
        if (current := stamp(self._path)) != self._stamp or self._reload_error:
            self._stamp = current
            try:
                changed = load_versioned(self._path, Config, CONFIG_VERSION)
                self.require(changed, check)
                self.config, self._reload_error = changed, ""
                log.info("read %s again", self._path)
            except UserError as error:
                self._reload_error = f"{error}. The last good configuration stays in use"
        problem = self._reload_error or self._with_file_and_line(check(self.config))
        return (Source("config", not problem, problem),)

    def require(self, config: Config, check: Check) -> None:
        if problem := self._with_file_and_line(check(config)):
            raise UserError(problem)

    def _with_file_and_line(self, problem: str) -> str:
        return located(self._path, problem) if problem and self._path else problem


def json_schema() -> str:
    schema = msgspec.json.schema(Config)
    schema["$defs"]["Config"]["required"] = ["version"]
    schema["$defs"]["Config"]["properties"]["version"] = {"const": CONFIG_VERSION}
    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    text = msgspec.json.format(msgspec.json.encode(dialect | schema)).decode()
    # Outside Python, `$` and not `\Z` marks the end of the text.
    return text.replace(r"\\Z", "$") + "\n"
