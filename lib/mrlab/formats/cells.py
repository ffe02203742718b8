"""What the readers and writers of tables share: separators, column names and spreadsheet formulas."""

import csv
import re
from collections.abc import Iterable, Sequence
from typing import Any

import polars as pl

from mrlab.errors import MrlabError, at, unknown
from mrlab.formats.storage import InputFile
from mrlab.formats.streams import suffix

SEPARATORS = {"tab": "\t", "space": " ", "comma": ",", "semicolon": ";", "colon": ":", "bar": "|"}
SPREADSHEETS = (".csv", ".tsv")
TITLE_LINES = 10  # how far down a header is sought
PART = re.compile(r"part-([mr]-)?\d{5}")
FORMULA = r"^'*(?:\s*[=+\-@]|[\t\r])"  # an apostrophe before one is escaped too, so that escaping can be undone
NUMBER = r"^[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?$"
UNNAMED = re.compile("|unnamed0[0-9]?|index|indexlevel0")  # pandas' index
MADE_UP = re.compile(r"^(?:V|X|Var|_c|[Cc]olumn[ _]?)(?=[0-9])")
OTHER_ORDER = "the header comes again with its columns in another order; give the joined files one by one"

csv.field_size_limit(2**31 - 1)  # a cell may be a whole book


def is_part(file: InputFile) -> bool:
    """Whether Hadoop or Spark wrote it, as one of the parts of an output."""
    return bool(PART.match(file.name, file.name.rfind("/") + 1))


def is_formula(cells: Any) -> Any:
    """For a Series or an expression."""
    return cells.str.contains(FORMULA) & ~cells.str.contains(NUMBER)


def escaped(cells: pl.Expr) -> pl.Expr:
    return pl.when(is_formula(cells)).then("'" + cells).otherwise(cells).name.keep()


def has_escapes(file: InputFile, has_header: bool) -> bool:
    """Whether it may be a table that mrlab wrote. A pipe has no extension to say so."""
    return suffix(file) in SPREADSHEETS or (not suffix(file) and has_header)


def unescaped(cells: pl.Series) -> pl.Series:
    if not (is_quoted := cells.str.starts_with("'")).any():
        return cells
    rest = cells.str.slice(1)
    return rest.zip_with(is_quoted & is_formula(rest), cells)


def plain(name: str) -> str:
    """A column's name without its case, spaces and punctuation."""
    return re.sub(r"[\W_]+", "", name.lower())


def is_index(name: str) -> bool:
    return bool(UNNAMED.fullmatch(plain(name)))


def are_positions(names: Sequence[str]) -> bool:
    """pandas calls columns without names 0, 1 and so on."""
    return bool(names) and list(names) == list(map(str, range(len(names))))


def count_up(labels: Sequence[str]) -> bool:
    """Whether they are the numbers from 0 or from 1."""
    return are_positions(labels) or are_positions(["0", *labels])


def are_made_up(names: Sequence[str]) -> bool:
    """Whether pandas, R, Spark, polars or Excel numbered these columns, for want of names."""
    numbers = [MADE_UP.sub("", name) for name in names]
    return are_positions(names) or (all(map(MADE_UP.match, names)) and bool(names) and count_up(numbers))


def shown(names: Sequence[str]) -> list[str]:
    """Columns as messages call them: by name or, for want of one, by number."""
    return [repr(name) if name else str(number) for number, name in enumerate(names, 1)]


def column_number(file: InputFile, names: Sequence[str], wanted: str) -> int:
    """The column that a user means by its name or, failing that, by its number from 1."""
    for spell in (str, plain):
        if len(matches := [i for i, name in enumerate(names) if spell(name) == spell(wanted) and name]) == 1:
            return matches[0]
        if matches:
            raise at(file.name, None, f"several columns are named {wanted!r}; give the column's number, from 1")
    if wanted.isascii() and wanted.isdecimal() and 1 <= int(wanted) <= len(names):
        return int(wanted) - 1
    known = [name or str(number) for number, name in enumerate(names, 1)]
    raise at(file.name, None, str(unknown("column", wanted, known)))


def lacks_header(file: InputFile, names: Sequence[str], options: str) -> MrlabError:
    problem = f"it has no header, and may or may not have the first file's columns, {', '.join(shown(names))}"
    return at(file.name, None, f"{problem}; give {options} if it has, or else add its own header")


def read_cells(lines: Iterable[str], separator: str, quotes: bool) -> Any:
    """A csv reader that stops at a quote it cannot make sense of."""
    quoting = csv.QUOTE_MINIMAL if quotes else csv.QUOTE_NONE
    lines = (line.rstrip(" \n") + "\n" for line in lines)  # spaces after a closing quote are no fault
    return csv.reader(lines, delimiter=separator, quoting=quoting, strict=True, skipinitialspace=True)  # type: ignore[arg-type]


def refuse_fence(file: InputFile, head: str) -> None:
    """Data that was copied from a web page or a chat may bring its frame along."""
    if head.lstrip().startswith("```"):
        raise at(file.name, None, "it starts with ```, which is no data; remove that line and the one that closes it")


def bad_quotes(error: object, text: bytes) -> str:
    if b'\\"' in text:
        return """a backslash does not escape a quote here; save it with doubled quotes (in Spark, escape='"')"""
    return f"the quotes do not pair up ({error}); mend them, or give --quotes no if they are part of the text"


def as_ids(column: pl.Series) -> pl.Series:
    """A typed column as ids. pandas turns integers into floats wherever one is missing: those are integers again."""
    if column.dtype.is_float() or column.dtype.is_decimal():
        column = column.fill_nan(None) if column.dtype.is_float() else column
        whole = column.cast(pl.Int64, strict=False)
        column = whole if (whole.cast(column.dtype).eq_missing(column)).all() else column
    return column if column.dtype.is_integer() else column.cast(pl.String).replace("", None)
