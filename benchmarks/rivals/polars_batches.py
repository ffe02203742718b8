"""polars, tuned by hand: batches on threads, ASCII folded on bytes, and the regular expression on distinct tokens."""

import os
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import groupby
from pathlib import Path

import polars as pl

from benchmarks.rivals import texts

BATCH_BYTES = 1 << 21
FOLD = bytes(byte if byte > 127 else ord(chr(byte).lower() if chr(byte).isalnum() else " ") for byte in range(256))
Piece = tuple[Path, int, int]


def wordcount(source: Path, real: bool = False) -> pl.LazyFrame:
    def count(batch: list[Piece]) -> pl.DataFrame:
        tokens = pl.Series("term", _read(batch, real)).str.split(" ").explode()
        return tokens.value_counts(name="tf")

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        counts = pl.concat(pool.map(count, _batches(source))).lazy().group_by("term").sum()
    return _to_words(counts, ["term"], real).rename({"term": "word", "tf": "count"})


def tfidf(source: Path, real: bool = False) -> pl.LazyFrame:
    def count(batch: list[Piece]) -> pl.DataFrame:
        names = pl.Series([path.name for path, _, _ in batch], dtype=pl.Categorical)
        tokens = pl.DataFrame({"document": names, "term": pl.Series(_read(batch, real)).str.split(" ")})
        counts = tokens.explode("term").group_by("document", "term").len("tf")
        words = _to_words(counts.lazy(), ["document", "term"], real)
        return words.with_columns(pl.col("term").cast(pl.Categorical)).collect(engine="in-memory")

    batches = list(_batches(source))
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return texts.weigh(pl.concat(pool.map(count, batches)).lazy(), sum(map(len, batches)))


def _to_words(counts: pl.LazyFrame, keys: list[str], real: bool) -> pl.LazyFrame:
    """An ASCII token is a word already; any other may hold several."""
    term = pl.col("term")
    is_ascii = term.str.len_bytes() == term.str.len_chars()
    others = counts.filter(~is_ascii).with_columns(texts.words(term, real)).explode("term").drop_nulls()
    return pl.concat([counts.filter(is_ascii, term != ""), others]).group_by(keys).sum()


def _batches(source: Path) -> Iterator[list[Piece]]:
    """Whole files of a folder, or runs of lines of one file."""
    if not source.is_dir():
        return ([piece] for piece in _runs_of_lines(source))
    pieces, position = [], 0
    for path in texts.files(source):
        size = path.stat().st_size
        pieces.append((position // BATCH_BYTES, (path, 0, size)))
        position += size
    return ([piece for _, piece in batch] for _, batch in groupby(pieces, lambda numbered: numbered[0]))


def _runs_of_lines(path: Path) -> Iterator[Piece]:
    size = path.stat().st_size
    with path.open("rb") as file:
        while (start := file.tell()) < size:
            file.seek(BATCH_BYTES, os.SEEK_CUR)
            file.readline()
            yield path, start, file.tell() - start


def _read(batch: Iterable[Piece], real: bool) -> list[str]:
    folded = []
    for path, start, size in batch:
        with path.open("rb", buffering=0) as file:
            file.seek(start)
            folded.append(texts.decode(file.read(size).translate(FOLD), real))
    return folded
