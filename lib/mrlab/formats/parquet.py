"""Reads Parquet files a few row groups at a time."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import polars as pl

from mrlab.errors import at
from mrlab.formats.lines import CHUNK, Piece
from mrlab.formats.storage import InputFile
from mrlab.formats.streams import open_stored


@contextmanager
def _opened(file: InputFile) -> Iterator[Any]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    with open_stored(file) as stream:
        try:
            yield pq.ParquetFile(stream)
        except (pa.ArrowException, OSError, pl.exceptions.PolarsError) as error:
            cause = str(error).partition("\n")[0]
            raise at(file.name, None, f"cannot be read as Parquet ({cause}); save it again") from error


def read_schema(file: InputFile) -> pl.Schema:
    with _opened(file) as table:
        return pl.DataFrame(table.schema_arrow.empty_table()).schema


def read_frames(piece: Piece, columns: Sequence[str]) -> Iterator[tuple[int, pl.DataFrame]]:
    """Frames with the number of their first row, from 1. A piece has the same share of row groups as of bytes."""
    with _opened(piece.file) as table:
        first, count = 1, table.num_row_groups
        for number in range(count):
            group = table.metadata.row_group(number)
            if piece.start <= number * piece.file.size // count < piece.end:
                rows = max(group.num_rows * CHUNK // max(group.total_byte_size, 1), 1)
                for batch in table.iter_batches(min(rows, 2**18), [number], list(dict.fromkeys(columns)), False):
                    yield first, pl.DataFrame(batch)
                    first += len(batch)
            else:
                first += group.num_rows
