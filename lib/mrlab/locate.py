"""Tells paths, the catalog's names and data in memory apart. It imports no numeric library."""

import glob
import os
import re
from pathlib import Path
from typing import Any

from mrlab import catalog
from mrlab.errors import MrlabError, excerpt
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
    if isinstance(source, list | tuple) and _are_texts(paths):
        problem = f"{excerpt(paths[0])}: no such file, folder or dataset"
        raise MrlabError(f"{problem}; check the path or, to give texts in Python, pass a dict or Series, not a list")
    return paths, options


def _are_texts(names: list[str]) -> bool:
    """Whether a list starts with words that neither are nor look like a file."""
    first = names[0]
    if re.fullmatch(r"[-~]|[^\s/]*/.*|.*\.[a-z]\w{0,6}", first) or (len(names) == 1 and " " not in first):
        return False
    return not (os.path.lexists(first) or glob.glob(first))  # noqa: PTH207 (as the reader expands it)


def locate(source: Any) -> Found:
    """The files of a source that must be named, not passed."""
    paths, _ = resolve(source)
    if not paths:
        raise MrlabError(f"a {type(source).__name__} names no files; give a file, folder, glob or dataset")
    return find_files(paths)
