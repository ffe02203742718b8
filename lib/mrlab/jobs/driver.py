"""What surrounds every job: its options, input, runner, output and summary."""

import inspect
import os
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, fields, replace
from functools import cached_property, wraps
from typing import Any, TypeVar

from mrlab.errors import MrlabError
from mrlab.formats.answers import Answer, format_of
from mrlab.formats.graph.reader import LinkReader
from mrlab.formats.lines import Piece
from mrlab.formats.reading import Reading
from mrlab.formats.sources import Found
from mrlab.formats.splits import OPENING_COST, Split, content_size, plan_splits
from mrlab.formats.storage import is_hdfs
from mrlab.formats.survey import Corpus, plain_size, survey_graph, survey_text
from mrlab.formats.text.documents import DocumentReader
from mrlab.inputs import open_input
from mrlab.jobs import export
from mrlab.jobs.layouts import layout_of
from mrlab.name_lists import read_name_lists
from mrlab.options import JOB_OPTIONS, GraphOptions, JobOptions
from mrlab.outputs import OutputGuard
from mrlab.result import Result, rows_stay_in_hdfs
from mrlab.runners.blockjob import BlockJob
from mrlab.runners.context import Context, MemoryGauge, budget, open_context
from mrlab.runners.progress import compilation_notice

SUMMARY_VERSION = 1
BYTES_PER_NAME = 400  # that a reducer takes for each distinct word or document
INPUT_PER_NODE = 100  # a node takes as much memory as the links in this many bytes of input
NAMED_LINKS = 1.5  # times the memory of numbered ones, for each byte of input
Destination = str | os.PathLike[str] | None
Function = TypeVar("Function", bound=Callable[..., Result])
Kind = TypeVar("Kind", bound=Result)


def with_options(function: Function) -> Function:
    """Show a job's options in its signature and docstring, for tab completion and `?`."""
    declared = sorted(
        fields(JOB_OPTIONS[function.__name__]), key=lambda option: -_depth(function.__name__, option.name)
    )
    signature = inspect.signature(function)
    keywords = [inspect.Parameter(o.name, inspect.Parameter.KEYWORD_ONLY, default=o.default) for o in declared]

    @wraps(function)  # completion reads a function's source in preference to its signature; this one has none to read
    def call(*arguments: Any, **options: Any) -> Result:
        return function(*arguments, **options)

    del call.__wrapped__
    call.__signature__ = signature.replace(parameters=[*list(signature.parameters.values())[:2], *keywords])  # type: ignore[attr-defined]
    lines = [f"{o.name}: {o.metadata['help']}{_choices(o.metadata['parse'])}" for o in declared]
    source = "source: a file, folder, glob, hdfs:// URL or dataset name, a list of those, a DataFrame, Series or dict"
    output = "output: a .txt, .csv, .tsv or .parquet file to write, or a folder in HDFS"
    call.__doc__ = "\n".join([inspect.cleandoc(function.__doc__ or ""), "", source, output, *lines])
    return call  # type: ignore[return-value]


def _depth(job: str, name: str) -> int:
    """How particular to a job an option is."""
    return min(len(cls.__mro__) for cls in JOB_OPTIONS[job].__mro__ if name in getattr(cls, "__dataclass_fields__", ()))


def _choices(parse: object) -> str:
    return f" ({', '.join(parse.names)})" if hasattr(parse, "names") else ""


@dataclass
class Driver:
    """One call of a job's function."""

    job: str
    source: Any
    output: str | None
    options: Any
    found: Found
    guard: OutputGuard
    context: Context
    started: float
    gauge: MemoryGauge
    plan: dict[str, Any] = field(default_factory=dict)

    @cached_property
    def unpacked_size(self) -> int:
        return plain_size(self.found.files)

    @cached_property
    def size(self) -> int:
        """The bytes that reducers are planned for: those of the unpacked input, or more for a costly graph."""
        size = self.unpacked_size
        if not isinstance(self.options, GraphOptions):
            return size
        graph = survey_graph(self._graph[1], self.options, self.found.is_single, size, self.context.task_memory)
        return int(max(size * (NAMED_LINKS if graph.has_names else 1), graph.nodes * INPUT_PER_NODE))

    @cached_property
    def corpus(self) -> Corpus:
        return survey_text(self.found.files, self.options, self.found.is_single, self.size)

    def _pieces(self) -> list[Piece]:
        return [Piece.whole(file, self.options.encoding) for file in self.found.files]

    def _splits(self, pieces: list[Piece], divisible: Any, expansion: float) -> list[Split]:
        """Planned where the files are, so that a mistake shows before anything is uploaded."""
        size = self.context.split_size(sum(content_size(piece.file) + OPENING_COST for piece in pieces), expansion)
        splits = plan_splits(pieces, size, divisible)
        if (copies := self.context.stage(self.found.files)) == self.found.files:
            return splits
        staged = dict(zip(self.found.files, copies, strict=True))
        return [Split(number, [p._replace(file=staged[p.file]) for p in pieces]) for number, pieces in splits]

    def text_splits(self, needs_ids: bool) -> list[Split]:
        reader = DocumentReader(self.options, self.found.is_single, needs_ids, self.context.task_memory)
        pieces = [reader.planned(piece) for piece in self._pieces()] if self.found.is_single else self._pieces()
        return self._splits(pieces, reader.divisible, expansion=2 if needs_ids else 0.5)

    @cached_property
    def _graph(self) -> tuple[LinkReader, list[Piece]]:
        reader = LinkReader(self.options, self.found.is_single, self.context.task_memory)
        return reader, reader.plan_first(self._pieces())

    def graph_splits(self) -> list[Split]:
        reader, pieces = self._graph
        self.plan["proven"] = reader.proven
        return self._splits(pieces, reader.divisible, expansion=2)

    def run(self, job: type[BlockJob], inputs: Sequence[Any], **plan: Any) -> list[dict[str, Any]]:
        """Run a job. What `plan` adds stays for later ones."""
        self.plan |= plan
        return self.context.run(job, inputs, is_single=self.found.is_single, **self.plan)

    @cached_property
    def reading(self) -> Reading:
        """What the mappers of the first job learned."""
        store = self.context.store
        return Reading.total(next(store.get(name)).facts for name in store.names("reading"))

    def terms_expansion(self, words: float) -> float:
        """A reducer's memory per byte of input, given that for single words of prose. Runs of them hardly repeat."""
        least, most = self.options.ngrams
        if not self.options.has_single_words:
            return (words + 30) * (most - least + 1)
        if self.size // 4 * BYTES_PER_NAME <= self.context.task_memory:  # it fits even if no word repeats
            return words
        names = self.corpus.words + self.corpus.documents * (self.job != "wordcount")
        return max(words, names * BYTES_PER_NAME / self.size)

    def refuse_empty(self, what: str) -> MrlabError:
        name = self.found.files[0].name if len(self.found.files) == 1 else "the input"
        binary = f" ({len(self.reading.left_out)} of its files are not text)" if self.reading.left_out else ""
        return MrlabError(f"{name}: it is empty, or has no {what}{binary}; check that it is the input you meant")

    def corpus_facts(self) -> dict[str, Any]:
        if not self.reading.counts["documents"]:
            raise self.refuse_empty("documents")
        if self.reading.counts["documents"] == 1:
            raise MrlabError(
                f"{self.found.files[0].name}: {self.job} compares documents, and this is only one; give more, "
                "or say with --documents files|lines what a document is"
            )
        return {name: self.reading.counts[name] for name in ("documents", "documents_without_terms")}

    def check_graph(self, nodes: int) -> None:
        counts = self.reading.counts
        if not nodes:
            raise self.refuse_empty("nodes")
        if counts.get("declared links", counts["links"]) != counts["links"]:
            problem = f"it declares {counts['declared links']:,} entries and has {counts['links']:,}"
            raise MrlabError(f"{self.found.files[0].name}: {problem}; get the whole matrix again")

    def answer(self, records: Sequence[dict[str, Any]], limit: int | None = None) -> Answer:
        runs = sorted((record for record in records if "run" in record), key=lambda run: run["run"])
        return Answer(layout_of(self.job, self.options), self.reading.kind, runs, self.context.store.get, limit)

    def finish(self, answer: Answer, facts: dict[str, Any], kind: type[Kind], keep: Sequence[str] = ()) -> Kind:
        """Write the output, and hand over the answer with the side files that it needs."""
        reading, options = self.reading, self.options
        summary = {
            "version": SUMMARY_VERSION,
            "job": self.job,
            "runner": options.runner,
            "workers": self.context.slots,
            "partitions": self.plan["partitions"],
            "files": len(self.found.files) - len(reading.left_out),
            "input_bytes": sum(file.size for file in self.found.files),
            "read_as": list(reading.read_as),
            "not_utf8": reading.encodings,
            "left_out": self.found.left_out + reading.left_out,
            "rows": len(answer),
            **facts,
        }
        output = self.output
        if output and is_hdfs(output) and options.runner == "hadoop":
            summary |= {"output": output, "cells_escaped": export.write_parts(self.context, self.job, answer, output)}
            answer, output = replace(answer, read=_refusing(output)), None
        else:
            store = self.context.keep([*(run["run"] for run in answer.runs), *keep])
            answer = replace(answer, read=store.get)
        summary["seconds"] = time.perf_counter() - self.started
        result = kind(self.job, self.source, options, summary, self.context.steps, answer, self.guard)
        if output:
            result.write(output)
        if options.runner == "local" and (peak := self.gauge.peak()) > budget(options):
            result.summary["over_budget"] = {"peak": peak, "budget": budget(options)}
        if options.summary:
            result.write_summary(options.summary)
        return result


def _refusing(output: str) -> Callable[[str], Any]:
    def read(_: str) -> Any:
        raise rows_stay_in_hdfs(output)

    return read


def totals(records: Sequence[dict[str, Any]], *names: str) -> dict[str, int]:
    """Sums of the counts that reducers put in their output records."""
    return {name: sum(record.get(name, 0) for record in records) for name in names}


@contextmanager
def driving(job: str, source: Any, output: Destination, given: dict[str, Any]) -> Iterator[Driver]:
    started, gauge = time.perf_counter(), MemoryGauge()
    output = None if output is None else os.path.expanduser(output)  # noqa: PTH111 (a Path would spoil a URL)
    if output is not None:
        format_of(output)
    options: JobOptions = JOB_OPTIONS[job].parse(given)
    with compilation_notice(options.quiet):
        found, options, paths = open_input(source, type(options), given)
        options, list_files = read_name_lists(options)
        guard = OutputGuard([*paths, *list_files], found.files)
        if output:
            guard.check_early(output, is_folder=True)
        if options.summary:
            OutputGuard([*paths, *list_files, *filter(None, [output])], found.files).check_early(options.summary, False)
        with found.scratch, open_context(options) as context:
            yield Driver(job, source, output, options, found, guard, context, started, gauge)
