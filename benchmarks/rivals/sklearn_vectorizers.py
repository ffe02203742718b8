"""scikit-learn's vectorizers, given mrlab's options."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.preprocessing import normalize

from benchmarks.rivals.texts import files


def wordcount(source: Path, top_k: int | None = None, min_count: int = 1, **text_options: Any) -> pl.DataFrame:
    vectorizer = _vectorizer(**text_options)
    counts = np.asarray(vectorizer.fit_transform(files(source)).sum(axis=0)).ravel()
    table = pl.DataFrame({"word": vectorizer.get_feature_names_out().tolist(), "count": counts})
    table = table.filter(pl.col("count") >= min_count)
    return table.top_k(top_k, by=["count", "word"], reverse=[False, True]) if top_k else table


def tfidf(
    source: Path, tf: str = "raw", idf: str = "plain", norm: str | None = None, top_k: int | None = None, **options: Any
) -> pl.DataFrame:
    """The two halves of TfidfVectorizer, kept apart because it has neither a relative tf nor a plain idf."""
    paths, vectorizer = files(source), _vectorizer(binary=tf == "binary", **options)
    counts = vectorizer.fit_transform(paths)
    transformer = TfidfTransformer(norm=norm, smooth_idf=idf == "smooth", sublinear_tf=tf == "log").fit(counts)
    if idf == "plain":
        transformer.idf_ = transformer.idf_ - 1
    scores = transformer.transform(normalize(counts, "l1") if tf == "relative" else counts, copy=False).tocoo()
    documents, terms = pl.Series([path.name for path in paths]), pl.Series(vectorizer.get_feature_names_out().tolist())
    table = pl.DataFrame({"document": documents[scores.row], "term": terms[scores.col], "tfidf": scores.data})
    return table.filter(pl.col("tfidf").rank("ordinal", descending=True).over("document") <= top_k) if top_k else table


def _vectorizer(
    stop_words: str | None = None,
    min_length: int = 1,
    ngrams: int | str = 1,
    strip_accents: bool = False,
    strip_gutenberg: bool = False,
    punctuation: str = "split",
    analyzer: str = "word",
    **same_names: Any,
) -> CountVectorizer:
    sizes = [int(size) for size in str(ngrams).split("-")]
    return CountVectorizer(
        input="filename",
        token_pattern=rf"[^\W_]{{{min_length},}}" if analyzer == "word" else None,
        stop_words=Path(stop_words).read_text("utf-8").split() if stop_words else None,
        ngram_range=(sizes[0], sizes[-1]),
        strip_accents="unicode" if strip_accents else None,
        analyzer=analyzer,
        preprocessor=_preprocessor(strip_gutenberg, punctuation, analyzer),
        **same_names,
    )


def _preprocessor(strip_gutenberg: bool, punctuation: str, analyzer: str) -> Callable[[str], str] | None:
    if strip_gutenberg:
        return lambda text: text[text.index("\n", text.index("*** START OF")) : text.rindex("*** END OF")].lower()
    if punctuation == "delete":
        return lambda text: re.sub(r"[^\w\s]", "", text).lower()
    if analyzer == "char":  # scikit-learn keeps a single line break, which mrlab reads as a space
        return lambda text: text.replace("\n", " ").strip().lower()
    return None
