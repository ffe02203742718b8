"""Inputs and outputs unlike the headline's, each beside the fastest rival adapted to it."""

from typing import Any

from benchmarks.answers import DEFAULT_CHECKS
from benchmarks.cases import Case, Contender, Suite, mrlab, rival
from benchmarks.suites.headline import OPTIONS, TINY, fastest_rival
from benchmarks.workloads import Workload

WORKLOADS = {
    "wordcount": Workload("books", 1),
    "tfidf": Workload("books", 1),
    "jaccard": Workload("documents", 1.5),
    "friends": Workload("social", 0.5),
    "pagerank": Workload("web", 0.5),
}


def _case(job: str, name: str, workload: Workload, suffix: str = ".parquet", **hints: Any) -> Case:
    """`hints` tell the rival what mrlab finds out by itself."""
    contenders = [mrlab(job, **OPTIONS[job]), fastest_rival(job, **OPTIONS[job], **hints)]
    return Case(f"{job}-{name}", workload, contenders, DEFAULT_CHECKS[job], suffix, TINY[job])


def _threshold(similarity: float, workload: Workload, other: Contender) -> Case:
    contenders = [mrlab("jaccard", min_similarity=similarity), other]
    return Case(f"jaccard-{similarity}", workload, contenders, DEFAULT_CHECKS["jaccard"], tiny=TINY["jaccard"])


CASES = [
    _case("friends", "string-ids", Workload("social-named", 0.5), text_ids=True),
    _case("pagerank", "string-ids", Workload("web-named", 0.5), text_ids=True),
    _case("wordcount", "cyrillic", Workload("books-cyrillic", 0.6)),
    _case("tfidf", "cyrillic", Workload("books-cyrillic", 0.6)),
    _case("jaccard", "cyrillic", Workload("documents-cyrillic", 1.5)),
    _case("wordcount", "one-huge-file", Workload("books-joined", 2)),
    _case("wordcount", "tiny-files", Workload("books-short", 200)),
    _case("tfidf", "tiny-files", Workload("books-short", 200)),
    _case("friends", "hub", Workload("social-hub", 0.3)),
    _case("pagerank", "hub", Workload("web-hub", 0.5)),
    _case("pagerank", "scattered", Workload("web-scattered", 1)),
    # At a low threshold the prefix filter lets so many pairs through that scoring them all is quicker.
    _threshold(0.2, Workload("documents", 1), rival("scipy", "scipy_jaccard.jaccard", min_similarity=0.2)),
    _threshold(0.9, Workload("documents", 2.5), fastest_rival("jaccard", min_similarity=0.9)),
    *(_case(job, "txt", workload, ".txt") for job, workload in WORKLOADS.items() if job != "pagerank"),
    _case("pagerank", "txt", WORKLOADS["pagerank"], ".txt", links=True),
    *(_case(job, "csv", workload, ".csv") for job, workload in WORKLOADS.items()),
]

SUITE = Suite("inputs", "Other inputs and outputs; jaccard at 0.5 unless the case names a threshold.", CASES, 1)
