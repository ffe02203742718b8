"""Turns Parquet whose lists are spread over columns, or written out in cells, into CSV, whose reader knows those."""

from pathlib import Path

import polars as pl

from mrlab.formats import cells, parquet
from mrlab.formats.graph import columns
from mrlab.formats.graph.reader import PLANNED_FILES
from mrlab.formats.graph.sample import RUN
from mrlab.formats.lines import Piece
from mrlab.formats.sources import Found, local_file
from mrlab.formats.storage import InputFile
from mrlab.formats.streams import suffix
from mrlab.options import GraphOptions
from mrlab.scratch import writing

LIST = "[,;|]|^[0-9]+( [0-9]+)+$"


def convert(found: Found, options: GraphOptions) -> None:
    """The first few tables decide for all that have the same columns, as a small part may hold no list of two."""
    tables = [file for file in found.files if suffix(file) == ".parquet"][:PLANNED_FILES]
    with_lists = [schema for file in tables if _has_lists(file, schema := parquet.read_schema(file), options)]
    for number, file in enumerate(found.files):
        if with_lists and suffix(file) == ".parquet" and (schema := parquet.read_schema(file)) in with_lists:
            _save_as_csv(file, schema.names(), path := found.new_copy())
            found.files[number] = local_file(file.name, path)._replace(format=".csv")


def _has_lists(file: InputFile, schema: pl.Schema, options: GraphOptions) -> bool:
    """As `user, friend1, friend2` has, or `user, friends` with text in the second column."""
    names, dtypes = schema.names(), schema.dtypes()
    if options.format == "edges" or any(dtype.is_nested() or dtype == pl.Binary for dtype in dtypes):
        return False
    if columns.are_series(names):
        return True
    if dtypes[1:] != [pl.String] or not (options.format or columns.say_lists(names)):
        return False
    sample = parquet.first_rows(file, names[1:], RUN).to_series()
    return bool(options.format or (sample.str.contains(LIST) & ~sample.str.contains("://")).any())


def _save_as_csv(file: InputFile, names: list[str], path: Path) -> None:
    with writing(path.parent), path.open("wb") as copy:
        for first, frame in parquet.read_frames(Piece.whole(file), names):
            text = pl.DataFrame(list(map(cells.as_ids, frame))).write_csv(include_header=first == 1)
            copy.write(text.encode("utf-8-sig" if first == 1 else "utf-8"))
