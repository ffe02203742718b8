"""Runs one case: its contenders in turn, several times over, and then the check of their answers."""

import shutil
import statistics
import sys
import tempfile
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

from benchmarks.cases import Case, Contender
from benchmarks.measure import Failure, Measurement, measure
from benchmarks.workloads import OwnFiles, Workload


@dataclass(frozen=True)
class Settings:
    data: Path
    repeats: int = 3
    scale: float = 1
    seed: int = 0
    timeout: float = 900
    warm_up: bool = True

    def path(self, workload: Workload | OwnFiles) -> Path:
        return workload.path(self.data, self.scale, self.seed)


@dataclass
class Outcome:
    contender: Contender
    runs: list[Measurement] = field(default_factory=list)
    start_up: float | None = None
    agrees: bool = False
    failure: str | None = None

    @property
    def seconds(self) -> float:
        return statistics.median(run.seconds for run in self.runs)

    @property
    def peak_bytes(self) -> int:
        return max(run.peak_bytes for run in self.runs)


def race(case: Case, settings: Settings) -> list[Outcome]:
    """An outcome for each contender. One that fails drops out, and the others go on."""
    settings.data.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=settings.data, prefix=".answers-") as folder:
        lanes = [
            Lane(case, settings, Outcome(contender), Path(folder, str(number), f"answer{case.suffix}"))
            for number, contender in enumerate(case.contenders)
        ]
        # Taking turns spreads a machine's slow spells over all contenders.
        for stage in [Lane.prepare, *[Lane.time] * settings.repeats]:
            for lane in lanes:
                try:
                    if not lane.outcome.failure:
                        stage(lane)
                except Failure as failure:
                    lane.outcome.failure = str(failure)
        for lane in lanes[1:]:
            lane.compare_with(lanes[0])
    return [lane.outcome for lane in lanes]


_run_once = cache(measure)


@dataclass(frozen=True)
class Lane:
    """One contender's part in a race."""

    case: Case
    settings: Settings
    outcome: Outcome
    answer: Path

    def prepare(self) -> None:
        """Fill the caches of compiled code and of files, then time the start-up."""
        if not self.settings.warm_up:
            return
        warm_up = self.outcome.contender.warm_up
        if warm_up is True:
            self._run()
        elif warm_up:
            _run_once(tuple(warm_up), self.settings.timeout)
        if self.case.tiny:
            self.outcome.start_up = self._run(self.case.tiny).seconds

    def time(self) -> None:
        self.outcome.runs.append(run := self._run())
        figures = f"{run.seconds:.2f} s, {run.peak_bytes / 1e6:,.0f} MB"
        print(f"  {self.case.name}: {self.outcome.contender.name}, {figures}", file=sys.stderr, flush=True)

    def compare_with(self, first: "Lane") -> None:
        if self.case.check and not (self.outcome.failure or first.outcome.failure):
            try:
                self.case.check(first.answer, self.answer)
                self.outcome.agrees = True
            except Failure as failure:
                self.outcome.failure = str(failure)

    def _run(self, workload: Workload | None = None) -> Measurement:
        contender = self.outcome.contender
        source = self.settings.path(workload or contender.workload or self.case.workload)
        shutil.rmtree(self.answer.parent, ignore_errors=True)  # an earlier answer must not pass for this run's
        self.answer.parent.mkdir()
        run = measure(contender.command(source, self.answer), self.settings.timeout)
        return replace(run, seconds=float(run.printed.split()[-1])) if contender.self_timed else run
