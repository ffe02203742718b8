"""Real inputs, against published answers and other libraries."""

import math
from collections import Counter
from functools import cache

import networkx as nx
import numpy as np
import pytest
import regex
from sklearn.feature_extraction.text import TfidfVectorizer

import mrlab
import references
from mrlab import inputs
from references import distance, rounded, rows

# nodes, edges, dangling nodes, the highest node and its rank
GRAPHS = {
    "adjacency/cloud9-small.txt": (93, 195, 54, 8709207, 0.048219),
    "adjacency/cloud9-large.txt": (1458, 3545, 749, 9369084, 0.012523),
    "adjacency/p2p-Gnutella08-adj.txt": (6301, 20777, 3836, 367, 0.002388),
    "adjacency/hadoop-in-practice-webgraph.txt": (4, 7, 0, "C", 0.364033),
    "adjacency/indiana-11.txt": (11, 17, 1, 1, 0.384401),
    "adjacency/stevens-colon.txt": (5, 8, 1, 4, 0.335565),
    "adjacency/transition-comma.txt": (6012, 23877, 3189, 2, 0.019869),
    "cs246/graph-small.txt": (100, 1024, 0, 53, 0.039555),
    "cs246/graph-full.txt": (1000, 8192, 0, 263, 0.002086),
    "ldbc/example-directed-input": (10, 17, 2, 1, 0.169772),
    "ldbc/example-directed.e": (10, 17, 2, 1, 0.169772),
    "ldbc/example-undirected-input": (9, 24, 0, 6, 0.202568),
    "ldbc/test-pr-directed-input": (50, 246, 2, 47, 0.037191),
    "snap/ca-GrQc.txt": (5242, 28980, 0, 14265, 0.001443),
    "snap/email-Eu-core.txt": (1005, 25571, 137, 1, 0.009981),
    "snap/p2p-Gnutella08.txt.gz": (6301, 20777, 3836, 367, 0.002388),
    "snap/wiki-Vote.txt": (7115, 103689, 1005, 4037, 0.004607),
    "wikispeedia/links.tsv": (4589, 119879, 4, "United_States", 0.009566),
}


@cache
def book_words(folder):
    def decoded(data):
        try:
            return data.decode()
        except UnicodeDecodeError:
            return data.decode("cp1252")

    spelled = cache(references.words)
    chunks = {path.name: regex.split(r"[ \r\n]+", decoded(path.read_bytes())) for path in sorted(folder.iterdir())}
    return {name: [word for chunk in some for word in spelled(chunk)] for name, some in chunks.items()}


def fields(path, skip=0):
    return [line.split() for line in path.read_text().splitlines()[skip:] if line.strip()]


@pytest.mark.parametrize("size", ["small", "medium", "large"])
def test_jaccard_byte_for_byte(shared, tmp_path, size):
    mrlab.jaccard(shared / f"jaccard/{size}.txt", tmp_path / "out.txt")
    assert (tmp_path / "out.txt").read_bytes() == (shared / f"jaccard/{size}.expected.txt").read_bytes()


def test_friends_of_every_user(shared, tmp_path):
    mrlab.friends(shared / "friends/soc-LiveJournal1Adj.txt", tmp_path / "out.txt")
    found, expected = fields(tmp_path / "out.txt"), fields(shared / "friends/expected-all.tsv")
    assert len(found) == 49_995
    assert [row for row in found if row[1:]] == [row for row in expected if row[1:]]


@pytest.mark.parametrize("name", GRAPHS)
def test_graphs_read_with_no_option(shared, name):
    result = mrlab.pagerank(shared / "graphs" / name)
    node, rank = result.top.iloc[0]
    assert (result.nodes, result.edges, result.dangling, node, round(rank, 6)) == GRAPHS[name]
    assert result.table["rank"].sum() == pytest.approx(1, abs=1e-12)


@pytest.mark.parametrize("size", ["small", "large"])
def test_cloud9_ranks(shared, size):
    expected = {int(n): float(rank) for rank, n in fields(shared / f"graphs/adjacency/cloud9-{size}.pagerank.txt", 6)}
    table = mrlab.pagerank(shared / f"graphs/adjacency/cloud9-{size}.txt").table
    assert dict(zip(table["node"], table["rank"], strict=True)) == pytest.approx(expected, abs=1e-9)


def test_gnutella_ranks(shared):
    expected = fields(shared / "graphs/adjacency/p2p-Gnutella08.top20.tsv")
    top = mrlab.pagerank(shared / "graphs/snap/p2p-Gnutella08.txt.gz", top_k=20).table
    assert list(top["node"]) == [int(node) for node, _ in expected]
    assert list(map(math.log, top["rank"])) == pytest.approx([float(rank) for _, rank in expected], abs=6e-6)


@pytest.mark.parametrize(
    ("graph", "answer", "options"),
    [
        ("example-directed-input", "example-directed-PR", {"iterations": 2}),
        ("example-undirected-input", "example-undirected-PR", {"iterations": 2}),
        ("example-undirected.e", "example-undirected-PR", {"iterations": 2, "undirected": True, "partitions": 3}),
        ("test-pr-directed-input", "test-pr-directed-PR", {"tolerance": 1e-14}),
    ],
)
def test_ldbc_ranks(shared, graph, answer, options):
    expected = {int(node): float(rank) for node, rank in fields(shared / "graphs/ldbc" / answer)}
    assert distance(mrlab.pagerank(shared / "graphs/ldbc" / graph, **options), expected) < 1e-12


@pytest.mark.parametrize(
    ("size", "duplicates", "top", "rank", "bottom"),
    [
        ("small", "merge", [53, 14, 40, 1, 27], 0.0357312, [85, 59, 81, 37, 89]),
        ("small", "count", [53, 14, 1, 40, 27], 0.0378686, [85, 59, 81, 37, 89]),
        ("full", "merge", [263, 537, 965, 243, 285], 0.0020203, [558, 93, 62, 424, 408]),
        ("full", "count", [263, 537, 965, 243, 187], 0.0020174, [558, 93, 424, 62, 408]),
    ],
)
def test_cs246_ranks(shared, size, duplicates, top, rank, bottom):
    path = shared / f"graphs/cs246/graph-{size}.txt"
    table = mrlab.pagerank(path, damping=0.8, iterations=40, duplicates=duplicates).table
    assert (list(table["node"][:5]), round(table["rank"][0], 7), list(table["node"][:-6:-1])) == (top, rank, bottom)


@pytest.mark.parametrize(
    ("name", "power_iterations"),
    [("snap/ca-GrQc.txt", 104), ("snap/email-Eu-core.txt", 97), ("wikispeedia/links.tsv", 41)],
)
def test_pagerank_needs_few_rounds(shared, name, power_iterations):
    divided, whole = (mrlab.pagerank(shared / "graphs" / name, partitions=count) for count in (3, 1))
    assert len(divided.changes) <= power_iterations / 2
    assert len(whole.changes) <= 2
    assert distance(divided, dict(zip(whole.table["node"], whole.table["rank"], strict=True))) < 1e-8


@pytest.mark.parametrize("name", [name for name in GRAPHS if GRAPHS[name][1] < 30_000])
def test_pagerank_options_agree_with_networkx(shared, tmp_path, name):
    path = shared / "graphs" / name
    spell = type(GRAPHS[name][3])
    listed = [row for frame in inputs.edges(path) for row in frame.rows()]
    graph = nx.MultiDiGraph((spell(a), spell(b)) for a, b in listed if b is not None)
    graph.add_nodes_from(spell(a) for a, _ in listed)
    undirected = nx.MultiGraph(list(graph.edges()))
    undirected.add_nodes_from(graph)
    chosen = list(graph)[:3]
    mrlab.pagerank(path, tmp_path / "start.txt", iterations=3)
    for options, expected in [
        ({"undirected": True}, references.pagerank(undirected)),
        ({"duplicates": "merge", "damping": 0.5}, references.pagerank(nx.DiGraph(graph), 0.5)),
        ({"personalize": chosen}, references.pagerank(graph, personalization=dict.fromkeys(chosen, 1))),
        ({"start": tmp_path / "start.txt"}, references.pagerank(graph)),
    ]:
        assert distance(mrlab.pagerank(path, partitions=2, **options), expected) < 1e-8, options


def test_weighted_pagerank_agrees_with_networkx(shared):
    path = shared / "graphs/ldbc/example-directed.e"
    graph = nx.read_weighted_edgelist(path, create_using=nx.DiGraph, nodetype=int)
    assert distance(mrlab.pagerank(path, weighted=True), references.pagerank(graph, weight="weight")) < 1e-8


@pytest.mark.xdist_group("books")
def test_books_agree_with_an_independent_count(shared):
    terms = book_words(shared / "books")
    counted = mrlab.wordcount(shared / "books")
    assert rows(counted) == references.word_counts(terms)
    assert Counter(counted.summary["not_utf8"].values()) == {"cp1252": 6}
    assert rounded(rows(mrlab.tfidf(shared / "books"))) == rounded(references.tfidf(terms))


@pytest.mark.xdist_group("books")
@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ({"norm": "l2"}, {}),
        ({"norm": "l1", "tf": "log"}, {"norm": "l1", "sublinear_tf": True}),
        ({"tf": "binary", "min_df": 2, "max_df": 0.5}, {"norm": None, "binary": True, "min_df": 2, "max_df": 0.5}),
        ({"norm": "l2", "min_df": 0.1, "max_df": 30}, {"min_df": 0.1, "max_df": 30}),
    ],
)
def test_books_agree_with_scikit_learn(shared, ours, theirs):
    terms = book_words(shared / "books")
    vectorizer = TfidfVectorizer(analyzer=iter, **theirs)
    expected = vectorizer.fit_transform(terms.values())
    matrix, documents, columns = mrlab.tfidf(shared / "books", idf="smooth", **ours).to_sparse()
    assert (documents, columns) == (list(terms), list(vectorizer.get_feature_names_out()))
    assert np.abs(matrix - expected).max() < 1e-12


def test_editions_are_the_only_near_duplicates(shared):
    pairs = mrlab.jaccard(shared / "books", ngrams=5, min_similarity=0.5, strip_gutenberg=True)
    assert [row[:2] for row in rows(pairs)] == [
        ("austen-pride-and-prejudice-older-edition.txt", "austen-pride-and-prejudice.txt"),
        ("carroll-alice-in-wonderland-ascii.txt", "carroll-alice-in-wonderland.txt"),
    ]


def test_no_licence_is_left_in_any_book(shared):
    for frame in inputs.documents(shared / "books", strip_gutenberg=True):
        for name, text in frame.rows():
            assert not regex.search(r"(?i)gutenberg-tm|small print!|\*\*\* ?(start|end)|end of (the )?project", text), (
                name
            )
            assert len(text.encode()) > (shared / "books" / name).stat().st_size * 0.95 - 22_000, name
