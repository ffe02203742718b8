"""Products of a sparse matrix of documents by words, a band of rows at a time on every core."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from benchmarks.rivals import texts

BAND = 500
PAIRS_AT_ONCE = 20_000
Pairs = tuple[np.ndarray, np.ndarray, np.ndarray]


def jaccard(source: Path, min_similarity: float, real: bool = False) -> pl.DataFrame:
    """Scores every pair."""
    names, sets = _word_sets(source, real)
    sizes = np.diff(sets.indptr)

    def band(start: int) -> Pairs:
        scores = _scores(sets[start : start + BAND], sets[start:], sizes[start : start + BAND], sizes[start:])
        a, b = np.nonzero(scores >= min_similarity)
        later = b > a
        return a[later] + start, b[later] + start, scores[a[later], b[later]]

    return _in_order(_over_bands(band, names))


def jaccard_filtered(source: Path, min_similarity: float, real: bool = False) -> pl.DataFrame:
    """Scores only pairs whose rarest words overlap: the prefix filter, with a few more words for a sharper test."""
    names, sets = _word_sets(source, real)
    by_size = np.argsort(np.diff(sets.indptr), kind="stable")
    names, sets = names.gather(by_size), _rare_words_first(sets[by_size])
    sizes, extra = np.diff(sets.indptr), 5
    # The least that a set must share with a partner no larger than itself, and with one no smaller.
    least = np.ceil(sizes * min_similarity - 1e-9)
    least_with_larger = np.ceil(sizes * 2 * min_similarity / (1 + min_similarity) - 1e-9)
    probes, index = _prefixes(sets, sizes - least + extra), _prefixes(sets, sizes - least_with_larger + extra)

    def band(start: int) -> Pairs:
        first = np.searchsorted(sizes, least[start])
        overlaps = (probes[start : start + BAND] @ index[first : start + BAND].T).tocoo()
        likely = overlaps.data >= min(extra, least[start])
        a, b = overlaps.row[likely] + start, overlaps.col[likely] + first
        a, b = a[b < a], b[b < a]
        parts = np.array_split(np.stack([a, b]), len(a) // PAIRS_AT_ONCE + 1, axis=1)
        shared = np.concatenate([sets[some].multiply(sets[others]).sum(axis=1) for some, others in parts])
        scores = shared / (sizes[a] + sizes[b] - shared)
        similar = scores >= min_similarity
        return a[similar], b[similar], scores[similar]

    return _in_order(_over_bands(band, names))


def nearest(source: Path, top_k: int) -> pl.DataFrame:
    names, sets = _word_sets(source)
    sizes, k = np.diff(sets.indptr), min(top_k, len(names) - 1)

    def band(start: int) -> Pairs:
        scores = _scores(sets[start : start + BAND], sets, sizes[start : start + BAND], sizes)
        np.fill_diagonal(scores[:, start:], 0)
        a, b = np.arange(len(scores)).repeat(k), np.argpartition(scores, -k)[:, -k:].ravel()
        return a + start, b, scores[a, b]

    return _over_bands(band, names).filter(pl.col("similarity") > 0)


def _word_sets(source: Path, real: bool = False) -> tuple[pl.Series, csr_array]:
    corpus = texts.documents(source, real).with_columns(texts.words(pl.col("text"), real).list.unique())
    corpus = corpus.filter(pl.col("text").list.len() > 0)
    columns = corpus["text"].explode().cast(pl.Categorical).to_physical().to_numpy().astype(np.int32)
    starts = np.insert(corpus["text"].list.len().cum_sum().to_numpy(), 0, 0).astype(np.int32)
    return corpus["document"], csr_array((np.ones_like(columns), columns, starts))


def _scores(some: csr_array, others: csr_array, sizes: np.ndarray, other_sizes: np.ndarray) -> np.ndarray:
    shared = (some @ others.T).toarray()
    return shared / (np.add.outer(sizes, other_sizes) - shared)


def _rare_words_first(sets: csr_array) -> csr_array:
    rank = np.bincount(sets.indices).argsort().argsort().astype(np.int32)
    return csr_array((sets.data, rank[sets.indices], sets.indptr)).sorted_indices()


def _prefixes(sets: csr_array, lengths: np.ndarray) -> csr_array:
    prefixes = sets.copy()
    prefixes.data[np.arange(sets.nnz) >= (sets.indptr[:-1] + lengths).repeat(np.diff(sets.indptr))] = 0
    prefixes.eliminate_zeros()
    return prefixes


def _over_bands(band: Callable[[int], Pairs], names: pl.Series) -> pl.DataFrame:
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        a, b, scores = map(np.concatenate, zip(*pool.map(band, range(0, len(names), BAND)), strict=True))
    return pl.DataFrame({"a": names.gather(a), "b": names.gather(b), "similarity": scores})


def _in_order(pairs: pl.DataFrame) -> pl.DataFrame:
    return pairs.with_columns(a=pl.min_horizontal("a", "b"), b=pl.max_horizontal("a", "b"))
