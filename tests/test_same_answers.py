"""An answer depends on nothing but the input and the job's options."""

import io
import random

import networkx as nx
import pytest

import mrlab
import references
from mrlab import textbook
from mrlab.formats import runs
from mrlab.jobs import driver
from other_runners import DisorderlyContext, InlineContext
from references import distance, random_corpus, random_edges, rounded, rows, save_corpus, save_edges

EXACT = [
    ("wordcount", {}),
    ("wordcount", {"ngrams": "1-2", "top_k": 25}),
    ("tfidf", {}),
    ("tfidf", {"tf": "relative", "norm": "l2", "top_k": 3, "min_df": 2}),
    ("jaccard", {}),
    ("jaccard", {"min_similarity": 0.4}),
    ("jaccard", {"top_k": 3}),
    ("jaccard", {"groups": True, "min_similarity": 0.5}),
    ("friends", {}),
    ("friends", {"score": "adamic-adar", "top_k": 3}),
    ("friends", {"score": "jaccard"}),
]


def saved_input(job, seed, folder):
    if job in ("friends", "pagerank"):
        return save_edges(random_edges(seed), folder / "graph.txt")
    corpus = random_corpus(seed)
    corpus = {str(int(name[1:]) * 7): text for name, text in corpus.items()} if seed % 2 else corpus
    return save_corpus(corpus, folder / "corpus.txt")


def random_settings(seed):
    rng = random.Random(seed)
    settings = {
        "cluster_size": rng.randint(1, 4),
        "partitions": rng.randint(2, 7),
        "split_size": rng.choice([90, 400, 2000]),
    }
    return settings | ({"memory": "1MB"} if seed % 2 else {})  # all blocks are encoded and spilled


def contents(result):
    result.write(text := io.BytesIO())
    return rows(result), text.getvalue()


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(("job", "options"), EXACT)
def test_under_any_settings_and_order(tmp_path, monkeypatch, job, options, seed):
    path, function = saved_input(job, seed, tmp_path), getattr(mrlab, job)
    expected = contents(function(path, workers=1, partitions=1, **options))
    assert expected[0]
    assert contents(function(path, **random_settings(seed), **options)) == expected
    monkeypatch.setattr(driver, "open_context", DisorderlyContext)
    assert contents(function(path, **random_settings(seed + 4) | {"memory": None}, **options)) == expected


@pytest.mark.parametrize(("job", "options"), EXACT)
def test_on_the_inline_runner_of_mrjob(tmp_path, monkeypatch, job, options):
    path, function = saved_input(job, 3, tmp_path), getattr(mrlab, job)
    expected = contents(function(path, **options))
    monkeypatch.setattr(driver, "open_context", InlineContext)
    assert contents(function(path, partitions=3, split_size=1000, **options)) == expected


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("context", [None, DisorderlyContext])
def test_pagerank_under_any_settings_and_order(tmp_path, monkeypatch, seed, context):
    graph = nx.MultiDiGraph(random_edges(seed))
    if context:
        monkeypatch.setattr(driver, "open_context", context)
    result = mrlab.pagerank(saved_input("pagerank", seed, tmp_path), **random_settings(seed))
    assert distance(result, references.pagerank(graph)) < 1e-8
    assert {row[0]: row[2:] for row in rows(result)} == {n: (graph.in_degree(n), graph.out_degree(n)) for n in graph}
    listed = [line.split("\t") for line in contents(result)[1].decode().splitlines()]
    assert {node: targets for node, _, targets in listed} == {
        str(node): ",".join(map(str, sorted(target for _, target in graph.out_edges(node)))) for node in graph
    }


def test_pagerank_on_the_inline_runner_of_mrjob(tmp_path, monkeypatch):
    monkeypatch.setattr(driver, "open_context", InlineContext)
    result = mrlab.pagerank(saved_input("pagerank", 3, tmp_path), partitions=2, split_size=500)
    assert distance(result, references.pagerank(nx.MultiDiGraph(random_edges(3)))) < 1e-8


@pytest.mark.parametrize("seed", range(4))
def test_textbook_jobs_give_the_same(seed):
    corpus, edges = random_corpus(seed), random_edges(seed)
    for job, data in [("wordcount", corpus), ("tfidf", corpus), ("jaccard", corpus), ("friends", edges)]:
        expected = textbook.solve(job, data).table
        assert rounded(rows(getattr(mrlab, job)(data))) == rounded(expected.itertuples(index=False)), job
    expected = textbook.solve("pagerank", edges).table
    assert distance(mrlab.pagerank(edges), dict(zip(expected["node"], expected["rank"], strict=True))) < 1.2e-8


@pytest.mark.parametrize("job", ["wordcount", "tfidf", "jaccard", "friends"])
def test_many_runs_merge_in_order(tmp_path, monkeypatch, job):
    path, function = saved_input(job, 1, tmp_path), getattr(mrlab, job)
    expected = contents(function(path, partitions=1))
    monkeypatch.setattr(runs, "WINDOW", 1)
    monkeypatch.setattr(runs, "SMALLEST_BATCH", 3)
    monkeypatch.setattr("mrlab.jobs.base.MOST_BUFFERED", 20)
    assert contents(function(path, partitions=3, split_size=300)) == expected
