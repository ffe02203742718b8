"""Generated data has the shape that its description promises."""

import hashlib
import re
from collections import Counter
from itertools import combinations

import pytest

from mrlab.catalog import course, graphs, stdlib, texts


def rows(path):
    return [line.split("\t") for line in path.read_text("utf-8").splitlines()]


@pytest.mark.parametrize("size", ["small", "medium", "large"])
def test_the_jaccard_sets_are_the_courses_byte_for_byte(size, shared, tmp_path):
    course.jaccard(tmp_path / "made", size)
    assert (tmp_path / "made").read_bytes() == (shared / "jaccard" / f"{size}.txt").read_bytes()


@pytest.mark.parametrize("generator", [texts.documents, graphs.web, graphs.social])
def test_the_seed_alone_decides_the_data(generator, tmp_path):
    def digest(seed):
        generator(tmp_path / "made", 0.001, seed)
        return hashlib.sha256((tmp_path / "made").read_bytes()).digest()

    assert digest(1) == digest(1) != digest(2)


def test_books_follow_zipfs_law(tmp_path):
    texts.books(tmp_path / "books", 0.01, length=40_000)
    books = [path.read_text("utf-8") for path in (tmp_path / "books").iterdir()]
    counts = Counter(re.findall(r"\w+", " ".join(books).lower()))
    frequencies = sorted(counts.values(), reverse=True)
    assert len(books) == 5
    assert frequencies[50] / frequencies[500] == pytest.approx((502.7 / 52.7) ** 1.15, rel=0.2)
    assert all(mark in books[0] for mark in "é’—,.") and books[0][0].isupper()


def test_about_a_tenth_of_the_documents_are_near_duplicates(tmp_path):
    texts.documents(tmp_path / "made", 0.015)
    sets = [set(line.split()[1:]) for line in (tmp_path / "made").read_text("utf-8").splitlines()]
    copies = {j for (_, a), (j, b) in combinations(enumerate(sets), 2) if 3 * len(a & b) >= len(a) + len(b)}
    assert len(sets) == 300
    assert 15 <= len(copies) <= 45


def test_the_web_has_hubs_and_dead_ends_but_no_loops_or_repeats(tmp_path):
    graphs.web(tmp_path / "made", 0.002)
    edges = [tuple(row) for row in rows(tmp_path / "made")]
    inbound = Counter(target for _, target in edges)
    assert 20_000 < len(edges) == len({(a, b) for a, b in edges if a != b}) <= 32_200
    assert max(inbound.values()) > 20 * len(edges) / len(inbound)
    assert inbound.keys() - {source for source, _ in edges}


def test_friendships_are_listed_on_both_sides(tmp_path):
    graphs.social(tmp_path / "made", 0.004)
    pairs = [(user, friend) for user, friends in rows(tmp_path / "made") for friend in friends.split(",")]
    assert len({user for user, _ in pairs}) == pytest.approx(2000, abs=2)
    assert sorted(pairs) == sorted({(b, a) for a, b in pairs if a != b})


def test_the_standard_library_gives_a_corpus_and_a_graph(tmp_path):
    stdlib.python_docs(tmp_path / "docs")
    assert "else" in (tmp_path / "docs" / "while.txt").read_text("utf-8")
    stdlib.python_imports(tmp_path / "imports")
    edges = {tuple(row) for row in rows(tmp_path / "imports")}
    assert {("json", "re"), ("os", "sys"), ("random", "statistics")} <= edges  # the last is inside a function
    assert not {("re", "json"), ("json", "json")} & edges
