"""`mrlab report`: check a study, run the cells that are missing, one at a time, and render its index."""

import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mrlab.errors import MrlabError, unknown
from mrlab.project import find_root
from mrlab.study import grid, html, provenance
from mrlab.study.definition import INDEX, Study, notebook_paths, read_study
from mrlab.study.execute import execute, tagged
from mrlab.study.fingerprints import Fingerprints
from mrlab.study.folder import Folder
from mrlab.study.grid import Cell
from mrlab.study.measurements import Measurement, save_text
from mrlab.study.outcome import Outcome
from mrlab.study.privacy import Censor
from mrlab.study.running import run_cell, store
from mrlab.study.sizing import borrowed_cluster
from mrlab.study.wording import count, duration

INDEX_SECONDS = 600
PARAMETER_TAGS = {"parameters", "injected-parameters"}


@dataclass(frozen=True)
class Report:
    index: Path
    problems: list[str]
    """A line for each cell that failed or timed out, and for each series whose answers differed."""


def report(study: str | Path = "default", *, force: bool = False) -> Report:
    """Render `NAME.yml` into the folder `NAME` beside it.

    `study` is a study file, or the name of one in the project's `reports` folder. Finished cells are kept unless
    their data, parameters, notebook, library or machine changed, or `force` is set.
    """
    checked = read_study(_locate(study))
    folder, cells = Folder(checked.folder), grid.cells(checked)
    with folder.claimed():
        folder.describe(_description(checked, cells))
        if force:
            folder.discard(cell.name for cell in cells)
        problems = _run_missing(checked, cells)
        outcome = Outcome.load(folder.path)
        if not (folder.index.exists() and folder.csv.exists()):
            _render_index(checked, outcome)
    differing = [f"{row}: the answers differ between runs" for row in outcome.differing]
    return Report(folder.index, problems + differing)


def plan(study: str | Path = "default") -> list[str]:
    """Check a study and name its cells, without running any."""
    return [str(cell) for cell in grid.cells(read_study(_locate(study)))]


def _locate(study: str | Path) -> Path:
    path, root = Path(study), find_root()
    if path.suffix.lower() in (".yml", ".yaml") and path.is_file():
        return path
    if path.is_file():
        raise MrlabError(f"{path}: a study's name must end in .yml; rename it")
    named = {file.stem: file for file in (root or Path()).glob("reports/*.yml")}
    if str(study) in named:
        return named[str(study)]
    if path.name and path.with_name(f"{path.name}.yml").is_file():
        return path.with_name(f"{path.name}.yml")
    if known := [*named, *map(str, path.parent.glob("*.yml"))] if root or path.suffix else []:
        raise unknown("study", str(study), known)
    raise MrlabError(f"no study {str(study)!r} here; name a .yml file, or start a project with `mrlab init DIR`")


def _description(study: Study, cells: list[Cell]) -> dict[str, Any]:
    kept = ("title", "description", "runner", "cluster_sizes", "repeats", "published")
    root = find_root(study.file.parent)
    return {
        **{name: getattr(study, name) for name in kept},
        "file": study.file.resolve().relative_to(root).as_posix()
        if root and study.file.resolve().is_relative_to(root)
        else study.file.name,
        "index_checksum": provenance.checksum(notebook_paths(study.file.parent)[INDEX]),
        "cells": [cell.describe() for cell in cells],
    }


def _run_missing(study: Study, cells: list[Cell]) -> list[str]:
    folder, fingerprints = Folder(study.folder), Fingerprints(study)

    def is_finished(cell: Cell) -> bool:
        stored = folder.measurement(cell.name)
        complete = stored and stored.status == "finished" and folder.file(cell.name, ".html").exists()
        return bool(complete and stored and stored.fingerprint and stored.fingerprint == fingerprints.of(cell))

    missing = [cell for cell in cells if not is_finished(cell)]
    _tell(f"{study.title}: {count(len(cells), 'cell')}, {len(cells) - len(missing)} already finished")
    problems = []
    with borrowed_cluster() as resize:
        for position, cell in enumerate(missing, start=1):
            folder.discard_index()
            _tell(f"[{position}/{len(missing)}] {cell}", end=": ")
            try:
                cluster = resize(cell.cluster_size) if cell.runner == "hadoop" else {}
            except MrlabError as error:
                folder.discard([cell.name])
                measurement = store(study, cell, Measurement("failed", error=str(error)))
            else:
                if is_finished(cell):  # data in HDFS can be compared only once the cluster is up
                    _tell("already finished")
                    continue
                folder.discard([cell.name])
                data = fingerprints.data(cell.series.dataset)
                known = Measurement(fingerprint=fingerprints.of(cell), input_bytes=data and data.size, cluster=cluster)
                measurement = run_cell(study, cell, known)
            _tell(duration(measurement.median) if measurement.status == "finished" else measurement.status)
            if measurement.status != "finished":
                problems.append(f"{cell} {measurement.status}: {measurement.error}")
    return problems


def _render_index(study: Study, outcome: Outcome) -> None:
    folder, path = Folder(study.folder), notebook_paths(study.file.parent)[INDEX]
    save_text(folder.csv, outcome.csv())
    execution = execute(path, {"study": folder.path.name}, study.file.parent, {}, INDEX_SECONDS)
    if execution.error:
        raise MrlabError(f"{path}: the index {execution.status} ({execution.error}); the measurements are kept")
    notebook = Censor(study).notebook(execution.notebook)
    for output in (output for cell in tagged(notebook, "main-plot") for output in cell.outputs):
        if "image/svg+xml" in output.get("data", ()):
            save_text(folder.plot, output.data["image/svg+xml"])
    notebook.cells = [cell for cell in notebook.cells if not set(cell.metadata.tags) & PARAMETER_TAGS]
    save_text(folder.index, html.page(notebook, study.title, path.parent))


def _tell(text: str, end: str = "\n") -> None:
    print(text, end=end, file=sys.stderr, flush=True)
