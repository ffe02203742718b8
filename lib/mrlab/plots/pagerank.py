"""Pictures of PageRank."""

from collections.abc import Mapping, Sequence
from math import sqrt

import polars as pl

from mrlab.plots.base import Plots
from mrlab.plots.chart import GREY, MARKERS, ORANGE, Chart, axes, blank, label, ranking, styled, whole_numbers

MOST_POINTS = 600
PRECISION = 1e-16  # a change of exactly zero has no place on a logarithmic axis


class PageRankPlots(Plots):
    def __call__(self) -> Chart:
        """The highest-ranked nodes."""
        return self.top_nodes()

    def top_nodes(self, n: int = 10) -> Chart:
        """The `n` highest-ranked nodes."""
        top = self._result.head(n)
        names = [label(node) for node in top["node"]]
        return ranking("The highest-ranked nodes", "share of all rank (%)", names, 100 * top["rank"])

    @styled
    def convergence(self, others: Mapping[str, Sequence[float]] | None = None) -> Chart:
        """The change in each round. `others` gives the `.changes` of more runs, by name."""
        chart = Chart("How fast the ranks settle")
        plot = axes(chart, "round", "L1 change", log="y")
        for marker, (name, changes) in zip(
            MARKERS, {"this run": self._result.changes, **(others or {})}.items(), strict=False
        ):
            heights = [max(change, PRECISION) for change in changes]
            plot.plot(range(1, len(heights) + 1), heights, marker=marker, markersize=3.5, linewidth=1.2, label=name)
        plot.axhline(max(self._result.options.tolerance, PRECISION), linestyle="--", color=GREY, label="tolerance")
        whole_numbers(plot.xaxis)
        chart.legend(loc="outside lower center", ncols=2)
        return chart

    @styled
    def rank_against_degree(self) -> Chart:
        """Rank against in-degree: the highest nodes, and an even sample of the rest."""
        title = "Rank against the number of in-links"
        every, seen, parts = max(1, len(self._result) // MOST_POINTS), 0, []
        for batch in self._result.batches():
            row = pl.int_range(seen, seen + batch.height)
            parts.append(batch.filter((row < 100) | (row % every == 0), pl.col("in_degree") > 0, pl.col("rank") > 0))
            seen += batch.height
        if not sum(map(len, parts)):
            return blank(title, "No node of the answer has both in-links and rank.")
        points = pl.concat(parts)
        chart = Chart(title)
        plot = axes(chart, "in-links", "rank", log="xy")
        plot.plot(points["in_degree"], points["rank"], "o", markersize=4, markeredgewidth=0, alpha=0.55)
        # The highest node, and the one that gets the most rank from each link.
        notable = pl.concat([points.head(1), points.head(100).sort(pl.col("rank") / pl.col("in_degree")).tail(1)])
        middle = sqrt(points["in_degree"].to_numpy().max())
        for node, rank, links in notable.unique("node", maintain_order=True).select("node", "rank", "in_degree").rows():
            offset, side = (-6, "right") if links > middle else (6, "left")
            plot.plot(links, rank, "o", color=ORANGE, markersize=5)
            plot.annotate(label(node), (links, rank), (offset, 0), textcoords="offset points", ha=side, va="center")
        return chart
