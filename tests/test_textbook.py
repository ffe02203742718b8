import json
import math
import subprocess
import sys

import networkx as nx
import pytest

from mrlab import MrlabError
from mrlab.textbook import solve
from mrlab.textbook.parsing import words


def rows(name, data, **parameters):
    return [tuple(row) for row in solve(name, data, **parameters).table.itertuples(index=False)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("किताब पानी vitamin c", ["किताब", "पानी", "vitamin", "c"]),
        ("co\xadop x_y e\u0301 \u0301a", ["coop", "x", "y", "é", "a"]),
        ("ab東京1 ℍ ①", ["ab", "東", "京", "1", "h", "1"]),
    ],
)
def test_words(text, expected):
    assert words(text) == expected


def test_wordcount_shows_each_phase():
    solution = solve("wordcount", {"d": "up up\ndown"})
    assert solution.table.values.tolist() == [["up", 2], ["down", 1]]
    assert [step.name for step in solution.steps] == ["map: emit_ones", "combine: add_up", "reduce: add_up"]
    assert solution.steps[0].records == [("up", 1), ("up", 1), ("down", 1)]


def test_tfidf_counts_empty_documents_and_sorts_integer_ids_by_value():
    assert rows("tfidf", {10: "tea milk milk", 9: "tea", 2: ""}) == [
        (10, "milk", 2, 1, 2 * math.log(3)),
        (9, "tea", 1, 2, math.log(1.5)),
        (10, "tea", 1, 2, math.log(1.5)),
    ]


def test_tfidf_finds_df_past_nine_documents():
    table = solve("tfidf", {f"doc {n}": "tea" for n in range(120)} | {"other": "milk"}).table
    assert set(table[table.term == "tea"].df) == {120}


def test_jaccard_threshold_is_inclusive():
    documents = {"a": "ash birch", "b": "ash cedar fir yew", "c": "palm"}
    assert rows("jaccard", documents, min_similarity=0.2) == [("a", "b", 1, 0.2)]
    assert rows("jaccard", documents, min_similarity=0.21) == []


def test_friends_ties_are_numeric_only_where_all_ids_are_integers():
    edges = [(1, 2), (1, 3), (2, 3), (3, 9), (3, 10), (1, 1), (3, 1)]
    assert rows("friends", edges)[:2] == [(1, 1, 9, 1), (1, 2, 10, 1)]
    assert rows("friends", [*edges, ("x", "y")], top_k=1)[0] == ("1", 1, "10", 1)


def test_pagerank_agrees_with_networkx():
    graph = nx.gnm_random_graph(25, 40, seed=3, directed=True)
    table = solve("pagerank", {node: list(graph[node]) for node in graph}).table
    assert dict(zip(table.node, table["rank"], strict=True)) == pytest.approx(
        nx.pagerank(graph, tol=1e-13, max_iter=500), abs=1e-8
    )


def test_pagerank_rounds():
    assert rows("pagerank", [("s", "t")], iterations=1) == [
        ("t", pytest.approx(0.7125), 1, 0),
        ("s", pytest.approx(0.2875), 0, 1),
    ]
    with pytest.raises(MrlabError, match="did not converge in 2 rounds"):
        solve("pagerank", [("s", "t")], max_iterations=2)


def test_unknown_names_are_refused():
    with pytest.raises(MrlabError, match="did you mean 'tfidf'"):
        solve("tf-idf", {})
    with pytest.raises(MrlabError, match="--damping"):
        solve("jaccard", {}, damping=0.5)


@pytest.mark.parametrize(
    ("name", "args", "text", "key", "value"),
    [
        ("wordcount", [], "up up\ndown\n", "up", 2),
        ("tfidf", [], "a tea milk\nb tea lemon\n", ["a", "milk"], [1, 1, math.log(2)]),
        ("jaccard", [], "a ash birch\nb ash cedar fir yew\n", ["a", "b"], [1, 0.2]),
        ("friends", [], "1\t2,3\n3\t9,10,2\n7\t\n", "1", [["9", 1], ["10", 1]]),
        ("pagerank", ["--iterations=1", "--damping=0.5"], "s t\n", "t", {"links": [], "rank": 0.625, "change": 0.125}),
    ],
)
def test_runs_under_stock_mrjob(tmp_path, name, args, text, key, value):
    (tmp_path / "input.txt").write_text(text)
    command = [sys.executable, "-m", f"mrlab.textbook.{name}", "--no-conf", *args, str(tmp_path / "input.txt")]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()
    found = dict(line.split("\t") for line in lines)
    assert json.loads(found[json.dumps(key)]) == value
