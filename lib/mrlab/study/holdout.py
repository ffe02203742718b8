"""How good are friend recommendations? Hide some friendships, and see how many come back."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd
import polars as pl

import mrlab
from mrlab import inputs
from mrlab.errors import MrlabError
from mrlab.plots.chart import Chart
from mrlab.plots.friends import precision_and_recall
from mrlab.plots.tally import among
from mrlab.scratch import Scratch

SCORES = ("mutual", "adamic-adar", "resource-allocation", "jaccard")
LINKS = pl.Schema({"source": pl.String, "target": pl.String})


@dataclass(frozen=True)
class Trial:
    hidden: pl.DataFrame
    """`user, recommended`: the hidden friendships of the users who were tested."""
    table: pd.DataFrame
    """`score, k, precision, recall`, as means over those users. It is empty if nobody could be tested."""

    @property
    def users(self) -> int:
        return self.hidden["user"].n_unique()

    def plot(self) -> Chart:
        return precision_and_recall(self.table)


def hold_out(source: Any, share: float, seed: int, k: int, users: int = 1000, **reading: Any) -> Trial:
    """Hide `share` of the friendships, and recommend `k` people by each score to `users` who lost one."""
    if not 0 < share < 1:
        raise MrlabError(f"cannot hide a share of {share}; give a number between 0 and 1")
    with Scratch() as scratch:
        hidden = _hide(source, reading, share, seed, scratch.path)
        tested = hidden["user"].unique().to_frame().sort(pl.col("user").hash(seed), "user").head(users)["user"]
        hidden = hidden.filter(among("user", tested))
        rows = [
            {"score": score, **row}
            for score in (SCORES if len(tested) else ())
            for row in grade(_recommend(scratch.path, score, k, tested), hidden, k)
        ]
    return Trial(hidden, pd.DataFrame(rows, columns=["score", "k", "precision", "recall"]))


def grade(recommended: pl.DataFrame, hidden: pl.DataFrame, k: int) -> list[dict[str, Any]]:
    """Precision and recall of the first 1 to `k` places. An empty place counts as a miss."""
    hits = recommended.join(hidden.with_columns(worth=1 / pl.len().over("user")), on=["user", "recommended"])
    users = hidden["user"].n_unique()
    found = [hits.filter(pl.col("position") <= places)["worth"] for places in range(1, k + 1)]
    return [
        {"k": places, "precision": len(worth) / (places * users), "recall": worth.sum() / users}
        for places, worth in enumerate(found, start=1)
    ]


def _hide(source: Any, reading: Mapping[str, Any], share: float, seed: int, rest: Path) -> pl.DataFrame:
    """Write the friendships that stay into `rest`. Give the others, from the side of each user who has one left."""
    # The hash is of the unordered pair, so a friendship that both sides list is hidden from both.
    pair = pl.struct(low=pl.min_horizontal("source", "target"), high=pl.max_horizontal("source", "target"))
    is_hidden = pair.hash(seed) % 10**6 < share * 10**6
    hidden, present = [LINKS.to_frame()], pl.Series(dtype=pl.String)
    for number, frame in enumerate(inputs.edges(source, **reading)):
        links = frame.select("source", "target").filter(pl.col("source") != pl.col("target"))
        links = links.with_columns(hidden=is_hidden)
        kept = links.filter(~pl.col("hidden")).drop("hidden")
        numbers = kept.cast(pl.Int64, strict=False)  # far quicker to read back, where no spelling is lost
        if kept.height:
            (numbers if numbers.cast(LINKS).equals(kept) else kept).write_parquet(rest / f"part-{number}.parquet")
        hidden.append(links.filter("hidden").drop("hidden"))
        present = pl.concat([present, kept["source"], kept["target"]]).unique()
    lost = pl.concat(hidden)
    sides = [lost.select(user=one, recommended=other) for one, other in (("source", "target"), ("target", "source"))]
    return pl.concat(sides).unique().filter(among("user", present))


def _recommend(graph: Path, score: str, k: int, users: pl.Series) -> pl.DataFrame:
    result = mrlab.friends(graph, score=score, top_k=k, users=users.to_list(), quiet=True)
    table = pl.from_pandas(result.table)
    return table.select(pl.col("user", "recommended").cast(pl.String), "position")
