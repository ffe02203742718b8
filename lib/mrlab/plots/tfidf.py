"""Pictures of TF-IDF scores."""

from collections.abc import Iterator, Sequence
from math import ceil
from typing import Any

import polars as pl

from mrlab.errors import MrlabError, excerpt
from mrlab.plots.base import Plots, shown_terms
from mrlab.plots.chart import Chart, bars, blank, label, styled
from mrlab.plots.tally import among, distribution, highest, totals


class TfIdfPlots(Plots):
    def __call__(self) -> Chart:
        """The distinctive terms of the longest documents."""
        return self.distinctive_terms()

    @styled
    def distinctive_terms(self, documents: int | Sequence[object] = 6, terms: int = 6, show_text: bool = True) -> Chart:
        """The best terms of the named documents, or of so many of the longest.

        Without `show_text`, phrases are cut to two words.
        """
        title = "The terms that set each document apart"
        if not len(self._result):
            return blank(title)
        best = best_terms(self._result, documents, terms).partition_by("document", maintain_order=True)
        rows = ceil(len(best) / 2)
        chart = Chart(title, 0.7 + rows * (0.4 + 0.2 * max(map(len, best))))
        for position, frame in enumerate(best, start=1):
            plot = chart.add_subplot(rows, 2, position)
            bars(plot, [label(term, 18) for term in shown_terms(frame["term"], show_text)], frame["tfidf"])
            plot.set_ylim(bottom=max(map(len, best)) - 0.4)
            plot.set_title(label(frame["document"][0]), fontsize=9, loc="right", x=0.9)
        chart.supxlabel("TF-IDF score; each document has its own scale", fontsize=10)
        return chart

    def document_frequencies(self) -> Chart:
        """How many of the answer's terms occur in one document, in two, and so on."""
        counts = totals(_each_term_once(self._result), "df")
        return distribution("In how many documents a term occurs", counts, "documents with the term", "terms")


def best_terms(result: Any, documents: int | Sequence[object], terms: int) -> pl.DataFrame:
    """The highest-scoring rows of the named documents, or of so many of the longest."""

    def batches() -> Iterator[pl.DataFrame]:
        return (batch.with_columns(pl.col("document").cast(pl.String)) for batch in result.batches())

    def keep_best(frame: pl.DataFrame) -> pl.DataFrame:
        ordered = frame.sort("document", "tfidf", "term", descending=[False, True, False])
        return ordered.group_by("document", maintain_order=True).head(terms)

    if isinstance(documents, int):
        lengths = totals(batches(), "document", pl.col("tf").cast(pl.Int64).sum())
        names = highest([lengths], documents, "total", ["document"])["document"]
    else:
        names = pl.Series([documents] if isinstance(documents, str) else [str(name) for name in documents])
    best = keep_best(pl.concat(keep_best(batch.filter(among("document", names))) for batch in batches()))
    for name in set(names) - set(best["document"]):
        raise MrlabError(f"the answer has no document named {excerpt(name)}; see result.head()")
    return best


def _each_term_once(result: Any) -> Iterator[pl.DataFrame]:
    last = None  # rows are sorted by term, so only this one can go on in the next batch
    for batch in result.batches():
        if batch.height:
            yield batch.select("term", "df").unique("term").filter(pl.col("term").ne_missing(last))
            last = batch["term"][-1]
