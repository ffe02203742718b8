"""What a job gives back."""

import json
import os
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from html import escape
from typing import TYPE_CHECKING, Any, BinaryIO

import polars as pl

from mrlab.errors import MrlabError
from mrlab.formats.answers import Answer, format_of, part_name
from mrlab.formats.folders import whole_folder
from mrlab.formats.storage import filesystem, is_hdfs
from mrlab.options import JobOptions
from mrlab.outputs import OutputGuard
from mrlab.runners.context import StepCost
from mrlab.runners.progress import progress
from mrlab.scratch import writing
from mrlab.summary import summary_lines

if TYPE_CHECKING:
    import pandas as pd


@dataclass(repr=False, eq=False)
class Result:
    """A job's answer. It holds sorted runs, in memory or in scratch files, and builds tables from them on demand."""

    job: str
    source: Any
    options: JobOptions
    summary: dict[str, Any]  # how the input was read, and what the job found
    costs: list[StepCost]
    answer: Answer  # through `read` it keeps the store, and so the scratch files, alive
    guard: OutputGuard

    def __len__(self) -> int:
        return len(self.answer)

    @property
    def seconds(self) -> float:
        """From the call to the finished answer, without writing it."""
        return float(self.summary["seconds"])

    @cached_property
    def steps(self) -> "pd.DataFrame":
        """A row per MapReduce step: its seconds, and the records and bytes that crossed its shuffle."""
        import pandas as pd

        return pd.DataFrame(map(asdict, self.costs))

    @cached_property
    def table(self) -> "pd.DataFrame":
        """The whole answer. For one that is too large for that, see `head`, `batches` and `write`."""
        return self._first(len(self)).to_pandas()

    def head(self, rows: int = 10) -> "pd.DataFrame":
        """The first rows of the table."""
        return self._first(rows).to_pandas()

    def batches(self) -> Iterator[pl.DataFrame]:
        """The table in order, as polars frames of a few hundred thousand rows."""
        return self.answer.batches()

    def _first(self, rows: int) -> pl.DataFrame:
        frames, left = [pl.DataFrame(schema=self.answer.schema)], rows
        for frame in self.batches():
            frames.append(frame[:left])
            if (left := left - len(frame)) <= 0:
                break
        return pl.concat(frames)

    def write(self, path: "str | os.PathLike[str] | BinaryIO") -> None:
        """Write a .txt, .csv, .tsv or .parquet file, whole or not at all. An open binary file gets the .txt layout."""
        if not isinstance(path, str | os.PathLike):
            with writing("the output"):
                self.answer.write(path, ".txt")
                path.flush()
            return
        output = os.path.expanduser(path)  # noqa: PTH111 (a Path would spoil a URL)
        self.guard.check(output)
        format = format_of(output)
        with ExitStack() as held:
            advance = held.enter_context(progress("write", len(self), self.options.quiet, "row"))
            location = (
                f"{held.enter_context(whole_folder(output))}/{part_name(0, format)}" if is_hdfs(output) else output
            )
            file = held.enter_context(filesystem(location).create(location))
            escaped = replace(self.answer, advance=advance).write(file, format, self.options.raw)
        self.summary |= {"output": output, "cells_escaped": escaped}

    def write_summary(self, path: str) -> None:
        summary = self.summary | {"steps": list(map(asdict, self.costs))}
        with filesystem(path).create(path) as file:
            file.write(json.dumps(summary, indent=2, ensure_ascii=False).encode() + b"\n")

    @property
    def plot(self) -> Any:
        """This job's pictures: call it for the main one, or use its methods."""
        from mrlab.plots import plots_for

        return plots_for(self)

    def describe(self) -> str:
        """The summary in words, with the cost of each step."""
        return "\n".join(summary_lines(self.summary, self.costs))

    def preview(self, rows: int = 20) -> str:
        """The first rows, for a terminal. Control characters in users' text are shown, not obeyed."""
        table = [list(self.answer.schema), *([_cell(value) for value in row] for row in self._first(rows).rows())]
        widths = [max(map(len, column)) for column in zip(*table, strict=True)]
        lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in table]
        return "\n".join(lines + [f"... {len(self) - rows:,} more rows; -o FILE saves them all"] * (len(self) > rows))

    def __repr__(self) -> str:
        return f"{next(summary_lines(self.summary, []))}\n{self.preview(10).replace('-o FILE saves', '.table has')}"

    def _repr_html_(self) -> str:
        if self.options.runner == "hadoop" and is_hdfs(self.summary.get("output")):
            return f"<pre>{escape(self.describe())}</pre>"
        lines = "<br>".join(map(escape, summary_lines(self.summary, [])))
        more = f"<p>The first 10 of {len(self):,} rows; <code>.table</code> has them all.</p>" * (len(self) > 10)
        table = self.head().to_html(index=False, border=0)
        return f'<div class="tex2jax_ignore mathjax_ignore"><p>{lines}</p>{table}{more}</div>'


def _cell(value: object) -> str:
    text = f"{value:.6g}" if isinstance(value, float) else str(value)
    return text if text.isprintable() else repr(text)


def rows_stay_in_hdfs(output: str) -> MrlabError:
    return MrlabError(f"the rows went straight to {output}; read them there, or run again without that output")
