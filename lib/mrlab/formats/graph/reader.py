"""The one reader of graphs: splits in, blocks of links out."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import polars as pl

from mrlab.errors import MrlabError, at, excerpt
from mrlab.formats import cells, parquet
from mrlab.formats.blocks import Block
from mrlab.formats.graph.layout import GraphLayout, Proven, TwoReadingsError, shown_by, with_layout
from mrlab.formats.graph.links import BAD_WEIGHT, FAULTS, links_of, mirrored, read_weights
from mrlab.formats.graph.parser import LineParser
from mrlab.formats.labels import Labels
from mrlab.formats.lines import Lines, NotTextError, Piece
from mrlab.formats.reading import Reading
from mrlab.formats.splits import has_line_ranges
from mrlab.formats.streams import suffix
from mrlab.kernels import fields
from mrlab.options import GraphOptions

PLANNED_FILES = 16


class LinkReader:
    def __init__(self, options: GraphOptions, is_single: bool, task_memory: int, proven: Sequence[Any] = ()) -> None:
        self.options, self.proven = options, Proven(*proven)
        self.reading = Reading(is_single)
        self.block_size = min(task_memory // 64, 2**22)  # fields

    def planned(self, piece: Piece) -> Piece:
        """The piece with its layout, which follows from the file's head alone."""
        if piece.layout is None:
            return with_layout(piece, self.options, self.proven)
        return piece._replace(layout=GraphLayout(*piece.layout))

    def plan_first(self, pieces: Sequence[Piece]) -> list[Piece]:
        """Plan the first few files now: a mistake shows before any work, and one file may settle another's form."""
        pieces = list(pieces)
        first = range(min(len(pieces), PLANNED_FILES))
        if len(pieces) > 1:
            with suppress(MrlabError):  # it is planned again, when more is known
                self.proven = self.proven.after(self.planned(pieces[0]))
        if parts := [pieces[number] for number in first if cells.is_part(pieces[number].file)]:
            with suppress(NotTextError, TwoReadingsError):
                self.proven = shown_by(self.planned(max(parts, key=lambda part: part.file.size)), self.proven)
        for number in first:
            with suppress(NotTextError, TwoReadingsError):
                pieces[number] = self.planned(pieces[number])
        forms = {getattr(piece.layout, "form", None) for piece in pieces} & {"edges", "adjacency"}
        self.proven = self.proven._replace(form=forms.pop() if len(forms) == 1 else None)
        return pieces

    def divisible(self, piece: Piece) -> Piece | None:
        piece = self.planned(piece)
        return piece if suffix(piece.file) == ".parquet" else has_line_ranges(piece)

    def read(self, pieces: Sequence[Piece]) -> Iterator[Block]:
        for piece in pieces:
            with self.reading.leaving_out_binary(piece):
                piece = self.planned(piece)
                layout: GraphLayout = piece.layout
                parser = LineParser(Lines(piece), layout, self.block_size)
                for links in _parquet_links(piece, layout) if layout.form == "parquet" else parser.blocks():
                    self.reading.counts["links"] += len(links["targets"].items)
                    self.reading.kind = max(self.reading.kind, links["node"].kind(), links["targets"].items.kind())
                    yield mirrored(links) if layout.is_symmetric else links
                if layout.form == "matrix" and piece.start == 0:
                    self.reading.counts["declared links"] += layout.size[1]
                    yield from self._matrix_nodes(layout)
                self.reading.note_encoding(piece, parser.lines.encoding)
                if parser.rows or layout.form == "parquet":
                    self.reading.read_as[layout.describe(parser.has_long_lines)] = None

    def _matrix_nodes(self, layout: GraphLayout) -> Iterator[Block]:
        """A matrix has a node for each row, with or without entries."""
        for first in range(1, layout.size[0] + 1, self.block_size):
            nodes = np.arange(first, min(first + self.block_size, layout.size[0] + 1), dtype=np.int32)
            weights = np.empty(0) if layout.weight >= 0 else None
            yield links_of(Labels(nodes), np.zeros_like(nodes), Labels(nodes[:0]), weights)


def _parquet_links(piece: Piece, layout: GraphLayout) -> Iterator[Block]:
    names = [layout.columns[number] for number in (layout.source, layout.target, layout.weight) if number >= 0]
    for first, frame in parquet.read_frames(piece, names):
        frame = frame.select(names).rename(dict(zip(names, ("source", "target", "weight"), strict=False)))
        frame = frame.with_row_index("row", first)
        frame = frame.explode("target", empty_as_null=True) if frame.schema["target"] == pl.List else frame
        try:
            frame = frame.with_columns(cells.as_ids(frame["source"]), cells.as_ids(frame["target"]))
        except pl.exceptions.ComputeError:
            raise at(piece.file.name, None, "its ids are bytes, such as UUIDs; save them as text") from None
        if len(rows := frame.filter(pl.col("source").is_null(), pl.col("target").is_not_null())["row"]):
            raise at(f"{piece.file.name}, row {rows[0]}", None, FAULTS[fields.NO_SOURCE])
        frame = frame.drop_nulls("source")
        linked = frame.drop_nulls("target")
        weights = read_weights(linked["weight"]) if layout.weight >= 0 else None
        if weights is not None and (is_bad := np.isnan(weights)).any():
            row, _, _, weight = linked.row(int(is_bad.argmax()))
            raise at(f"{piece.file.name}, row {row}", None, f"{excerpt(str(weight))}: {BAD_WEIGHT}")
        if len(frame):
            nodes = Labels.of(frame["source"])
            codes, counts = fields.join_rows(nodes.codes, frame["target"].is_not_null().to_numpy().astype(np.int32))
            yield links_of(Labels(codes, nodes.names), counts, Labels.of(linked["target"]), weights)
