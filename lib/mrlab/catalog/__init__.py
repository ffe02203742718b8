"""Data sets by name: those that ship with mrlab, and those that a project's catalog adds or overrides.

Every job asks here whether its input is a name, so looking up imports no numeric library.
"""

import re
from pathlib import Path

from mrlab.catalog.entry import Entry, parse_entry
from mrlab.errors import unknown
from mrlab.project import CATALOG, find_root, template
from mrlab.written import Written

__all__ = ["Entry", "entries", "get", "lookup", "names"]

FORMAT_VERSION = "1"
# A name becomes a file's name. Without dots and slashes it is also rarely mistaken for a path.
NAME = re.compile(r"\w[\w-]*")


def lookup(name: str, start: str | Path | None = None) -> Entry | None:
    """The entry of that name, as seen from the folder `start` (by default the working folder)."""
    if not NAME.fullmatch(name):
        return None
    root = find_root(start)
    declared = _declarations(root).get(name)
    return parse_entry(name, declared, root) if declared else None


def names(start: str | Path | None = None) -> list[str]:
    """Every name, in the catalogs' order."""
    return list(_declarations(find_root(start)))


def entries(start: str | Path | None = None) -> list[Entry]:
    """Every entry, in the catalogs' order."""
    root = find_root(start)
    return [parse_entry(name, declared, root) for name, declared in _declarations(root).items()]


def get(name: str, start: str | Path | None = None) -> Path:
    """The path of a data set, which is generated or downloaded first if need be."""
    entry = lookup(name, start)
    if entry is None:
        raise unknown("data set", name, names(start))
    return entry.fetch()


def _declarations(root: Path | None) -> dict[str, Written]:
    """Each name's entry as written. The project's come last, and so win."""
    files = [template(CATALOG), *([root / CATALOG] if root else [])]
    return {name: entry for file in dict.fromkeys(files) for name, entry in _read(file).items()}


def _read(file: Path) -> dict[str, Written]:
    content = Written.read(file).mapping()
    version, datasets = content.pop("version", None), content.pop("datasets", None)
    if version and version.text() != FORMAT_VERSION:
        raise version.error(f"this mrlab reads catalogs of version {FORMAT_VERSION}; upgrade it")
    for key, stray in content.items():
        raise stray.error(f"{key!r} is neither `version` nor `datasets`; indent each name under `datasets:`")
    declared = datasets.mapping() if datasets and datasets.node.value else {}
    for name, entry in declared.items():
        if not NAME.fullmatch(name):
            raise entry.error(f"{name!r} cannot be a name; use letters, digits, - and _")
    return declared
