"""Reads Parquet files a few row groups at a time."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

import polars as pl

from mrlab.errors import at
from mrlab.formats.lines import CHUNK, Piece
from mrlab.formats.storage import InputFile
from mrlab.formats.streams import open_stored

SAMPLED_ROWS = 64


@contextmanager
def _opened(file: InputFile) -> Iterator[Any]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    with open_stored(file) as stream:
        try:
            yield pq.ParquetFile(stream, buffer_size=CHUNK, pre_buffer=False)  # else a row group is read whole
        except (pa.ArrowException, OSError, pl.exceptions.PolarsError) as error:
            cause = str(error).partition("\n")[0]
            raise at(file.name, None, f"cannot be read as Parquet ({cause}); save it again") from error


def has_magic(file: InputFile) -> bool:
    """For a pipe, or a name such as `links.pq`. No text has a control byte there."""
    with open_stored(file) as stream:
        return stream.read(5) == b"PAR1\x15"


def read_schema(file: InputFile) -> pl.Schema:
    with _opened(file) as table:
        return pl.DataFrame(table.schema_arrow.empty_table()).schema


def index_columns(file: InputFile) -> list[Any]:
    """Those that were a pandas index."""
    with _opened(file) as table, suppress(ValueError, LookupError, TypeError):
        return list(table.schema_arrow.pandas_metadata["index_columns"])
    return []


def first_rows(file: InputFile, columns: list[str], count: int) -> pl.DataFrame:
    with _opened(file) as table:
        batch = next(table.iter_batches(count, columns=columns, use_threads=False), None)
        return pl.DataFrame(table.schema_arrow.empty_table().select(columns) if batch is None else batch)


def row_count(file: InputFile) -> int:
    with _opened(file) as table:
        return table.metadata.num_rows


def _row_size(table: Any, columns: list[str] | None = None) -> int:
    """Decoded bytes, by the first rows. The file's own figures count a repeated text only once."""
    import pyarrow as pa

    for batch in table.iter_batches(SAMPLED_ROWS, columns=columns, use_threads=False):
        decoded = (c.dictionary_decode() if isinstance(c, pa.DictionaryArray) else c for c in batch.columns)
        return sum(column.nbytes for column in decoded) // max(len(batch), 1)
    return 0


def decoded_size(file: InputFile) -> int:
    """About how many bytes the table takes, which is near what it would take as text."""
    with _opened(file) as table:
        return max(table.metadata.num_rows * _row_size(table), file.size)


def read_frames(piece: Piece, columns: Sequence[str]) -> Iterator[tuple[int, pl.DataFrame]]:
    """Frames with the number of their first row, from 1. A piece has the same share of row groups as of bytes."""
    with _opened(piece.file) as table:
        first, count = 1, table.num_row_groups
        columns = list(dict.fromkeys(columns))
        row_size = _row_size(table, columns)
        for number in range(count):
            group = table.metadata.row_group(number)
            if piece.start <= number * piece.file.size // count < piece.end:
                rows = CHUNK // max(row_size, group.total_byte_size // max(group.num_rows, 1), 8) + 1
                for batch in table.iter_batches(rows, [number], columns, False):
                    yield first, pl.DataFrame(batch)
                    first += len(batch)
            else:
                first += group.num_rows
