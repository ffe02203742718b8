"""Data sets by name: those that ship with mrlab, and those that a project's catalog adds or overrides.

Every job asks here whether its input is a name, so looking up imports no numeric library.
"""

import re
from pathlib import Path
from typing import Any

from mrlab.catalog.entry import Entry, parse_entry
from mrlab.errors import at, unknown
from mrlab.project import CATALOG, find_root, template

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
    return parse_entry(name, *declared, root) if declared else None


def names(start: str | Path | None = None) -> list[str]:
    """Every name, in the catalogs' order."""
    return list(_declarations(find_root(start)))


def entries(start: str | Path | None = None) -> list[Entry]:
    """Every entry, in the catalogs' order."""
    root = find_root(start)
    return [parse_entry(name, *declared, root) for name, declared in _declarations(root).items()]


def get(name: str, start: str | Path | None = None) -> Path:
    """The path of a data set, which is generated or downloaded first if need be."""
    entry = lookup(name, start)
    if entry is None:
        raise unknown("data set", name, names(start))
    return entry.fetch()


def _declarations(root: Path | None) -> dict[str, tuple[Any, Path]]:
    """Each name's fields as written, and the file that has them."""
    files = [template(CATALOG), *([root / CATALOG] if root else [])]
    return {name: (fields, file) for file in dict.fromkeys(files) for name, fields in _read(file).items()}


def _read(file: Path) -> dict[str, Any]:
    import yaml

    try:
        # Every value stays text until its field gives it a type: YAML's own guess reads 010 as 8 and NO as false.
        content = yaml.load(file.read_bytes(), getattr(yaml, "CBaseLoader", yaml.BaseLoader)) or {}
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else None
        raise at(str(file), line, f"{error.problem}; mend the YAML") from None
    except (yaml.YAMLError, OSError) as error:
        raise at(str(file), None, f"{str(error).splitlines()[0]}; make it a readable UTF-8 file") from None
    laid_out = isinstance(content, dict) and content.keys() <= {"version", "datasets"}
    declared = content.get("datasets") or {} if laid_out else None
    if not isinstance(declared, dict):
        raise at(str(file), None, "a catalog has only `version` and `datasets`; indent each name under `datasets:`")
    if content.get("version", FORMAT_VERSION) != FORMAT_VERSION:
        raise at(str(file), None, f"this mrlab reads catalogs of version {FORMAT_VERSION}; upgrade it")
    for name in declared:
        if not NAME.fullmatch(name):
            raise at(str(file), None, f"{name!r} cannot be a name; use letters, digits, - and _")
    return declared
