"""From batches of documents to blocks of counts. Each block has its own vocabulary, which bounds its memory."""

from collections.abc import Iterable, Iterator

import numpy as np
import polars as pl

from mrlab.errors import at, excerpt
from mrlab.formats.blocks import Block, tag_of
from mrlab.formats.labels import Labels, Lists, drain
from mrlab.formats.lines import Piece
from mrlab.formats.reading import Reading
from mrlab.formats.text.documents import Documents, place
from mrlab.formats.text.tokenizer import Tokenizer
from mrlab.formats.vocabulary import grown
from mrlab.kernels.arrays import tally
from mrlab.kernels.words import count_terms
from mrlab.options import TextOptions

LARGEST_VOCABULARY = 2**27  # bytes
MOST_POSTINGS = 2**22


def _until_full(first: Documents, rest: Iterator[Documents], tokenizer: Tokenizer, memory: int) -> Iterator[Documents]:
    yield first
    while tokenizer.vocabulary.nbytes < min(memory // 8, LARGEST_VOCABULARY) and (batch := next(rest, None)):
        yield batch


def count_words(batches: Iterator[Documents], options: TextOptions, memory: int, reading: Reading) -> Iterator[Block]:
    tokenizer = Tokenizer(options)
    for first in batches:
        counts = np.zeros(0, np.int64)
        for batch in _until_full(first, batches, tokenizer, memory):
            codes, _ = tokenizer.terms(batch.data, batch.starts, batch.ends, batch.continues)
            reading.counts["has_text"] |= len(codes) > 0 or any(map(str.strip, batch.texts()))
            tally(codes, counts := grown(counts, len(tokenizer.vocabulary)))
        reading.counts["words"] += int(counts.sum())
        used = np.flatnonzero(counts).astype(np.int32)
        yield Block(word=Labels(used, tokenizer.forget()), count=counts[used])


def count_documents(
    batches: Iterator[Documents], options: TextOptions, memory: int, reading: Reading
) -> Iterator[Block]:
    return (_count_some(first, batches, Tokenizer(options), memory, reading) for first in batches)


def _count_some(
    first: Documents, rest: Iterator[Documents], tokenizer: Tokenizer, memory: int, reading: Reading
) -> Block:
    names, parts, rows, zeros = [], [], 0, np.zeros(0, np.int32)
    pieces: list[Piece] = []
    for batch in _until_full(first, rest, tokenizer, memory):
        codes, bounds = tokenizer.terms(batch.data, batch.starts, batch.ends)
        counted = count_terms(codes, bounds, zeros := grown(zeros, len(tokenizer.vocabulary)))
        if batch.piece and batch.piece not in pieces[-1:]:
            pieces.append(batch.piece)
        origins = np.full(len(batch.names), len(pieces) - 1 if batch.piece else -1, np.int32)
        names.append(batch.names)
        parts.append((*counted, origins, batch.lines))
        if (rows := rows + len(counted[0]) + 8 * len(origins)) >= min(memory // 120, MOST_POSTINGS):
            break
    terms, counts, sizes, origins, lines = map(np.concatenate, zip(*drain(parts), strict=True))
    documents = Labels.each(pl.concat(names, rechunk=True))
    reading.kind = max(reading.kind, documents.kind())
    reading.counts["documents_without_terms"] += int((sizes == 0).sum())
    return Block(
        "",
        {"kind": reading.kind, "pieces": pieces},
        document=documents,
        terms=Lists.of(sizes, Labels(terms, tokenizer.forget())),
        counts=Lists.of(sizes, counts),
        piece=origins,
        line=lines,
    )


def roster_of(documents: Block, role: str) -> Block:
    """Only the documents' names, and where they stand."""
    columns = {name: documents[name] for name in ("document", "piece", "line")}
    return Block(tag_of(role, *documents.origin), documents.facts, **columns)


def distinct_names(rosters: Iterable[Block]) -> pl.Series:
    """The names of some rosters. A name that two documents have is an error that shows where both are."""
    rosters = list(rosters)
    names = pl.concat([roster["document"].text() for roster in rosters])
    if names.n_unique() == len(names):
        return names
    name = names.filter(~names.is_first_distinct())[0]
    found = [(roster, row) for roster in rosters for row in (roster["document"].text() == name).arg_true()[:2]]
    (first_file, first), (file, second) = (_where(roster, row) for roster, row in found[:2])
    first = first if first_file == file else f"{first_file}, {first}"
    problem = f"the id {excerpt(name)} is on {first} too; make ids distinct, or give --ids row if there are none"
    raise at(f"{file}, {second}", None, f"{problem} (to compare books, give several files: --documents files)")


def _where(roster: Block, row: int) -> tuple[str, str]:
    if roster["piece"][row] < 0:
        return roster["document"].text()[row], "its name"
    piece = Piece.load(roster.facts["pieces"][roster["piece"][row]])
    return piece.file.name, place(piece, int(roster["line"][row]))
