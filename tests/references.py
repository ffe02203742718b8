"""Slow, obvious answers that share no code with mrlab, and seeded inputs to ask them about."""

import math
import random
import unicodedata
from collections import Counter
from itertools import combinations

import networkx as nx

INVISIBLE = {0xAD, 0x34F, 0x180B, 0x180C, 0x180D, 0x180F, 0x200C, 0x200D, 0x2060, 0xFEFF, *range(0xFE00, 0xFE10)}


def words(text):
    found, word = [], ""
    for character in text + " ":
        kind = unicodedata.category(character)[0]
        if ord(character) in INVISIBLE:
            continue
        is_han = kind in "LN" and unicodedata.name(character, "").startswith(("CJK", "IDEOGRAPHIC"))
        if not is_han and (kind in "LN" or (kind == "M" and word)):
            word += character
        else:
            found += filter(None, [word, character * is_han])
            word = ""
    return [unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", word).lower()) for word in found]


def shingles(units, least, most, gap=" "):
    return [gap.join(units[i : i + n]) for n in range(least, most + 1) for i in range(len(units) - n + 1)]


def word_counts(terms):
    return sorted(Counter(term for one in terms.values() for term in one).items(), key=lambda row: (-row[1], row[0]))


def tfidf(terms):
    df = Counter(term for one in terms.values() for term in set(one))
    rows = [
        (name, term, tf, df[term], tf * math.log(len(terms) / df[term]))
        for name, one in terms.items()
        for term, tf in Counter(one).items()
    ]
    return sorted(rows, key=lambda row: (row[1], row[0]))


def jaccard(terms, threshold=0.0):
    sets = {name: set(one) for name, one in terms.items()}
    pairs = [(a, b, len(sets[a] & sets[b]), len(sets[a] | sets[b])) for a, b in combinations(sorted(sets, key=str), 2)]
    return [(a, b, shared, shared / union) for a, b, shared, union in pairs if shared and shared / union >= threshold]


def friends(edges, top_k=10):
    graph = nx.Graph((a, b) for a, b in edges if a != b)
    rows = []
    for user in sorted(graph):
        mutual = Counter(other for friend in graph[user] for other in graph[friend])
        best = sorted((-n, other) for other, n in mutual.items() if other != user and other not in graph[user])
        rows += [(user, position, other, -n) for position, (n, other) in enumerate(best[:top_k], 1)]
    return rows


def pagerank(graph, damping=0.85, **options):
    return nx.pagerank(graph, damping, tol=1e-13 / len(graph), max_iter=10_000, **{"weight": None} | options)


def distance(result, ranks):
    """In L1."""
    found = dict(zip(result.table["node"], result.table["rank"], strict=True))
    assert found.keys() == ranks.keys()
    return sum(abs(found[node] - rank) for node, rank in ranks.items())


def rows(result):
    return [row for frame in result.batches() for row in frame.rows()]


def rounded(table):
    return [tuple(float(f"{v:.11g}") if isinstance(v, float) else v for v in row) for row in table]


def random_corpus(seed, size=40, vocabulary=60):
    """Skewed words in several scripts, with near copies, exact copies and empty documents."""
    rng = random.Random(seed)
    stems = ["w", "Wort", "é", "Слово", "λόγος", "averyveryverylongword", "किताब"]
    known = [f"{rng.choice(stems)}{number}" for number in range(vocabulary)] + ["红", "楼"]
    texts = []
    for _ in range(size):
        drawn = rng.choices(known, [1 / (rank + 1) for rank in range(len(known))], k=rng.choice([0, 1, 3, 12, 40]))
        if texts and rng.random() < 0.3:
            drawn = rng.choice(texts) + drawn[: rng.randrange(3)]
        texts.append(drawn)
    return {
        f"d{n}": "".join(word + rng.choice([" ", ", ", "—", ". "]) for word in text) for n, text in enumerate(texts)
    }


def random_edges(seed, nodes=40, edges=160):
    """Skewed, with loops, repeats and dangling nodes. Ids are small numbers, sparse ones, huge ones or names."""
    rng = random.Random(seed)
    spell = [
        lambda n: n if n < 20 else n * 37,
        lambda n: n * 7_654_321,
        lambda n: n if n % 3 else 10**15 - n,
        lambda n: f"n{n}é",
    ][seed % 4]
    return [(spell(rng.randrange(nodes * 3 // 4)), spell(int(nodes * rng.random() ** 2))) for _ in range(edges)]


def save_corpus(corpus, path):
    path.write_text("".join(f"{name} {text}\n" for name, text in corpus.items()), encoding="utf-8")
    return path


def save_edges(edges, path):
    path.write_text("".join("\t".join(map(str, edge)) + "\n" for edge in edges), encoding="utf-8")
    return path
