"""Tells paths, the catalog's names and data in memory apart. It imports no numeric library."""

import os
import re
from pathlib import Path
from typing import Any

from mrlab import catalog
from mrlab.errors import MrlabError, excerpt
from mrlab.formats.sources import Found, find_files

LIKE_A_PATH = re.compile(r"^-$|^~|[/*?[]|\.[a-z]\w{0,6}$")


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
    if isinstance(source, list | tuple) and (text := _text_among(paths)):
        problem = f"{excerpt(text)}: no such file, folder or dataset"
        raise MrlabError(f"{problem}; check the path or, to give texts in Python, pass a dict or Series, not a list")
    return paths, options


def _text_among(names: list[str]) -> str | None:
    """Words that look like no file or glob, in a list of which nothing is a file."""
    if any(map(os.path.lexists, names)) or (len(names) == 1 and " " not in names[0]):
        return None
    return next((name for name in names if not LIKE_A_PATH.search(name)), None)


def locate(source: Any) -> Found:
    """The files of a source that must be named, not passed."""
    paths, _ = resolve(source)
    if not paths:
        raise MrlabError(f"a {type(source).__name__} names no files; give a file, folder, glob or dataset")
    return find_files(paths)
