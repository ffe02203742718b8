"""An MRJob as a runner needs it: how a task builds it, what its steps are, and what travels with it."""

import os
import shutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from mrjob.job import MRJob
from mrjob.options import _parse_raw_args
from mrjob.setup import parse_legacy_hash_path
from mrjob.step import MRStep
from mrjob.util import unarchive

from mrlab.errors import MrlabError
from mrlab.runners.context import step_name
from mrlab.runners.records.faults import blame
from mrlab.runners.records.shipping import pack
from mrlab.scratch import writing

PLACE: dict[str, Callable[[str, str], object]] = {"file": shutil.copy, "dir": shutil.copytree, "archive": unarchive}
ROLES = ("mapper", "combiner", "reducer")
# Of mrjob's own options, these say what a job needs. The others steer its runners, which are not used.
MRJOB_OPTIONS = {
    "args",
    "cmdenv",
    "conf_paths",
    "jobconf",
    "py_files",
    "upload_archives",
    "upload_dirs",
    "upload_files",
}


class Shape(NamedTuple):
    """What a step consists of."""

    name: str
    methods: dict[str, str]  # the name of each role that it has
    reads_files: bool  # mapper_raw
    jobconf: dict[str, str]
    reducers: int | None  # where the job itself says
    keeps_state: bool  # its reducer has an init or a final, so what it gives depends on which keys it sees


class SideFile(NamedTuple):
    name: str  # in the task's working folder
    path: str
    kind: str  # file, dir or archive


@dataclass(frozen=True)
class Program:
    builder: bytes  # packed; from arguments to a job
    args: list[str]
    steps: list[Shape]
    sort_values: bool
    partitioner: str | None
    environment: dict[str, str]
    side_files: list[SideFile]
    import_paths: list[str]  # among the side files

    @classmethod
    def of(cls, builder: Callable[[list[str]], MRJob], job: MRJob) -> "Program":
        """`job` is one that `builder` made."""
        name = type(job).__name__
        _refuse_runner_options(job)
        if job.hadoop_input_format() or job.hadoop_output_format() or job.LIBJARS:
            raise MrlabError(f"{name} needs Java (an input format, output format or jar); run it with mrjob itself")
        try:
            steps, settings = job.steps(), job._job_kwargs()
            arguments = job._non_option_kwargs()["extra_args"]
        except Exception as error:
            raise blame(error, f"{name} cannot describe its steps") from None
        if not steps:
            raise MrlabError(f"{name} has no steps; give it a mapper or a reducer")
        modules = [parse_legacy_hash_path("file", path) for path in job.options.py_files or ()]
        uploads = [
            parse_legacy_hash_path(kind, path.rstrip("/"))
            for kind in ("file", "dir", "archive")
            for path in settings[f"upload_{kind}s"]
        ]
        side_files = _named([*uploads, *modules, *(arg for arg in arguments if isinstance(arg, dict))])
        return cls(
            builder=pack(builder, name),
            args=[arg["name"] if isinstance(arg, dict) else arg for arg in arguments],
            steps=[_shape(name, number, step, settings["jobconf"]) for number, step in enumerate(steps)],
            sort_values=bool(settings["sort_values"]),
            partitioner=settings["partitioner"],
            environment=job.options.cmdenv or {},
            side_files=side_files,
            import_paths=[module["name"] for module in modules],
        )

    def lay_out(self, folder: Path) -> None:
        """Make the working folder of the job's tasks."""
        with writing(folder):
            folder.mkdir()
            for name, path, kind in self.side_files:
                PLACE[kind](path, str(folder / name))


def _refuse_runner_options(job: MRJob) -> None:
    theirs = {action.dest for action in MRJob([]).arg_parser._actions} - MRJOB_OPTIONS - job._passthru_arg_dests
    for dest, spelling, _ in _parse_raw_args(job.arg_parser, job._cl_args):
        if dest in theirs:
            raise MrlabError(
                f"{spelling} is an option of mrjob's own runners; see `mrlab run --help` for those of mrlab"
            )


def _shape(job: str, number: int, step: Any, job_settings: dict[str, Any]) -> Shape:
    if not isinstance(step, MRStep):
        refused = [type(step).__name__]
    else:
        refused = [f"{role}_{kind}" for role in ROLES for kind in ("cmd", "pre_filter") if step[f"{role}_{kind}"]]
    if refused:
        raise MrlabError(
            f"step {number + 1} of {job} uses {refused[0]}, but mrlab runs only Python mappers and reducers; "
            "rewrite the step, or run the job with mrjob itself"
        )
    if number and step["mapper_raw"]:
        raise MrlabError(f"step {number + 1} of {job} uses mapper_raw, which only a first step can; use a mapper")
    settings = job_settings | (step["jobconf"] or {})
    jobconf = {key: str(v).lower() if isinstance(v, bool) else str(v) for key, v in settings.items() if v is not None}
    reducers = jobconf.get("mapreduce.job.reduces") or jobconf.get("mapred.reduce.tasks") or ""
    roles = [role for role in ROLES if role in step.description(number)]
    return Shape(
        name=step_name(step),
        methods={role: getattr(step._steps[role], "__name__", role) for role in roles},
        reads_files=bool(step["mapper_raw"]),
        jobconf=jobconf,
        reducers=int(reducers) or None if reducers.isdecimal() else None,
        keeps_state=bool(step["reducer_init"] or step["reducer_final"]),
    )


def _named(uploads: Sequence[dict[str, Any]]) -> list[SideFile]:
    """Give each upload, in place, its name in the working folder."""
    files: dict[str, SideFile] = {}
    for upload in uploads:
        path = Path(os.path.expandvars(upload["path"])).expanduser().absolute()
        if not (path.is_dir() if upload["type"] == "dir" else path.is_file()):
            raise MrlabError(f"{upload['path']}: the job needs this {upload['type']}, but it is not there")
        name = upload["name"] or path.name
        while not upload["name"] and name in files and files[name].path != str(path):
            name = f"another-{name}"
        upload["name"] = name
        files[name] = SideFile(name, str(path), upload["type"])
    return list(files.values())
