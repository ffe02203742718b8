"""PageRank's rounds, beside those of other ways to reach the same tolerance."""

from contextlib import suppress
from dataclasses import asdict
from math import ceil, log
from typing import Any, cast

import mrlab
from mrlab.errors import MrlabError
from mrlab.jobs.results import PageRankResult
from mrlab.options import PageRankOptions
from mrlab.study.parameters import HADOOP_ONLY
from mrlab.study.wording import count, listed, tiny

MOST_ROUNDS = 150
MOST_SHARES = 300_000_000  # links times rounds: a few seconds


def other_runs(result: PageRankResult) -> dict[str, list[float]]:
    """The changes in each round of two more local runs with the same graph and options."""
    options = cast(PageRankOptions, result.options)
    dropped = (*HADOOP_ONLY, "runner", "cluster_size", "summary", "iterations", "max_iterations", "tolerance")
    same: dict[str, Any] = {name: value for name, value in asdict(options).items() if name not in dropped}
    same |= {"quiet": True, "top_k": 1}
    affordable = min(MOST_ROUNDS, MOST_SHARES // max(result.edges, 1))
    runs = {}
    if options.iterations is None and affordable >= 5:
        # Each round shrinks the change by the damping at least, from at most 2.
        enough = 1 + ceil(log(options.tolerance / 2, options.damping)) if 0 < options.damping < 1 else affordable
        changes = mrlab.pagerank(result.source, **same, iterations=max(min(enough, affordable), 1)).changes
        reached = [number for number, change in enumerate(changes, start=1) if change < options.tolerance]
        runs["plain power iteration"] = list(changes[: min(reached, default=None)])
    if options.damping < 1 and options.partitions != 3 and affordable >= 20:
        same |= {"partitions": 3, "tolerance": options.tolerance}
        with suppress(MrlabError):  # a tolerance near rounding error may be out of its reach
            runs["the fast job in three partitions"] = mrlab.pagerank(result.source, **same).changes
    return runs


def sentence(result: PageRankResult, others: dict[str, list[float]]) -> str:
    tolerance = cast(PageRankOptions, result.options).tolerance

    def took(changes: list[float]) -> str:
        rounds = count(len(changes), "round")
        return f"took {rounds}" if changes[-1] < tolerance else f"was not there after {rounds}"

    own = f"This run ended after {count(len(result.changes), 'round')}, at a change of {tiny(result.changes[-1])}."
    if result.summary["partitions"] == 1 and result.changes[0] < tolerance and others:
        own += " It had one partition, so its task could solve the whole graph before the first round."
    rest = listed(f"{name} {took(changes)}" for name, changes in others.items())
    return f"{own} To reach the tolerance of {tiny(tolerance)}, {rest}." if others else own
