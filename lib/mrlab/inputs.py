"""From what a user names or passes to the files that tasks read."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import fields, replace
from typing import Any, TypeVar

import numpy as np
import polars as pl

from mrlab.formats import objects, parquet, workbooks
from mrlab.formats.graph import list_tables
from mrlab.formats.graph.reader import LinkReader
from mrlab.formats.lines import Piece
from mrlab.formats.sources import Found, find_files, local_file
from mrlab.formats.storage import base_name
from mrlab.formats.streams import suffix
from mrlab.formats.text.documents import DocumentReader
from mrlab.locate import resolve
from mrlab.options import JOB_OPTIONS, GraphOptions, JobOptions, PageRankOptions, RunOptions, TextOptions
from mrlab.runners.memory import working_memory

Declared = TypeVar("Declared", bound=RunOptions)
NOTES = re.compile(r"README\..*|(?i:(readme|licen[cs]e|copying)(\.(txt|md|rst|html))?)|CITATION(\.(cff|bib|md))?")


def open_input(source: Any, kind: type[Declared], given: Mapping[str, Any]) -> tuple[Found, Declared, list[str]]:
    """The files, the options with those that a catalog entry adds, and the paths that were meant."""
    options = kind.parse(given)
    paths, added = resolve(source)
    if paths:
        known = {option.name for option in fields(kind)}
        wanted = {name: value for name, value in given.items() if value is not None}
        options = kind.parse({name: value for name, value in added.items() if name in known} | wanted)
        found = find_files(paths)
        if found.is_single and parquet.has_magic(found.files[0]):
            found.files[0] = found.files[0]._replace(format=".parquet")
    else:
        assert isinstance(options, JobOptions)
        found = Found(is_single=True)
        objects.save_as_parquet(source, options, path := found.new_copy())
        found.files.append(local_file(f"the {type(source).__name__}", path)._replace(format=".parquet"))
        if isinstance(options, PageRankOptions) and objects.is_undirected(source):
            options = replace(options, undirected=True)
    for number, file in enumerate(found.files):
        if isinstance(options, JobOptions) and suffix(file) in workbooks.WORKBOOKS:
            workbooks.save_as_csv(file, options, path := found.new_copy())
            found.files[number] = local_file(file.name, path)._replace(format=file.format)
    if isinstance(options, GraphOptions):
        _leave_out_notes(found, paths)
        list_tables.convert(found, options)
    return found, options, paths


def _leave_out_notes(found: Found, paths: list[str]) -> None:
    """Those that lie beside a published graph, unless the user named them."""
    named = set(map(base_name, paths))
    notes = [file for file in found.files if NOTES.fullmatch(name := base_name(file.name)) and name not in named]
    if len(notes) < len(found.files):
        found.left_out += [file.name for file in notes]
        found.files = [file for file in found.files if file not in notes]


def _pieces(source: Any, kind: type[Declared], given: Mapping[str, Any]) -> tuple[Found, Declared, list[Piece]]:
    """The options of any job are welcome, so that those of a result can be passed on."""
    elsewhere = {o.name for job in JOB_OPTIONS.values() for o in fields(job)} - {o.name for o in fields(kind)}
    found, options, _ = open_input(source, kind, {k: v for k, v in given.items() if k not in elsewhere})
    return found, options, [Piece.whole(file, options.encoding) for file in found.files]


def documents(source: Any, **options: Any) -> Iterator[pl.DataFrame]:
    """An input as tfidf and jaccard read it, in frames of `document, text`."""
    found, parsed, pieces = _pieces(source, TextOptions, options)
    reader = DocumentReader(parsed, found.is_single, True, working_memory(parsed))
    for batch in reader.read(reader.plan_first(pieces)):
        yield pl.DataFrame({"document": batch.names, "text": pl.Series(batch.texts(), dtype=pl.String)})


def edges(source: Any, **options: Any) -> Iterator[pl.DataFrame]:
    """An input as the graph jobs read it, in frames of `source, target` and, if asked for, `weight`.

    Ids are text. A node that is listed without links has a null target.
    """
    found, parsed, pieces = _pieces(source, PageRankOptions, options)
    reader = LinkReader(parsed, found.is_single, 2**26)
    for links in reader.read(reader.plan_first(pieces)):
        counts = links["targets"].lengths
        sources = links["node"][np.repeat(np.arange(len(counts)), counts)]
        frame = pl.DataFrame({"source": sources.text(), "target": links["targets"].flat().text()})
        frame = frame.with_columns(weight=links["weights"].flat()) if "weights" in links.columns else frame
        yield pl.concat([frame, links["node"][counts == 0].text().to_frame("source")], how="diagonal")
