"""The one reader of graphs: splits in, blocks of links out.

A block of links has `node`, its `targets` as lists and, where asked for, `weights` as lists of the same shape. A node
may have several rows, and a row may have no targets. A row of an earlier PageRank output also has its `rank`.
"""

import csv
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

import numpy as np
import polars as pl

from mrlab.errors import MrlabError, at, excerpt
from mrlab.formats import cells, parquet
from mrlab.formats.blocks import Block
from mrlab.formats.graph.layout import GraphLayout, TwoReadingsError, with_layout
from mrlab.formats.labels import Labels, Lists, together
from mrlab.formats.lines import WINDOW, Lines, NotTextError, Piece, true_line
from mrlab.formats.reading import Reading
from mrlab.formats.splits import has_line_ranges
from mrlab.formats.streams import suffix
from mrlab.formats.vocabulary import Vocabulary, padded, span_texts
from mrlab.kernels import fields
from mrlab.kernels.arrays import take
from mrlab.kernels.compile import Array
from mrlab.options import GraphOptions

PLANNED_FILES = 16
WHOLE_FLOAT = re.compile(rb"\.0(?![0-9eE])")
UNIT = "\x1f"  # stands between the cells of a line once the csv module has taken off their quotes
FAULTS = {
    fields.NO_SOURCE: "a link without a source; fill it in, or remove the line",
    fields.NO_TARGET: "a link without a target; mend the line, or give --format adjacency if lines are lists",
    fields.NO_WEIGHT: "a link without a weight; add it, or leave out --weighted",
}
BAD_WEIGHT = "a weight must be a number that is not negative; mend it, or leave out --weighted"


class LinkReader:
    def __init__(self, options: GraphOptions, is_single: bool, task_memory: int, proven: str | None = None) -> None:
        self.options, self.proven = options, proven
        self.reading = Reading(is_single)
        self.block_size = min(task_memory // 64, 2**22)  # fields

    def planned(self, piece: Piece) -> Piece:
        """The piece with its layout, which follows from the file's head alone."""
        if piece.layout is None:
            return with_layout(piece, self.options, self.proven)
        return piece._replace(layout=GraphLayout(*piece.layout))  # type: ignore[misc]

    def plan_first(self, pieces: Sequence[Piece]) -> list[Piece]:
        """Plan the first few files now: a mistake shows before any work, and one file may settle another's form."""
        pieces = list(pieces)
        for number in range(min(len(pieces), PLANNED_FILES)):
            with suppress(NotTextError, TwoReadingsError):
                pieces[number] = self.planned(pieces[number])
        forms = {getattr(piece.layout, "form", None) for piece in pieces} & {"edges", "adjacency"}
        self.proven = forms.pop() if len(forms) == 1 else None
        return pieces

    def divisible(self, piece: Piece) -> Piece | None:
        piece = self.planned(piece)
        return piece if suffix(piece.file) == ".parquet" else has_line_ranges(piece)

    def read(self, pieces: Sequence[Piece]) -> Iterator[Block]:
        for piece in pieces:
            with self.reading.leaving_out_binary(piece):
                piece = self.planned(piece)
                layout: GraphLayout = piece.layout  # type: ignore[assignment]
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


def links_of(nodes: Labels, counts: Array, targets: Labels, weights: Array | None = None) -> Block:
    lists = Lists.of(counts, targets)
    links = Block(node=nodes, targets=lists)
    return links if weights is None else links.plus(weights=Lists(lists.starts, counts, weights))


class LineParser:
    """Makes blocks of the lines of one piece. Ids stay numbers until one is not a short, plain integer."""

    def __init__(self, lines: Lines, layout: GraphLayout, block_size: int) -> None:
        self.lines, self.layout, self.block_size = lines, layout, block_size
        self.rows, self.has_long_lines = 0, False
        self._parts: list[dict[str, Array]] = []
        self._vocabulary: Vocabulary | None = None

    def blocks(self) -> Iterator[Block]:
        piece, skip = self.lines.piece, self.layout.skip
        if skip and piece.start:  # titles and headers lie within the head
            skip = skip + 1 - true_line(piece, 0) if piece.start <= 2 * WINDOW else 0
        for chunk in self.lines:
            yield from self._parse(chunk, skip and max(skip - self.lines.before, 0))
            if sum(len(part["node"]) + len(part["targets"]) for part in self._parts) >= self.block_size:
                yield self._flush()
        if self._parts:
            yield self._flush()

    def _parse(self, chunk: bytes, skip: int) -> Iterator[Block]:
        layout = self.layout
        chunk, classes = self._unquoted(self._without_headers(chunk, skip))
        data = padded(chunk := WHOLE_FLOAT.sub(b"", chunk) if layout.has_float_ids else chunk)
        starts, ends, lines = fields.split_fields(data, len(chunk), classes, layout.comments)
        is_mark = np.empty(0, np.bool_)
        if layout.list_end:
            is_mark = (span_texts(data, starts, ends) == layout.list_end).to_numpy(writable=True)
        columns = layout.source, layout.target, layout.weight
        *picked, fault, line = fields.pick_links(starts, ends, lines, is_mark, *columns, layout.has_lists)
        if fault:
            raise self.lines.error(line, FAULTS[fault])
        sources, counts, targets, weights = picked
        if not len(sources):
            return

        def error(field: int, problem: str) -> MrlabError:
            cell = excerpt(chunk[starts[field] : ends[field]].decode())
            return self.lines.error(int(np.searchsorted(lines, field, "right")) - 1, f"{cell}: {problem}")

        def numbers(chosen: Array, problem: str) -> Array:
            values = read_weights(span_texts(data, starts[chosen], ends[chosen]), layout.separators[0] == ";")
            if (is_bad := np.isnan(values)).any():
                raise error(chosen[is_bad.argmax()], problem)
            return values

        self.rows += len(sources)
        self.has_long_lines |= bool(counts.max() > 1)
        part = {"weights": numbers(weights, BAD_WEIGHT)} if layout.weight >= 0 else {}
        if self._vocabulary is None:
            part["node"], are_numbers = fields.parse_numbers(data, starts, ends, sources)
            part["targets"], are_too = fields.parse_numbers(data, starts, ends, targets)
            if layout.form == "matrix":
                for chosen in (sources, targets):
                    if len(outside := _outside(data, starts, ends, chosen, layout.size[0])):
                        raise error(outside[0], f"not a row or column from 1 to {layout.size[0]}; mend the entry")
            if not (are_numbers and are_too):
                if self._parts:
                    yield self._flush()
                self._vocabulary = Vocabulary()
        if self._vocabulary is not None:
            for name, chosen in (("node", sources), ("targets", targets)):
                part[name] = self._vocabulary.code_spans(data, take(starts, chosen), take(ends, chosen))
        if layout.form == "ranks":
            part["rank"] = numbers(np.minimum(sources + 1, len(starts) - 1), "not a rank; give --format for a graph")
        else:
            part["node"], counts = fields.join_rows(part["node"], counts)
        self._parts.append(part | {"counts": counts})

    def _without_headers(self, chunk: bytes, skip: int) -> bytes:
        """Blank lines in place of the first few, and of the header wherever joined files repeat it."""
        if skip:
            *top, rest = chunk.split(b"\n", skip)
            chunk = b"\n" * len(top) + rest
        if self.layout.header and (header := self.layout.header.encode()) in chunk:
            chunk = re.sub(rb"(?m)^(?:\xef\xbb\xbf)?%s *$" % re.escape(header), b"", chunk)
        return chunk

    def _unquoted(self, chunk: bytes) -> tuple[bytes, Array]:
        """The lines for the kernel, with the class of each byte."""
        layout, marks = self.layout, self.layout.separators
        is_spaced = marks[0] == " "
        if layout.quotes and b'"' in chunk:
            lines = chunk.decode().split("\n")[:-1]
            if layout.comments and b"#" in chunk:
                lines = ["" if line.lstrip(" ").startswith("#") else line for line in lines]
            rows: list[str] = []
            reader = cells.read_cells(lines, marks[0], True)
            try:
                for row in reader:
                    if reader.line_num > len(rows) + 1:
                        raise csv.Error("a name runs over the end of its line")
                    rows.append(UNIT.join(row))
            except csv.Error as error:
                raise self.lines.error(len(rows), cells.bad_quotes(error)) from None
            chunk, marks = "\n".join([*rows, ""]).encode(), UNIT + marks[1:]
        classes = np.zeros(256, np.uint8)
        classes[[ord(" "), ord("\t"), 0x1A]] = fields.BLANK  # 0x1A ends old DOS files
        classes[list(marks.encode())] = fields.SOFT
        classes[ord(marks[0])] = fields.SOFT if is_spaced else fields.HARD
        classes[ord("\n")] = fields.LINE_END
        return chunk, classes

    def _flush(self) -> Block:
        joined = {name: np.concatenate([part[name] for part in self._parts]) for name in self._parts[0]}
        names = None if self._vocabulary is None else self._vocabulary.names()
        if names is not None and suffix(self.lines.piece.file) in cells.SPREADSHEETS:
            names = cells.unescaped(names)
        self._parts, self._vocabulary = [], None
        nodes, targets = Labels(joined["node"], names), Labels(joined["targets"], names)
        links = links_of(nodes, joined["counts"], targets, joined.get("weights"))
        return links.plus(rank=joined["rank"]) if "rank" in joined else links


def _outside(data: Array, starts: Array, ends: Array, chosen: Array, size: int) -> Array:
    """The fields that are no number from 1 to `size`."""
    numbers, are_numbers = fields.parse_numbers(data, starts, ends, chosen)
    if are_numbers:
        return chosen[(numbers < 1) | (numbers > size)]
    return chosen[~span_texts(data, starts[chosen], ends[chosen]).str.contains("^[1-9][0-9]{0,8}$").to_numpy()]


def read_weights(column: pl.Series, has_decimal_commas: bool = False) -> Array:
    """NaN for what is no weight. `0,5` is a half, but `1,500` is a number only where commas are known as decimal."""
    values = column.cast(pl.Float64, strict=False)
    if column.dtype == pl.String and values.has_nulls():
        is_unclear = column.str.contains(r"^[1-9][0-9]{0,2},[0-9]{3}$") & (not has_decimal_commas)
        values = column.zip_with(is_unclear, column.str.replace(",", ".", literal=True)).cast(pl.Float64, strict=False)
    weights = values.to_numpy(writable=True)
    weights[(weights < 0) | np.isinf(weights)] = np.nan
    return weights


def _parquet_links(piece: Piece, layout: GraphLayout) -> Iterator[Block]:
    names = [layout.columns[number] for number in (layout.source, layout.target, layout.weight) if number >= 0]
    for first, frame in parquet.read_frames(piece, names):
        frame = frame.select(names).rename(dict(zip(names, ("source", "target", "weight"), strict=False)))
        frame = frame.with_row_index("row", first)
        frame = frame.explode("target", empty_as_null=True) if frame.schema["target"] == pl.List else frame
        frame = frame.with_columns(cells.as_ids(frame["source"]), cells.as_ids(frame["target"]))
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


def mirrored(links: Block) -> Block:
    """Each link, followed by its reverse unless it is a loop. Rows without links stay."""
    nodes, targets = together(links["node"], links["targets"].items)
    weights = links["weights"].items if "weights" in links.columns else None
    sources, counts, ends, origins = fields.mirror(nodes.codes, links["targets"].lengths, targets.codes)
    names = nodes.names
    return links_of(Labels(sources, names), counts, Labels(ends, names), None if weights is None else weights[origins])
