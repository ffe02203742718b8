"""Parses the lines of a graph file, once their layout is known."""

import csv
import re
from collections.abc import Iterator

import numpy as np

from mrlab.errors import MrlabError, excerpt
from mrlab.formats import cells
from mrlab.formats.blocks import Block
from mrlab.formats.graph.forms import DECIMAL
from mrlab.formats.graph.layout import GraphLayout
from mrlab.formats.graph.links import BAD_WEIGHT, FAULTS, links_of, read_weights
from mrlab.formats.graph.punctuation import STYLES
from mrlab.formats.graph.sample import FOOTER, HASHTAG, hashtag_doubt, tokens
from mrlab.formats.labels import Labels
from mrlab.formats.lines import WINDOW, Lines, plain_spaces, true_line
from mrlab.formats.vocabulary import Vocabulary, padded, span_texts
from mrlab.kernels import fields
from mrlab.kernels.arrays import take
from mrlab.kernels.compile import Array

WEIGHT_OR_DATE = rf"^(?:{DECIMAL.pattern}|[0-9]+[-/.][0-9]+[-/.][0-9]+([T ].*)?)$"
WHOLE_FLOAT = re.compile(rb"\.0(?![0-9eE])")
MOST_LOOKS = 1000  # in a chunk, at lines that hold a column's name; it may be a part of every node's
UNIT = "\x1f"  # stands between the cells of a line once the csv module has taken off their quotes
SPARE = b"\x1e"  # stands for a separator that only numbers have between them
AMONG_NUMBERS = b'0123456789.+" \t,;\n-'
NUMBER_LINES = re.compile(rb'(?m)(?:^[0-9.+" \t,;-]*+\n)++')
UNQUOTED_LINES = re.compile(rb'(?m)(?:^[0-9.+" \t,;-]*+\n|^[^"\n]*+\n)++')
REMARK_AFTER_NUMBERS = re.compile(rb"(?m)^([0-9 \t,;]++)(?<=[ \t])#(?:[ \t].*)?$")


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
        chunk = plain_spaces(chunk)
        if layout.punctuation:
            chunk = STYLES[layout.punctuation].rewrite(chunk.decode()).encode()
        chunk = self._without_headers(chunk, skip)
        if layout.doubts_hashtags and b"#" in chunk and (tag := HASHTAG.search(text := f"\n{chunk.decode()}")):
            raise self.lines.error(text.count("\n", 0, tag.start()), hashtag_doubt(tag[1]))
        chunk, classes = self._unquoted(*self._with_separators(chunk))
        data = padded(chunk := WHOLE_FLOAT.sub(b"", chunk) if layout.has_float_ids else chunk)
        starts, ends, lines = fields.split_fields(data, len(chunk), classes, layout.comments)
        self.lines.chunk_lines = len(lines) - 1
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
            texts = span_texts(data, starts[chosen], ends[chosen])
            texts = texts.str.strip_prefix("{'weight': ").str.strip_suffix("}") if layout.has_weight_dicts else texts
            values = read_weights(texts, layout.has_decimal_commas)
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
        if self._vocabulary is not None and layout.form == "pairs" and counts.max() > 1:
            thirds = targets[(np.cumsum(counts) - counts + 1)[counts > 1]]
            is_no_node = span_texts(data, starts[thirds], ends[thirds]).str.contains(WEIGHT_OR_DATE).to_numpy()
            if is_no_node.any():
                raise error(thirds[is_no_node.argmax()], "a node, or a link's weight or date? Give --format")
        if self._vocabulary is not None:
            for name, chosen in (("node", sources), ("targets", targets)):
                part[name] = self._vocabulary.code_spans(data, take(starts, chosen), take(ends, chosen))
        if layout.form == "ranks":
            part["rank"] = numbers(np.minimum(sources + 1, len(starts) - 1), "not a rank; give --format for a graph")
        else:
            part["node"], counts = fields.join_rows(part["node"], counts)
        self._parts.append(part | {"counts": counts})

    def _without_headers(self, chunk: bytes, skip: int) -> bytes:
        """Blank lines in place of the first few, of a footer, and of the header wherever joined files repeat it."""
        if skip:
            *top, rest = chunk.split(b"\n", skip)
            chunk = b"\n" * len(top) + rest
        if self.layout.repeated_header and (header := self.layout.repeated_header.encode()) in chunk:
            chunk = re.sub(rb"(?m)^%s *$" % re.escape(header), b"", chunk)
        if self.layout.repeated_header and len(self.layout.columns) > 1:
            self._refuse_other_order(chunk)
        if b"row" in chunk[-40:]:
            rest, mark, last = chunk.rstrip().rpartition(b"\n")
            if FOOTER.fullmatch(last.strip().decode()):
                chunk = rest + mark + b"\n" * (chunk.count(b"\n") - rest.count(b"\n") - len(mark))
        return chunk

    def _refuse_other_order(self, chunk: bytes) -> None:
        """A joined file whose header has the same names in other places."""
        names = sorted(tokens(self.layout.repeated_header or ""))
        longest, position = max(names, key=len).encode(), 0
        for _ in range(MOST_LOOKS):
            if (found := chunk.find(longest, position)) < 0:
                return
            start, position = chunk.rfind(b"\n", 0, found) + 1, chunk.find(b"\n", found)
            if sorted(tokens(chunk[start:position].decode())) == names:
                raise self.lines.error(chunk.count(b"\n", 0, start), cells.OTHER_ORDER)

    def _with_separators(self, chunk: bytes) -> tuple[bytes, str]:
        """Numbers hold no separators, so their lines may use any. A line with a name keeps to the head's."""
        marks, spare = self.layout.separators, self.layout.number_separators.encode()
        is_spaced = marks[0] == " "
        may_have_names = b'"' in chunk if is_spaced else any(mark in chunk for mark in spare)
        if not (spare and may_have_names and chunk.translate(None, AMONG_NUMBERS)):
            return chunk, marks + spare.decode()
        if self.layout.comments and (b" #" in chunk or b"\t#" in chunk):
            chunk = REMARK_AFTER_NUMBERS.sub(rb"\1", chunk)
        swap = bytes.maketrans(spare, SPARE * len(spare))
        chunk = (UNQUOTED_LINES if is_spaced else NUMBER_LINES).sub(lambda lines: lines[0].translate(swap), chunk)
        return chunk, marks + SPARE.decode()

    def _unquoted(self, chunk: bytes, marks: str) -> tuple[bytes, Array]:
        """The lines for the kernel, with the class of each byte."""
        layout = self.layout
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
                        problem = "a quoted cell runs over the end of its line; remove its line breaks, or its column"
                        raise self.lines.error(
                            len(rows), f"{problem}, or give --quotes no if the quotes do not pair up"
                        )
                    rows.append(UNIT.join(row))
            except csv.Error as error:
                raise self.lines.error(len(rows), cells.bad_quotes(error, chunk)) from None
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
        if names is not None and cells.has_escapes(self.lines.piece.file, any(self.layout.columns)):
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
