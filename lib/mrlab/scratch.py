"""Temporary files that outlive neither their run nor, after a kill, the next one."""

import os
import platform
import re
import shutil
import tempfile
import weakref
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache, cached_property
from pathlib import Path
from typing import BinaryIO

import psutil

from mrlab.errors import MrlabError

EARLIER = ".earlier"  # ends the name of a folder that has stepped aside for a new one, and may be the only copy


@cache
def _prefix() -> str:
    """Names the space in which process ids mean something: this host, or this container on it."""
    namespace = Path("/proc/self/ns/pid")
    identity = f"{platform.node()} {namespace.stat().st_ino if namespace.exists() else ''}"
    return f"mrlab-{zlib.crc32(identity.encode()):08x}-"


def own_prefix() -> str:
    """Starts the name of each temporary file, so that a later run can tell whether its owner is gone."""
    return f"{_prefix()}{os.getpid()}-"


def is_abandoned(name: str) -> bool:
    owner = re.match(rf"\.?{_prefix()}([0-9]{{1,9}})-", name)
    return bool(owner and not psutil.pid_exists(int(owner[1])))


def _sweep(folder: Path) -> None:
    for path in folder.glob(f"*{_prefix()}*"):
        if is_abandoned(path.name) and not path.name.endswith(EARLIER):
            with suppress(OSError):
                shutil.rmtree(path) if path.is_dir() else path.unlink()


class Scratch:
    """A private folder, made on first use and removed by `close` or with this object."""

    def __init__(self) -> None:
        _sweep(Path(tempfile.gettempdir()))

    @cached_property
    def path(self) -> Path:
        with writing(tempfile.gettempdir()):
            folder = tempfile.mkdtemp(prefix=own_prefix())
        self._remove = weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)
        return Path(folder)

    def close(self) -> None:
        if self.__dict__.pop("path", None):
            self._remove()

    def __enter__(self) -> "Scratch":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


_process_scratch = cache(Scratch)


def process_folder() -> Path:
    """A private folder that lasts as long as this process."""
    return _process_scratch().path


@contextmanager
def writing(place: str | Path) -> Iterator[None]:
    """Turn a full disk or a missing permission into one line."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise MrlabError(
            f"{place}: cannot write ({error.strerror or error}); free some space or choose another place "
            "(TMPDIR sets the place of scratch files)"
        ) from error


@contextmanager
def whole_file(path: str | Path) -> Iterator[BinaryIO]:
    """Write a file that appears whole or not at all. An earlier one stays as it was until then."""
    with writing(path):
        if Path(path).exists() and not Path(path).is_file():  # a pipe or device, which a rename would destroy
            with Path(path).open("wb") as device:
                yield device
            return
        target = Path(path).resolve()
        target.parent.mkdir(parents=True, exist_ok=True)
        _sweep(target.parent)
        partial = target.with_name(f".{own_prefix()}{os.urandom(6).hex()}")
        try:
            with partial.open("xb") as file:
                if target.exists():
                    shutil.copymode(target, partial)
                yield file
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)
