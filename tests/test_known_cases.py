"""Small inputs with answers that can be worked out on paper."""

import io
import math

import networkx as nx
import pytest

import mrlab
from references import distance, pagerank, rows, save_edges


def text_of(result):
    result.write(out := io.BytesIO())
    return out.getvalue().decode()


@pytest.mark.parametrize(
    ("text", "options", "counts"),
    [
        ("up up down", {}, [("up", 2), ("down", 1)]),
        ("किताब पानी vitamin c", {}, [("c", 1), ("vitamin", 1), ("किताब", 1), ("पानी", 1)]),
        ("Don't don’t", {}, [("don", 2), ("t", 2)]),
        ("Don't don’t e-mail", {"punctuation": "delete"}, [("dont", 2), ("email", 1)]),
        ("café cafe\u0301 CAFÉ ﬁn ＦＩＮ", {}, [("café", 3), ("fin", 2)]),
        ("soft\u00adware soft\u200dware \u0301software", {}, [("software", 3)]),
        ("红楼梦abc红", {}, [("红", 2), ("abc", 1), ("梦", 1), ("楼", 1)]),
        ("snake_case 3.14 Gutenberg™", {}, [("14", 1), ("3", 1), ("case", 1), ("gutenberg", 1), ("snake", 1)]),
        ("ΟΔΟΣ οδος", {}, [("οδος", 2)]),
        ("Café naïve が हिन्दी", {"strip_accents": True}, [("cafe", 1), ("naive", 1), ("हिन्दी", 1), ("が", 1)]),
        ("I don't know the way", {"stop_words": "english"}, [("know", 1), ("way", 1)]),
        ("I don't know", {"stop_words": "english", "punctuation": "delete"}, [("know", 1)]),
        ("é ab abc", {"min_length": 2}, [("ab", 1), ("abc", 1)]),
        ("a b\nthe a b", {"ngrams": 2, "stop_words": ["The"]}, [("a b", 2), ("b a", 1)]),
        ("红楼  梦", {"ngrams": 2, "analyzer": "char"}, [(" 梦", 1), ("楼 ", 1), ("红楼", 1)]),
        ("a a a b b c", {"top_k": 1}, [("a", 3)]),
        ("a a a b b c", {"min_count": 2}, [("a", 3), ("b", 2)]),
        ("?!", {}, []),
    ],
)
def test_words(tmp_path, text, options, counts):
    (tmp_path / "in.txt").write_text(text, encoding="utf-8")
    assert rows(mrlab.wordcount(tmp_path / "in.txt", **options)) == counts


def test_tfidf_is_never_negative():
    corpus = {"a": "tea milk", "b": "tea lemon"}
    assert list(mrlab.tfidf(corpus).table["tfidf"]) == [math.log(2), math.log(2), 0, 0]
    smooth = mrlab.tfidf(corpus, idf="smooth").table["tfidf"]
    assert list(smooth) == pytest.approx([1 + math.log(1.5)] * 2 + [1, 1], abs=1e-15)


def test_tfidf_counts_empty_documents():
    assert rows(mrlab.tfidf({"a": "tea", "b": "", "c": None})) == [("a", "tea", 1, 1, math.log(3))]


def test_jaccard_threshold_is_inclusive():
    corpus = {"x": "ash birch", "y": "ash cedar fir yew", "z": "palm"}
    assert rows(mrlab.jaccard(corpus, min_similarity=0.2)) == [("x", "y", 1, 0.2)]


def test_jaccard_rounds_halves_up():
    assert text_of(mrlab.jaccard({"x": "a b c d", "y": "a e f g h"})) == "x, y\tSimilarity: 0.13\n"


@pytest.mark.parametrize("options", [{}, {"top_k": 2}, {"groups": True}, {"min_similarity": 0.5}])
def test_jaccard_of_documents_without_terms(options):
    result = mrlab.jaccard({"a": "", "b": "?!", "c": "hello", "d": "red fox runs far"}, ngrams=3, **options)
    assert len(result.table) == 0
    assert result.summary["documents_without_terms"] == 3


def test_friends_in_numeric_order_with_a_line_for_everyone(tmp_path):
    (tmp_path / "in.txt").write_text("1\t2,3\n2\t3\n3\t9,10\n7\t\n")
    assert text_of(mrlab.friends(tmp_path / "in.txt")) == "1\t9,10\n2\t9,10\n3\t\n7\t\n9\t1,2,10\n10\t1,2,9\n"


@pytest.mark.parametrize("partitions", [1, 3])
def test_ids_keep_their_spelling_and_numeric_order(partitions):
    big = str(2**70)
    result = mrlab.friends([("0", other) for other in ["007", "10", "9", big, "-3", "-20"]], partitions=partitions)
    assert list(result.table.query("user == '9'")["recommended"]) == ["-20", "-3", "007", "10", big]
    assert list(result.table["user"].unique()) == ["-20", "-3", "007", "9", "10", big]


@pytest.mark.parametrize(
    ("lines", "ranks"), [("s t\n", {"s": 20 / 57, "t": 37 / 57}), ("m m\nm n\nn m\n", {"m": 37 / 57, "n": 20 / 57})]
)
def test_pagerank_of_dangling_nodes_and_loops(tmp_path, lines, ranks):
    (tmp_path / "in.txt").write_text(lines)
    assert distance(mrlab.pagerank(tmp_path / "in.txt"), ranks) < 1e-9


def test_pagerank_in_any_order_and_three_splits(tmp_path):
    edges = [("p", "q"), ("q", "r"), ("r", "p"), ("p", "r")]
    for order in (edges, edges[::-1]):
        result = mrlab.pagerank(save_edges(order, tmp_path / "in.txt"), split_size=6, partitions=3)
        assert result.steps["map_tasks"][0] == 3
        assert distance(result, pagerank(nx.DiGraph(edges))) < 1e-8


@pytest.mark.parametrize("partitions", [1, 3])
def test_pagerank_stops_on_the_total_change(partitions):
    edges = [(n, n + 1) for n in range(2999)] + [(n, 0) for n in range(3000)]
    result = mrlab.pagerank(edges, tolerance=0.001, partitions=partitions)
    assert result.changes[-1] < 0.001
    assert distance(result, pagerank(nx.MultiDiGraph(edges))) < 0.001 * 0.85 / 0.15


@pytest.mark.parametrize("partitions", [1, 4])
def test_equal_ranks_go_by_node(partitions):
    result = mrlab.pagerank([(n, 0) for n in range(1, 30)], partitions=partitions)
    assert list(result.table["node"]) == list(range(30))
    assert (result.nodes, result.edges, result.dangling) == (30, 29, 1)
    assert list(result.top["node"]) == list(range(10))
