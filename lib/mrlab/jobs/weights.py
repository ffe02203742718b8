"""The formulas of TF-IDF, over blocks of postings."""

import numpy as np
import polars as pl

from mrlab.errors import MrlabError
from mrlab.formats.blocks import Block
from mrlab.formats.labels import Lists, pick
from mrlab.kernels.arrays import group_rows
from mrlab.kernels.compile import Array
from mrlab.options import TfIdfOptions

TF_FORMULAS = {"raw": "tf", "relative": "tf / length", "log": "(1 + ln tf)", "binary": "1"}
IDF_FORMULAS = {"plain": "ln(N / df)", "smooth": "(1 + ln((1 + N) / (1 + df)))"}


def formula(options: TfIdfOptions) -> str:
    norm = "" if options.norm == "none" else f", scaled to an {options.norm.upper()} norm of 1 per document"
    return f"{TF_FORMULAS[options.tf]} × {IDF_FORMULAS[options.idf]}{norm}"


def tf_weight(postings: Block, variant: str) -> Array | float:
    tf = postings["tf"]
    if variant == "relative":
        return tf / postings["length"]
    return 1 + np.log(tf) if variant == "log" else 1.0 if variant == "binary" else tf


def idf_weight(df: Array, documents: int, variant: str) -> Array:
    return 1 + np.log((1 + documents) / (1 + df)) if variant == "smooth" else np.log(documents / df)


def df_bounds(options: TfIdfOptions, documents: int) -> tuple[float, float]:
    """As in scikit-learn, a float is a share of the documents."""
    least, most = options.min_df or 0, documents if options.max_df is None else options.max_df
    least, most = (bound * documents if isinstance(bound, float) else bound for bound in (least, most))
    if least > most:
        raise MrlabError(f"--min-df and --max-df leave no term: at least {least:g} and at most {most:g} documents")
    return least, most


def inverted_index(documents: Block, options: TfIdfOptions) -> Block:
    """A row per `term`, with lists of `document`, `tf` and, where the formula needs it, the document's `length`."""
    terms, counts = documents["terms"].flat(), documents["counts"]
    order, starts = group_rows(terms.codes, len(terms.names))
    rows = np.repeat(np.arange(len(counts), dtype=np.int32), counts.lengths)
    postings = {"document": documents["document"][rows], "tf": counts.flat()}
    if options.tf == "relative":
        postings["length"] = np.bincount(rows, counts.flat())[rows]
    df = np.diff(starts).astype(np.int32)
    lists = {name: Lists.of(df, pick(column, order)) for name, column in postings.items()}
    return Block(term=terms.distinct(), **lists).take(np.flatnonzero(df).astype(np.int32))


def scored(index: Block, df: Array, documents: int, options: TfIdfOptions) -> Block:
    """A row per posting of an inverted index, given the `df` among all documents of each of its names."""
    terms = index["term"].repeat(index["tf"].lengths)
    postings = Block(**{name: index[name].flat() for name in index.columns if name != "term"})
    tfidf = tf_weight(postings, options.tf) * terms.spread(idf_weight(df, documents, options.idf))
    rows = Block(
        document=postings["document"], term=terms, tf=postings["tf"], df=terms.spread(df.astype(np.int32)), tfidf=tfidf
    )
    least, most = df_bounds(options, documents)
    is_kept = (least <= df) & (df <= most)
    return rows if is_kept.all() else rows.take(terms.spread(is_kept))


def normalized(rows: Block, norm: str) -> Block:
    """A document whose scores are all 0 keeps them."""
    if norm == "none":
        return rows
    documents, scores = rows["document"].codes, rows["tfidf"]
    lengths = np.bincount(documents, scores) if norm == "l1" else np.sqrt(np.bincount(documents, scores * scores))
    return rows.plus(tfidf=scores / np.where(lengths > 0, lengths, 1)[documents])


def best_per_document(rows: Block, count: int | None) -> Block:
    """The rows come sorted by document and term, and of equal scores the earlier wins."""
    if count is None:
        return rows
    table = pl.DataFrame({"document": rows["document"].codes, "score": -rows["tfidf"]})
    return rows.take(table.select(pl.col("score").rank("ordinal").over("document") <= count).to_series().to_numpy())
