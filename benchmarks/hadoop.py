"""Every job on one and on three Hadoop nodes, beside its textbook form through stock mrjob on the same cluster.

It starts a cluster of its own, on ports from MRLAB_CLUSTER_PORT (default 19870).
"""

import json
import os
import sys
import tempfile
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import polars as pl

from benchmarks.answers import DEFAULT_CHECKS
from benchmarks.cases import Case, Command, Contender, Suite, mrlab, python
from benchmarks.command import build_parser, run
from benchmarks.workloads import Workload
from mrlab import catalog, cluster
from mrlab.runners.hadoop import remove_uploads


@dataclass(frozen=True)
class Dataset(Workload):
    """A data set of the catalog."""

    def label(self, factor: float) -> str:
        return self.kind

    def path(self, folder: Path, factor: float = 1, seed: int = 0) -> Path:
        return catalog.get(self.kind)


# Each input is one file: stock mrjob starts a JVM for every file that it uploads.
WORKLOADS = {
    "wordcount": (Workload("books-joined", 0.01), Workload("books-joined", 1)),
    "tfidf": (Workload("documents", 0.01), Workload("documents", 1)),
    "jaccard": (Dataset("jaccard-large", 1), Workload("documents", 0.01)),
    "friends": (Workload("social", 0.001), Workload("social", 0.02)),
    "pagerank": (Workload("web", 0.001), Workload("web", 0.3)),
}
# To converge, the textbook job would take some fifty rounds; both do the same three.
OPTIONS: dict[str, dict[str, Any]] = {"pagerank": {"iterations": 3}}
ROWS: dict[str, Callable[[Any, Any], Iterable[dict[str, Any]]]] = {
    "wordcount": lambda word, count: [{"word": word, "count": count}],
    "tfidf": lambda key, value: [{"document": key[0], "term": key[1], "tfidf": value[2]}],
    "jaccard": lambda pair, value: [{"a": pair[0], "b": pair[1], "similarity": value[1]}],
    "friends": lambda user, best: [
        {"user": user, "position": position, "recommended": other, "mutual": mutual}
        for position, (other, mutual) in enumerate(best, start=1)
    ],
    "pagerank": lambda node, state: [{"node": node, "rank": state["rank"]}],
}


def ours(job: str, nodes: int) -> Contender:
    contender = mrlab(job, runner="hadoop", **OPTIONS.get(job, {}))

    def command(source: Path, out: Path) -> Command:
        cluster.up(nodes)
        remove_uploads()  # stock mrjob uploads on every run, so here mrlab does too
        return contender.command(source, out)

    return replace(contender, command=command)


def stock(job: str, nodes: int) -> Contender:
    """Given a mapper and a reducer per core of the cluster, where by default it would use one reducer."""

    def command(source: Path, out: Path) -> Command:
        cores, hadoop = cluster.up(nodes).cores, f"{cluster.find_site().home}/bin/hadoop"
        flags = ["-r", "hadoop", "--no-conf", "--hadoop-bin", hadoop, "--python-bin", sys.executable]
        flags += [f"--jobconf=mapreduce.job.{tasks}={cores}" for tasks in ("maps", "reduces")]
        flags += [f"--{name}={value}" for name, value in OPTIONS.get(job, {}).items()]
        return ("sh", "-c", '"$@" > "$0"', out, *python("-m", f"mrlab.textbook.{job}", *flags, source))

    return Contender("textbook, stock mrjob", command)


def same_answer(job: str) -> Callable[[Path, Path], None]:
    def check(table: Path, json_lines: Path) -> None:
        with json_lines.open(encoding="utf-8") as lines:
            pairs = (map(json.loads, line.rstrip().split("\t")) for line in lines)
            converted = json_lines.with_name("table.parquet")
            pl.DataFrame(row for pair in pairs for row in ROWS[job](*pair)).write_parquet(converted)
        DEFAULT_CHECKS[job](table, converted)

    return check


def suite(name: str, nodes: int) -> Suite:
    cases = [
        Case(f"{job}-{size}", workload, [ours(job, nodes), stock(job, nodes)], same_answer(job))
        for job, workloads in WORKLOADS.items()
        for size, workload in zip(("small", "large"), workloads, strict=True)
    ]
    caption = f"Whole commands, upload included, on a cluster of {nodes} that shares this machine. MB is the driver's."
    return Suite(name, caption, cases, repeats=1)


def main() -> int:
    arguments = build_parser(__doc__).parse_args()
    for name in ("HADOOP_HOME", "HADOOP_CONF_DIR"):
        os.environ.pop(name, None)
    os.environ.setdefault("MRLAB_CLUSTER_PORT", "19870")
    arguments.data.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=arguments.data.resolve(), prefix=".cluster-") as folder:
        os.environ["MRLAB_CLUSTER_DIR"] = folder
        try:
            return run([suite("three-nodes", 3), suite("one-node", 1)], arguments)
        finally:
            cluster.down()


if __name__ == "__main__":
    sys.exit(main())
