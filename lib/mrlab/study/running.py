"""Runs one cell of a study, and leaves its notebook, its page and, last of all, its measurement."""

import json
import shutil
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import nbformat
import psutil
from markupsafe import Markup

from mrlab.scratch import Scratch
from mrlab.study import html, provenance
from mrlab.study.definition import Study
from mrlab.study.execute import Execution, execute
from mrlab.study.folder import Folder
from mrlab.study.grid import Cell
from mrlab.study.measurements import REQUEST, Measurement, save_text
from mrlab.study.privacy import Censor

HEADER = Markup('<header><a href="../index.html">← {}</a><span>{}</span>{}</header>')
ALARM = Markup('<p class="alarm">This run {}: {}</p>')
THREAD_POOLS = ("POLARS_MAX_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")


def run_cell(study: Study, cell: Cell, known: Measurement) -> Measurement:
    """`known` is what the study knows beforehand. The measurement returned has the error in full."""
    folder, censor = Folder(study.folder), Censor(study)
    busy_before = _busy()
    with Scratch() as scratch:
        file = scratch.path / "measurement.json"
        execution, timed = _repeat(study, cell, file)
        if execution.status == "finished" and file.with_suffix(".npy").exists():
            shutil.copyfile(file.with_suffix(".npy"), folder.file(cell.name, ".npy"))
    measurement = replace(
        timed if execution.status == "finished" else Measurement(execution.status, error=execution.error),
        fingerprint=known.fingerprint,
        input_bytes=known.input_bytes,
        cluster=known.cluster,
        busy=min(busy_before, _busy()),
        machine=provenance.describe_machine(),
        measured_at=datetime.now(UTC).isoformat(timespec="seconds"),
    )
    notebook = censor.notebook(execution.notebook)
    alarm = ALARM.format(execution.status, censor.error(execution.error)) if execution.error else ""
    page = html.page(notebook, str(cell), cell.series.notebook.path.parent, HEADER.format(study.title, cell, alarm))
    save_text(folder.file(cell.name, ".html"), page)
    save_text(folder.file(cell.name, ".ipynb"), nbformat.writes(notebook) + "\n")
    return store(study, cell, measurement)


def store(study: Study, cell: Cell, measurement: Measurement) -> Measurement:
    public = replace(measurement, error=Censor(study).error(measurement.error))
    public.save(Folder(study.folder).file(cell.name, ".json"))
    return measurement


def _busy() -> float:
    return psutil.cpu_percent(interval=0.1) / 100


def _repeat(study: Study, cell: Cell, file: Path) -> tuple[Execution, Measurement]:
    """A notebook that calls `measure` repeats its job itself. Any other is run again as a whole."""
    # On Hadoop, a first run uploads the input and compiles on the nodes.
    request: dict[str, Any] = {"file": str(file), "repeats": study.repeats, "rehearse": cell.runner == "hadoop"}
    environment = {REQUEST: json.dumps(request)}
    if cell.runner == "local":
        # These pools cannot be resized once loaded, and "one worker" would use every core.
        environment |= dict.fromkeys(THREAD_POOLS, str(cell.cluster_size))
    whole = Measurement(clock="cells")
    for _ in range(study.repeats):
        execution = execute(cell.series.notebook.path, cell.parameters, study.file.parent, environment, study.timeout)
        measured = Measurement.load(file)
        if measured or execution.status != "finished":
            return execution, measured or whole
        whole.seconds.append(execution.seconds)
    return execution, whole
