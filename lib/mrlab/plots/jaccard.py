"""Pictures of similar documents."""

from typing import Any

import matplotlib as mpl
import numpy as np
import polars as pl
from scipy.cluster.hierarchy import leaves_list, linkage
from scipy.spatial.distance import squareform

from mrlab.errors import MrlabError
from mrlab.plots.base import Plots
from mrlab.plots.chart import PALE, Chart, blank, label, ranking, styled
from mrlab.plots.tally import among, counted_bars, distribution, highest, rows_where, totals

MOST_LABELS = 30
BINS = 200


class JaccardPlots(Plots):
    def __call__(self) -> Chart:
        """The heat map, or for a result of groups their sizes."""
        return self.group_sizes() if self._result.options.groups else self.heat_map()

    @styled
    def heat_map(self, documents: int = 24) -> Chart:
        """Similarities among the documents of the closest pairs, with similar documents side by side."""
        if not len(self._pairs()):
            return blank("Similarity between documents")
        names, matrix = clustered_matrix(self._result, documents)
        labelled = len(names) <= MOST_LABELS
        chart = Chart(f"Similarity among {len(names)} documents, clustered", 5.2 if labelled else 4.9)
        plot = chart.subplots()
        colours = mpl.colormaps["viridis"].with_extremes(bad=PALE)
        # A few near-duplicates would otherwise take the whole scale, and leave all else dark.
        top = float(np.nanquantile(matrix, 0.99, method="higher"))
        image = plot.imshow(matrix, cmap=colours, vmin=0, vmax=top, interpolation="none")
        tip = "max" if top < np.nanmax(matrix) else "neither"
        chart.colorbar(image, label="Jaccard similarity", shrink=0.7, aspect=25, extend=tip).outline.set_visible(False)
        plot.spines[:].set_visible(False)
        plot.tick_params(length=0, labelsize=8 if len(names) > 15 else 9)
        shown = [label(name, 32 if len(names) <= 15 else 26) for name in names] if labelled else []
        plot.set_yticks(range(len(shown)), shown)
        plot.set_xticks(range(len(shown)), shown, rotation=90)
        if not labelled:
            plot.set(xlabel="documents", ylabel="the same documents, in the same order")
        return chart

    def closest_pairs(self, n: int = 10) -> Chart:
        """The `n` most similar pairs."""
        pairs = closest(self._pairs(), n)
        names = [f"{label(a, 22)} · {label(b, 22)}" for a, b in pairs.select("a", "b").iter_rows()]
        return ranking("The most similar pairs", "Jaccard similarity", names, pairs["similarity"])

    @styled
    def similarities(self) -> Chart:
        """A histogram of the similarities in the answer."""
        title = "How similar the pairs are"
        step = (pl.col("similarity") * BINS + 1e-9).cast(pl.Int64).clip(0, BINS - 1)
        counts = totals((batch.select(step=step) for batch in self._pairs().batches()), "step")
        if not counts.height:
            return blank(title)
        steps, pairs = counts["step"].to_numpy(), counts["total"].to_numpy()
        width = next(width for width in (1, 2, 4) if steps[-1] - steps[0] < 50 * width)
        chart = Chart(title, 3.0)
        edges = np.arange(steps[0] // width * width, steps[-1] + width + 1, width) / BINS
        heights, _ = np.histogram((steps + 0.5) / BINS, edges, weights=pairs)
        plot = counted_bars(
            chart, "Jaccard similarity", "pairs", (edges[:-1] + edges[1:]) / 2, heights, 0.9 * width / BINS
        )
        plot.set_xlim(0, min(1.01, 1.15 * edges[-1]))
        return chart

    def group_sizes(self) -> Chart:
        """For a result of `groups=True`: how many groups there are of each size."""
        if not self._result.options.groups:
            raise MrlabError("this result holds pairs; run jaccard with groups=True to draw groups")
        sizes = totals(self._result.batches(), "group").select(size="total")
        return distribution("Groups of near-duplicates", totals([sizes], "size"), "documents in the group", "groups")

    def _pairs(self) -> Any:
        if self._result.options.groups:
            raise MrlabError("this result holds groups, not pairs; use .plot.group_sizes(), or run without groups")
        return self._result


def closest(result: Any, n: int) -> pl.DataFrame:
    """The `n` most similar pairs. With `top_k` a pair may be listed from both sides; it counts once."""
    best = highest(result.batches(), 2 * n, "similarity", ["a", "b"])
    if not best.height:
        return best
    pair = pl.struct(low=pl.min_horizontal("a", "b"), high=pl.max_horizontal("a", "b"))
    return best.filter(pair.is_first_distinct()).head(n)


def clustered_matrix(result: Any, documents: int) -> tuple[list[Any], np.ndarray]:
    """Names and similarities, ordered by average linkage. The diagonal and pairs outside the answer are NaN."""
    pairs = closest(result, documents * documents).select("a", "b")
    chosen = pl.Series([name for pair in pairs.iter_rows() for name in pair]).unique(maintain_order=True)
    chosen = chosen.head(max(documents, 2)).cast(pairs["a"].dtype)
    position = {name: index for index, name in enumerate(chosen)}
    matrix = np.full((len(chosen), len(chosen)), np.nan)
    inside = rows_where(result.batches(), among("a", chosen) & among("b", chosen))
    for a, b, similarity in inside.select("a", "b", "similarity").iter_rows():
        matrix[position[a], position[b]] = matrix[position[b], position[a]] = similarity
    order = leaves_list(linkage(squareform(1 - np.nan_to_num(matrix), checks=False), "average", optimal_ordering=True))
    return chosen.gather(order).to_list(), matrix[np.ix_(order, order)]
