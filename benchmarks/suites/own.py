"""Real files that the user names, beside the fastest rival adapted to them."""

import argparse
import gzip
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from benchmarks.answers import DEFAULT_CHECKS
from benchmarks.cases import Case, Suite, mrlab
from benchmarks.suites.headline import OPTIONS, TINY, fastest_rival
from benchmarks.workloads import OwnFiles


def suite(cases: Sequence[Case]) -> Suite:
    return Suite("own", "Files named with --own; jaccard at 0.5.", cases)


def case(argument: str) -> Case:
    job, _, path = argument.partition("=")
    if job not in OPTIONS or not path or not Path(path).exists():
        raise argparse.ArgumentTypeError(f"give one of {', '.join(OPTIONS)}, then =, then a path that exists")
    hints = GRAPH_HINTS.get(job, {"real": True})
    contenders = [mrlab(job, **OPTIONS[job]), fastest_rival(job, **OPTIONS[job], **hints)]
    return Case(job, OwnFiles(Path(path)), contenders, DEFAULT_CHECKS[job], tiny=TINY[job])


# The rival's author would know these by looking at the file, so they are found before the clock starts.
def _separator(graph: Path) -> str:
    return next((separator for separator in "\t," if separator in _first_lines(graph)[0]), " ")


def _has_text_ids(graph: Path) -> bool:
    ids = " ".join(_first_lines(graph)).replace(",", " ").split()
    return not all(name.isdecimal() and int(name) < 10**8 for name in ids)


def _first_lines(graph: Path) -> list[str]:
    with (gzip.open if graph.suffix == ".gz" else open)(graph, "rt", encoding="utf-8") as lines:
        return list(islice((line for line in lines if line.strip() and not line.startswith("#")), 1000))


GRAPH_HINTS: dict[str, dict[str, Any]] = {
    "friends": {"text_ids": _has_text_ids},
    "pagerank": {"text_ids": _has_text_ids, "separator": _separator, "real": True},
}
