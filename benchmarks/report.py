"""The results as Markdown, with the machine and the versions that gave them."""

import platform
from collections.abc import Iterable, Sequence
from contextlib import suppress
from importlib import metadata
from pathlib import Path

import psutil

from benchmarks.cases import Case
from benchmarks.race import Outcome, Settings
from mrlab.machine import cores

LIBRARIES = [
    *("mrlab", "mrjob", "numba", "numpy", "polars", "scipy", "duckdb", "scikit-learn", "networkx", "igraph"),
    *("networkit", "sparse_dot_topn", "SetSimilaritySearch", "dask", "pyspark"),
]
NOISE_SECONDS = 0.1
NET = "Start-up aside"
COLUMNS = ["Case", "Input", "First", "Seconds", "MB", "Against", "Seconds", "MB", "Speed", NET, "Memory", "Answers"]


def set_up(settings: Settings) -> str:
    memory = psutil.virtual_memory().total / 2**30
    return (
        f"{_processor()}, {cores()} cores, {memory:.0f} GiB, {platform.system()} {platform.machine()}. "
        f"Python {platform.python_version()}, {', '.join(_versions())}. Seed {settings.seed}.\n\n"
        "Seconds are medians, with the range of several runs in brackets; MB is the peak of all processes together. "
        "Speed is the other's time over the first's, and memory the first's peak over the other's."
    )


def table(races: Sequence[tuple[Case, list[Outcome]]], settings: Settings) -> str:
    rows = [
        [case.name, case.workload.label(settings.scale), *_figures(first), *_figures(other), *_verdict(first, other)]
        for case, (first, *others) in races
        for other in others
    ]
    shown = [n for n, column in enumerate(COLUMNS) if column != NET or any(case.tiny for case, _ in races)]
    lines = [COLUMNS, ["---"] * len(COLUMNS), *rows]
    return "\n".join("| " + " | ".join(line[n].replace("|", "\\|") for n in shown) + " |" for line in lines)


def _figures(outcome: Outcome) -> list[str]:
    if not outcome.runs:
        return [outcome.contender.name, "", ""]
    times = [run.seconds for run in outcome.runs]
    spread = f" ({min(times):.2f}–{max(times):.2f})" if len(times) > 1 else ""
    return [outcome.contender.name, f"{outcome.seconds:.2f}{spread}", f"{outcome.peak_bytes / 1e6:,.0f}"]


def _verdict(first: Outcome, other: Outcome) -> list[str]:
    """The ratios, which a failed or wrong run does not get, and what became of the answers."""
    for outcome in (first, other):
        if outcome.failure:
            return ["", "", "", f"FAILED, {outcome.contender.name}: {outcome.failure}"]
    speed, memory = other.seconds / first.seconds, first.peak_bytes / other.peak_bytes
    return [f"{speed:.2f}×", _net_speed(first, other), f"{memory:.2f}×", "agree" if other.agrees else "not compared"]


def _net_speed(first: Outcome, other: Outcome) -> str:
    if first.start_up is None or other.start_up is None:
        return ""
    ours, theirs = first.seconds - first.start_up, other.seconds - other.start_up
    return f"{theirs / ours:.2f}×" if min(ours, theirs) > NOISE_SECONDS else "too short to tell"


def _processor() -> str:
    with suppress(OSError):
        for line in Path("/proc/cpuinfo").read_text(encoding="utf-8").splitlines():
            if line.startswith("model name"):
                return line.partition(":")[2].strip()
    return platform.processor()


def _versions() -> Iterable[str]:
    for library in LIBRARIES:
        with suppress(metadata.PackageNotFoundError):
            yield f"{library} {metadata.version(library)}"
