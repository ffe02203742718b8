"""A job's output: in Python, in a file or in HDFS."""

import json
import os
import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

from mrlab.formats.folders import MARKER, whole_folder
from mrlab.formats.storage import InputFile, filesystem, is_hdfs
from mrlab.outputs import OutputGuard
from mrlab.runners.records.runner import Emitted, RecordRunner, add_counters, fetched, part_bytes, part_lines, parts_in
from mrlab.scratch import Scratch, whole_file

if TYPE_CHECKING:
    import pandas as pd

SHOWN_LINES, SHOWN_WIDTH = 10, 200
SEPARATORS = {".csv": ",", ".tsv": "\t"}
HADOOP_GROUPS = re.compile(r"(File System|File (In|Out)put Format|Job) Counters|Map-Reduce Framework|Shuffle Errors")
VERBS = {"mapper": "1-map", "combiner": "2-combine", "reducer": "3-reduce"}


class RunResult:
    """Iterating gives the output's pairs, as the job's output protocol reads them."""

    seconds = 0.0

    def __init__(
        self, job: str, runner: RecordRunner, parts: list[InputFile], protocol: Any, guard: OutputGuard
    ) -> None:
        self.job, self.options, self._costs = job, runner.options, runner.steps
        self._runner, self._parts, self._protocol = runner, parts, protocol
        self._guard, self._scratch = guard, Scratch()

    def leave_cluster(self) -> None:
        """Fetch what is still in the run's folder in HDFS, so that a result does not keep the cluster in use."""
        if is_hdfs(self._runner.folder):
            if self._are_in_work_folder():
                self._parts = list(fetched(self._parts, self._scratch))
            self._runner.close()

    def _are_in_work_folder(self) -> bool:
        return all(is_hdfs(part.location) and part.location.startswith(self._runner.folder) for part in self._parts)

    def lines(self) -> Iterator[bytes]:
        """As the job wrote them, without their ends."""
        for part in self._parts:
            yield from part_lines(part)

    def __iter__(self) -> Iterator[tuple[Any, Any]]:
        return map(self._protocol.read, self.lines())

    @cached_property
    def table(self) -> "pd.DataFrame":
        from mrlab.runners.records.tables import pair_table

        return pair_table(list(self))

    @property
    def steps(self) -> "pd.DataFrame":
        from mrlab.runners.records.tables import step_table

        return step_table(self._costs)

    @property
    def counters(self) -> dict[str, dict[str, int]]:
        """Summed over the steps. `steps` has each step's."""
        totals: dict[str, dict[str, int]] = {}
        for cost in self._costs:
            add_counters(totals, cost.counters)
        return totals

    def write(self, target: "str | os.PathLike[str] | BinaryIO") -> None:
        """The job's lines, or a table: for `.parquet`, and for `.csv` and `.tsv` unless the job writes raw text."""
        if not isinstance(target, str | os.PathLike):
            return _copy(self._parts, target)
        self._guard.check(location := os.fspath(target))
        if is_hdfs(location):
            return self._write_folder(location)
        extension = Path(location).suffix.lower()
        is_own_text = type(self._protocol).__name__.startswith(("Text", "Bytes"))
        with whole_file(Path(location).expanduser()) as file:
            if extension == ".parquet" or (extension in SEPARATORS and not is_own_text):
                _write_table(list(self), file, extension)
            else:
                _copy(self._parts, file)

    def _write_folder(self, location: str) -> None:
        """Parts that Hadoop wrote are moved, and never pass through this process."""
        files, can_move = filesystem(location), self._are_in_work_folder()
        named = {f"part-{number:05}": part for number, part in enumerate(self._parts)}
        with whole_folder(location) as folder:
            with files.create(f"{folder}/{MARKER}"):
                pass  # a rename needs the folder to be there
            for name, part in named.items():
                if can_move:
                    files.rename(part.location, f"{folder}/{name}")
                else:
                    with files.create(f"{folder}/{name}") as file:
                        _copy([part], file)
        if can_move:
            self._parts = parts_in(location)

    def preview(self) -> str:
        lines = [line[:SHOWN_WIDTH].decode(errors="replace") for line in islice(self.lines(), SHOWN_LINES + 1)]
        shown = ["".join(c if c.isprintable() or c == "\t" else repr(c)[1:-1] for c in line) for line in lines]
        return "\n".join(shown[:SHOWN_LINES] + ["…"] * (len(lines) > SHOWN_LINES))

    def describe(self) -> str:
        """The time, what each step shuffled, and the job's own counters."""
        lines = [f"{self.job}: {self.seconds:.2f} s on the {self.options.runner} runner"]
        for number, cost in enumerate(self._costs, start=1):
            lines.append(f"  step {number} ({cost.step}): {cost.seconds:.2f} s, {cost.records:,} records shuffled")
            for group, counters in cost.counters.items():
                if not HADOOP_GROUPS.fullmatch(group):
                    lines += [f"    {group}: {name} = {n:,}" for name, n in counters.items() if name != "milliseconds"]
        return "\n".join(lines)

    def __repr__(self) -> str:
        return f"{self.describe()}\n{self.preview()}"


def write_kept(kept: Iterable[Emitted], location: str) -> None:
    """Files whose names sort in the order in which their records were made."""
    with whole_folder(location) as folder:
        for step, role, method, parts in kept:
            name = re.sub(r"\W", "", method)
            with filesystem(folder).create(f"{folder}/step-{step}.{VERBS[role]}.{name}.txt") as file:
                _copy(parts, file)


def _copy(parts: Iterable[InputFile], file: BinaryIO) -> None:
    for part in parts:
        file.writelines(part_bytes(part))


def _write_table(pairs: list[tuple[Any, Any]], file: BinaryIO, extension: str) -> None:
    import polars as pl

    from mrlab.formats import cells

    frame = pl.DataFrame({name: _column([pair[side] for pair in pairs]) for side, name in enumerate(("key", "value"))})
    if extension == ".parquet":
        frame.write_parquet(file)
    else:
        texts = (name for name, dtype in frame.schema.items() if dtype == pl.String)
        frame.with_columns(cells.escaped(pl.col(name)) for name in texts).write_csv(
            file, separator=SEPARATORS[extension]
        )


def _column(cells: list[Any]) -> list[Any]:
    """Cells of one plain type stay as they are, and any others become JSON."""
    kinds = {type(cell) for cell in cells if cell is not None}
    fits = kinds != {int} or all(cell is None or cell.bit_length() < 64 for cell in cells)
    if fits and len(kinds) <= 1 and kinds <= {str, int, float, bool}:
        return cells
    return [json.dumps(cell, ensure_ascii=False, default=repr) for cell in cells]
