"""Tells paths, the catalog's names and data in memory apart. It imports no numeric library."""

import os
from pathlib import Path
from typing import Any

from mrlab import catalog
from mrlab.errors import MrlabError
from mrlab.formats.sources import Found, find_files


def resolve(source: Any) -> tuple[list[str], dict[str, Any]]:
    """The paths that a source stands for, and the options that its catalog entries turn on. Data has no paths."""
    names = list(source) if isinstance(source, list | tuple) else [source]
    if not all(isinstance(name, str | os.PathLike) for name in names):
        return [], {}
    if not names:
        raise MrlabError("the list of inputs is empty; give a file, folder, glob or dataset")
    paths = []
    options: dict[str, Any] = {}
    for name in names:
        entry = catalog.lookup(name) if isinstance(name, str) else None
        path = entry.fetch() if entry and not Path(name).exists() else name
        if entry and path is name:
            raise MrlabError(f"{name} is both a dataset and a path; write ./{name} for the path, or rename it")
        paths.append(os.fspath(path))
        options |= entry.options if entry else {}
    return paths, options


def locate(source: Any) -> Found:
    """The files of a source that must be named, not passed."""
    paths, _ = resolve(source)
    if not paths:
        raise MrlabError(f"a {type(source).__name__} names no files; give a file, folder, glob or dataset")
    return find_files(paths)
