"""The MRJob that Hadoop starts for one step of any other. It is given that job in a bundle."""

import json
import os
import pickle
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import chdir, contextmanager, redirect_stdout
from pathlib import Path
from zipfile import ZipFile

from mrjob.compat import jobconf_from_env
from mrjob.job import MRJob
from mrjob.step import MRStep

from mrlab.formats.splits import Split
from mrlab.machine import calm_collector
from mrlab.runners.records.protocols import as_lines, cut
from mrlab.runners.records.task import Task

BUNDLE, ASSIGNMENT, SIDE_FILES, MODULES = "mrlab-job.zip", "assignment", "files", "modules"
HEARTBEAT_SECONDS = 60
# Hadoop adds a tab to a line that has too few for its key. With these, none has, and each arrives as it was.
SHUFFLED_END = b"\t\t\n"


class Launcher(MRJob):
    def configure_args(self) -> None:
        super().configure_args()
        self.add_passthru_arg("--splits", action="store_true", help="each input line names a split of users' text")
        self.add_passthru_arg("--reduces", action="store_true")
        self.add_passthru_arg("--sorts", action="store_true")
        self.add_passthru_arg("--java-partitioner")

    def steps(self) -> list[MRStep]:
        return [MRStep(mapper=self.mapper, reducer=self.reducer if self.options.reduces else None)]

    def sort_values(self) -> bool:
        return self.options.sorts

    def partitioner(self) -> str | None:
        return self.options.java_partitioner

    def run_mapper(self, step_num: int = 0) -> None:
        """It combines too, which saves Hadoop starting Python again for each of its spills."""
        lines, output = (line.rstrip(b"\r\n") for line in self.stdin), self.stdout
        with self._task() as task:
            if self.options.splits:
                splits = [Split.load(json.loads(line.partition(b"\t")[2])) for line in lines]
                task.number = splits[0].number
                records = task.map_files(piece for split in splits for piece in split.pieces)
            else:
                records = task.map_lines(lines)
            output.writelines(as_lines(task.combined(records), SHUFFLED_END if self.options.reduces else b"\n"))
            if self.options.reduces and task.shape.keeps_state:
                output.write(b"\n")  # Hadoop discards what a reducer writes if it got no line

    def run_reducer(self, step_num: int = 0) -> None:
        lines, output = (line.removesuffix(SHUFFLED_END) for line in self.stdin if len(line) > 2), self.stdout
        with self._task() as task:
            output.writelines(as_lines(task.reduce((key, [value]) for key, value in cut(lines))))

    @contextmanager
    def _task(self) -> Iterator[Task]:
        started = time.perf_counter()
        folder = Path(tempfile.mkdtemp(dir=Path.cwd()))  # in uber mode, tasks share a container
        with ZipFile(BUNDLE) as bundle:
            bundle.extractall(folder)
        assignment = pickle.loads((folder / ASSIGNMENT).read_bytes())
        if certificates := os.environ.get("REQUESTS_CA_BUNDLE"):  # the task moves to a folder of its own
            os.environ["REQUESTS_CA_BUNDLE"] = str(Path(certificates).absolute())
        sys.path.append(str(folder / MODULES))
        threading.Thread(target=self._beat, daemon=True).start()
        calm_collector()
        with chdir(folder), redirect_stdout(sys.stderr):  # a print would become a record
            task = Task(assignment, int(jobconf_from_env("mapreduce.task.partition")), folder / SIDE_FILES)
            with task.blaming():
                yield task
        task.count("mrlab", "milliseconds", int(1000 * (time.perf_counter() - started)))
        for group, counters in task.counters.items():
            for name, amount in counters.items():
                self.increment_counter(group, name, amount)

    def _beat(self) -> None:
        """Hadoop ends a task that is silent for long, as one that reads its own split and combines may be."""
        while True:
            time.sleep(HEARTBEAT_SECONDS)
            self.set_status("working")
