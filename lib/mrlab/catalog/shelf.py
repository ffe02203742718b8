"""Keeps generated and downloaded data: whole or absent, made once by concurrent runs, never over a user's files.

Beside the data, `.made/NAME.json` records the recipe that it was made from, and each file's size and digest.
"""

import hashlib
import json
import os
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mrlab.catalog.origins import Download, Generated
from mrlab.errors import MrlabError
from mrlab.machine import cache_folder
from mrlab.project import CATALOG

RECORD_VERSION = 1
LITTER = {".DS_Store", ".ipynb_checkpoints", "Thumbs.db"}


def find(name: str, origin: Generated | Download, project: Path | None) -> Path | None:
    """The data, if it is there and up to date."""
    return next((place.data for place in _places(name, origin, project) if place.is_current()), None)


def obtain(name: str, origin: Generated | Download, project: Path | None) -> Path:
    """The data, made first if need be."""
    if found := find(name, origin, project):
        return found
    from filelock import FileLock

    place = _places(name, origin, project)[0]
    try:
        place.record.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(place.record.with_suffix(".lock")):
            if not place.is_current():
                place.fill(origin)
    except OSError as error:
        raise MrlabError(f"cannot write {place.data}: {error.strerror or error}; check that folder's disk") from None
    return place.data


@dataclass(frozen=True)
class Place:
    data: Path
    record: Path
    recipe: str

    def is_current(self) -> bool:
        record = self._read_record()
        try:
            sizes = {name: path.stat().st_size for name, path in _files(self.data).items()}
        except OSError:  # another run is replacing it
            return False
        return record.get("recipe") == self.recipe and record.get("sizes") == sizes

    def fill(self, origin: Generated | Download) -> None:
        """Make the data aside, then rename it into place. The caller holds the lock."""
        if self.record.exists():
            self._protect_users_files({})  # before a long download, where that can be known already
        staging = self.record.with_suffix(".partial")
        shutil.rmtree(staging, ignore_errors=True)  # what a killed run left
        staging.mkdir()
        try:
            made = staging / self.data.name
            origin.make(made)
            record = self._describe(made)
            self._protect_users_files(record["digests"])
            (staging / "new.record.json").write_text(json.dumps(record), encoding="utf-8")
            if self.data.is_dir():
                self.data.rename(staging / ".replaced")
            made.replace(self.data)
            (staging / "new.record.json").replace(self.record)
        finally:
            shutil.rmtree(staging, ignore_errors=True)

    def _describe(self, made: Path) -> dict[str, Any]:
        files = _files(made)
        sizes = {name: path.stat().st_size for name, path in files.items()}
        if not any(sizes.values()):
            raise MrlabError("it came out empty; check its entry in the catalog")
        digests = {name: sha256(path) for name, path in files.items()}
        return {"version": RECORD_VERSION, "recipe": self.recipe, "sizes": sizes, "digests": digests}

    def _protect_users_files(self, new: dict[str, str]) -> None:
        old = self._read_record().get("digests", {})
        for name, path in _files(self.data).items():
            if sha256(path) not in (old.get(name), new.get(name)):
                raise MrlabError(f"{path} is not as mrlab made it, and is left alone; move or delete it")

    def _read_record(self) -> dict[str, Any]:
        try:
            return json.loads(self.record.read_bytes())
        except (OSError, ValueError):
            return {}


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _places(name: str, origin: Generated | Download, project: Path | None) -> list[Place]:
    """Where the data may be found. It is made in the first."""
    recipe = hashlib.sha256(json.dumps(origin.recipe(), sort_keys=True).encode()).hexdigest()[:16]

    def place(folder: Path) -> Place:
        return Place(folder / (name + origin.suffix), folder / ".made" / f"{name}.json", recipe)

    own = [place(project / CATALOG.parent)] if project else []
    if own and os.access(own[0].data.parent, os.W_OK):
        return own
    # Projects share the cache, and may mean different things by one name.
    return [place(cache_folder() / "datasets" / recipe), *own]


def _files(data: Path) -> dict[str, Path]:
    """The files of a data set, less what file browsers and Jupyter leave when they show it."""
    if not data.is_dir():
        return {data.name: data} if data.exists() else {}
    names = (path.relative_to(data) for path in data.rglob("*") if path.is_file())
    return {name.as_posix(): data / name for name in names if LITTER.isdisjoint(name.parts)}
