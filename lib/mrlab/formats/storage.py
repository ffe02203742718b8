"""One face for the local disk and HDFS. A location is a local path or an `hdfs://` URL."""

import io
import os
import shutil
import stat
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, NamedTuple, Protocol

from mrlab.errors import MrlabError
from mrlab.scratch import EARLIER, is_abandoned, own_prefix, whole_file, writing

MARKER = "_MRLAB"  # in every folder that mrlab wrote; Hadoop skips names that start with an underscore


class InputFile(NamedTuple):
    name: str  # as documents and messages name it
    location: str
    size: int
    modified: int = 0  # nanoseconds
    offset: int = 0  # where its bytes start, if it was packed into a larger file
    format: str = ""  # an extension, where the name does not give it


class Entry(NamedTuple):
    location: str
    is_folder: bool
    size: int
    modified: int  # nanoseconds


class FileSystem(Protocol):
    def stat(self, location: str) -> Entry | None:
        """None if there is nothing there."""

    def entries(self, folder: str) -> list[Entry]:
        """What is directly inside a folder, in any order."""

    def open(self, location: str) -> BinaryIO:
        """A buffered, seekable reader."""

    def create(self, location: str) -> AbstractContextManager[BinaryIO]:
        """A writer. The file appears whole or not at all, replaces an earlier one, and gets its parent folders."""

    def rename(self, source: str, target: str) -> None:
        """Move a file or folder to a name that is free."""

    def remove(self, location: str) -> None:
        """Remove a file or a whole folder, if it is there."""


class Disk:
    def stat(self, location: str) -> Entry | None:
        try:
            found = os.stat(location)  # noqa: PTH116 (a Path per file slows the listing of a large folder)
        except PermissionError as error:
            raise MrlabError(f"{location}: {error.strerror}; check its permissions") from error
        except (OSError, ValueError):
            return None
        return Entry(location, stat.S_ISDIR(found.st_mode), found.st_size, found.st_mtime_ns)

    def entries(self, folder: str) -> list[Entry]:
        try:
            with os.scandir(folder) as found:
                # Named pipes and sockets are passed over: opening one would hang.
                paths = [item.path for item in found if item.is_file() or item.is_dir()]
        except OSError as error:
            raise MrlabError(f"{folder}: {error.strerror}; check its permissions") from error
        return [entry for path in paths if (entry := self.stat(path))]

    def open(self, location: str) -> BinaryIO:
        return open(location, "rb", io.DEFAULT_BUFFER_SIZE)  # noqa: PTH123 (a given size saves a system call)

    def create(self, location: str) -> AbstractContextManager[BinaryIO]:
        return whole_file(location)

    def rename(self, source: str, target: str) -> None:
        with writing(target):
            Path(source).rename(target)

    def remove(self, location: str) -> None:
        path = Path(location)
        shutil.rmtree(path) if path.is_dir() and not path.is_symlink() else path.unlink(missing_ok=True)


DISK = Disk()


def is_hdfs(location: object) -> bool:
    return isinstance(location, str) and location.startswith("hdfs://")


def filesystem(location: str) -> FileSystem:
    if not is_hdfs(location):
        return DISK
    from mrlab.formats.hdfs import connect

    return connect(location)


def base_name(location: str) -> str:
    return location.replace(os.sep, "/").rstrip("/").rpartition("/")[2]


def check_replaceable(folder: str) -> None:
    """Refuse a location that holds anything but an empty folder or one that mrlab wrote."""
    files = filesystem(folder)
    found = files.stat(folder)
    if found and (not found.is_folder or (files.entries(folder) and not files.stat(f"{folder}/{MARKER}"))):
        raise MrlabError(f"{folder}: it exists and mrlab did not write it; choose another name, or remove it")


def _clear_leftovers(parent: str, name: str) -> None:
    """Remove what killed runs left in a folder, and put `name` back if one of them had only just moved it aside."""
    files = filesystem(parent)
    for entry in files.entries(parent) if files.stat(parent) else ():
        if not is_abandoned(left := base_name(entry.location)):
            continue
        is_ours = left.partition("_")[2] == name + EARLIER
        if is_ours and not files.stat(parent + name):
            files.rename(entry.location, parent + name)
        elif is_ours or not left.endswith(EARLIER):
            with suppress(OSError, MrlabError):  # another run may be at it too
                files.remove(entry.location)


@contextmanager
def whole_folder(location: str) -> Iterator[str]:
    """Give a hidden folder to fill, which takes the name `location` when it is complete."""
    location = location.rstrip("/")
    files, name = filesystem(location), base_name(location)
    parent = location.removesuffix(name) or "./"
    _clear_leftovers(parent, name)
    check_replaceable(location)
    partial = f"{parent}.{own_prefix()}{os.urandom(6).hex()}"
    earlier = f"{partial}_{name}{EARLIER}"
    try:
        yield partial
        for mark in (MARKER, "_SUCCESS"):
            with files.create(f"{partial}/{mark}"):
                pass
        check_replaceable(location)
        if files.stat(location):
            files.rename(location, earlier)
        try:
            files.rename(partial, location)
        except BaseException:
            if files.stat(earlier) and not files.stat(location):
                files.rename(earlier, location)
            raise
        files.remove(earlier)
    finally:
        files.remove(partial)
