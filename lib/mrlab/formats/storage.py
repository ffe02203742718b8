"""One face for the local disk and HDFS. A location is a local path or an `hdfs://` URL."""

import io
import os
import shutil
import stat
from contextlib import AbstractContextManager
from pathlib import Path
from typing import BinaryIO, NamedTuple, Protocol

from mrlab.errors import MrlabError
from mrlab.scratch import whole_file, writing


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
