"""Reads the options that list names, typed with commas or kept in a file: stop words, users and nodes."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from mrlab.errors import MrlabError, at, excerpt
from mrlab.formats import cells, parquet
from mrlab.formats.graph.links import read_weights
from mrlab.formats.lines import Lines, Piece
from mrlab.formats.sources import find_files
from mrlab.formats.storage import InputFile, is_hdfs
from mrlab.formats.streams import suffix
from mrlab.formats.text.english import STOP_WORDS
from mrlab.formats.text.tokenizer import words_of
from mrlab.options import JobOptions, TextOptions, dashed

HEADERS = {"node", "user", "id", "name"}
OWN_HEADER = re.compile("node[,\t]rank")


def read_name_lists(options: JobOptions) -> tuple[Any, list[str]]:
    """The options with each list read, so that tasks need no file, and the files that were read."""
    read: dict[str, Any] = {}
    files = []
    for name in ("stop_words", "users", "personalize", "start"):
        value = getattr(options, name, None)
        if value is None:
            continue
        is_file = isinstance(value, str) and (name, value) != ("stop_words", "english") and _is_file(value, name)
        files += [value] * is_file
        if isinstance(options, TextOptions):
            read[name] = words_of(_stop_phrases(value, is_file), options)
            continue
        if is_file:
            value = _weights_in(value, weighs=name != "users")
        elif not isinstance(value, dict):
            names = [part.strip() for part in value.split(",") if part.strip()] if isinstance(value, str) else value
            value = dict.fromkeys(names, 1.0)
        if not any(value.values()):
            raise MrlabError(f"{dashed(name)} names nothing, or only with weight 0; give at least one name")
        read[name] = tuple(value) if name == "users" else value
    return replace(options, **read), files


def _is_file(value: str, option: str) -> bool:
    """A value that can only be a file counts as one, so that a missing file is reported as that."""
    try:
        exists = Path(value).exists()
    except (OSError, ValueError):
        return False
    is_listless = option == "start" or (option == "stop_words" and "," not in value)
    return exists or is_hdfs(value) or is_listless


def _lines(file: InputFile) -> list[str]:
    return [line for chunk in Lines(Piece.whole(file)) for line in chunk.decode().split("\n")[:-1]]


def _stop_phrases(value: Any, is_file: bool) -> list[str]:
    if not is_file:
        return [STOP_WORDS] if value == "english" else value.split(",") if isinstance(value, str) else list(value)
    found = find_files([value])
    lines = (line for file in found.files for line in _lines(file) if not line.lstrip().startswith("#"))
    return [phrase for line in lines for phrase in re.split("[,;]", line)]


def _weights_in(path: str, weighs: bool) -> dict[str, float]:
    """A name a line, with its weight or rank in the next field, or else 1."""
    found = find_files([path])
    weights: dict[str, float] = {}
    for file in found.files:
        table = _table(file)
        values = read_weights(table["weight"].fill_null("1")) if weighs else np.ones(len(table))
        if np.isnan(values).any():
            line, _, weight = table.row(int(np.isnan(values).argmax()))
            raise at(file.name, line, f"{excerpt(weight)} is no weight; give a number that is not negative")
        weights |= dict(zip(table["name"], values.tolist(), strict=True))
    return weights


def _table(file: InputFile) -> pl.DataFrame:
    """`line, name, weight`."""
    lines = [] if suffix(file) == ".parquet" else _lines(file)
    has_cells = cells.has_escapes(file, any(map(OWN_HEADER.match, lines[:1])))
    if suffix(file) == ".parquet":
        columns = parquet.read_schema(file).names()[:2]
        frames = [frame for _, frame in parquet.read_frames(Piece.whole(file), columns)]
        rows = [["" if cell is None else str(cell) for cell in row] for frame in frames for row in frame.rows()]
    elif has_cells:
        separator = next((mark for mark in "\t;" if lines and mark in lines[0]), ",")
        rows = [next(cells.read_cells([line], separator, line.count('"') % 2 == 0), []) for line in lines]
    else:
        rows = [[] if line.startswith("# ") else _fields(line) for line in lines]
    numbered = [
        (n, row[0].strip(), "".join(row[1:2]).strip() or None) for n, row in enumerate(rows, 1) if row and row[0]
    ]
    table = pl.DataFrame(numbered, {"line": pl.Int64, "name": pl.String, "weight": pl.String}, orient="row")
    if (
        len(table) > 1
        and cells.plain(table["name"][0]) in HEADERS
        and not re.match(cells.NUMBER, table["weight"][0] or "")
    ):
        table = table[1:]
    table = table.filter(pl.col("name") != "")
    return table.with_columns(cells.unescaped(table["name"])) if has_cells else table


def _fields(line: str) -> list[str]:
    """Tabs separate. Without one, a line is a name, perhaps with a number after a space or comma."""
    if "\t" in line:
        return line.split("\t", 2)
    match = re.fullmatch(r"\s*(\S+?)[ ,]+([-+0-9.eE]+)\s*", line)
    return list(match.groups()) if match else [line]
