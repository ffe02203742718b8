"""Results that offer more than a table."""

from collections import Counter
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import polars as pl

from mrlab.formats.labels import IdKind, Labels, id_order
from mrlab.result import Result

if TYPE_CHECKING:
    import pandas as pd


class LabelledMatrix(NamedTuple):
    matrix: Any  # a SciPy CSR array
    documents: list[Any]  # its rows
    terms: list[str]  # its columns


class TfIdfResult(Result):
    def to_sparse(self) -> LabelledMatrix:
        """`matrix, documents, terms`: the scores with a row for every document, even an empty one, both axes sorted."""
        from scipy.sparse import csc_array

        names = (next(self.answer.read(f"documents/{p}"))["document"].text() for p in range(self.summary["partitions"]))
        kind = self.answer.kind
        documents = pl.concat(names).to_frame("id").sort(id_order(pl.col("id"), kind)).to_series()
        documents = documents.cast(pl.Int64) if kind == IdKind.INTEGER else documents
        row_of = Labels.each(documents.cast(pl.String)).find
        rows, scores, terms = [np.empty(0, np.int32)], [np.empty(0)], Counter[str]()
        for frame in self.batches():  # sorted by term, so they are the matrix column by column
            rows.append(row_of(Labels.of(frame["document"])))
            scores.append(frame["tfidf"].to_numpy())
            terms.update({term: count for count, term in frame["term"].rle().struct.unnest().iter_rows()})
        starts = np.cumsum([0, *terms.values()])
        matrix = csc_array((np.concatenate(scores), np.concatenate(rows), starts), (len(documents), len(terms))).tocsr()
        matrix.eliminate_zeros()
        return LabelledMatrix(matrix, documents.to_list(), list(terms))


class PageRankResult(Result):
    @property
    def top(self) -> "pd.DataFrame":
        """The ten highest nodes, with their ranks."""
        import pandas as pd

        return pd.DataFrame(self.summary["top"])

    @property
    def nodes(self) -> int:
        return int(self.summary["nodes"])

    @property
    def edges(self) -> int:
        """After `undirected` has added the reverse ones, and `duplicates="merge"` has dropped repeats."""
        return int(self.summary["edges"])

    @property
    def dangling(self) -> int:
        """The nodes that link to nothing, or only with weight 0."""
        return int(self.summary["dangling"])

    @property
    def changes(self) -> list[float]:
        """For each iteration, the L1 change that a power iteration makes to its ranks."""
        return list(self.summary["changes"])
