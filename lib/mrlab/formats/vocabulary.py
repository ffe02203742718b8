"""Numbers for strings, given as they are met."""

import numpy as np
import polars as pl

from mrlab.formats.labels import TEXTS_AT_ONCE, Labels, from_bytes, to_bytes
from mrlab.kernels import interning
from mrlab.kernels.compile import Array

LINE_FEED, SPACE = 10, 32


def padded(data: bytes | Array) -> Array:
    """A copy that kernels may read a little past its end."""
    copy = np.empty(len(data) + interning.PADDING, np.uint8)
    copy[: len(data)] = np.frombuffer(data, np.uint8)
    return copy


def span_texts(data: Array, starts: Array, ends: Array) -> pl.Series:
    joined, bounds = interning.join_spans(data, starts, ends, LINE_FEED)
    return from_bytes(joined[: bounds[-1]])


def grown(values: Array, size: int) -> Array:
    """The same values, followed by zeros if there are fewer than `size`."""
    if len(values) >= size:
        return values
    larger = np.zeros(max(size, 2 * len(values)), values.dtype)
    larger[: len(values)] = values
    return larger


class Vocabulary:
    """Codes run from 0 in order of first sight. Only `code_spans` and `code_texts` take strings with an LF."""

    def __init__(self) -> None:
        self._count = 0
        self._table = np.zeros((2**12, 2), np.uint64)
        self._text = np.empty(2**14, np.uint8)
        self._bounds = np.zeros(2**11, np.int64)

    def __len__(self) -> int:
        return self._count

    @property
    def nbytes(self) -> int:
        return self._table.nbytes + self._text.nbytes + self._bounds.nbytes

    def code_spans(self, data: Array, starts: Array, ends: Array, add: bool = True) -> Array:
        """Codes for spans of a padded array; -1 for a new string, if not added."""
        codes, rows = np.empty(len(starts), np.int32), np.empty(len(starts) + 1, np.int32)
        rows = rows[: interning.find_at_home(data, starts, ends, self._table, codes, rows)]
        while len(rows):
            state = self._table, self._text, self._bounds, self._count
            done, self._count = interning.intern(data, starts, ends, rows, codes, *state, add)
            if len(rows := rows[done:]):
                self._make_room(int(ends[rows[0]] - starts[rows[0]]))
        return codes

    def _make_room(self, size: int) -> None:
        self._text = grown(self._text, self._bounds[self._count] + size + 1 + interning.PADDING)
        if self._count + 1 == len(self._bounds):
            self._bounds = grown(self._bounds, len(self._bounds) * (4 if self._count < 2**16 else 2))
            del self._table  # before the larger one takes its memory
            self._table = np.full((2 * len(self._bounds), 2), 0, np.uint64)
            interning.rehash(self._text, self._bounds, self._count, self._table)

    def code_texts(self, texts: pl.Series, add: bool = True) -> Array:
        codes = np.empty(len(texts), np.int32)
        for first in range(0, len(texts), TEXTS_AT_ONCE):
            data, lengths = to_bytes(texts[first : first + TEXTS_AT_ONCE])
            ends = np.cumsum(lengths, dtype=np.int32)
            codes[first : first + TEXTS_AT_ONCE] = self.code_spans(padded(data), ends - lengths, ends, add)
        return codes

    def code_labels(self, labels: Labels, add: bool = True) -> Array:
        used = labels.compact()
        return used.spread(self.code_texts(used.distinct().text(), add))

    def code_strings(self, strings: list[str]) -> Array:
        data = padded("\n".join([*strings, ""]).encode())
        ends = np.flatnonzero(data[: -interning.PADDING] == LINE_FEED).astype(np.int32)
        return self.code_spans(data, np.append(np.int32(0), ends[:-1] + 1)[: len(ends)], ends)

    @property
    def text(self) -> Array:
        """All strings, each followed by an LF."""
        return self._text[: self._bounds[self._count]]

    def names(self) -> pl.Series:
        return from_bytes(self.text)

    def beyond_ascii(self, first: int) -> Array:
        """The codes from `first` on whose strings are not plain ASCII."""
        bounds = self._bounds[first : self._count + 1]
        return np.flatnonzero(np.maximum.reduceat(self._text[: bounds[-1]], bounds[:-1]) > 127) + first

    def lines(self, codes: Array) -> str:
        """These strings with an LF between them."""
        joined, bounds = self.joined(codes, LINE_FEED)
        return str(joined[: bounds[-1]][:-1].data, "utf-8")

    def joined(self, codes: Array, gap: int = SPACE) -> tuple[Array, Array]:
        """These strings with a byte after each, and where each starts."""
        joined, bounds = interning.join_spans(self._text, self._bounds[codes], self._bounds[codes + 1] - 1, gap)
        return joined, bounds.astype(np.int32)


class Tally:
    """A running total per string. It holds the strings and nothing else that was added."""

    def __init__(self) -> None:
        self._vocabulary = Vocabulary()
        self._totals = np.zeros(0, np.int64)

    def add(self, distinct: Labels, counts: Array | int) -> None:
        codes = self._vocabulary.code_texts(distinct.text())
        self._totals = grown(self._totals, len(self._vocabulary))
        self._totals[codes] += counts

    def of(self, texts: pl.Series) -> Array:
        """The totals of strings that were added."""
        return self._totals[self._vocabulary.code_texts(texts, add=False)]

    @property
    def totals(self) -> Array:
        return self._totals[: len(self._vocabulary)]

    def names(self) -> pl.Series:
        return self._vocabulary.names()
