"""The sections that the five algorithm notebooks have in common."""

import os
import shlex
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import fields
from functools import cached_property
from typing import Any

import pandas as pd
from IPython.display import display

import mrlab
from mrlab import catalog
from mrlab.errors import MrlabError
from mrlab.options import JOB_OPTIONS, JobOptions, dashed
from mrlab.result import Result
from mrlab.study import parts, provenance, twin
from mrlab.study.measurements import REQUEST
from mrlab.study.parameters import check_parameters
from mrlab.study.samples import Corpus, Graph
from mrlab.study.timing import step_costs
from mrlab.study.wording import count, duration, listed, public, setting, size_label
from mrlab.summary import size_text
from mrlab.textbook.solving import GRAPH_JOBS
from mrlab.values import flag

RUNNING = tuple(field.name for field in fields(JobOptions))
READING = (
    *("encoding", "header", "separator", "sheet", "documents", "ids", "id_column", "text_column", "strip_gutenberg"),
    *("format", "source_column", "target_column", "list_end", "comments", "quotes"),
)
PLACING = ("runner", "cluster_size", "workers", "quiet")
# What a sample may lack the nodes, users or columns for.
NAMING = ("users", "personalize", "start", "weighted", "weight_column")


class Analysis:
    """A notebook's run of one job. `namespace` is the notebook's `globals()`, where its parameters are."""

    def __init__(self, job: str, namespace: Mapping[str, Any]) -> None:
        check_parameters(namespace)
        self.job, self.dataset, self.show_text = job, namespace["dataset"], flag(namespace.get("show_text", True))
        if isinstance(self.dataset, int):  # `papermill -p dataset 2024` names a folder
            self.dataset = str(self.dataset)
        declared = JOB_OPTIONS[job]
        given = {field.name: namespace[field.name] for field in fields(declared) if field.name in namespace}
        self.choices = declared.parse(given)
        """All options, checked and typed."""
        self.options = {name: value for name, value in given.items() if self.choices.is_set(name)}
        """The options that differ from their defaults, for the job's call. A catalog entry may add others."""
        if REQUEST in os.environ:
            self.options["quiet"] = True

    @property
    def reading(self) -> dict[str, Any]:
        """The options that say how to read the input."""
        return {name: value for name, value in self.options.items() if name in READING}

    @cached_property
    def data(self) -> Any:
        """A profile of the input, from one pass over it: a `Corpus` or a `Graph`."""
        return (Graph if self.job in GRAPH_JOBS else Corpus).read(self.job, self.dataset, self.options)

    def describe_run(self) -> None:
        choices = self.choices
        size = choices.cluster_size or choices.workers
        where = "Hadoop" if choices.runner == "hadoop" else "the local runner"
        shown = [setting(name, public(value)) for name, value in self.options.items() if name not in PLACING]
        parts.say(
            f"This page runs {self.job} on {self._name}, on {where}",
            f"with {size_label(choices.runner, size)}," if size else "",
            f"and sets {listed(shown)}." if shown else "and leaves the job's options at their defaults.",
        )

    def describe_data(self) -> None:
        entry = catalog.lookup(self.dataset) if isinstance(self.dataset, str) else None
        origin = f"The catalog describes {entry.name} as “{entry.description}”." if entry and entry.description else ""
        parts.say(origin, self.data.sentence())
        if self.show_text:
            parts.table(self.data.first_rows(), "The input begins like this.")
        if chart := self.data.plot():
            display(chart)

    def warm_up(self) -> None:
        """Run the job on a sample with the same options, so that the real run does not wait for the compiler."""
        options = {name: value for name, value in self._shaping(self.options).items() if name not in NAMING}
        for partitions in (1, 3):  # they use different kernels
            with suppress(MrlabError):  # the sample may be too small for the options; `measure` then runs twice
                getattr(mrlab, self.job)(self.data.sample.source, partitions=partitions, quiet=True, **options)

    def describe_cost(self, result: Result) -> None:
        steps = pd.DataFrame(step_costs(result))
        slowest = steps.loc[steps["seconds"].idxmax()]
        parts.say(
            f"The job took {duration(result.seconds)} and gave {count(len(result), 'row')}.",
            f"It shuffled {count(int(steps['records'].sum()), 'record')}, or {size_text(steps['bytes'].sum())},",
            f"in {count(int(steps['rounds'].sum()), 'step')}.",
            f"The most time, {duration(slowest['seconds'])}, went to {slowest['step']}." if len(steps) > 1 else "",
            "Hadoop ran in uber mode, with a step's tasks in one container." if steps["uber"].any() else "",
        )
        shown = {
            "step": steps["step"] + steps["rounds"].map(lambda rounds: f" (×{rounds})" if rounds > 1 else ""),
            "seconds": steps["seconds"].map("{:.3f}".format),
            "map tasks": steps["map_tasks"],
            "reduce tasks": steps["reduce_tasks"],
            "records shuffled": steps["records"],
            "bytes": steps["bytes"].map(size_text),
        }
        parts.table(pd.DataFrame(shown), right=["seconds", "bytes"])

    def check(self, result: Result) -> None:
        """Compare with the textbook job. A mismatch stops the notebook."""
        used = {field.name: getattr(result.options, field.name) for field in fields(result.options)}
        chosen = {name: value for name, value in self._shaping(used).items() if result.options.is_set(name)}
        parts.say(twin.check(result, self.data.sample, chosen))

    def describe_provenance(self) -> None:
        facts = provenance.describe_machine()
        if not isinstance(self.dataset, str | os.PathLike):
            return parts.facts(facts)
        data = provenance.inspect_data(os.fspath(self.dataset))
        size = f"{size_text(data.size)} in {count(data.files, 'file')}"
        parts.facts({"Input": f"{self._name}: {size}, SHA-256 {data.checksum[:16]}…", **facts})
        parts.say("This command gives the same answer:")
        parts.code(shlex.join(["mrlab", self.job, self._name, *self._arguments(), "-o", f"{self.job}.csv"]))

    @property
    def _name(self) -> str:
        is_path = isinstance(self.dataset, str | os.PathLike)
        return public(os.fspath(self.dataset)) if is_path else f"a {type(self.dataset).__name__}"

    @staticmethod
    def _shaping(options: Mapping[str, Any]) -> dict[str, Any]:
        return {name: value for name, value in options.items() if name not in RUNNING + READING}

    def _arguments(self) -> list[str]:
        words = []
        for field in fields(self.choices):
            name, value = field.name, self.options.get(field.name)
            if name in ("quiet", "summary") or value is None:
                continue
            typed = getattr(self.choices, name)
            if isinstance(typed, bool):
                words += [dashed(name)] + ([] if field.default is False else ["yes" if typed else "no"])
            elif name in ("text_column", "separator"):
                words += [word for each in typed for word in (dashed(name), each)]
            elif name == "jobconf":
                words += [word for pair in public(typed).items() for word in (dashed(name), "=".join(pair))]
            elif isinstance(value, list | tuple | dict):
                words += [dashed(name), ("-" if name == "ngrams" else ",").join(map(str, public(value)))]
            else:
                words += [dashed(name), str(public(value))]
        return words
