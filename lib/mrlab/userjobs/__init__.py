"""`mrlab.run`: users' own MRJobs, and the textbook jobs, on either runner."""

import os
import time
from collections.abc import Sequence
from typing import Any

from mrjob.util import save_sys_path

from mrlab.formats.folders import check_replaceable
from mrlab.options import RunOptions
from mrlab.runners.records.runner import open_runner
from mrlab.userjobs.launching import Launch
from mrlab.userjobs.output import RunResult, write_kept

Location = str | os.PathLike[str]


def run(
    job: type | Location,
    inputs: Location | Sequence[Location] = (),
    args: Sequence[object] | str = (),
    output: Location | None = None,
    keep_steps: Location | None = None,
    **run_options: Any,
) -> RunResult:
    """Run an MRJob: a class, a script's path, or the name of a textbook job. `args` are the job's own options.

    `keep_steps` names a folder for the records that each mapper, combiner and reducer emitted.
    """
    started, options = time.perf_counter(), RunOptions.parse(run_options)
    with save_sys_path():  # a script's folder is added to it
        launch = Launch(job, inputs, args, options)
    if output is not None:
        launch.guard.check_early(os.fspath(output), is_folder=True)
    if keep_steps is not None:
        check_replaceable(os.fspath(keep_steps))
        launch.guard.check(f"{os.fspath(keep_steps)}/step")
    runner = open_runner(options)
    try:
        parts = launch.run(runner, keep=keep_steps is not None)
        runner.rest()
        if keep_steps is not None:
            write_kept(runner.kept, os.fspath(keep_steps))
        result = RunResult(launch.name, runner, parts, launch.protocol, launch.guard)
        if output is not None:
            result.write(output)
        result.leave_cluster()
    except BaseException:
        runner.close()
        raise
    result.seconds = time.perf_counter() - started
    return result
