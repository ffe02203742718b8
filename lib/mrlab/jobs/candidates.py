"""How many users there are to recommend, which matters once --top-k is large."""

from collections.abc import Iterator

import numpy as np

from mrlab.errors import MrlabError
from mrlab.formats.graph.adjacency import Adjacency
from mrlab.kernels.arrays import ranges
from mrlab.kernels.compile import Array
from mrlab.options import FriendsOptions

SAMPLED_USERS = 200
FEW_PLACES = 128


def _count(graph: Adjacency, user: int) -> int:
    friends = graph.targets[graph.starts[user] : graph.starts[user + 1]]
    starts = graph.starts[friends]
    is_candidate = np.zeros(len(graph.ids), np.bool_)
    is_candidate[graph.targets[ranges(starts, graph.starts[friends + 1] - starts)]] = True
    is_candidate[friends] = is_candidate[user] = False
    return int(np.count_nonzero(is_candidate))


def refuse_large_answer(graph: Adjacency, users: Array, everyone: int, options: FriendsOptions) -> None:
    """By a sample of one task's users, for all that were asked for."""
    asked = len(options.users) if options.users else everyone
    if not len(users) or asked * min(options.top_k, everyone - 1) <= options.max_pairs:
        return
    sample = np.random.default_rng(0).choice(users, min(len(users), SAMPLED_USERS), replace=False)
    rows = asked * np.mean([min(_count(graph, user), options.top_k) for user in sample])
    if rows > options.max_pairs:
        raise MrlabError(
            f"{asked:,} users would give about {rows:,.0f} pairs; ask for fewer with --top-k or --users, "
            f"or raise --max-pairs from {options.max_pairs:,}"
        )


def by_places(graph: Adjacency, users: Array, top_k: int) -> Iterator[tuple[Array, int]]:
    """Groups of users, each with a number of places that none of them can overfill. Empty places take time too."""
    if top_k <= FEW_PLACES:
        yield users, top_k
        return
    walks = np.append(0, graph.degrees[graph.targets].cumsum())  # of two steps, from all earlier lists
    most = np.maximum(walks[graph.starts[users + 1]] - walks[graph.starts[users]], FEW_PLACES)
    places = np.minimum(2 ** np.frexp(most - 1)[1].astype(np.int64), min(top_k, len(graph.ids)))
    for count in np.unique(places):
        yield users[places == count], int(count)
