"""The one reader of text: splits in, batches of documents out."""

import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import nullcontext, suppress
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from mrlab.errors import at
from mrlab.formats import cells, parquet
from mrlab.formats.labels import to_bytes
from mrlab.formats.lines import CHUNK, Lines, NotTextError, Piece, count_lines, plain_spaces, true_line
from mrlab.formats.reading import Reading
from mrlab.formats.splits import has_line_ranges
from mrlab.formats.streams import suffix
from mrlab.formats.text.gutenberg import book_span
from mrlab.formats.text.layout import TextLayout, is_by_rows, with_layout
from mrlab.formats.text.rows import Row, csv_rows, json_rows
from mrlab.formats.text.tokenizer import memory_per_byte
from mrlab.formats.vocabulary import padded, span_texts
from mrlab.kernels.compile import Array
from mrlab.kernels.words import split_ids
from mrlab.options import TextOptions
from mrlab.runners.memory import lone_task_memory

SMALLEST_LIMIT, LARGEST_LIMIT = 2**23, 2**29
SMALL_FILE = 2**15
_small_files = threading.Lock()  # two threads that read them would spend their time on handing over the GIL


class Documents(NamedTuple):
    """Document i is `data[starts[i]:ends[i]]`, in UTF-8."""

    names: pl.Series
    data: Array
    starts: Array
    ends: Array
    piece: Piece | None = None  # only where the names are written in the file, and so may repeat
    lines: Array | None = None  # within the piece, from 0
    continues: bool = False  # whether the first document is more of the last one of the batch before

    @classmethod
    def of(cls, names: pl.Series, data: bytes | Array, lengths: Array) -> "Documents":
        ends = np.cumsum(lengths, dtype=np.int32)
        return cls(names, padded(data), ends - lengths, ends)

    def texts(self) -> list[str]:
        return [str(self.data[start:end].data, "utf-8") for start, end in zip(self.starts, self.ends, strict=True)]


def place(piece: Piece, line: int) -> str:
    """Where a document stands, for a message."""
    return f"row {line + 1}" if suffix(piece.file) == ".parquet" else f"line {true_line(piece, line)}"


class DocumentReader:
    """Without `needs_ids`, as for word counts, a plain file has no ids and need not be held whole."""

    def __init__(
        self, options: TextOptions, is_single: bool, needs_ids: bool, task_memory: int, proven: Sequence[Any] = ()
    ) -> None:
        self.options, self.needs_ids = options, needs_ids
        self.first_table = TextLayout(*proven) if proven else None
        self.reading = Reading(is_single)
        room = task_memory // memory_per_byte(options)
        least = max(int(min(lone_task_memory(options) / memory_per_byte(options), SMALLEST_LIMIT)), 2**20)
        self.largest = min(max(room, least), LARGEST_LIMIT)  # of a line, or a document that is held whole
        self.batch_size = min(max(room // 4, 2**17), CHUNK)
        self._file_layout = TextLayout("file" if needs_ids or options.strip_gutenberg else "stream")
        self._waiting: list[Row] = []
        self._waiting_size, self._continues = 0, False

    def planned(self, piece: Piece) -> Piece:
        """The piece with its layout, which follows from the file's head alone."""
        if piece.layout is not None:
            return piece._replace(layout=TextLayout(*piece.layout))
        if is_by_rows(piece.file, self.options, self.reading.is_single):
            piece = with_layout(piece, self.options, self.needs_ids, self.first_table)
            if piece.layout.form != "file":
                return piece
        return piece._replace(layout=self._file_layout)

    def plan_first(self, pieces: Sequence[Piece]) -> list[Piece]:
        """Plan the first file now, if it is the only one or its header may hold for the others."""
        if self.reading.is_single:
            return list(map(self.planned, pieces))
        if suffix(pieces[0].file) in cells.SPREADSHEETS:
            with suppress(NotTextError):
                layout: TextLayout = self.planned(pieces[0]).layout
                self.first_table = layout if layout.form == "csv" and any(layout.columns) else None
        return list(pieces)

    def divisible(self, piece: Piece) -> Piece | None:
        piece = self.planned(piece)
        layout: TextLayout = piece.layout
        if layout.form == "parquet":
            return piece
        counts_rows = self.needs_ids and not layout.has_ids
        is_whole = layout.form in ("file", "csv") or counts_rows or self.options.strip_gutenberg
        is_whole = is_whole or (layout.form == "stream" and not self.options.has_single_words)  # terms span lines
        return None if is_whole else has_line_ranges(piece)

    def read(self, pieces: Sequence[Piece]) -> Iterator[Documents]:
        are_small = sum(piece.file.size for piece in pieces) < SMALL_FILE * (len(pieces) - 1)
        batches = self._read(pieces)
        while True:
            with _small_files if are_small else nullcontext():
                batch = next(batches, None)
            if batch is None:
                return
            yield batch

    def _read(self, pieces: Sequence[Piece]) -> Iterator[Documents]:
        for piece in pieces:
            with self.reading.leaving_out_binary(piece):
                piece = self.planned(piece)
                layout: TextLayout = piece.layout
                lines = Lines(piece, self.batch_size, self.largest)
                if layout.form in ("file", "stream"):
                    yield from self._file(lines, layout)
                    self.reading.counts["documents"] += piece.start == 0
                else:
                    for batch in self._rows(lines, layout):
                        self.reading.counts["documents"] += len(batch.names)
                        yield batch
                self.reading.note_encoding(piece, lines.encoding)
                self.reading.read_as[layout.describe()] = None
        yield from self._flush()

    def _file(self, lines: Lines, layout: TextLayout) -> Iterator[Documents]:
        """Small files wait for each other, to be tokenized together."""
        for number, text in enumerate(lines if layout.form == "stream" else [self._stripped(self._whole(lines))]):
            if self._waiting_size >= self.batch_size:
                yield from self._flush()
                self._continues = number > 0
            earlier = self._waiting.pop()[2] if number and self._waiting else b""
            self._waiting.append((0, lines.piece.file.name, earlier + text))
            self._waiting_size += len(text) + 100

    def _flush(self) -> Iterator[Documents]:
        if self._waiting:
            batch, self._waiting, self._waiting_size = _batch(self._waiting), [], 0
            yield batch._replace(continues=self._continues)

    def _whole(self, lines: Lines) -> bytes:
        chunks, size = [], 0
        for chunk in lines:
            chunks.append(chunk)
            if (size := size + len(chunk)) > self.largest:
                remedy = "divide it" + ", or raise --memory" * (self.largest < LARGEST_LIMIT)
                raise at(lines.piece.file.name, None, f"one document of over {self.largest // 2**20} MiB; {remedy}")
        return b"".join(chunks)

    def _stripped(self, text: bytes) -> bytes:
        return text[slice(*book_span(text))] if self.options.strip_gutenberg else text

    def _rows(self, lines: Lines, layout: TextLayout) -> Iterator[Documents]:
        piece, count = lines.piece, 0
        if layout.form == "lines":
            batches = self._lines(lines, layout)
        elif layout.form == "parquet":
            batches = self._parquet_rows(piece, layout)
        else:
            rows = (csv_rows if layout.form == "csv" else json_rows)(lines, layout, self.options)
            batches = _batches(((line, name, self._stripped(text)) for line, name, text in rows), self.batch_size)
        for batch in batches:
            assert batch.lines is not None
            if not layout.has_ids:
                numbers = batch.lines if layout.form == "parquet" else np.arange(count, count + len(batch.lines))
                names = pl.Series(numbers + 1).cast(pl.String)
                count += len(names)
                yield batch._replace(names=names if self.reading.is_single else f"{piece.file.name}:" + names)
                continue
            if self.needs_ids and len(nameless := (batch.names.fill_null("") == "").arg_true()):
                where = place(piece, int(batch.lines[nameless[0]]))
                raise at(f"{piece.file.name}, {where}", None, "the id is empty; fill it in, or give --ids row")
            names = cells.unescaped(batch.names) if cells.has_escapes(piece.file, any(layout.columns)) else batch.names
            yield batch._replace(names=names, piece=piece)

    def _lines(self, lines: Lines, layout: TextLayout) -> Iterator[Documents]:
        chunks: Iterable[bytes] = lines
        before = 0
        if self.options.strip_gutenberg:
            text = self._whole(lines)
            start, end = book_span(text)
            chunks, before = [text[start:end] + b"\n"], count_lines(text[:start])
        for chunk in map(plain_spaces, chunks):
            data = padded(chunk)
            ends = np.flatnonzero(data[: len(chunk)] == ord("\n")).astype(np.int32)
            id_starts, id_ends = split_ids(data, ends, layout.separator == "\t")
            filled = np.flatnonzero(id_ends > id_starts)
            names = span_texts(data, id_starts[filled], id_ends[filled])
            starts = id_ends if layout.has_ids else id_starts
            yield Documents(names, data, starts[filled], ends[filled], None, filled + before)
            before += len(ends)

    def _parquet_rows(self, piece: Piece, layout: TextLayout) -> Iterator[Documents]:
        texts = [layout.columns[number] for number in layout.text_columns]
        ids = layout.columns[layout.id_column] if layout.has_ids else texts[0]
        for first, frame in parquet.read_frames(piece, [ids, *texts]):
            if nested := [name for name, dtype in frame.schema.items() if dtype.is_nested() or dtype == pl.Binary]:
                raise at(piece.file.name, None, f"column {nested[0]!r} holds no plain text; choose another")
            names = cells.as_ids(frame[ids]).cast(pl.String)
            columns = [frame[name].fill_nan(None) if frame[name].dtype.is_float() else frame[name] for name in texts]
            text = pl.select(pl.concat_str(columns, separator="\n", ignore_nulls=True).fill_null("")).to_series()
            if self.options.strip_gutenberg:
                text = pl.Series([self._stripped(one.encode()).decode() for one in text], dtype=pl.String)
            yield Documents.of(names, *to_bytes(text))._replace(lines=np.arange(len(frame)) + first - 1)


def _batch(rows: list[Row]) -> Documents:
    lines, names, texts = zip(*rows, strict=True)
    lengths = np.array(list(map(len, texts)), np.int32)
    return Documents.of(pl.Series(names, dtype=pl.String), b"".join(texts), lengths)._replace(lines=np.array(lines))


def _batches(rows: Iterable[Row], most: int) -> Iterator[Documents]:
    batch, size = [], 0
    for row in rows:
        batch.append(row)
        if (size := size + len(row[2]) + 100) >= most:
            yield _batch(batch)
            batch, size = [], 0
    if batch:
        yield _batch(batch)
