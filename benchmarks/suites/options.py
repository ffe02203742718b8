"""Each option beside the library that it mirrors."""

from collections import Counter
from collections.abc import Callable
from itertools import islice
from pathlib import Path
from typing import Any

from benchmarks import answers
from benchmarks.answers import SameBest, SameGroups
from benchmarks.cases import Case, Suite, call, mrlab, python, rival
from benchmarks.measure import measure
from benchmarks.workloads import Workload

Check = Callable[[Path, Path], None]
BOOKS, FEW_BOOKS = Workload("books", 0.3), Workload("books", 0.05)
DOCUMENTS, SOCIAL, WEB = Workload("documents", 0.2), Workload("social", 0.005), Workload("web", 0.06)
SKLEARN_DEFAULTS: dict[str, Any] = {"idf": "smooth", "norm": "l2"}


def frequent_words(folder: Path) -> str:
    """A stop list for the invented language: the commonest words of one book."""
    out = folder.with_name(f"{folder.name}-stop-words.txt")
    words = Counter(filter(str.isalpha, (folder / "book0.txt").read_text("utf-8").lower().split()))
    out.write_text("".join(f"{word}\n" for word, _ in words.most_common(200)), "utf-8")
    return str(out)


def some_ids(graph: Path) -> str:
    with graph.open(encoding="utf-8") as lines:
        return ",".join(dict.fromkeys(line.split()[0] for line in islice(lines, 0, 20_000, 100)))


def rough_ranks(graph: Path) -> str:
    out = graph.with_name(f"{graph.stem}-ranks.txt")
    if not out.exists():
        measure(python("-m", "mrlab", "pagerank", graph, "-o", out, "--tolerance=1e-4"))
    return str(out)


def _case(
    name: str, job: str, workload: Workload, mirror: tuple[str, str], check: Check | None, **options: Any
) -> Case:
    contenders = [mrlab(job, **options), rival(*mirror, **options)]
    return Case(f"{job}-{name}", workload, contenders, check or answers.DEFAULT_CHECKS[job])


def text(name: str, job: str, workload: Workload = BOOKS, check: Check | None = None, **options: Any) -> Case:
    return _case(name, job, workload, ("scikit-learn", f"sklearn_vectorizers.{job}"), check, **options)


def jaccard(name: str, mirror: tuple[str, str], workload: Workload, check: Check | None = None, **options: Any) -> Case:
    return _case(name, "jaccard", workload, mirror, check, **options)


def graph(name: str, job: str, workload: Workload, check: Check | None = None, **options: Any) -> Case:
    return _case(name, job, workload, ("networkx", f"networkx_calls.{job}"), check, **options)


TEXT_CASES = [
    text("stop-words", "wordcount", stop_words=frequent_words),
    text("min-length", "wordcount", min_length=4),
    text("ngrams", "wordcount", FEW_BOOKS, ngrams="1-2"),
    text("analyzer-char", "wordcount", FEW_BOOKS, analyzer="char", ngrams=3),
    text("strip-accents", "wordcount", strip_accents=True),
    text("strip-gutenberg", "wordcount", Workload("books-gutenberg", 0.3), strip_gutenberg=True),
    text("punctuation-delete", "wordcount", punctuation="delete"),
    text("top-k", "wordcount", top_k=1000),
    text("min-count", "wordcount", min_count=5),
    text("tf-relative", "tfidf", tf="relative"),
    text("tf-log", "tfidf", tf="log"),
    text("tf-binary", "tfidf", tf="binary"),
    text("smooth-l2", "tfidf", **SKLEARN_DEFAULTS),
    text("norm-l1", "tfidf", norm="l1"),
    text("min-df-max-df", "tfidf", min_df=2, max_df=0.5),
    text("top-k", "tfidf", check=SameBest(("document", "term"), "tfidf"), top_k=20),
    Case(
        "tfidf-to-sparse",
        BOOKS,
        [
            call("tfidf", "to_sparse", "mrlab", **SKLEARN_DEFAULTS),
            rival("scikit-learn", "sklearn_vectorizers.tfidf", **SKLEARN_DEFAULTS),
        ],
        answers.WEIGHTS,
    ),
]

ALL_PAIRS = ("SetSimilaritySearch", "set_similarity.jaccard")
NEAREST = ("scipy", "scipy_jaccard.nearest")
JACCARD_CASES = [
    jaccard("min-similarity", ALL_PAIRS, DOCUMENTS, min_similarity=0.5),
    jaccard("ngrams", ALL_PAIRS, Workload("documents", 0.5), min_similarity=0.5, ngrams=3),
    jaccard("groups", ALL_PAIRS, DOCUMENTS, SameGroups(("document", "group")), min_similarity=0.5, groups=True),
    jaccard("top-k", NEAREST, Workload("documents", 0.5), SameBest(("a", "b"), "similarity"), top_k=5),
]

BEST_SCORES = SameBest(("user", "recommended"), "score")
GRAPH_CASES = [
    graph("mutual", "friends", SOCIAL),
    *(graph(s, "friends", SOCIAL, BEST_SCORES, score=s) for s in ("adamic-adar", "resource-allocation", "jaccard")),
    graph("users", "friends", Workload("social", 0.2), users=some_ids),
    graph("weighted", "pagerank", Workload("web-weighted", 0.06), weighted=True),
    graph("undirected", "pagerank", Workload("web", 0.04), undirected=True),
    graph("duplicates-count", "pagerank", Workload("web-repeated", 0.04), duplicates="count"),
    graph("duplicates-merge", "pagerank", Workload("web-repeated", 0.04), duplicates="merge"),
    graph("personalize", "pagerank", WEB, personalize=some_ids),
    graph("start", "pagerank", WEB, start=rough_ranks),
    graph("top-k", "pagerank", WEB, top_k=10),
    *(
        Case(
            f"pagerank-from-{library}",
            WEB,
            [call("pagerank", f"from_{library}", "mrlab"), rival("networkx", "networkx_calls.pagerank")],
            answers.RANKS,
        )
        for library in ("networkx", "scipy")
    ),
]

SUITE = Suite("options", "Each option beside the library that it mirrors.", TEXT_CASES + JACCARD_CASES + GRAPH_CASES, 1)
