"""mrlab against itself: at start-up, on more data, on more workers, in less memory, and through each interface."""

from collections.abc import Callable
from dataclasses import replace

from benchmarks.answers import DEFAULT_CHECKS
from benchmarks.cases import Case, Contender, Suite, call, mrlab, python
from benchmarks.suites.headline import OPTIONS, TINY, WORKLOADS
from benchmarks.workloads import Workload

IMPORTS = Contender("import numba, polars", lambda *_: python("-c", "import numba, polars"), warm_up=True)
HELP = Contender("mrlab --help", lambda *_: python("-m", "mrlab", "--help"), warm_up=True)


def _tenth(job: str) -> Workload:
    return replace(WORKLOADS[job], scale=WORKLOADS[job].scale / 10)


def start_up(job: str) -> Case:
    return Case(job, TINY[job], [mrlab(job, **OPTIONS[job]), IMPORTS], None)


def growth(job: str) -> Case:
    larger = replace(mrlab(job, "ten times the input", **OPTIONS[job]), workload=WORKLOADS[job])
    return Case(job, _tenth(job), [mrlab(job, **OPTIONS[job]), larger], None)


def workers(job: str) -> Case:
    contenders = [mrlab(job, f"--workers {count}", workers=count, **OPTIONS[job]) for count in (2, 1)]
    return Case(job, WORKLOADS[job], contenders, DEFAULT_CHECKS[job])


def memory(job: str) -> Case:
    contenders = [mrlab(job, "--memory 1GB", memory="1GB", **OPTIONS[job]), mrlab(job, "default", **OPTIONS[job])]
    return Case(job, WORKLOADS[job], contenders, DEFAULT_CHECKS[job])


def interfaces(job: str) -> Case:
    calls = [call(job, "once", "Python call", **OPTIONS[job]), call(job, "again", "repeated call", **OPTIONS[job])]
    return Case(job, _tenth(job), [mrlab(job, "command", **OPTIONS[job]), *calls], DEFAULT_CHECKS[job])


def tiny_interfaces(job: str) -> Case:
    return replace(interfaces(job), name=f"{job}-tiny", workload=TINY[job])


def _each(case: Callable[[str], Case]) -> list[Case]:
    return [case(job) for job in WORKLOADS]


SUITES = [
    Suite(
        "startup",
        "A tiny input, beside the imports that every job needs.",
        [Case("help", TINY["pagerank"], [HELP, IMPORTS], None), *_each(start_up)],
        repeats=5,
    ),
    Suite("growth", "The speed column is how many times longer ten times the input takes.", _each(growth)),
    Suite("workers", "Two workers against one.", _each(workers)),
    Suite("memory", "A budget of 1 GB against the default.", _each(memory), repeats=1),
    Suite(
        "interfaces",
        "The command, a call in a new Python process, and a second call in that process, timed alone.",
        _each(interfaces) + _each(tiny_interfaces),
    ),
]
