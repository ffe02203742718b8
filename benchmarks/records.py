"""Users' own code: the Dataset API beside dask.bag and PySpark, and `mrlab run` beside mrjob's runners."""

import sys
from importlib.resources import files
from pathlib import Path

from benchmarks.answers import COUNTS
from benchmarks.cases import Case, Contender, Suite, python
from benchmarks.command import build_parser, run
from benchmarks.measure import Failure
from benchmarks.workloads import Workload


def program(label: str, function: str, *arguments: str) -> Contender:
    return Contender(
        label, lambda source, out: python("-m", "benchmarks.user_programs", function, source, out, *arguments)
    )


def same_lines(first: Path, second: Path) -> None:
    if sorted(first.read_bytes().splitlines()) != sorted(second.read_bytes().splitlines()):
        raise Failure("the lines differ")


def example(name: str, scale: float) -> Case:
    """One of mrjob's own examples."""
    script = str(files("mrjob") / "examples" / f"mr_{name}.py")
    ours = Contender("mrlab run", lambda source, out: python("-m", "mrlab", "run", script, source, "-o", out))
    theirs = [program(f"mrjob {runner}", "run_with_mrjob", script, runner) for runner in ("inline", "local")]
    return Case(name, Workload("books", scale), [ours, *theirs], same_lines, ".txt")


COUNTERS = {"Dataset": "count_with_dataset", "dask.bag": "count_with_dask", "PySpark": "count_with_spark"}
SUITE = Suite(
    "records",
    "Users' own functions and MRJobs, on all cores.",
    [
        Case("dataset", Workload("books", 1), [program(*counter) for counter in COUNTERS.items()], COUNTS),
        example("word_freq_count", 0.1),
        example("next_word_stats", 0.03),
    ],
)
MEMORY_SUITE = Suite(
    "one-key",
    'A `reduce` over one key with 50 million values, under `memory="500MB"`. It reads no input.',
    [
        Case(
            "reduce",
            Workload("books", 0.01, fixed=True),
            [program(f"{order} values", "reduce_one_key", order) for order in ("unsorted", "sorted")],
            same_lines,
            ".txt",
        )
    ],
    repeats=1,
)

if __name__ == "__main__":
    sys.exit(run([SUITE, MEMORY_SUITE], build_parser(__doc__).parse_args()))
