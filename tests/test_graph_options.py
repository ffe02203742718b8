"""The graph jobs and their options, against brute force and networkx."""

import random

import networkx as nx
import pandas as pd
import pytest
import scipy.sparse

import mrlab
import references
from mrlab import MrlabError
from references import distance, random_edges, rounded, rows, save_edges

SCORES = {
    "adamic-adar": nx.adamic_adar_index,
    "resource-allocation": nx.resource_allocation_index,
    "jaccard": nx.jaccard_coefficient,
    "mutual": lambda graph, pairs: ((a, b, len(nx.common_neighbors(graph, a, b))) for a, b in pairs),
}


@pytest.mark.parametrize("seed", range(8))
def test_friends_agree_with_brute_force(seed):
    edges, top_k = random_edges(seed, 80, [90, 300][seed // 4]), [10, 1, 3, 500][seed % 4]
    assert rows(mrlab.friends(edges, top_k=top_k)) == references.friends(edges, top_k)


def assert_best_four(edges, score, users=None, **options):
    graph, best = nx.Graph((a, b) for a, b in edges if a != b), []
    for user in users or sorted(graph):
        others = {other for friend in graph[user] for other in graph[friend]} - {user, *graph[user]}
        scored = rounded(SCORES[score](graph, [(user, other) for other in others]))
        best += sorted(scored, key=lambda row: (-row[2], row[1]))[:4]
    found = rows(mrlab.friends(edges, score=score, top_k=4, users=users, **options))
    assert rounded((user, other, value) for user, _, other, _, value in found) == best


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("score", SCORES)
def test_scores_agree_with_networkx(score, seed):
    assert_best_four(random_edges(seed, 60, 130), score, partitions=1 + seed)


@pytest.mark.parametrize("score", SCORES)
def test_scores_around_two_hubs_agree_with_networkx(score):
    rng = random.Random(0)
    spokes = [(hub, user) for hub in (0, 1) for user in rng.sample(range(2, 1500), 600)]
    edges = spokes + [(rng.randrange(1500), rng.randrange(1500)) for _ in range(900)]
    assert_best_four(edges, score, sorted({0, 1, *(user for _, user in spokes[::30])}), partitions=2)


def test_friends_of_some_users(tmp_path):
    edges = random_edges(0)
    (tmp_path / "users.txt").write_text("user\n5\n17\n")
    everyone = mrlab.friends(edges, partitions=3)
    for users in ["5,17", [17, 5], tmp_path / "users.txt"]:
        some = mrlab.friends(edges, users=users, partitions=3)
        assert rows(some) == [row for row in rows(everyone) if row[0] in (5, 17)]
        assert some.steps["records"][1] < everyone.steps["records"][1]


@pytest.mark.parametrize("score", [None, "adamic-adar", "jaccard"])
def test_a_user_with_100_000_friends(score):
    star = pd.DataFrame({"user": 0, "friend": range(1, 100_001)})
    result = mrlab.friends(star, score=score)
    assert len(result) == 1_000_000
    assert list(result.head(10)["recommended"]) == list(range(2, 12))


@pytest.mark.parametrize("partitions", [1, 3])
@pytest.mark.parametrize("seed", range(4))
def test_weights_agree_with_networkx(tmp_path, seed, partitions):
    rng = random.Random(seed)
    edges = [(a, b, rng.choice([0, 0.5, 2, 1e3])) for a, b in random_edges(seed, 30, 70)]
    path = save_edges(edges, tmp_path / "graph.txt")
    for options, graph in [
        ({}, nx.MultiDiGraph()),
        ({"undirected": True}, nx.MultiGraph()),
        ({"duplicates": "merge"}, nx.DiGraph()),
        ({"duplicates": "merge", "undirected": True}, nx.Graph()),
    ]:
        graph.add_weighted_edges_from(edges)
        result = mrlab.pagerank(path, weighted=True, partitions=partitions, split_size=200, **options)
        assert distance(result, references.pagerank(graph, weight="weight")) < 1e-8, options


def test_personal_weights_from_a_dict_or_a_file(tmp_path):
    edges, weights = random_edges(3), {"n1é": 3.0, "n7é": 1.0}
    expected = references.pagerank(nx.MultiDiGraph(edges), personalization=weights)
    for given in (weights, save_edges(weights.items(), tmp_path / "weights.txt")):
        assert distance(mrlab.pagerank(edges, personalize=given, partitions=3), expected) < 1e-8


def test_nodes_that_cannot_be_reached_have_no_rank():
    ranks = mrlab.pagerank([("a", "b"), ("c", "d"), ("d", "c")], personalize="a", partitions=2).table["rank"]
    assert list(ranks[2:]) == [0, 0]


@pytest.mark.parametrize("extension", ["txt", "csv", "tsv", "parquet"])
def test_a_warm_start_goes_on_where_an_output_stopped(tmp_path, extension):
    edges = random_edges(3)
    mrlab.pagerank(edges, tmp_path / f"first.{extension}", iterations=2)
    five = mrlab.pagerank(edges, iterations=5).table
    expected = dict(zip(five["node"], five["rank"], strict=True))
    assert distance(mrlab.pagerank(edges, start=tmp_path / f"first.{extension}", iterations=3), expected) < 1e-14
    if extension == "txt":  # it holds the graph too
        assert distance(mrlab.pagerank(tmp_path / "first.txt", iterations=3, partitions=2), expected) < 1e-14


@pytest.mark.parametrize("damping", [0, 0.3, 0.99])
@pytest.mark.parametrize("shape", [nx.path_graph, nx.cycle_graph, nx.star_graph])
def test_awkward_graphs_converge(shape, damping):
    graph = nx.DiGraph([*shape(150).edges, (3, 0)])
    for partitions in (1, 3):
        result = mrlab.pagerank(graph, damping=damping, partitions=partitions)
        assert distance(result, references.pagerank(graph, damping)) < 1e-9 / (1 - damping) + 1e-11


def test_not_converging_is_an_error():
    with pytest.raises(MrlabError, match="did not converge in 3 iterations"):
        mrlab.pagerank(random_edges(0), max_iterations=3)


def test_networkx_graphs_and_sparse_matrices():
    club = nx.karate_club_graph()
    club.add_edge(3, 3, weight=2)
    club.add_node(34)
    matrix = nx.to_scipy_sparse_array(club)
    for source in (club, matrix, scipy.sparse.coo_matrix(matrix), nx.to_dict_of_lists(club)):
        assert distance(mrlab.pagerank(source), references.pagerank(club)) < 1e-8
        assert rows(mrlab.friends(source)) == references.friends(club.edges)
    for source in (club, matrix):
        assert distance(mrlab.pagerank(source, weighted=True), references.pagerank(club, weight="weight")) < 1e-8


@pytest.mark.parametrize(
    ("job", "options", "message"),
    [
        ("friends", {"users": "1,99"}, "'99' is neither a user"),
        ("pagerank", {"personalize": "nobody", "partitions": 3}, "'nobody' is neither a node"),
        ("pagerank", {"personalize": {1: -1}}, "not negative"),
        ("pagerank", {"personalize": {1: 0}}, "only with weight 0"),
        ("pagerank", {"start": {"x": 1}}, "none of its nodes"),
        ("pagerank", {"weighted": True}, "'-2': a weight must be"),
        ("pagerank", {"iterations": 2, "tolerance": 0.1}, "contradict"),
        ("pagerank", {"dampening": 0.5}, "did you mean 'damping'"),
    ],
)
def test_refusals(job, options, message):
    with pytest.raises(MrlabError, match=message):
        getattr(mrlab, job)([(1, 2, 1), (2, 3, -2)], **options)
