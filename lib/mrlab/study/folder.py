"""The folder that a study renders into. It holds nothing but the study's own files."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from mrlab.errors import at
from mrlab.study.measurements import Measurement, load_json, save_json

CELL_FILES = (".json", ".html", ".ipynb", ".npy")
LOCK = ".mrlab-lock"


class Folder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.manifest = path / "study.json"
        self.index = path / "index.html"
        self.csv = path / "measurements.csv"
        self.plot = path / "timing.svg"

    def file(self, cell: str, suffix: str) -> Path:
        return self.path / "runs" / f"{cell}{suffix}"

    def measurement(self, cell: str) -> Measurement | None:
        return Measurement.load(self.file(cell, ".json"))

    def description(self) -> dict[str, Any] | None:
        return load_json(self.manifest, "study")

    @contextmanager
    def claimed(self) -> Iterator[None]:
        """Refuse a folder that holds anything else, or that another run is rendering into."""
        if self.description() is None and self.path.exists() and not self._empty():
            raise at(str(self.path), None, "this is neither empty nor a rendered study; move it, or rename the study")
        lock = FileLock(self.path / LOCK, blocking=False)
        try:
            self.path.mkdir(exist_ok=True)
            lock.acquire()
        except Timeout:
            raise at(str(self.path), None, "another `mrlab report` is rendering here; wait for it to end") from None
        except OSError as error:
            raise at(str(self.path), None, f"{error.strerror}; keep the study in a folder you can write to") from None
        try:
            yield
        finally:
            lock.release()
            with suppress(OSError):
                (self.path / LOCK).unlink()

    def describe(self, description: dict[str, Any]) -> None:
        """Record the grid. What an earlier grid left goes, and so does an index that showed it."""
        before = self.description() or {"cells": []}
        if not description.items() <= before.items():
            self.discard({cell["name"] for cell in before["cells"]} - {cell["name"] for cell in description["cells"]})
            self.discard_index()
            save_json(self.manifest, "study", description)
        (self.path / "runs").mkdir(exist_ok=True)

    def discard(self, cells: Iterable[str]) -> None:
        for cell in cells:
            for suffix in CELL_FILES:
                self.file(Path(cell).name, suffix).unlink(missing_ok=True)

    def discard_index(self) -> None:
        for path in (self.index, self.csv, self.plot):
            path.unlink(missing_ok=True)

    def _empty(self) -> bool:
        # A run killed while it claimed the folder leaves its lock, or the hidden beginning of its manifest.
        return self.path.is_dir() and all(
            path.name.startswith((".mrlab-", ".DS_Store")) for path in self.path.iterdir()
        )
