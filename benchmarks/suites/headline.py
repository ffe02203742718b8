"""Each job on a large clean input, from raw text to Parquet, with default options."""

from typing import Any

from benchmarks.answers import DEFAULT_CHECKS
from benchmarks.cases import Case, Contender, Suite, mrlab, rival
from benchmarks.workloads import Workload

WORKLOADS = {
    "wordcount": Workload("books", 7),
    "tfidf": Workload("books", 7),
    "jaccard": Workload("documents", 2.5),
    "friends": Workload("social", 2),
    "pagerank": Workload("web", 2),
}
TINY = {
    "wordcount": Workload("books-short", 0.01, fixed=True),
    "tfidf": Workload("books-short", 0.01, fixed=True),
    "jaccard": Workload("documents", 0.001, fixed=True),
    "friends": Workload("social", 0.0001, fixed=True),
    "pagerank": Workload("web", 0.00001, fixed=True),
}
OPTIONS: dict[str, dict[str, Any]] = {job: {} for job in WORKLOADS} | {"jaccard": {"min_similarity": 0.5}}


def fastest_rival(job: str, **options: Any) -> Contender:
    match job:
        case "wordcount" | "tfidf":
            return rival("polars-tuned", f"polars_batches.{job}", **options)
        case "jaccard":
            return rival("scipy-filtered", "scipy_jaccard.jaccard_filtered", **options)
        case "friends":
            return rival("sparse_dot_topn", "topn_friends.friends", **options)
        case _:
            return rival("scipy-threads", "scipy_pagerank.pagerank", threads=True, **options)


SLOWER_RIVALS = {
    "wordcount": {"polars": "polars_query", "duckdb": "duckdb_sql", "scikit-learn": "sklearn_vectorizers"},
    "tfidf": {"polars": "polars_query", "duckdb": "duckdb_sql", "scikit-learn": "sklearn_vectorizers"},
    "jaccard": {"scipy": "scipy_jaccard", "SetSimilaritySearch": "set_similarity"},
    "friends": {"duckdb": "duckdb_sql"},
    "pagerank": {"scipy": "scipy_pagerank", "igraph": "igraph_pagerank", "networkit": "networkit_pagerank"},
}


def _case(job: str) -> Case:
    options = OPTIONS[job]
    slower = [rival(name, f"{module}.{job}", on_request=True, **options) for name, module in SLOWER_RIVALS[job].items()]
    contenders = [mrlab(job, **options), fastest_rival(job, **options), *slower]
    return Case(job, WORKLOADS[job], contenders, DEFAULT_CHECKS[job])


SUITE = Suite("headline", "Raw input to Parquet, on all cores; jaccard at 0.5.", [_case(job) for job in WORKLOADS])
