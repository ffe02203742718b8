"""Output folders, on disk or in HDFS, which appear whole or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from mrlab.errors import MrlabError
from mrlab.formats.storage import base_name, filesystem
from mrlab.scratch import EARLIER, is_abandoned, own_prefix

MARKER = "_MRLAB"  # in every folder that mrlab wrote; Hadoop skips names that start with an underscore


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
