"""Pictures of a word count."""

from typing import Any

import numpy as np

from mrlab.plots.base import Plots, shown_terms
from mrlab.plots.chart import GREY, Chart, axes, blank, label, ranking, styled
from mrlab.plots.tally import spread_out, totals


class WordCountPlots(Plots):
    def __call__(self) -> Chart:
        """The most frequent words."""
        return self.top_words()

    def top_words(self, n: int = 15, show_text: bool = True) -> Chart:
        """The `n` most frequent words. Without `show_text`, phrases are cut to two words."""
        top = self._result.head(n)
        words = [label(word) for word in shown_terms(top["word"], show_text)]
        return ranking("The most frequent words", "occurrences", words, top["count"])

    @styled
    def rank_frequency(self) -> Chart:
        """Each word's count against its rank, beside Zipf's law."""
        title = "Frequency against rank"
        ranks, counts, _ = frequency_curve(self._result)
        if not len(ranks):
            return blank(title)
        chart = Chart(title)
        plot = axes(chart, "rank of the word", "occurrences", log="xy")
        plot.plot(ranks, counts, "o", markersize=3.5, markeredgewidth=0, label="words")
        ends = np.array([1, min(ranks[-1], counts[0])])
        plot.plot(ends, counts[0] / ends, "--", color=GREY, label="Zipf's law: the top count ÷ rank")
        plot.legend()
        return chart

    @styled
    def coverage(self) -> Chart:
        """The share of all counted occurrences that the most frequent words make up."""
        title = "How much of the text the top words cover"
        ranks, _, shares = frequency_curve(self._result)
        if not len(ranks):
            return blank(title)
        chart = Chart(title, 3.0)
        plot = axes(chart, "number of top words", "counted occurrences (%)", log="x")
        plot.plot(ranks, 100 * shares, marker="o" if len(ranks) < 20 else "")
        plot.set_ylim(0, 103)
        return chart


def frequency_curve(result: Any, points: int = 400) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Some ranks, the count at each, and the share of occurrences up to it. It holds only the distinct counts."""
    counts, words = (column.to_numpy()[::-1] for column in totals(result.batches(), "count").iter_columns())
    if not len(counts):
        return counts, counts, counts
    last_rank, covered = np.cumsum(words), np.cumsum(words * counts)
    ranks = spread_out(last_rank[-1], points) + 1
    level = np.searchsorted(last_rank, ranks)
    return ranks, counts[level], (covered[level] - (last_rank[level] - ranks) * counts[level]) / covered[-1]
