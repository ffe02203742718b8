"""Keeps a job's output away from its input."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from fnmatch import fnmatch
from pathlib import Path

from mrlab.errors import MrlabError
from mrlab.formats.folders import check_replaceable
from mrlab.formats.storage import InputFile, filesystem, is_hdfs


def _real(location: str) -> str:
    """One spelling for each place."""
    if is_hdfs(location):
        return "hdfs:/" + re.sub("/+", "/", "/" + location.removeprefix("hdfs://").partition("/")[2]).rstrip("/")
    return os.path.normcase(os.path.realpath(Path(location).expanduser())).replace(os.sep, "/").rstrip("/")


def _matches(parts: list[str], pattern: list[str]) -> bool:
    """Whether a glob finds this path, or a folder that holds it."""
    if not pattern or not parts:
        return not pattern
    if pattern[0] == "**":
        return _matches(parts, pattern[1:]) or _matches(parts[1:], pattern)
    return (parts[0] == pattern[0] or fnmatch(parts[0], pattern[0])) and _matches(parts[1:], pattern[1:])


class OutputGuard:
    def __init__(self, inputs: Sequence[str], files: Sequence[InputFile]) -> None:
        self._inputs = {name: _real(name) for name in inputs if name != "-"}
        self._files, self._reads_stdin = files, "-" in inputs

    def check(self, output: str) -> None:
        """Refuse an output that would replace an input, or that the same input would read next time."""
        real = _real(output)
        for name, pattern in self._inputs.items():
            if pattern == real or pattern.startswith(f"{real}/"):
                raise MrlabError(f"{output}: it would overwrite the input {name}; choose another name")
            if _matches(real.split("/"), pattern.split("/")):
                raise MrlabError(f"{output}: the input {name} would read it next time; write it somewhere else")
        if is_hdfs(output):
            return
        if Path(output).is_dir():
            raise MrlabError(f"{output}: it is a folder; give the name of a file")
        if self._reads_stdin and _is_stdin(output):
            raise MrlabError(f"{output}: it would overwrite standard input's file; choose another name")
        found = filesystem(output).stat(output)
        for file in self._files:  # reached through a link
            if found and file.size == found.size and not is_hdfs(file.location) and _is_same(output, file.location):
                raise MrlabError(f"{output}: it would overwrite the input {file.name}; choose another name")

    def check_early(self, output: str, is_folder: bool) -> None:
        """Also what would otherwise show only after the work."""
        self.check(output)
        if is_hdfs(output):
            if is_folder:
                check_replaceable(output)
            return
        nearest = next(folder for folder in Path(output).absolute().parents if folder.exists())
        if not Path(output).exists() and not (nearest.is_dir() and os.access(nearest, os.W_OK)):
            raise MrlabError(f"{output}: cannot write in {nearest}; choose another place")


def _is_stdin(path: str) -> bool:
    with suppress(OSError):
        return Path(path).is_file() and os.path.samestat(Path(path).stat(), os.fstat(0))
    return False


def _is_same(first: str, second: str) -> bool:
    return Path(second).exists() and Path(first).samefile(second)
