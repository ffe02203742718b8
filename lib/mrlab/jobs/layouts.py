"""Each job's table, its order, and its `.txt` lines."""

from typing import Any

import polars as pl
from polars import Float64, Int64, String, col

from mrlab.formats.runs import ID, Layout


def _wordcount(_: Any) -> Layout:
    return Layout({"word": String, "count": Int64}, ("-count", "word"), ("word", "count"))


def _tfidf(_: Any) -> Layout:
    columns = {"document": ID, "term": String, "tf": Int64, "df": Int64, "tfidf": Float64}
    return Layout(columns, ("term", "document"), tuple(columns))


def _jaccard(options: Any) -> Layout:
    if options.groups:
        return Layout({"document": ID, "group": ID}, ("key",), ("document", "group"))
    # In whole numbers, so that halves round up: as floats, some lie just below.
    union = (col("shared") / col("similarity")).round().cast(Int64)
    hundredths = (200 * col("shared").cast(Int64) + union) // (2 * union)
    figures = pl.Series([f"Similarity: {number // 100}.{number % 100:02}" for number in range(101)])
    line = pl.concat_str("a", "b", separator=", "), pl.lit(figures).gather(hundredths)
    return Layout({"a": ID, "b": ID, "shared": Int64, "similarity": Float64}, ("key",), line, {"a": ", ", "b": ", "})


def _friends(options: Any) -> Layout:
    """A user without recommendations has one row in the runs, with no mutual friend."""
    columns = {"user": ID, "position": Int64, "recommended": ID, "mutual": Int64}
    is_row = col("mutual") > 0
    line = pl.concat_str(
        pl.when(col("position") == 1).then(pl.concat_str("user", pl.lit("\t"))),
        pl.when(is_row).then("recommended"),
        pl.when("is_last").then(pl.lit("\n")).otherwise(pl.lit(",")),
        ignore_nulls=True,
    )
    columns |= {"score": Float64} if options.score else {}
    return Layout(columns, ("user", "position"), (line,), {"recommended": ","}, is_row, line_end="")


def _pagerank(_: Any) -> Layout:
    columns = {"node": ID, "rank": Float64, "in_degree": Int64, "out_degree": Int64}
    return Layout(columns, ("-rank", "node"), ("node", "rank", "listed"), {"node": ","})


def layout_of(job: str, options: Any) -> Layout:
    layouts = {
        "wordcount": _wordcount,
        "tfidf": _tfidf,
        "jaccard": _jaccard,
        "friends": _friends,
        "pagerank": _pagerank,
    }
    return layouts[job](options)
