"""How large the tasks and the answer of `friends` will be."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from mrlab.errors import too_many_pairs
from mrlab.formats.graph.adjacency import Adjacency
from mrlab.jobs.driver import totals
from mrlab.jobs.planning import GraphInput
from mrlab.kernels.arrays import ranges
from mrlab.kernels.compile import Array
from mrlab.kernels.recommend import walks_of_two_steps
from mrlab.options import MOST_PARTITIONS, FriendsOptions

LIST_EXPANSION = 12  # bytes of memory for each of input, while lists are put together
QUICKEST_REDUCER = 2**29  # bytes; a larger one works outside the processor's cache
BYTES_PER_FRIEND = 14  # in a reducer: as it arrives, as it is kept, and a share of what each user takes
FRIENDS_PER_NAME = 12  # an id that is held as text takes as much memory as this many entries of a list
SAMPLED_USERS = 200
FEW_PLACES = 128


def list_partitions(graph: GraphInput) -> int:
    count = graph.context.partition_count
    return max(count(graph.size, LIST_EXPANSION, QUICKEST_REDUCER), count(graph.weight, LIST_EXPANSION))


def degree_histogram(degrees: Array) -> list[int]:
    """The friends listed by users whose degree has 0, 1, 2... bits."""
    return np.bincount(np.frexp(degrees)[1], degrees, minlength=32).astype(int).tolist()


def stripe_partitions(graph: GraphInput, lists: Sequence[dict[str, Any]]) -> int:
    """Enough to fit in memory. Of n partitions, one gets a list of d friends with a chance of at most d / n."""
    counts = totals(lists, "names", "listed")
    cost = BYTES_PER_FRIEND * (1 + FRIENDS_PER_NAME * counts["names"] / max(counts["listed"], 1))
    listed, degrees = np.sum([part["degrees"] for part in lists], axis=0), 2.0 ** np.arange(32)
    count = 1
    while count < MOST_PARTITIONS // 2 and listed @ np.minimum(degrees / count, 1) * cost > graph.context.task_memory:
        count *= 2
    return graph.options.partitions or max(graph.context.partition_count(graph.weight, expansion=1), count)


def _count(graph: Adjacency, user: int) -> int:
    friends = graph.targets[graph.starts[user] : graph.starts[user + 1]]
    starts = graph.starts[friends]
    is_candidate = np.zeros(len(graph.ids), np.bool_)
    is_candidate[graph.targets[ranges(starts, graph.starts[friends + 1] - starts)]] = True
    is_candidate[friends] = is_candidate[user] = False
    return int(np.count_nonzero(is_candidate))


def refuse_large_answer(graph: Adjacency, users: Array, everyone: int, options: FriendsOptions) -> None:
    """By a sample of one task's users. If those are too few to speak for the others, it counts their rows alone."""
    asked = len(options.users) if options.users else everyone
    if not len(users) or asked * min(options.top_k, everyone - 1) <= options.max_pairs:
        return
    sample = np.random.default_rng(0).choice(users, min(len(users), SAMPLED_USERS), replace=False)
    asked = asked if len(users) >= SAMPLED_USERS else len(users)
    rows = asked * np.mean([min(_count(graph, user), options.top_k) for user in sample])
    if rows > options.max_pairs:
        raise too_many_pairs(f"{asked:,} users", float(rows), "--top-k or --users", options.max_pairs)


def by_places(graph: Adjacency, users: Array, top_k: int) -> Iterator[tuple[Array, int]]:
    """Groups of users, each with a number of places that none of them can overfill. Empty places take time too."""
    if top_k <= FEW_PLACES:
        yield users, top_k
        return
    most = np.maximum(walks_of_two_steps(users, graph.starts, graph.targets), FEW_PLACES)
    places = np.minimum(2 ** np.frexp(most - 1)[1].astype(np.int64), min(top_k, len(graph.ids)))
    for count in np.unique(places):
        yield users[places == count], int(count)
