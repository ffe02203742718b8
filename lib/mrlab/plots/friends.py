"""Pictures of friend recommendations."""

from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd
import polars as pl
from matplotlib.axes import Axes

from mrlab import inputs
from mrlab.errors import MrlabError, excerpt
from mrlab.plots.base import Plots
from mrlab.plots.chart import BLUE, GREY, MARKERS, ORANGE, Chart, blank, label, styled, whole_numbers
from mrlab.plots.tally import among, distribution, rows_where, totals

MOST_FRIENDS, MOST_RECOMMENDED = 14, 8
LEGIBLE = 5  # mutual friends with the first recommendation, in the user chosen for a picture


class FriendsPlots(Plots):
    def __call__(self) -> Chart:
        """One user's neighbourhood."""
        return self.neighbourhood()

    @styled
    def neighbourhood(self, user: object = None) -> Chart:
        """A user, their friends, and the people recommended through them. By default a user who is easy to draw."""
        if not len(self._result):
            return blank("A user's neighbourhood")
        user = str(typical_user(self._result) if user is None else user)
        best = recommendations(self._result, user).head(MOST_RECOMMENDED)
        friends_of = _friends_of(self._result, [user, *best["recommended"]])
        through = {other: friends_of[other] & friends_of[user] for other in best["recommended"]}
        shown = _most_telling(friends_of[user], through)
        chart = Chart(f"Whom user {label(user)} may know, and through whom", 1.3 + 0.25 * max(len(shown), 8))
        plot = chart.subplots()
        left = _column(plot, 0, {user: label(user, 12)}, "user", ORANGE)
        heading = (
            "friends" if len(shown) == len(friends_of[user]) else f"{len(shown)} of {len(friends_of[user]):,} friends"
        )
        middle = _column(plot, 1, {friend: label(friend, 26) for friend in shown}, heading, GREY)
        counted = {other: f"{label(other, 26)} ({n:,})" for other, n in best.select("recommended", "mutual").rows()}
        right = _column(plot, 2.4, counted, "recommended (mutual friends)", BLUE)
        for friend in shown:
            plot.plot([0, 1], [left[user], middle[friend]], color=GREY, linewidth=0.7, alpha=0.6)
        for place, other in enumerate(right):
            width, alpha = (1.6, 1.0) if place == 0 else (0.7, 0.45)
            for friend in (friend for friend in shown if friend in through[other]):
                plot.plot([1, 2.4], [middle[friend], right[other]], color=BLUE, linewidth=width, alpha=alpha)
        plot.set(xlim=(-0.35, 3.15), ylim=(1.02, -0.1))
        plot.set_axis_off()
        return chart

    def mutual_friends(self) -> Chart:
        """How many friends each user shares with their first recommendation."""
        counts = totals((batch.filter(pl.col("position") == 1) for batch in self._result.batches()), "mutual")
        return distribution("The evidence for each user's first recommendation", counts, "mutual friends", "users")


def typical_user(result: Any) -> Any:
    """A user with enough mutual friends to make a picture, and few enough to read it."""
    first = next(batch for batch in result.batches() if batch.height)
    return first.sort("position", (pl.col("mutual").cast(pl.Int64) - LEGIBLE).abs(), "user")["user"][0]


def recommendations(result: Any, user: object) -> pl.DataFrame:
    """One user's rows, with ids as text."""
    rows = rows_where(result.batches(), pl.col("user").cast(pl.String) == str(user))
    if rows.is_empty():
        raise MrlabError(f"the answer recommends nobody to {excerpt(str(user))}; see result.head() for other users")
    return rows.with_columns(pl.col("user", "recommended").cast(pl.String))


@styled
def precision_and_recall(table: pd.DataFrame) -> Chart:
    """A line for each score, from the columns `score, k, precision, recall`."""
    title = "How many hidden friendships each score finds"
    if table.empty:
        return blank(title, "No user both lost a friendship and kept one.")
    chart = Chart(title, 3.3)
    for plot, measure in zip(chart.subplots(1, 2), ("precision", "recall"), strict=True):
        for marker, (score, rows) in zip(MARKERS, table.groupby("score", sort=False), strict=False):
            plot.plot(rows["k"], 100 * rows[measure], marker=marker, markersize=4, linewidth=1.2, label=score)
        plot.set(xlabel="k: people recommended", ylabel=f"{measure} at k (%)")
        plot.set_ylim(0, 108 * table[measure].max() or 1)
        plot.grid()
        whole_numbers(plot.xaxis)
    chart.legend(*plot.get_legend_handles_labels(), loc="outside lower center", ncols=4, columnspacing=1.2)
    return chart


def _friends_of(result: Any, users: list[str]) -> dict[str, set[str]]:
    named = pl.Series(users)
    frames = inputs.edges(result.source, **asdict(result.options))
    links = (frame.select(pl.col("source", "target").cast(pl.String)) for frame in frames)
    friends: dict[str, set[str]] = {user: set() for user in users}
    touching = (among("source", named) | among("target", named)) & (pl.col("source") != pl.col("target"))
    for pair in rows_where(links, touching).iter_rows():
        for one, other in (pair, pair[::-1]):
            friends.get(one, set()).add(other)
    return friends


def _most_telling(friends: set[str], through: dict[str, set[str]]) -> list[str]:
    """The friends to draw: first those who lead to the best recommendations."""
    return sorted(friends, key=lambda one: ([one not in mutual for mutual in through.values()], one))[:MOST_FRIENDS]


def _column(plot: Axes, x: float, names: dict[str, str], heading: str, colour: str) -> dict[str, float]:
    heights = dict(zip(names, (np.arange(len(names)) + 0.5) / len(names), strict=True))
    plot.text(x, -0.06, heading, ha="center", fontsize=9, color=colour, fontweight="bold")
    box = {"boxstyle": "round,pad=0.25", "facecolor": "white", "edgecolor": colour}
    for name, y in heights.items():
        plot.text(x, y, names[name], ha="center", va="center", fontsize=9, bbox=box)
    return heights
