"""What is timed: commands that race on one input, and the check of their answers."""

import json
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from benchmarks.workloads import OwnFiles, Workload

Command = Sequence[str | Path]


@dataclass(frozen=True)
class Contender:
    name: str
    command: Callable[[Path, Path], Command]
    """From the input and the output, to a command line."""
    warm_up: Command | bool = False
    """A command to run first, untimed; `True` runs the contender itself."""
    on_request: bool = False
    """A slower rival, run only with `--all-rivals` or `--rival`."""
    self_timed: bool = False
    """The command prints the seconds that count."""
    workload: Workload | None = None
    """An input other than the case's."""


@dataclass(frozen=True)
class Case:
    name: str
    workload: Workload | OwnFiles
    contenders: Sequence[Contender]
    """Two or more: the first is set against each of the others."""
    check: Callable[[Path, Path], None] | None
    """Takes the first contender's output and another's, and raises `Failure` if they differ."""
    suffix: str = ".parquet"
    tiny: Workload | None = None
    """An input on which the same commands show their start-up time, so that it can be set aside."""


@dataclass(frozen=True)
class Suite:
    name: str
    caption: str
    cases: Sequence[Case]
    repeats: int = 3


def python(*arguments: str | Path) -> Command:
    return (sys.executable, *arguments)


def mrlab(job: str, label: str = "mrlab", **options: object) -> Contender:
    """The `mrlab` command. An option's value may be a function of the input's path."""

    def command(source: Path, out: Path) -> Command:
        given = _resolved(options, source).items()
        flags = [f"--{name.replace('_', '-')}" + ("" if value is True else f"={value}") for name, value in given]
        return python("-m", "mrlab", job, source, "-o", out, *flags)

    return Contender(label, command, warm_up=True)


def call(job: str, way: str, label: str, **options: object) -> Contender:
    """A job called from Python, in one of the ways of `benchmarks.call`."""

    def command(source: Path, out: Path) -> Command:
        return python("-m", "benchmarks.call", way, job, source, out, json.dumps(_resolved(options, source)))

    return Contender(label, command, warm_up=True, self_timed=way == "again")


def rival(label: str, function: str, on_request: bool = False, **options: object) -> Contender:
    """A function of `benchmarks.rivals`, named as `module.function`."""
    module, name = function.split(".")

    def command(source: Path, out: Path) -> Command:
        return python("-m", "benchmarks.rivals", module, name, source, out, json.dumps(_resolved(options, source)))

    return Contender(label, command, python("-c", f"import benchmarks.rivals.{module}"), on_request)


def _resolved(options: dict[str, object], source: Path) -> dict[str, object]:
    return {name: value(source) if callable(value) else value for name, value in options.items()}
