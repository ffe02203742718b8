"""A rendered study's measurements, read back and compared."""

import shlex
from dataclasses import dataclass
from functools import cached_property
from itertools import zip_longest
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import polars as pl

from mrlab.errors import MrlabError
from mrlab.formats import cells
from mrlab.project import find_root, template
from mrlab.study.answers import largest_distance
from mrlab.study.folder import Folder
from mrlab.study.measurements import Measurement
from mrlab.study.wording import size_label

CLEAR = 1.05  # a smaller ratio between two times is not called a difference


class Place(NamedTuple):
    runner: str
    size: int

    def __str__(self) -> str:
        return size_label(*self)


ALONE = Place("local", 1)


@dataclass(frozen=True)
class Run:
    """A cell of the grid. `page` is relative to the study's folder."""

    place: Place
    measurement: Measurement
    page: str | None
    ranks: Path


class Agreement(NamedTuple):
    agreed: bool | None
    """None where there were not two answers to compare."""
    distance: float | None = None
    tolerance: float | None = None


class SpeedUp(NamedTuple):
    before: float
    after: float
    is_clear: bool
    """Whether the repeats' ranges are apart, and the medians differ by more than a twentieth."""

    @property
    def ratio(self) -> float:
        return self.before / self.after

    def __str__(self) -> str:
        factor = max(self.ratio, 1 / self.ratio)
        return f"{factor:,.{2 if factor < 10 else 0}f}× {'faster' if self.ratio >= 1 else 'slower'}"


@dataclass(frozen=True)
class Row:
    """One notebook on one dataset with one set of parameters, at every cluster size."""

    series: str
    notebook: str
    dataset: str
    parameters: str
    runs: dict[Place, Run]

    @property
    def job(self) -> str:
        return f"{self.notebook} ({self.parameters})" if self.parameters else self.notebook

    def __str__(self) -> str:
        return f"{self.job} on {self.dataset}" if self.dataset else self.job

    @property
    def finished(self) -> dict[Place, Measurement]:
        return {place: run.measurement for place, run in self.runs.items() if run.measurement.status == "finished"}

    def speed_up(self, start: Place, end: Place) -> SpeedUp | None:
        if start == end or not self.finished.keys() >= {start, end}:
            return None
        quick, slow = sorted([self.finished[start], self.finished[end]], key=lambda each: each.median)
        is_clear = max(quick.seconds) < min(slow.seconds) and slow.median > CLEAR * quick.median
        return SpeedUp(self.finished[start].median, self.finished[end].median, is_clear)

    @cached_property
    def agreement(self) -> Agreement:
        answers = [answer for measurement in self.finished.values() for answer in measurement.answers]
        if len(answers) < 2 or None in answers:
            return Agreement(None)
        tolerance = next(iter(self.finished.values())).tolerance
        if len(set(answers)) > 1 or tolerance is None:
            return Agreement(len(set(answers)) == 1)
        files = [self.runs[place].ranks for place in self.finished]
        if not all(file.exists() for file in files):
            return Agreement(None)
        between = largest_distance([np.load(file) for file in files])
        distance = max(between, *(measurement.drift for measurement in self.finished.values()))
        return Agreement(distance <= tolerance, distance, tolerance)


@dataclass(frozen=True)
class Outcome:
    title: str
    description: str
    file: str
    runner: str
    cluster_sizes: list[int]
    repeats: int
    published: dict[str, Any]
    rows: list[Row]

    @classmethod
    def load(cls, study: str | Path | None = None) -> "Outcome":
        """The study rendered in a folder, or under that name in `reports`; by default the project's latest."""
        folder, described = _find(study)
        rows: dict[str, Row] = {}
        for cell in described["cells"]:
            row = Row(cell["series"], cell["notebook"], cell["dataset"], cell["parameters"], {})
            place, page = Place(cell["runner"], cell["cluster_size"]), folder.file(cell["name"], ".html")
            measurement = folder.measurement(cell["name"]) or Measurement("failed", error="it has not run yet")
            link = page.relative_to(folder.path).as_posix() if page.exists() else None
            run = Run(place, measurement, link, folder.file(cell["name"], ".npy"))
            rows.setdefault(row.series, row).runs[place] = run
        names = ("title", "description", "file", "runner", "cluster_sizes", "repeats", "published")
        return cls(**{name: described[name] for name in names}, rows=list(rows.values()))

    @property
    def sizes(self) -> list[Place]:
        return [Place(self.runner, size) for size in self.cluster_sizes]

    @property
    def places(self) -> list[Place]:
        """The cluster sizes, after the one local worker that a Hadoop study is set against."""
        alone = any(ALONE in row.runs for row in self.rows)
        return list(dict.fromkeys([ALONE] * alone + self.sizes))

    @property
    def finished(self) -> list[tuple[Row, Place, Measurement]]:
        return [(row, place, measurement) for row in self.rows for place, measurement in row.finished.items()]

    @property
    def unfinished(self) -> list[tuple[Row, Run]]:
        return [(row, run) for row in self.rows for run in row.runs.values() if run.place not in row.finished]

    @property
    def hadoop_steps(self) -> list[dict[str, Any]]:
        measured = [measurement for _, place, measurement in self.finished if place.runner == "hadoop"]
        return [step for measurement in measured for repeat in measurement.steps for step in repeat]

    @property
    def has_one_job(self) -> bool:
        """Then its datasets are enough to tell the rows apart."""
        return len({row.job for row in self.rows}) == 1 and all(row.dataset for row in self.rows)

    @property
    def differing(self) -> list[Row]:
        return [row for row in self.rows if row.agreement.agreed is False]

    @property
    def command(self) -> str:
        return shlex.join(["mrlab", "report", self.file])

    def name(self, place: Place) -> str:
        return "1 local worker" if place.runner != self.runner else str(place)

    @cached_property
    def times(self) -> pd.DataFrame:
        """A row for each finished cell."""
        return pd.DataFrame(
            {
                "series": row.series,
                "job": row.job,
                "dataset": row.dataset,
                "input_bytes": measured.input_bytes,
                "runner": place.runner,
                "cluster_size": place.size,
                "size": self.name(place),
                "median": measured.median,
                "fastest": min(measured.seconds),
                "slowest": max(measured.seconds),
            }
            for row, place, measured in self.finished
        )

    def csv(self) -> str:
        """A row for each repeat, and one for each cell that did not finish."""
        lines = [
            {
                **{name: getattr(row, name) for name in LABELS},
                "runner": run.place.runner,
                "cluster_size": run.place.size,
                "status": run.measurement.status,
                "input_bytes": run.measurement.input_bytes,
                **repeat,
            }
            for row in self.rows
            for run in row.runs.values()
            for repeat in _repeats(run.measurement) or [dict.fromkeys(REPEAT_COLUMNS)]
        ]
        table = pl.DataFrame(lines, infer_schema_length=None)
        return table.with_columns(cells.escaped(pl.col(name)) for name in LABELS).write_csv()


LABELS = ("notebook", "dataset", "parameters")
REPEAT_COLUMNS = ("repeat", "seconds", "work_seconds", "shuffled_records", "shuffled_bytes", "answer", "measured_at")


def _repeats(measurement: Measurement) -> list[dict[str, Any]]:
    lines = []
    for (index, seconds), steps, answer in zip_longest(
        enumerate(measurement.seconds, start=1), measurement.steps, measurement.answers
    ):
        costs = [
            round(sum(step[name] for step in steps), 6) if steps else None for name in ("work", "records", "bytes")
        ]
        values = [index, round(seconds, 6), *costs, answer and f"sha256:{answer[:16]}", measurement.measured_at]
        lines.append(dict(zip(REPEAT_COLUMNS, values, strict=True)))
    return lines


def _find(study: str | Path | None) -> tuple[Folder, dict[str, Any]]:
    reports = (find_root() or template(".")) / "reports"
    rendered = sorted(reports.glob("*/study.json"), key=lambda path: path.stat().st_mtime, reverse=True)
    for path in [Path(study), reports / study] if study else [manifest.parent for manifest in rendered]:
        if described := Folder(path).description():
            return Folder(path), described
    raise MrlabError(f"no rendered study {f'named {study} ' if study else ''}was found; run `mrlab report` first")
