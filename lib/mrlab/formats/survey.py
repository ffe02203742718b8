"""Estimates from the start of an input what tasks will have to hold of all of it.

Mistakes in its lines are passed over here: the task that meets one reports it.
"""

import string
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from heapq import nlargest
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from mrlab.errors import MrlabError
from mrlab.formats import parquet
from mrlab.formats.graph.reader import LinkReader
from mrlab.formats.labels import Labels
from mrlab.formats.lines import CHUNK, Piece, read_head
from mrlab.formats.storage import InputFile
from mrlab.formats.streams import suffix, unpacked_size
from mrlab.formats.text.documents import DocumentReader
from mrlab.formats.text.layout import TABLES
from mrlab.options import GraphOptions, TextOptions

SAMPLE = 2**19  # bytes of text
SAMPLED_FILES = 1000
MEASURED_KINDS = 8
COSTLIEST_GRAPH = 20  # bytes of memory for each of input, where every line has a new node
BLANKS = bytes.maketrans(string.punctuation.encode(), b" " * len(string.punctuation))
_size = attrgetter("size")


def _plain_size(file: InputFile) -> int:
    return parquet.decoded_size(file) if suffix(file) == ".parquet" else unpacked_size(file)


def plain_size(files: Sequence[InputFile]) -> int:
    """About how many bytes the files hold once unpacked. The largest with each extension speaks for the others."""
    kinds: dict[str, list[InputFile]] = {}
    for file in files:
        kinds.setdefault(file.name.rpartition(".")[2] if "." in file.name else "", []).append(file)
    total = sum(map(_size, files))
    for alike in nlargest(MEASURED_KINDS, kinds.values(), key=lambda alike: sum(map(_size, alike))):
        largest = max(alike, key=_size)
        total += sum(map(_size, alike)) * (_plain_size(largest) - largest.size) // max(largest.size, 1)
    return total


class Corpus(NamedTuple):
    documents: float = 0
    words: float = 0  # distinct ones


def survey_text(files: Sequence[InputFile], options: TextOptions, is_single: bool, size: int) -> Corpus:
    """`size` is that of all files, unpacked."""
    reader = DocumentReader(options, is_single, needs_ids=False, task_memory=20 * SAMPLE)
    with suppress(MrlabError):
        for batch in reader.read([Piece.whole(file, options.encoding) for file in files[:SAMPLED_FILES]]):
            text = batch.data[: batch.ends.max(initial=0)].tobytes()
            if counts := Counter(text[:SAMPLE].lower().translate(BLANKS).split()):
                documents = max(len(batch.names), text.count(b"\n") * is_single) * size / len(text)
                if len(batch.names) > 1 and suffix(files[0]) in TABLES:  # cells span lines, and other columns take room
                    documents = size * min(len(batch.names) / len(text), _lines_per_byte(files[0], options.encoding))
                # Heaps' law, whose exponent is the share of words that were met only once.
                growth = (size / min(len(text), SAMPLE)) ** (list(counts.values()).count(1) / len(counts))
                return Corpus(documents, len(counts) * growth)
    return Corpus()


def _lines_per_byte(file: InputFile, encoding: str | None) -> float:
    if suffix(file) == ".parquet":
        return parquet.row_count(file) / parquet.decoded_size(file)
    head = read_head(file, encoding).text
    return head.count("\n") / max(len(head), 1)


class Graph(NamedTuple):
    nodes: float = 0
    has_names: bool = False  # whether its ids are held as text


def survey_graph(pieces: Sequence[Piece], options: GraphOptions, is_single: bool, size: int, memory: int) -> Graph:
    """`size` is that of all pieces, unpacked. A graph that fits in `memory` whatever its shape is not sampled."""
    reader = LinkReader(options, is_single, task_memory=2**16)  # so little that each chunk makes a block
    with suppress(MrlabError):
        largest = reader.planned(max(pieces, key=lambda piece: piece.file.size))
        if largest.layout.form == "matrix":
            return Graph(largest.layout.size[0])
        if size > max(CHUNK, memory // COSTLIEST_GRAPH):
            times = size / min(_plain_size(largest.file), CHUNK)
            for links in reader.read([largest]):
                ends = links["node"], links["targets"].items
                return Graph(max(_distinct(end, times) for end in ends), ends[0].names is not None)
    return Graph()


def _distinct(sample: Labels, times: float) -> float:
    """Among `times` as many labels, by Chao's estimate: the more were met twice, the fewer are yet to come."""
    counts = np.unique(sample.codes, return_counts=True)[1]
    once, twice = int((counts == 1).sum()), int((counts == 2).sum())
    return len(counts) + min(once * (times - 1), once**2 / max(2 * twice, 1))
