"""A job's whole answer, as runs in a store, and the files that it can be written to."""

import io
import threading
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, BinaryIO

import polars as pl
from polars.io.plugins import register_io_source

from mrlab.errors import MrlabError, excerpt
from mrlab.formats import cells
from mrlab.formats.blocks import Block
from mrlab.formats.labels import IdKind, Labels
from mrlab.formats.runs import ID, Layout, merge
from mrlab.formats.storage import base_name, is_hdfs

FORMATS = (".txt", ".csv", ".tsv", ".parquet")
LINE_BREAKING = r"[\t\n\r]"
RELEASE_SECONDS = 3


def format_of(output: str) -> str:
    """The format that an output's name asks for. A folder in HDFS, or a device, needs no extension."""
    _, dot, extension = base_name(output).rpartition(".")
    if not dot and (is_hdfs(output) or output.startswith("/dev/")):
        return ".txt"
    if f"{dot}{extension.lower()}" not in FORMATS:
        raise MrlabError(f"{output}: unknown output format; end its name in {', '.join(FORMATS)}")
    return f".{extension.lower()}"


def part_name(number: int, format: str) -> str:
    """A file in an output folder. Text has no extension there, as Hadoop's own has none."""
    return f"part-{number:05}{format.removesuffix('.txt')}"


def has_odd_names(rows: Block) -> bool:
    """Whether any label might need escaping or refusing. If none does, writing looks at no row twice."""
    names = [c.names for c in rows.columns.values() if isinstance(c, Labels) and c.names is not None]
    return any(column.str.contains(rf"{cells.FORMULA}|{LINE_BREAKING}|,").any() for column in names)


def _write_rows(file: BinaryIO, rows: pl.DataFrame, separator: str, **form: Any) -> None:
    """By way of a buffer, so that a full disk or a closed pipe raises Python's own error."""
    rows.write_csv(text := io.BytesIO(), include_header=False, separator=separator, **form)
    file.write(text.getbuffer())


@dataclass(frozen=True)
class Answer:
    layout: Layout
    kind: IdKind
    runs: Sequence[dict[str, Any]]  # as reducers report them: `run` names the side file
    read: Callable[[str], Iterator[Block]]
    limit: int | None = None
    advance: Callable[[int], object] = int  # is told of rows as they are merged

    def __len__(self) -> int:
        rows = sum(run["rows"] for run in self.runs)
        return min(rows, self.limit or rows)

    def _merged(self, with_lists: bool = False) -> Iterator[pl.DataFrame]:
        left = self.limit
        for frame in merge([self.read(run["run"]) for run in self.runs], self.layout, self.kind, with_lists):
            yield frame[:left]
            self.advance(len(frame))
            if left is not None and (left := left - len(frame)) <= 0:
                return

    @property
    def schema(self) -> pl.Schema:
        ids = pl.Int64 if self.kind == IdKind.INTEGER else pl.String
        return pl.Schema({name: ids if dtype is ID else dtype for name, dtype in self.layout.columns.items()})

    def batches(self) -> Iterator[pl.DataFrame]:
        schema = self.schema
        for frame in self._merged():
            frame = frame if self.layout.is_row is None else frame.filter(self.layout.is_row)
            yield pl.DataFrame([frame[name].cast(dtype) for name, dtype in schema.items()])

    def write(self, file: BinaryIO, format: str, raw: bool = False) -> int:
        """Gives the number of cells that were escaped."""
        if format == ".parquet":
            self._write_parquet(file)
        elif format == ".txt":
            self._write_text(file)
        else:
            return self._write_cells(file, "," if format == ".csv" else "\t", raw)
        return 0

    @property
    def _odd_columns(self) -> list[str]:
        is_odd = any(run["has_odd_names"] for run in self.runs)
        return [name for name, dtype in self.schema.items() if is_odd and dtype == pl.String]

    def _write_text(self, file: BinaryIO) -> None:
        for frame in self._merged() if (odd := self._odd_columns) else ():
            for name in odd:
                barred = "|".join(filter(None, [LINE_BREAKING, self.layout.barred.get(name)]))
                if len(found := frame[name].filter(frame[name].str.contains(barred))):
                    problem = f"the .txt layout cannot hold the {name} {excerpt(found[0])}"
                    raise MrlabError(f"{problem}; write a .csv, .tsv or .parquet file with -o")
        for frame in self._merged(with_lists=True):
            _write_rows(
                file, frame.select(self.layout.fields), "\t", line_terminator=self.layout.line_end, quote_style="never"
            )

    def _write_cells(self, file: BinaryIO, separator: str, raw: bool) -> int:
        odd, escaped = [] if raw else self._odd_columns, 0
        file.write(f"{separator.join(self.layout.columns)}\n".encode())
        for frame in self.batches():
            escaped += sum(int(cells.is_formula(frame[name]).sum()) for name in odd)
            _write_rows(file, frame.with_columns(cells.escaped(pl.col(name)) for name in odd), separator)
        return escaped

    def _write_parquet(self, file: BinaryIO) -> None:
        released = threading.Event()

        def source(*_: Any) -> Iterator[pl.DataFrame]:
            try:
                yield from self.batches()
            finally:
                released.set()

        try:
            register_io_source(source, schema=self.schema).sink_parquet(file, compression="snappy")
        except pl.exceptions.PolarsError as error:  # how polars reports a full disk
            released.wait(RELEASE_SECONDS)  # the process would abort if it ended while polars' thread is in Python
            raise OSError(str(error).partition("\n")[0]) from error
