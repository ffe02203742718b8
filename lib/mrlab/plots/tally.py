"""Small summaries of tables that may not fit in memory, and the picture of one of them."""

from collections.abc import Iterable, Sequence

import numpy as np
import polars as pl
from matplotlib.axes import Axes

from mrlab.plots.chart import Chart, axes, blank, styled, whole_numbers

PENDING_ROWS = 2_000_000


def totals(frames: Iterable[pl.DataFrame], key: str, value: pl.Expr | None = None) -> pl.DataFrame:
    """`key, total`, sorted by key: the rows that have each key, or an aggregate of them that adds up."""

    def merged(parts: list[pl.DataFrame]) -> pl.DataFrame:
        return pl.concat(parts).group_by(key).agg(pl.col("total").sum())

    parts: list[pl.DataFrame] = []
    for frame in frames:
        parts.append(frame.group_by(key).agg(total=pl.len().cast(pl.Int64) if value is None else value))
        if sum(part.height for part in parts) > parts[0].height + PENDING_ROWS:
            parts = [merged(parts)]
    return merged(parts).sort(key) if parts else pl.DataFrame(schema={key: pl.Int64, "total": pl.Int64})


def highest(frames: Iterable[pl.DataFrame], n: int, by: str, ties: Sequence[str]) -> pl.DataFrame:
    """The `n` rows with the highest `by`, highest first."""
    order, falling = [by, *ties], [True] + [False] * len(ties)
    best = pl.DataFrame(schema=order)
    for frame in frames:
        both = pl.concat([best, frame]) if best.height else frame
        best = both.lazy().sort(order, descending=falling).head(n).collect()
    return best


def rows_where(frames: Iterable[pl.DataFrame], condition: pl.Expr) -> pl.DataFrame:
    return pl.concat([frame.filter(condition) for frame in frames])


def among(column: str, values: pl.Series) -> pl.Expr:
    return pl.col(column).is_in(values.implode())


def spread_out(count: int, points: int = 400) -> np.ndarray:
    """Positions below `count` that cover a logarithmic axis evenly, the first and last among them."""
    return np.unique(np.geomspace(1, count, points).round().astype(int)) - 1


@styled
def distribution(title: str, counts: pl.DataFrame, x: str, things: str) -> Chart:
    """How many things have each whole value, from the `value, total` of `totals`."""
    values, total = (column.to_numpy() for column in counts.filter(pl.first() > 0).iter_columns())
    if not len(values):
        return blank(title)
    chart = Chart(title, 3.0)
    if values[-1] <= 30:
        plot = counted_bars(chart, x, things, values, total, width=0.8)
        plot.set_xlim(0.3, max(values[-1], 5) + 0.7)
        whole_numbers(plot.xaxis)
    else:
        shown = spread_out(len(values))
        plot = axes(chart, x, things, log="xy")
        plot.plot(values[shown], total[shown], "o", markersize=3.5, markeredgewidth=0, alpha=0.8)
    return chart


@styled
def histogram(title: str, counts: pl.DataFrame, x: str, things: str) -> Chart:
    """The same in bins, for values of which few are equal. A wide range gets a logarithmic axis."""
    values, total = (column.to_numpy() for column in counts.filter(pl.first() > 0).iter_columns())
    is_wide = values[-1] > 20 * values[0]
    chart = Chart(title, 2.6)
    plot = axes(chart, x, things, log="x" * bool(is_wide))
    edges = (np.geomspace if is_wide else np.linspace)(values[0], values[-1], 25)
    plot.hist(values, edges.tolist(), weights=total, edgecolor="white")
    plot.grid(False, axis="x")
    whole_numbers(plot.yaxis)
    return chart


def counted_bars(chart: Chart, x: str, things: str, places: np.ndarray, counts: np.ndarray, width: float) -> Axes:
    """Upright bars, on a logarithmic scale where the rare ones would otherwise vanish."""
    is_steep = counts.max() > 100 * counts[counts > 0].min()
    plot = axes(chart, x, things, log="y" if is_steep else "")
    plot.bar(places, counts, width)
    plot.grid(False, axis="x")
    if not is_steep:
        whole_numbers(plot.yaxis)
    return plot
