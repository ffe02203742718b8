"""From what the user named to a job, its arguments and its input."""

import argparse
import os
import shlex
import traceback
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from mrjob.job import MRJob

from mrlab.errors import MrlabError
from mrlab.formats.splits import has_line_ranges, plan_splits
from mrlab.formats.storage import InputFile
from mrlab.locate import locate, resolve
from mrlab.options import RunOptions
from mrlab.outputs import OutputGuard
from mrlab.runners.records.faults import blame
from mrlab.runners.records.program import Program
from mrlab.runners.records.runner import RecordRunner, part_lines
from mrlab.runners.records.text import input_size, require_text, whole_pieces
from mrlab.textbook.solving import JOBS, job_class
from mrlab.userjobs.scripts import Script

Builder = Callable[[list[str]], MRJob]


class Launch:
    """All that can be refused is refused as this is made, before a runner starts."""

    def __init__(self, job: Any, inputs: Any, args: Sequence[object] | str, options: RunOptions) -> None:
        is_textbook = isinstance(job, str) and job in JOBS
        self.builder = _builder(job)
        self.args = shlex.split(args) if isinstance(args, str) else list(map(str, args))
        self.job = self._build([])
        self.name = job if is_textbook else type(self.job).__name__
        self.protocol = self.job.output_protocol()
        self.encoding = options.encoding
        # The command cannot tell an input from the value of a job's option; the job's own parser can.
        named = [inputs] if isinstance(inputs, str | os.PathLike) else list(inputs)
        if not (sources := [*named, *self.job.options.args]):
            raise MrlabError(f"{self.name} has no input; name a file, folder or dataset, or - for standard input")
        self.program = Program.of(self.builder, self.job)
        paths, _ = resolve(sources)
        if is_textbook and job != "wordcount":
            from mrlab.userjobs.textbook_input import as_lines

            self.found, more = as_lines(job, sources, options.encoding)
            self.program, self.encoding = Program.of(self.builder, self._build(more)), "utf-8"
        else:
            self.found = locate(sources)
            if not self.program.steps[0].reads_files:
                require_text(self.found.files, self.encoding)
        own_files = [self.job.mr_job_script(), *(file.path for file in self.program.side_files)]
        self.guard = OutputGuard([*paths, *own_files], self.found.files)

    def run(self, runner: RecordRunner, keep: bool) -> list[InputFile]:
        """The parts of the output."""
        files = self.found.files
        pieces = whole_pieces(files, runner.stage(files), self.encoding)
        size = input_size(files)
        divisible = (lambda _: None) if self.program.steps[0].reads_files else has_line_ranges
        splits = plan_splits(pieces, runner.split_size(size), divisible)
        if self.name != "pagerank":
            return runner.run(self.program, splits, size, keep)

        def run_round(more: list[str], previous: list[InputFile] | None) -> list[InputFile]:
            if previous is None:
                return runner.run(self.program, splits, size, keep)
            parts = runner.run(Program.of(self.builder, self._build(more)), previous, size, keep)
            runner.remove([] if keep else previous)
            return parts

        return self.job.drive(run_round, self._pairs)

    def _pairs(self, parts: list[InputFile]) -> Iterable[tuple[Any, Any]]:
        return (self.protocol.read(line) for part in parts for line in part_lines(part))

    def _build(self, more: list[str]) -> MRJob:
        try:
            job = self.builder([*more, *self.args])
        except Exception as error:
            if _is_from_parser(error):
                raise MrlabError(f"{error}; `mrlab run JOB -- --help` lists the job's own options") from None
            raise blame(error, "the job failed as it was set up") from None
        # A class from a notebook has no file, and mrjob looks for FILES beside one.
        script = str(Path.cwd() / "notebook")
        with suppress(OSError):
            script = job.mr_job_script() or script
        job.mr_job_script = lambda: script
        return job


def describe_options(job: str) -> str:
    """The help on a job's own options. mrjob's would list those of its runners too."""
    builder = _builder(job)
    try:
        made = builder([])
    except ValueError as error:  # it has a required option, which this names
        return str(error)
    own = argparse.ArgumentParser(usage=f"mrlab run {job} INPUT... [options]".replace("%", "%%"), add_help=False)
    for action in made.arg_parser._actions:
        if action.dest in made._passthru_arg_dests | made._file_arg_dests:
            own._add_action(action)
    return own.format_help().rstrip()


def _builder(job: Any) -> Builder:
    if isinstance(job, str) and (job in JOBS or (job.isidentifier() and not Path(job).exists())):
        return job_class(job)
    if isinstance(job, str | os.PathLike):
        return Script.read(os.fspath(job))
    if isinstance(job, type) and issubclass(job, MRJob):
        return job
    raise MrlabError(f"a job is an MRJob class, a script's path or a textbook job's name, not a {type(job).__name__}")


def _is_from_parser(error: Exception) -> bool:
    """mrjob turns a parser's complaint into a plain ValueError."""
    return isinstance(error, ValueError) and traceback.extract_tb(error.__traceback__)[-1].name == "error"
