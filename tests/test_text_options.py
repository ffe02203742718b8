"""The text jobs and their options, against brute force and scikit-learn."""

import random

import networkx as nx
import numpy as np
import pytest
from sklearn.feature_extraction.text import CountVectorizer

import mrlab
import references
from references import random_corpus, rounded, rows, shingles, words


def terms_of(corpus, least=1, most=1):
    return {name: shingles(words(text), least, most) for name, text in corpus.items()}


@pytest.mark.parametrize("seed", range(5))
def test_any_characters_make_the_same_words(seed):
    rng = random.Random(seed)
    pool = "aZ9 .\n_éÉßǅİıΣς½²ﬁＡ\u0301\u093f\u00ad\u200d\ufe0f’—\u00a0काн红〇あｶﾞ𝐀😀한"
    corpus = {str(n): "".join(rng.choices(pool, k=200)) for n in range(20)}
    assert rows(mrlab.wordcount(corpus)) == references.word_counts(terms_of(corpus))


def test_long_words_that_differ_in_one_byte_stay_apart():
    spelled = ["x" * n + "y" + "x" * (39 - n) for n in range(40)] + ["x" * n for n in range(1, 20)] + ["z" * 100_000]
    assert rows(mrlab.wordcount({"a": " ".join(spelled * 2)})) == [(word, 2) for word in sorted(spelled)]


@pytest.mark.parametrize("span", [(1, 1), (2, 2), (1, 3)])
def test_word_ngrams(span):
    corpus = random_corpus(1)
    assert rows(mrlab.wordcount(corpus, ngrams=span)) == references.word_counts(terms_of(corpus, *span))
    assert rounded(rows(mrlab.tfidf(corpus, ngrams=span))) == rounded(references.tfidf(terms_of(corpus, *span)))


def test_character_ngrams_agree_with_scikit_learn():
    corpus = {name: text.strip() for name, text in random_corpus(2).items()}
    vectorizer = CountVectorizer(analyzer="char", ngram_range=(2, 3))
    counts = np.asarray(vectorizer.fit_transform(corpus.values()).sum(axis=0))[0]
    found = rows(mrlab.wordcount(corpus, analyzer="char", ngrams="2-3"))
    assert dict(found) == dict(zip(vectorizer.get_feature_names_out(), counts, strict=True))


def test_stop_words_from_a_file(tmp_path):
    (tmp_path / "stop.txt").write_text("# a comment on tea\r\nThe\r\nCAFÉ, isn't\r\n", encoding="utf-16")
    assert rows(mrlab.wordcount({"a": "the café isn't tea"}, stop_words=tmp_path / "stop.txt")) == [("tea", 1)]


def test_relative_tf_and_the_best_terms_of_each_document():
    corpus = random_corpus(3)
    terms = terms_of(corpus)
    scored = [(*row[:4], row[4] / len(terms[row[0]])) for row in references.tfidf(terms)]
    best = [sorted((r for r in rounded(scored) if r[0] == name), key=lambda r: (-r[4], r[1]))[:2] for name in corpus]
    result = mrlab.tfidf(corpus, tf="relative", top_k=2)
    assert rounded(rows(result)) == sorted((row for some in best for row in some), key=lambda row: (row[1], row[0]))
    assert result.summary["formula"] == "tf / length × ln(N / df)"


def test_a_norm_leaves_zero_scores_alone():
    assert list(mrlab.tfidf({"a": "tea", "b": "tea milk"}, norm="l2").table["tfidf"]) == [1, 0, 0]


def test_the_matrix_has_a_row_for_an_empty_document():
    matrix, documents, terms = mrlab.tfidf({10: "b a a", 9: "", 2: "b"}, partitions=2).to_sparse()
    assert (documents, terms) == ([2, 9, 10], ["a", "b"])
    assert matrix.toarray() == pytest.approx(np.array([[0, np.log(1.5)], [0, 0], [2 * np.log(3), np.log(1.5)]]))


# A small vocabulary is counted by bits, and a large one goes through the prefix filter.
@pytest.mark.parametrize(("size", "vocabulary"), [(40, 8), (150, 60), (250, 20_000)])
@pytest.mark.parametrize("threshold", [0, 0.1, 1 / 3, 0.5, 0.75, 0.9, 1])
def test_jaccard_agrees_with_brute_force(size, vocabulary, threshold):
    corpus = random_corpus(round(threshold * 100), size, vocabulary)
    pairs = references.jaccard(terms_of(corpus), threshold)
    options = {"min_similarity": threshold, "partitions": 1 + round(threshold * 10) % 2}
    assert rows(mrlab.jaccard(corpus, **options)) == pairs

    both_ways = sorted(pairs + [(b, a, *rest) for a, b, *rest in pairs], key=lambda row: (row[0], -row[3], row[1]))
    nearest = [row for name in sorted(corpus) for row in [row for row in both_ways if row[0] == name][:3]]
    assert rows(mrlab.jaccard(corpus, top_k=3, **options)) == nearest

    groups = sorted(map(sorted, nx.connected_components(nx.Graph(pair[:2] for pair in pairs))))
    assert rows(mrlab.jaccard(corpus, groups=True, **options)) == [(name, g[0]) for g in groups for name in g]


def test_identical_documents_form_one_group_without_their_pairs():
    text = " ".join(f"w{n}" for n in range(50))
    result = mrlab.jaccard(dict.fromkeys(range(20_000), text), groups=True, min_similarity=0.9)
    assert (len(result), result.summary["groups"]) == (20_000, 1)
    assert result.steps["records"].iloc[-1] < 100_000


@pytest.mark.parametrize("options", [{"ngrams": "1-3", "stop_words": "w0,w1"}, {"ngrams": "1-4", "analyzer": "char"}])
def test_terms_span_the_chunks_of_a_large_file(tmp_path, options):
    rng = random.Random(0)
    lines = [
        " ".join(f"w{rng.randrange(9)}é"[: rng.choice([2, 3])] for _ in range(rng.randrange(4))) for _ in range(90_000)
    ]
    text = "\n".join(lines[:40_000] + [""] * 300_000 + lines[40_000:])
    (tmp_path / "a.txt").write_text(text, encoding="utf-8")
    assert rows(mrlab.wordcount(tmp_path / "a.txt", memory="1MB", **options)) == rows(
        mrlab.wordcount({1: text}, **options)
    )
