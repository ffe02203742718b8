"""One polars query over the whole corpus, as most would write it."""

from pathlib import Path

import polars as pl

from benchmarks.rivals import texts


def wordcount(source: Path, real: bool = False) -> pl.LazyFrame:
    corpus = texts.documents(source, real).lazy() if source.is_dir() else pl.scan_lines(source, name="text")
    found = corpus.select(word=texts.words(pl.col("text"), real)).explode("word").drop_nulls()
    return found.group_by("word").len("count")


def tfidf(source: Path, real: bool = False) -> pl.LazyFrame:
    corpus = texts.documents(source, real)
    terms = corpus.lazy().select(pl.col("document").cast(pl.Categorical), term=texts.words(pl.col("text"), real))
    return texts.weigh(terms.explode("term").drop_nulls().group_by("document", "term").len("tf"), len(corpus))
