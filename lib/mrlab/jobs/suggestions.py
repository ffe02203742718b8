"""The scores of friend recommendations, and their rows."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import polars as pl

from mrlab.formats.blocks import Block
from mrlab.formats.graph.adjacency import Adjacency
from mrlab.formats.labels import Labels, drain
from mrlab.kernels.arrays import group_rows
from mrlab.kernels.compile import Array
from mrlab.kernels.recommend import Scoring, Work, best_connected_friends, recommend, sort_long_lists
from mrlab.options import FriendsOptions


def worth_of_mutual_friends(degrees: Array, score: str | None) -> Array:
    """A friend who knows everybody says little. Empty for the scores to which all mutual friends are alike."""
    degrees = np.maximum(degrees, 2)  # a mutual friend has at least two
    if score == "adamic-adar":
        return 1 / np.log(degrees)
    return 1 / degrees if score == "resource-allocation" else np.empty(0)


def homes(ids: Labels, users: Sequence[str] | None, partitions: int) -> Array:
    """The partition that makes each user's recommendations; -1 for a user who is not among those asked for."""
    found = ids.partitions(partitions)
    return found if users is None else np.where(Labels.each(pl.Series(users)).find(ids) < 0, -1, found)


def gather(stripes: Iterable[Block]) -> tuple[Adjacency, Array]:
    """The lists and, if the stripes carry them, the degrees of all users in them."""
    blocks = list(stripes)
    known = [(block["everyone"], block["degree"]) for block in blocks if "degree" in block.columns]
    graph = Adjacency.of(drain(blocks))
    return graph, graph.ids.aligned(known).astype(np.int32)


def best(graph: Adjacency, users: Array, degrees: Array, options: FriendsOptions, memory: int) -> Iterator[Block]:
    """Sorted rows for some users at a time. One without candidates gets a row with no mutual friend."""
    worth = worth_of_mutual_friends(graph.degrees, options.score)
    places = max(min(options.top_k, len(graph.ids)), 1)
    scoring = Scoring(worth, degrees)
    work = Work.of(graph.degrees, places, scoring)
    sort_long_lists(graph.starts, graph.targets, degrees)
    at_once = max(min(memory // 300, 2**20) // places, 1)
    for first in range(0, len(users), at_once):
        some = users[first : first + at_once]
        hubs = best_connected_friends(some, graph.starts, graph.targets)
        chosen, mutual = np.zeros((2, len(some), places), np.int32)
        scores = np.zeros((len(some) * bool(options.score), places))
        order, _ = group_rows(hubs, len(graph.ids))
        recommend(some, hubs, order, graph.starts, graph.targets, scoring, work, (chosen, mutual, scores))

        counts = np.maximum(np.count_nonzero(mutual, axis=1), 1)
        is_row = np.arange(places) < counts[:, None]
        user, chosen, mutual = some.repeat(counts), chosen[is_row], mutual[is_row]
        position = np.broadcast_to(np.arange(1, places + 1, dtype=np.int32), is_row.shape)[is_row]
        rows = Block(user=graph.ids[user], position=position, recommended=graph.ids[chosen], mutual=mutual)
        rows = rows.plus(is_last=position == counts.repeat(counts))
        yield rows.plus(score=scores[is_row]) if options.score else rows
