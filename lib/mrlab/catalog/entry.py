"""One entry of a catalog, checked field by field."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

from mrlab.catalog.origins import Download, Generated, OwnPath
from mrlab.errors import MrlabError, unknown
from mrlab.written import Written

KINDS = ("text", "graph")
# These may name a file, which is then found from the catalog, like `path`.
FILE_OPTIONS = {"stop_words", "users", "personalize", "start"}
ORIGINS: dict[str, type[OwnPath | Generated | Download]] = {"path": OwnPath, "generator": Generated, "url": Download}


@dataclass(frozen=True)
class Entry:
    name: str
    kind: str
    description: str
    options: Mapping[str, Any]
    """Job options that the data calls for, as text. A job takes those that it has, unless the caller gives them."""
    origin: OwnPath | Generated | Download
    folder: Path
    """Of the catalog that has this entry."""
    project: Path | None

    def fetch(self) -> Path:
        """The data's file or folder, generated or downloaded first if it is missing or its entry has changed."""
        from mrlab.catalog import shelf

        try:
            if isinstance(self.origin, OwnPath):
                return self.origin.find(self.folder)
            return shelf.obtain(self.name, self.origin, self.project)
        except MrlabError as error:
            raise MrlabError(f"data set {self.name}: {error}") from None

    def status(self) -> str:
        """`ready`, `missing`, `to generate` or `to download`."""
        from mrlab.catalog import shelf

        if isinstance(self.origin, OwnPath):
            return "ready" if self.origin.exists(self.folder) else "missing"
        if shelf.find(self.name, self.origin, self.project):
            return "ready"
        return "to generate" if isinstance(self.origin, Generated) else "to download"


def parse_entry(name: str, declared: Written, project: Path | None) -> Entry:
    written, folder = declared.plain(), Path(declared.file).parent
    with declared.blamed():
        origin = _origin(written)
        if written.get("kind") not in KINDS:
            raise MrlabError("the entry must say what it holds; write `kind: text` or `kind: graph`")
        options = _options(written.get("options") or {}, folder)
    description = " ".join(str(written.get("description") or "").split())
    return Entry(name, written["kind"], description, options, origin, folder, project)


def _origin(written: Any) -> OwnPath | Generated | Download:
    named = [key for key in ORIGINS if key in written] if isinstance(written, dict) else []
    if len(named) != 1:
        raise MrlabError(f"the entry must say where its data comes from; give exactly one of {', '.join(ORIGINS)}")
    return ORIGINS[named[0]].parse(written)


def _options(written: Any, folder: Path) -> dict[str, Any]:
    if not isinstance(written, dict):
        raise MrlabError("options must be names with values; write them as `options: {ngrams: 2}`")
    if not written:
        return {}
    from mrlab.options import JOB_OPTIONS, RunOptions

    # Where to run and what to write are the caller's choice, not the data's.
    run_options = {"summary", *(field.name for field in fields(RunOptions))} - {"encoding"}
    known = {field.name for options in JOB_OPTIONS.values() for field in fields(options)} - run_options
    options = {name.replace("-", "_"): value for name, value in written.items()}
    for name in options.keys() - known:
        raise unknown("option", name, known)
    for name in options.keys() & FILE_OPTIONS:
        if isinstance(options[name], str) and os.path.isfile(file := folder / options[name]):  # noqa: PTH113
            options[name] = str(file)
    return options
