"""Whether two output files hold the same answer, in any order of rows."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.measure import Failure

# Two solvers that stop at an L1 change of 1e-9 are each within 1e-9 × 0.85 / 0.15 of the true ranks.
RANK_TOLERANCE = 1.2e-8
SCORE_TOLERANCE = 1e-12


@dataclass(frozen=True)
class SameRows:
    """The same keys, each with the same value: to 1e-12 of its size, or with errors that sum to `total_error`."""

    keys: tuple[str, ...]
    value: str | None = None
    total_error: float | None = None
    layout: tuple[str, ...] = ()
    """The tab-separated fields of a `.txt` file."""

    def __call__(self, first: Path, second: Path) -> None:
        try:
            ours, theirs = self._fingerprints(first), self._fingerprints(second)
        except (OSError, pl.exceptions.PolarsError) as error:
            raise Failure(f"an answer cannot be read: {str(error).splitlines()[0]}") from None
        if not ours["key"].equals(theirs["key"]):
            strays = [ours.join(theirs, on="key", how="anti"), theirs.join(ours, on="key", how="anti")]
            example = next(
                (self._row(p, s["key"][0]) for p, s in zip((first, second), strays, strict=True) if len(s)), ""
            )
            counts = f"{len(ours):,} rows against {len(theirs):,}, of which {len(strays[0]):,} and {len(strays[1]):,}"
            raise Failure(f"{counts} have no match {example}".strip())
        errors = np.abs(ours["value"].to_numpy() - theirs["value"].to_numpy())
        if not self._tolerable(errors, theirs["value"].to_numpy()):
            worst = ours["key"][int(errors.argmax())]
            raise Failure(f"{self._row(first, worst)} against {self._row(second, worst)}; {errors.sum():.2g} in all")

    def rows(self, path: Path) -> pl.LazyFrame:
        """An output file's rows, in a form that does not depend on who wrote them."""
        if path.suffix == ".parquet":
            return pl.scan_parquet(path)
        if path.suffix == ".csv":
            return pl.scan_csv(path, infer_schema=False)
        schema = dict.fromkeys(self.layout, pl.String)
        return pl.scan_csv(path, separator="\t", has_header=False, schema=schema, quote_char=None)

    def _tolerable(self, errors: np.ndarray, values: np.ndarray) -> bool:
        if self.total_error is not None:
            return bool(errors.sum() <= self.total_error)
        return bool(np.all(errors <= SCORE_TOLERANCE * np.maximum(np.abs(values), 1)))

    def _key(self) -> pl.Expr:
        # Tens of millions of rows are compared, so a hash stands for their text.
        return pl.concat_str(pl.col(self.keys).cast(pl.String).fill_null(""), separator="\t").hash()

    def _fingerprints(self, path: Path) -> pl.DataFrame:
        value = pl.col(self.value).cast(pl.Float64) if self.value else pl.lit(0.0)
        return self.rows(path).select(key=self._key(), value=value).collect(engine="streaming").sort("key")

    def _row(self, path: Path, key: int) -> str:
        found = self.rows(path).filter(self._key() == key).select(*self.keys, *filter(None, [self.value]))
        return str(found.head(1).collect().row(0))


class SamePairs(SameRows):
    """In the `.txt` layout, a pair and its rounded score are compared as text."""

    def rows(self, path: Path) -> pl.LazyFrame:
        rows = super().rows(path)
        if path.suffix != ".txt":
            return rows
        return rows.with_columns(b=pl.lit(""), similarity=pl.col("score").str.strip_prefix("Similarity: "))


class SameLists(SameRows):
    """In the `.txt` layout, a user's list is compared as text. Only mrlab writes the empty ones."""

    def rows(self, path: Path) -> pl.LazyFrame:
        rows = super().rows(path)
        return rows.drop_nulls().with_columns(position=0, mutual=0) if path.suffix == ".txt" else rows


class SameBest(SameRows):
    """The best few items (second key) of each owner (first key). Items tied for the last place may differ."""

    def rows(self, path: Path) -> pl.LazyFrame:
        owner, item = self.keys
        score = pl.col(str(self.value)).cast(pl.Float64)
        tied = score <= score.min().over(owner) * (1 + SCORE_TOLERANCE)
        place = pl.format("tie {}", tied.cum_sum().over(owner))
        return (
            super()
            .rows(path)
            .with_columns(pl.when(tied).then(place).otherwise(pl.col(item).cast(pl.String)).alias(item))
        )


class SameGroups(SameRows):
    """The same groups of two or more documents, whatever they are called."""

    def rows(self, path: Path) -> pl.LazyFrame:
        grouped = super().rows(path).filter(pl.len().over("group") > 1)
        return grouped.with_columns(group=pl.col("document").min().over("group"))


COUNTS = SameRows(("word",), "count", layout=("word", "count"))
WEIGHTS = SameRows(("document", "term"), "tfidf", layout=("document", "term", "tf", "df", "tfidf"))
PAIRS = SamePairs(("a", "b"), "similarity", layout=("a", "score"))
RECOMMENDATIONS = SameLists(("user", "position", "recommended"), "mutual", layout=("user", "recommended"))
RANKS = SameRows(("node",), "rank", RANK_TOLERANCE, layout=("node", "rank", "links"))
DEFAULT_CHECKS = {
    "wordcount": COUNTS,
    "tfidf": WEIGHTS,
    "jaccard": PAIRS,
    "friends": RECOMMENDATIONS,
    "pagerank": RANKS,
}
