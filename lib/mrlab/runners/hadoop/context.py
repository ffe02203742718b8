"""A run on Hadoop, as a job's driver sees it."""

import base64
import json
import os
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

from mrjob.job import MRJob

from mrlab import cluster
from mrlab.cluster.control import in_use, refuse_windows
from mrlab.errors import MrlabError
from mrlab.formats.hdfs import ADDRESS_VARIABLE, address_of, path_of
from mrlab.formats.hdfs_site import NO_CLUSTER
from mrlab.formats.storage import InputFile, base_name
from mrlab.options import RunOptions
from mrlab.runners.context import Context, StepCost, step_name
from mrlab.runners.hadoop.sizing import Containers
from mrlab.runners.hadoop.streaming import StreamingRunner
from mrlab.runners.hadoop.uploads import Uploads
from mrlab.runners.hadoop.workspace import TAG, Workspace

if TYPE_CHECKING:
    from mrlab.runners.blockjob import BlockJob
    from mrlab.runners.store import Store

PLAIN_OUTPUT = {"mapreduce.output.fileoutputformat.compress": "false"}  # whatever the cluster prefers
CERTIFICATES = "mrlab-certificates.pem"
LINE_PER_TASK = "org.apache.hadoop.mapred.lib.NLineInputFormat"
# A task takes a second or two to start, in which it could have done this much.
WORTH_A_TASK = 8 * 2**20
ONE_THREAD = dict.fromkeys(("POLARS_MAX_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")
# A block's line is `partition<TAB>tag base64`. Hadoop need only compare what stands before the space.
SORT_BY_TAG = {
    "stream.map.output.field.separator": " ",
    "stream.reduce.input.field.separator": " ",
    "stream.num.map.output.key.fields": 1,
}


class HadoopContext(Context):
    """`execute` runs block jobs, and `stream` any MRJob of mrlab's. `work` is an HDFS folder that ends with the run."""

    def __init__(self, options: RunOptions) -> None:
        reducers = (options.jobconf or {}).get("mapreduce.job.reduces", "")
        if reducers.isdecimal() and not options.partitions:  # Hadoop's name for the same thing
            options = replace(options, partitions=int(reducers) or None)
        super().__init__(options)
        self.site = cluster.find_site()
        with ExitStack() as held:
            self.status = _ready_cluster(self.site, options.cluster_size, held)
            self._containers = Containers.plan(options, self.site, self.status)
            self.slots, self.task_memory = self._containers.slots, self._containers.task_memory
            self._space = Workspace(self.site)
            held.callback(self._space.close)
            self._space.open()
            self._held = held.pop_all()
        self.work = self._space.url(self._space.work)
        self._uploads = Uploads(self._space, options.quiet)
        self._streams = 0

    @cached_property
    def store(self) -> "Store":  # type: ignore[override]
        from mrlab.runners.store import FolderStore

        return FolderStore(self.work)

    def stage(self, files: Sequence[InputFile]) -> list[InputFile]:
        return self._uploads.stage(files)

    def split_size(self, total: int, expansion: float) -> int:
        least = min(WORTH_A_TASK, int(self.task_memory / expansion))
        return self.options.split_size or max(super().split_size(total, expansion), least)

    def partition_count(self, total: int, expansion: float, most: int | None = None) -> int:
        is_small = total < WORTH_A_TASK and total * expansion <= min(self.task_memory, most or self.task_memory)
        return self.options.partitions or (1 if is_small else super().partition_count(total, expansion, most))

    def execute(self, job: "type[BlockJob]", name: str, inputs: Sequence[Any], plan: dict[str, Any]) -> list[Any]:
        self.publish_settings(name, plan)
        folder = f"{self.work}/{name}"
        lines = "".join(f"{json.dumps(value)}\n" for value in inputs)
        self._space.client.put(path_of(f"{folder}/input"), lines.encode())
        self.stream(
            job,
            ["--work", self.work, "--name", name],
            [f"{folder}/input"],
            f"{folder}/output",
            jobconf={
                "mapreduce.job.reduces": plan["partitions"],
                "mapreduce.job.maps": 1,
                **PLAIN_OUTPUT,
                **SORT_BY_TAG,
            },
            input_format=LINE_PER_TASK,
            uber=len(inputs) <= 1 and plan["partitions"] == 1,
        )
        return [json.loads(line) for line in self._lines(path_of(f"{folder}/output"))]

    def stream(
        self,
        job: type[MRJob],
        arguments: Sequence[str],
        inputs: Sequence[str],
        output: str,
        *,
        jobconf: Mapping[str, object] | None = None,
        files: Mapping[str, str | Path] | None = None,
        input_format: str | None = None,
        uber: bool = False,
    ) -> list[StepCost]:
        """Run every step of a job that tasks can import, from HDFS inputs to a new HDFS folder.

        `files` appear in each task's working folder under their keys. `jobconf` overrides the user's. With `uber`, a
        step of one reducer runs inside the job's master. The costs are also added to `steps`.
        """
        self._streams += 1
        folder = f"{self._space.work}/stream{self._streams}"
        instance = job([*arguments, "--no-conf"])
        costs = [StepCost(step_name(step)) for step in instance.steps()]
        shipped = {name: self._uploads.file(path) for name, path in {**(files or {}), **_certificates()}.items()}
        environment = self.options.task_environment
        chosen = {**instance.jobconf(), **(self.options.jobconf or {}), **(jobconf or {})}
        StreamingRunner(
            self._space,
            self.status,
            [self._python, base_name(self._uploads.code[0]), self._order(job, arguments, f"{folder}/errors")],
            f"{folder}/errors",
            costs,
            self.options.quiet,
            mr_job_script=self._uploads.code[0],
            steps=instance._steps_desc(),
            sort_values=instance.sort_values(),
            partitioner=instance.partitioner(),
            input_paths=list(inputs),
            output_dir=output,
            step_output_dir=self._space.url(f"{folder}/steps"),
            hadoop_input_format=input_format or instance.hadoop_input_format(),
            hadoop_output_format=instance.hadoop_output_format(),
            jobconf=self._settings(job, uber, chosen),
            upload_files=[f"{url}#{name}" for name, url in shipped.items()],
            upload_archives=[f"{self._uploads.archive(environment)}#environment"] if environment else [],
        ).run()
        self._space.client.remove(folder)
        self.steps += costs
        return costs

    def close(self) -> None:
        self._held.close()

    @property
    def _python(self) -> str:
        """By default the driver's own, which mrlab's cluster always has."""
        packed = "environment/bin/python" if self.options.task_environment else None
        return self.options.task_python or packed or sys.executable

    def _order(self, job: type[MRJob], arguments: Sequence[str], errors: str) -> str:
        """All that task.py needs to know, as one word that survives streaming's command line."""
        environment = ONE_THREAD | {ADDRESS_VARIABLE: address_of(self.site)}
        if _certificates():
            environment["REQUESTS_CA_BUNDLE"] = CERTIFICATES
        is_here = self.site.own and self._python == sys.executable
        if is_here:
            caches = ("HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR")
            environment |= {name: os.environ[name] for name in caches if name in os.environ}
        create = f"{quote(errors)}/ATTEMPT?op=CREATE&noredirect=true&overwrite=true&user.name={quote(self.site.user)}"
        order = {
            "job": [job.__module__, job.__name__],
            "arguments": list(arguments),
            "code": self._uploads.code[1],
            "path": [str(Path(entry).absolute()) for entry in sys.path] if is_here else [],
            "environment": environment,
            "error_urls": [f"{namenode}/webhdfs/v1{create}" for namenode in self.site.namenodes],
        }
        return base64.urlsafe_b64encode(json.dumps(order).encode()).decode()

    def _settings(self, job: type[MRJob], uber: bool, chosen: Mapping[str, object]) -> dict[str, object]:
        settings = self._containers.settings(uber)
        settings["mapreduce.job.name"] = f"mrlab {job.__name__}"
        settings["stream.jobconf.truncate.limit"] = 20000  # each setting becomes an environment variable
        if self.options.queue:
            settings["mapreduce.job.queuename"] = self.options.queue
        if self.site.own:  # it has no history server, to be asked or to tidy up
            settings["mapreduce.jobhistory.address"] = ""
            settings["yarn.app.mapreduce.am.staging-dir"] = f"{self._space.work}/staging"
        tags = [TAG, self._space.name, *filter(None, [str(chosen.get("mapreduce.job.tags", ""))])]
        return {**settings, **chosen, "mapreduce.job.tags": ",".join(tags)}

    def _lines(self, folder: str) -> Iterator[bytes]:
        for name, status in sorted(self._space.client.children(folder).items()):
            if name.startswith("part-") and status["length"]:
                yield from self._space.client.get(f"{folder}/{name}").splitlines()


def _certificates() -> dict[str, str]:
    """Tasks reach an HTTPS cluster with the certificates that the driver trusts."""
    bundle = os.environ.get("REQUESTS_CA_BUNDLE")
    return {CERTIFICATES: bundle} if bundle and Path(bundle).is_file() else {}


def _ready_cluster(site: cluster.Site, size: int | None, held: ExitStack) -> cluster.Status:
    refuse_windows()
    if site.own:
        if size:
            cluster.up(size)
        elif not cluster.status():
            raise MrlabError(NO_CLUSTER)
        held.enter_context(in_use())
    status = cluster.inspect(site)
    if status.obstacle:
        raise MrlabError(status.obstacle)
    if size and size != status.nodes:
        raise MrlabError(
            f"--cluster-size is {size}, but the cluster has {status.nodes} live nodes and mrlab does not resize it; "
            f"leave the option out, or give {status.nodes}"
        )
    return status
