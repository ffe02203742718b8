"""networkx, given mrlab's options."""

import heapq
from collections.abc import Iterator
from pathlib import Path

import networkx as nx
import polars as pl


def pagerank(
    source: Path,
    weighted: bool = False,
    undirected: bool = False,
    duplicates: str | None = None,
    personalize: str | None = None,
    start: str | None = None,
    top_k: int | None = None,
    damping: float = 0.85,
) -> pl.DataFrame:
    # Only a multigraph counts repeated edges, and it is slower, so it serves only where there are some.
    kind = nx.MultiGraph if undirected else nx.MultiDiGraph if duplicates == "count" else nx.DiGraph
    graph = nx.read_edgelist(source, create_using=kind, nodetype=int, data=[("weight", float)] if weighted else False)
    ranks = nx.pagerank(
        graph,
        alpha=damping,
        personalization=dict.fromkeys(map(int, personalize.split(",")), 1) if personalize else None,
        nstart={int(node): float(rank) for node, rank, *_ in _fields(Path(start))} if start else None,
        tol=1e-9 / len(graph),  # networkx multiplies it by the number of nodes
        max_iter=10_000,
    )
    table = pl.DataFrame({"node": list(ranks), "rank": list(ranks.values())})
    return table.top_k(top_k, by="rank") if top_k else table


def friends(source: Path, score: str = "mutual", users: str | None = None, top_k: int = 10) -> pl.DataFrame:
    graph = nx.Graph((int(user), int(friend)) for user, known in _fields(source) for friend in known.split(","))
    rows = []
    for user in graph.nbunch_iter(map(int, users.split(","))) if users else graph:
        candidates = {other for friend in graph[user] for other in graph[friend]} - {user, *graph[user]}
        scored = SCORES[score](graph, [(user, other) for other in candidates])
        rows += heapq.nsmallest(top_k, scored, key=lambda row: (-row[2], row[1]))
    schema = {"user": pl.Int64, "recommended": pl.Int64, "mutual" if score == "mutual" else "score": pl.Float64}
    return pl.DataFrame(rows, schema, orient="row").with_columns(position=pl.int_range(1, pl.len() + 1).over("user"))


def _mutual(graph: nx.Graph, pairs: list[tuple[int, int]]) -> Iterator[tuple[int, int, int]]:
    return ((user, other, len(nx.common_neighbors(graph, user, other))) for user, other in pairs)


def _fields(path: Path) -> Iterator[list[str]]:
    return map(str.split, path.read_text("utf-8").splitlines())


SCORES = {
    "mutual": _mutual,
    "adamic-adar": nx.adamic_adar_index,
    "resource-allocation": nx.resource_allocation_index,
    "jaccard": nx.jaccard_coefficient,
}
