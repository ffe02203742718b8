"""Works out from a file's head where its documents are: whole, in lines, or in the columns of a table."""

import csv
import io
import json
import re
from collections.abc import Sequence
from contextlib import suppress
from itertools import islice
from typing import Any, NamedTuple

import polars as pl

from mrlab.errors import at, excerpt
from mrlab.formats import cells, parquet
from mrlab.formats.lines import Lines, Piece, read_head
from mrlab.formats.storage import InputFile
from mrlab.formats.streams import suffix
from mrlab.formats.text import headers
from mrlab.formats.text.columns import Content, id_and_texts
from mrlab.formats.text.english import STOP_WORDS
from mrlab.formats.workbooks import WORKBOOKS
from mrlab.options import TextOptions

JSON_LINES = (".jsonl", ".ndjson")
TABLES = (*cells.SPREADSHEETS, *WORKBOOKS, *JSON_LINES, ".parquet")
SAMPLE_ROWS = 200
TEXT_FIRST = "its first column reads like text, not ids; give --text-column for each, by number"


class TextLayout(NamedTuple):
    """It travels to tasks as JSON."""

    form: str  # file, stream (a file whose documents do not matter), lines, csv, json or parquet
    has_ids: bool = False  # else lines and rows are numbered
    separator: str = " "
    quotes: bool = True
    skip: int = 0  # rows of a CSV file above its first document
    columns: Sequence[str] = ()
    id_column: int = 0
    text_columns: Sequence[int] = ()

    def describe(self) -> str:
        if self.form in ("file", "stream"):
            return "a document per file"
        if self.form == "lines":
            name = "number" if not self.has_ids else "first field" if self.separator == "\t" else "first word"
            return f"a document per line, named by its {name}"
        names = cells.shown(self.columns)
        ids = f"column {names[self.id_column]}" if self.has_ids else "its number"
        return f"a document per row, named by {ids}, text from {' and '.join(names[i] for i in self.text_columns)}"


def is_by_rows(file: InputFile, options: TextOptions, is_single: bool) -> bool:
    """Whether a file holds many documents."""
    if options.documents:
        return options.documents == "lines" or suffix(file) in (*WORKBOOKS, ".parquet")
    asked = options.ids or options.id_column or options.text_column
    if is_single or cells.is_part(file) or asked or suffix(file) in TABLES:
        return True
    return suffix(file) == ".json" and _are_json_rows(read_head(file, options.encoding).text)


def _are_json_rows(head: str) -> bool:
    """A single object may be anything, such as the labels of the files beside it."""
    first, *others = map(_json_object, head.strip().split("\n", 2)[:2])
    is_document = "text" in first or (len(first) <= 2 and any(cells.plain(key) in headers.TEXT_NAMES for key in first))
    return bool(first) and (any(others) or is_document)


def with_layout(piece: Piece, options: TextOptions, needs_ids: bool, first_table: TextLayout | None) -> Piece:
    """For a file of many documents: its piece, with the encoding and the layout.

    `first_table` is that of the input's first file, whose header holds for files that were cut from the same table.
    """
    file = piece.file
    if suffix(file) == ".parquet":
        return piece._replace(layout=_parquet_layout(file, options))
    head = read_head(file, piece.encoding)
    lines = [line for line in head.text.split("\n", SAMPLE_ROWS)[:SAMPLE_ROWS] if line.strip()]
    is_table = suffix(file) in TABLES or options.id_column or options.text_column or options.header
    if is_table or needs_ids:
        cells.refuse_fence(file, head.text)
    if not lines:
        layout = TextLayout("lines", needs_ids)
    elif suffix(file) in JSON_LINES or _json_object(lines[0]) or suffix(file) == ".json":
        layout = _json_layout(piece, lines, options)
    elif is_table or (options.header is None and headers.starts_table(lines, needs_ids)):
        layout = _csv_layout(file, head.text, options, first_table)
    elif needs_ids or options.ids or options.documents:
        layout = _line_layout(file, lines, options, needs_ids)
    else:
        layout = TextLayout("file")
    return piece._replace(encoding=head.encoding, layout=layout)


def _parquet_layout(file: InputFile, options: TextOptions) -> TextLayout:
    schema = parquet.read_schema(file)
    contents = {name: Content(False, True, is_unseen=dtype.is_nested()) for name, dtype in schema.items()}
    if strings := [name for name, dtype in schema.items() if dtype in (pl.String, pl.Categorical, pl.Enum)]:
        for column in parquet.first_rows(file, strings, parquet.SAMPLED_ROWS):
            texts = column.cast(pl.String).str.head(200).fill_null("").to_list()
            contents[column.name] = Content.of(texts)._replace(has_words=True)
    return _choose(file, TextLayout("parquet", columns=schema.names()), list(contents.values()), options)


def _line_layout(file: InputFile, lines: list[str], options: TextOptions, needs_ids: bool) -> TextLayout:
    if (options.ids or ("first-word" if needs_ids else "row")) == "row":
        return TextLayout("lines")
    is_tabbed = all("\t" in line.lstrip() or " " not in line.strip() for line in lines)
    is_tabbed = is_tabbed and any("\t" in line.strip() for line in lines)
    if options.header is None and headers.may_be_header(lines, is_tabbed):
        remedy = "give --header yes or --header no" if is_tabbed else "remove it, or give --header no"
        raise at(file.name, None, f"{excerpt(lines[0])} may name the columns or be a document; {remedy}")
    if is_tabbed:
        ids, _, texts = zip(*(line.strip().partition("\t") for line in lines), strict=True)
        if options.ids is None and Content.of(ids).is_prose and Content.of(texts).is_single:
            raise at(file.name, None, f"{TEXT_FIRST}, or --ids first-word if these are ids")
        return TextLayout("lines", True, "\t")
    # Sentences start with function words and punctuation, and unspaced scripts have no first word to speak of.
    # Two letters may be a country's code, unless only the first is a capital.
    common = {form for word in STOP_WORDS.split() if word[1:] for form in (word.title(), word * (len(word) > 2))}
    firsts = [line.split()[0] for line in lines]
    prose = [word for word in firsts if word in common or re.search(r"[,;“‘«，。、]|[!?]$", word)]
    if options.ids is None and len(prose) > max(len(firsts) / 5, 1):
        raise at(
            file.name,
            None,
            f"its lines start with words such as {excerpt(prose[0])}, not with ids; give --ids row to make each line a "
            "document, several files (--documents files) to compare books, or --ids first-word if these are ids",
        )
    return TextLayout("lines", True)


def _json_object(line: str) -> dict[str, Any]:
    with suppress(ValueError, RecursionError):
        return json.loads(line) if line.lstrip().startswith("{") else {}
    return {}


def _has_key(piece: Piece, key: str) -> bool:
    """A key that few records have may first come anywhere."""
    written = json.dumps(key), json.dumps(key, ensure_ascii=False)
    chunks = (text for chunk in Lines(piece) if any(map((text := chunk.decode()).__contains__, written)))
    return any(key in _json_object(line) for text in chunks for line in text.split("\n"))


def _json_layout(piece: Piece, lines: list[str], options: TextOptions) -> TextLayout:
    file = piece.file
    strings: dict[str, list[str]] = {}
    numbers: set[str] = set()
    for line in lines:
        for key, value in _json_object(line).items():
            strings.setdefault(key, []).extend([value] if isinstance(value, str) else [])
            numbers.update([key] if isinstance(value, int | float) else [])
    if not strings:
        raise at(
            file.name, None, "not JSON Lines; save it with one JSON object on each line, or give --documents files"
        )
    for key in options.text_column or ():
        if cells.plain(key) not in map(cells.plain, strings) and not key.isdecimal() and _has_key(piece, key):
            strings[key] = []
    contents = [
        Content.of(column)._replace(has_words=bool(column), is_unseen=not (any(column) or key in numbers))
        for key, column in strings.items()
    ]
    return _choose(file, TextLayout("json", columns=list(strings)), contents, options)


def _sample(text: str, separator: str, quotes: bool) -> tuple[list[list[str]], bool]:
    """The first rows, and whether their quotes made sense."""
    rows: list[list[str]] = []
    try:
        rows.extend(islice(cells.read_cells(io.StringIO(text, "\n"), separator, quotes), SAMPLE_ROWS))
    except csv.Error as error:
        return rows, "end of data" in str(error) and len(text) > 2**17  # the head may end inside a cell
    return rows, True


def _csv_layout(file: InputFile, text: str, options: TextOptions, first_table: TextLayout | None) -> TextLayout:
    def read(separator: str) -> tuple[str, bool, list[list[str]]]:
        rows, is_sound = _sample(text, separator, options.quotes is not False)
        if not is_sound and separator == "\t" and options.quotes is None:  # many TSV files know no quoting
            return separator, False, _sample(text, separator, False)[0]
        return separator, options.quotes is not False, rows

    def merit(reading: tuple[str, bool, list[list[str]]]) -> tuple[object, ...]:
        header, (width, share) = headers.header_row(reading[2], options), headers.usual_width(reading[2])
        return header is not None, width > 1, share

    usual = "," if suffix(file) in WORKBOOKS else "\t,;|" if suffix(file) == ".tsv" else ",\t;|"
    separator, quotes, rows = max(map(read, [cells.SEPARATORS[n] for n in options.separator or ()] or usual), key=merit)
    header = None if options.header is False else headers.header_row(rows, options)
    width, _ = headers.usual_width(rows)
    first = header
    if first is None:
        filled = [number for number, row in enumerate(rows) if any(row)]
        first = next(
            (number for number in filled if not options.header or sum(map(bool, rows[number])) >= min(width, 2)), 0
        )
        if options.header or (options.header is None and headers.is_unfamiliar_header(file, rows[first:])):
            header = first
    if header is None and first_table and (separator, width) == (first_table.separator, len(first_table.columns)):
        is_usual = (first_table.has_ids, first_table.id_column, list(first_table.text_columns)) == (True, 0, [1])
        if cells.is_part(file) or options.id_column or options.text_column:
            return first_table._replace(skip=0, quotes=quotes)
        if width > 1 and not is_usual:
            raise cells.lacks_header(file, first_table.columns, "--text-column")
    body = rows[first + (header is not None) :]
    columns = [name.strip() for name in rows[header]] if header is not None else [""] * width
    contents = [Content.of([row[i] for row in body if i < len(row)]) for i in range(len(columns))]
    if header is None and width > 1 and contents[0].is_prose and not (options.id_column or options.text_column):
        raise at(file.name, None, TEXT_FIRST)
    layout = TextLayout("csv", False, separator, quotes, first + (header is not None), columns)
    return _choose(file, layout, contents, options)


def _choose(file: InputFile, layout: TextLayout, contents: list[Content], options: TextOptions) -> TextLayout:
    ids, texts = id_and_texts(file, layout.columns, contents, options)
    layout = layout._replace(text_columns=texts)
    return layout if ids is None or options.ids == "row" else layout._replace(has_ids=True, id_column=ids)
