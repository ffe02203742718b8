"""mrjob's Hadoop runner, with one JVM per step. The stock runner starts ten more, to move files and read logs."""

import json
import logging
import os
import re
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from mrjob.hadoop import HadoopJobRunner

from mrlab.cluster import Status, inspect
from mrlab.errors import MrlabError, TaskError
from mrlab.formats.hdfs import path_of
from mrlab.formats.hdfs_web import Unreachable
from mrlab.runners.context import StepCost
from mrlab.runners.hadoop.client import Transcript, client_lines
from mrlab.runners.hadoop.workspace import Workspace
from mrlab.runners.progress import progress

MOST_BAD_CHECKS = 3
ERRORS = {kind.__name__: kind for kind in (MrlabError, TaskError, Unreachable)}
UBER = "mapreduce.job.ubertask.enable"
SHUFFLE_SETTING = re.compile(r"mapreduce\.job\.reduces$|stream\.(num\.)?map\.output\.")
FRAMEWORK = "Map-Reduce Framework"

# mrjob warns that it has no configuration file, which is as it should be.
logging.getLogger("mrjob.conf").setLevel(logging.ERROR)


class StreamingRunner(HadoopJobRunner):
    """Every file that it is given is in HDFS already. It fills in `costs`, one per step."""

    def __init__(
        self,
        space: Workspace,
        status: Status,
        task_command: Sequence[str],
        errors: str,
        costs: list[StepCost],
        quiet: bool,
        **options: Any,
    ) -> None:
        self.space, self.status, self.task_command = space, status, task_command
        self.errors, self.costs, self.quiet = errors, costs, quiet
        home = space.site.home
        jars = sorted(home.glob("share/hadoop/tools/lib/hadoop-streaming-*[0-9].jar")) if home else []
        super().__init__(
            conf_paths=[],
            hadoop_bin=[str(home / "bin" / "hadoop") if home else "hadoop"],
            hadoop_streaming_jar=str(jars[0]) if jars else None,
            bootstrap_mrjob=False,
            check_input_paths=False,
            read_logs=False,
            **options,
        )

    def get_hadoop_version(self) -> str:
        return self.status.version

    def get_hadoop_streaming_jar(self) -> str:
        if jar := super().get_hadoop_streaming_jar():
            return jar
        raise MrlabError("Hadoop's streaming jar was not found; set HADOOP_HOME or HADOOP_MAPRED_HOME to its folder")

    def _upload_local_files(self) -> None:
        pass

    def _jobconf_for_step(self, step_num: int) -> dict[str, Any]:
        settings = super()._jobconf_for_step(step_num)
        if "reducer" in self._get_step(step_num):
            return settings
        # These are meant for a shuffle, and would reshape a lone mapper's output.
        return {name: value for name, value in settings.items() if not SHUFFLE_SETTING.match(name)}

    def _render_substep(self, step_num: int, mrc: str) -> str | None:
        if mrc not in self._get_step(step_num):
            return super()._render_substep(step_num, mrc)
        # Streaming is no shell: it knows quotes, but no escapes.
        return " ".join(f'"{word}"' for word in [*self.task_command, f"--step-num={step_num}", f"--{mrc}"])

    def _run_job_in_hadoop(self) -> None:
        for number, cost in enumerate(self.costs):
            started = time.perf_counter()
            try:
                transcript = self._run_step(number, cost.step)
            except BaseException:
                self.space.kill_applications()
                raise
            _record(cost, transcript, time.perf_counter() - started)
            self.space.client.remove(self.errors)  # of attempts that a later one made good

    def _run_step(self, number: int, label: str) -> Transcript:
        transcript = Transcript()
        self._follow(self._args_for_step(number), transcript, label)
        if self._has_succeeded(transcript.application_id):
            return transcript
        error, settings = self._task_error(), self._opts["jobconf"]
        if transcript.application_id and settings[UBER] == "true" and (not error or isinstance(error, Unreachable)):
            # In uber mode Hadoop neither tries a task again nor says why it failed.
            settings[UBER] = "false"
            self.space.client.remove(path_of(self._step_output_uri(number)))
            return self._run_step(number, label)
        raise error or self._hadoop_error(transcript, label)

    def _follow(self, command: list[str], transcript: Transcript, label: str) -> None:
        environment = os.environ | {"HADOOP_CONF_DIR": str(self.space.site.conf), "HADOOP_ROOT_LOGGER": "INFO,console"}
        bad_checks = 0
        with client_lines(command, environment) as lines, progress(label, 100, self.quiet, "%") as advance:
            for line in lines:
                if line is None:
                    # Hadoop would wait for ever for a node to come back.
                    obstacle = self._obstacle()
                    bad_checks = bad_checks + 1 if obstacle else 0
                    if bad_checks == MOST_BAD_CHECKS:
                        raise MrlabError(obstacle)
                    continue
                before = transcript.percent
                transcript.read(line)
                advance(transcript.percent - before)
                if line.endswith("Status : FAILED") and (error := self._task_error(only_final=True)):
                    raise error
                if "Cannot run program" in line:
                    raise MrlabError(
                        f"the nodes cannot run {self.task_command[0]}; "
                        "name their Python with --task-python, or ship one with --task-environment"
                    )

    def _has_succeeded(self, application_id: str | None) -> bool:
        """YARN's word, not the client's: that guesses, or gives up, if the job's master left before it could ask."""
        return (
            bool(application_id) and self.space.yarn.ask(f"apps/{application_id}")["app"]["finalStatus"] == "SUCCEEDED"
        )

    def _obstacle(self) -> str | None:
        try:
            return inspect(self.space.site).obstacle
        except Unreachable as error:
            return str(error)

    def _task_error(self, only_final: bool = False) -> Exception | None:
        """What the earliest failed task left in HDFS."""
        reports = []
        for name in sorted(self.space.client.children(self.errors)):
            with suppress(ValueError):  # one that is still being written
                reports.append(json.loads(self.space.client.get(f"{self.errors}/{name}")))
        errors = [ERRORS[report["kind"]](report["message"]) for report in reports]
        # A mistake in the input would only recur; anything else may not, and Hadoop tries again.
        final = [error for error in errors if type(error) is MrlabError]
        return next(iter(final if only_final else final + errors), None)

    def _hadoop_error(self, transcript: Transcript, step: str) -> Exception:
        """For a failure that no Python code saw."""
        said, python = transcript.complaints(), self.task_command[0]
        if obstacle := self._obstacle():
            return MrlabError(obstacle)
        if not transcript.application_id:
            return MrlabError(f"Hadoop refused the job: {' '.join(said[:2])}; check --queue, --jobconf and the cluster")
        if any("memory limit" in line or "OutOfMemoryError" in line for line in said):
            return MrlabError(
                f"a task of {step} ran out of memory; raise --memory or --partitions, or lower --split-size"
            )
        page = f"{self.status.yarn_web}/cluster/app/{transcript.application_id}"
        return TaskError(
            "\n".join([f"step {step} failed on Hadoop, with the interpreter {python}:", *said, f"See {page}"])
        )


def _record(cost: StepCost, transcript: Transcript, seconds: float) -> None:
    """A job may count its own `records`, `bytes` and `milliseconds` in the group `mrlab`."""
    cost.seconds, cost.counters = seconds, transcript.counters
    cost.application_id, cost.uber = transcript.application_id, transcript.uber
    own, job, framework = (cost.counters.get(group, {}) for group in ("mrlab", "Job Counters", FRAMEWORK))
    cost.records = own.get("records", framework.get("Reduce input records", 0))
    cost.bytes = own.get("bytes", framework.get("Reduce shuffle bytes", 0))
    cost.map_tasks, cost.reduce_tasks = (
        job.get(f"Launched {kind} tasks", 0) - job.get(f"Failed {kind} tasks", 0) - job.get(f"Killed {kind} tasks", 0)
        for kind in ("map", "reduce")
    )
    in_containers = sum(job.get(f"Total time spent by all {kind} tasks (ms)", 0) for kind in ("map", "reduce"))
    cost.task_seconds = own.get("milliseconds", in_containers) / 1000
