"""The check of a fast job against its textbook twin."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd

import mrlab
from mrlab import textbook
from mrlab.result import Result
from mrlab.study.answers import ROUNDING, allowed_distance
from mrlab.study.samples import Sample
from mrlab.study.wording import count, listed, tiny

# The textbook jobs' options, and the values at which they end soon enough.
TEXTBOOK_OPTIONS: dict[str, dict[str, Callable[[Any], bool]]] = {
    "jaccard": {"min_similarity": lambda _: True},
    "friends": {"top_k": lambda _: True},
    "pagerank": {
        "damping": lambda value: value <= 0.95,
        "tolerance": lambda value: value >= 1e-13,
        "iterations": lambda value: value <= 500,
    },
}


def check(result: Result, sample: Sample, chosen: Mapping[str, Any]) -> str:
    """Compare, raise AssertionError at a mismatch, and say what was compared.

    `chosen` are the options that shape the answer. The result itself is compared where the sample is the whole input
    and the textbook job has them all; otherwise the fast job runs again, on the sample.
    """
    job = result.job
    shared = {
        name: chosen[name]
        for name, fits in TEXTBOOK_OPTIONS.get(job, {}).items()
        if name in chosen and fits(chosen[name])
    }
    expected = textbook.solve(job, sample.data, **shared).table
    if expected.empty and not sample.is_whole:  # no pair of the sample reaches the threshold, which would prove nothing
        shared, expected = {}, textbook.solve(job, sample.data).table
    left_out = [name for name in chosen if name not in shared]
    is_direct = sample.is_whole and not left_out
    fast = result if is_direct else getattr(mrlab, job)(sample.source, partitions=3, quiet=True, **shared)
    closeness = _compare(job, fast.table, expected, allowed_distance(fast.options) if job == "pagerank" else 0)
    subject = "The answer above has" if is_direct else f"On {sample.description}, a local run of the fast job gives"
    sentence = f"{subject} the same {count(len(expected), 'row')} as the textbook job{closeness}."
    return f"{sentence} Both ran without {listed(left_out)}." if left_out else sentence


def _compare(job: str, actual: pd.DataFrame, expected: pd.DataFrame, tolerance: float) -> str:
    scores = list(expected.select_dtypes(float))
    exact = [column for column in expected if column not in scores]
    # Ids are compared as text, and rows as a set: a sample's ids may all be integers where the input's are not.
    actual, expected = (table.astype(dict.fromkeys(exact, str)).sort_values(exact) for table in (actual, expected))
    if actual[exact].to_numpy().tolist() != expected[exact].to_numpy().tolist():
        raise AssertionError(
            f"the fast {job} and the textbook job give different rows ({len(actual)}, {len(expected)})"
        )
    if not scores or expected.empty:
        return ""
    errors = np.abs(actual[scores].to_numpy() - expected[scores].to_numpy())
    if job == "pagerank":
        error, what = errors.sum(), "in L1"
    else:
        error, what, tolerance = (errors / np.maximum(expected[scores].to_numpy(), 1)).max(), "at most", ROUNDING
    if not error <= tolerance:
        raise AssertionError(
            f"the fast {job} differs from the textbook job by {tiny(error)}; {tiny(tolerance)} is allowed"
        )
    found = f"differ by {tiny(error)} {what}" if error else "are equal"
    return f". The scores {found}, and a difference above {tiny(tolerance)} would have stopped this notebook"
